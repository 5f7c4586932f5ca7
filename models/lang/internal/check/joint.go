package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// jointNames are the distributions of several values. Each value becomes a simple one given those
// before it. In observe a missing one is left out of what is given, which integrates it out.
var jointNames = []string{"exits", "multinomial", "multi_normal"}

// A sampler draws or weighs an element, and returns its value.
type sampler func(element, law) *ir.Node

func (b *builder) joint(s syntax.Statement, sample sampler) {
	e, site := s.Value, &ir.Site{Pos: s.Pos}
	if e.Name == "exits" && len(e.Args) != 2+len(s.Targets) {
		b.fail(e.Pos, "%s needs a rate for each name on the left, so %d arguments, not %d", signature(e.Name), 2+len(s.Targets), len(e.Args))
	}
	if e.Name != "exits" && !b.takes(e, 2) || b.fault != nil {
		return
	}
	group := func(elements []element) {
		switch e.Name {
		case "exits":
			b.exits(e, site, elements, sample)
		case "multinomial":
			b.multinomial(e, site, elements, sample)
		default:
			b.multiNormal(e, site, elements, sample)
		}
		for _, column := range elements {
			b.isJoint[column.name] = b.isJoint[column.name] || b.observing()
		}
	}
	target := s.Targets[0]
	if e.Name == "exits" || len(s.Targets) > 1 || target.Args == nil {
		b.sweep(s.Targets, func(_ []span, _ int, elements []element) { group(elements) })
		return
	}
	// The last subscript of a lone array runs over the values of one draw.
	outer := *target
	outer.Args = outer.Args[:len(outer.Args)-1]
	b.sweep([]*syntax.Expr{&outer}, func(_ []span, _ int, first []element) {
		var elements []element
		last := &syntax.Expr{Pos: target.Pos, Args: target.Args[len(outer.Args):]}
		b.sweep([]*syntax.Expr{last}, func(_ []span, _ int, own []element) {
			elements = append(elements, elementOf(target.Name, slices.Concat(first[0].at, own[0].at)))
		})
		group(elements)
	})
}

// sized returns a vector that must have n values.
func (b *builder) sized(e *syntax.Expr, n int) []*ir.Node {
	values := b.vector(e)
	if len(values) != n {
		b.fail(e.Pos, "the names on the left need %d values here, but there are %d", n, len(values))
	}
	return values
}

// where returns yes if the draw or datum x is there, and no if it is missing.
func (b *builder) where(x, yes, no *ir.Node) *ir.Node {
	if x.Kind != ir.Observed {
		return yes
	}
	return b.apply("if", b.Apply(op.Present, x), yes, no)
}

// nonzero returns a total that can be divided by. Where it is 0 so is each part.
func (b *builder) nonzero(total *ir.Node) *ir.Node { return b.apply("+", total, b.Constant(1e-300)) }

// unless returns NaN where a value is bad, for whatever takes it to refuse.
func (b *builder) unless(bad, value *ir.Node) *ir.Node {
	return b.apply("if", bad, b.Constant(math.NaN()), value)
}

func (b *builder) multinomial(e *syntax.Expr, site *ir.Site, elements []element, sample sampler) {
	trials, weights, zero := b.expr(e.Args[0]), b.sized(e.Args[1], len(elements)), b.Constant(0)
	if b.fault != nil {
		return
	}
	weights = slices.Clone(weights)
	lost := b.apply("and", b.apply("==", b.sum(weights), zero), b.apply(">", trials, zero))
	for k, w := range weights {
		weights[k] = b.unless(b.apply("or", lost, b.apply("<", w, zero)), w)
	}
	b.share(plain(dist.MultinomialShare, site, e.Args, trials, nil), weights, nil, elements, sample)
}

// exits is the Euler-multinomial distribution (Bretó, He, Ionides and King 2009): each of n leaves
// within dt with probability 1 − exp(−dt·Σrate), by each way in proportion to its rate.
func (b *builder) exits(e *syntax.Expr, site *ir.Site, elements []element, sample sampler) {
	args := b.list(e.Args)
	total, chances := b.sum(args[2:]), args[2:]
	stay := b.Apply(op.Exp, b.apply("*", total, b.apply("-", args[1])))
	leave := b.apply("-", b.Constant(1), stay)
	for k, rate := range chances {
		if chances[k] = leave; len(chances) > 1 {
			chances[k] = b.apply("*", b.apply("/", rate, b.nonzero(total)), leave)
		}
	}
	b.share(plain(dist.ExitShare, site, []*syntax.Expr{e.Args[0], e.Args[2]}, args[0], nil), chances, stay, elements, sample)
}

// share deals out the trials of a binomial law by weights. If there is a weight of being left
// over, they all add up to 1.
func (b *builder) share(l law, weights []*ir.Node, over *ir.Node, elements []element, sample sampler) {
	if b.fault != nil {
		return
	}
	zero := b.Constant(0)
	left, passed, open := l.args[0], zero, make([]*ir.Node, len(weights))
	for k, later := len(weights)-1, cmp.Or(over, zero); k >= 0; k-- {
		open[k] = b.sum([]*ir.Node{later, weights[k]})
		later = open[k]
	}
	for k, e := range elements {
		chance := weights[k]
		if k > 0 || over == nil {
			chance = b.apply("/", chance, b.nonzero(b.sum([]*ir.Node{passed, open[k]})))
		}
		l.args = []*ir.Node{left, chance}
		x := sample(e, l)
		if left = b.apply("-", left, b.where(x, x, zero)); b.observing() {
			// More than there are is impossible, which its own term has said.
			left, passed = b.Apply(op.Max, left, zero), b.sum([]*ir.Node{passed, b.where(x, zero, weights[k])})
		}
	}
}

// multiNormal conditions the means and the covariance on each value in turn.
func (b *builder) multiNormal(e *syntax.Expr, site *ir.Site, elements []element, sample sampler) {
	n, zero := len(elements), b.Constant(0)
	if !b.spend(e.Pos, n*n*n/3) {
		return
	}
	means, whole := b.sized(e.Args[0], n), b.sized(e.Args[1], n*n)
	c := slices.Clone(whole)
	for i := 0; i < n && b.fault == nil; i++ {
		// A singular covariance leaves rounding error, of either sign.
		isSpent := b.apply("<=", b.Apply(op.Abs, c[i*n+i]), b.apply("*", whole[i*n+i], b.Constant(1e-12)))
		variance := b.apply("if", isSpent, zero, c[i*n+i])
		for j := range i { // The upper triangle is not read, so it must agree.
			if below, above := whole[i*n+j], whole[j*n+i]; below != above {
				miss := b.Apply(op.Abs, b.apply("-", below, above))
				variance = b.unless(b.apply(">", miss, b.apply("*", b.Apply(op.Abs, below), b.Constant(1e-9))), variance)
			}
		}
		x := sample(elements[i], plain(dist.Normal, site, e.Args, means[i], b.Apply(op.Sqrt, variance)))
		for j := i + 1; j < n; j++ {
			if below, above := whole[j*n+i], whole[i*n+j]; below.Kind == ir.Constant && above.Kind == ir.Constant &&
				math.Abs(below.Value-above.Value) > 1e-9*math.Abs(below.Value) {
				b.fail(e.Args[1].Pos, "a covariance must be symmetric, and this has %v in row %d, column %d, but %v across from it", below.Value, j+1, i+1, above.Value)
			}
			if c[j*n+i].Is(0) {
				continue
			}
			slope := b.where(x, b.apply("if", isSpent, zero, b.apply("/", c[j*n+i], variance)), zero)
			means[j] = b.apply("+", means[j], b.apply("*", slope, b.apply("-", b.where(x, x, zero), means[i])))
			for k := i + 1; k <= j; k++ {
				c[j*n+k] = b.apply("-", c[j*n+k], b.apply("*", slope, c[k*n+i]))
			}
		}
	}
}
