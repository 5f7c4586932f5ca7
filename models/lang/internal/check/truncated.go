package check

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A truncation keeps a distribution between two ends, which it includes. They are its last arguments.
type truncation struct {
	*ir.Graph
	inner law
	site  *ir.Site
}

func (b *builder) truncated(e *syntax.Expr, site *ir.Site) (l law) {
	f := b.family(e.Args[0])
	if f != nil && f.Tails() == nil {
		b.fail(e.Args[0].Pos, "%s cannot be truncated", f.Name)
	}
	if b.fault != nil {
		return l
	}
	t := truncation{b.Graph, plain(f, site, e.Args[0].Args, b.list(e.Args[0].Args)...), site}
	args, rest := append(t.inner.args, b.list(e.Args[1:])...), append(t.inner.rest, math.Inf(-1), math.Inf(1))
	return b.compound(e, site, f.Discrete, args, rest, ir.Compound{Draw: t.draw, Score: t.score})
}

func (t truncation) split(args []*ir.Node) (own []*ir.Node, lower, upper *ir.Node) {
	n := len(args) - 2
	return args[:n:n], args[n], args[n+1]
}

// tails applies a function of [dist.Tails].
func (t truncation) tails(of *op.Func, x *ir.Node, own []*ir.Node) *ir.Node {
	return t.Apply(of, []*ir.Node{x, own[0], own[min(1, len(own)-1)]}[:of.Arity]...)
}

func (t truncation) holds(x, lower, upper *ir.Node) *ir.Node {
	return operate(t.Graph, "and", operate(t.Graph, ">=", x, lower), operate(t.Graph, "<=", x, upper))
}

// window returns the position of the lower end, and the mass up to the other.
func (t truncation) window(own []*ir.Node, lower, upper *ir.Node) (from, mass *ir.Node) {
	g, f, n, ends := t.Graph, t.inner.family, len(own), []*ir.Node{lower, upper}
	if f.Discrete {
		ends[0] = operate(g, "-", g.Apply(ceil, lower), g.Constant(1))
	}
	for k := range ends {
		if f.Shifts {
			ends[k] = operate(g, "/", operate(g, "-", ends[k], own[n-2]), g.Apply(op.Max, own[n-1], g.Constant(1e-300)))
		}
		ends[k] = t.tails(f.Tails().Position, ends[k], own)
	}
	overMedian := operate(g, "<", g.Apply(op.Sign, ends[1]), g.Apply(op.Sign, ends[0]))
	mass = operate(g, "-", operate(g, "+", overMedian, ends[1]), ends[0])
	return ends[0], operate(g, "if", operate(g, "<=", lower, upper), mass, g.Constant(0))
}

// draw inverts the distribution function, which only the normal does by the vector. The others
// first try a plain draw, and where that falls between the ends they give the slow functions
// values that are answered at once.
func (t truncation) draw(args []*ir.Node, loop *ir.Loop) *ir.Node {
	g, f := t.Graph, t.inner.family
	own, lower, upper := t.split(args)
	plain, unless := t.Constant(0), func(_, otherwise *ir.Node) *ir.Node { return otherwise }
	if f != dist.Normal {
		plain = g.Draw(f, own, loop, t.inner.site)
		unless = func(ifKept, otherwise *ir.Node) *ir.Node {
			return operate(g, "if", t.holds(plain, lower, upper), ifKept, otherwise)
		}
	}
	low, high := lower, upper
	if slices.ContainsFunc(args, (*ir.Node).IsVector) {
		low, high = unless(g.Constant(math.Inf(-1)), lower), unless(g.Constant(math.Inf(1)), upper)
	}
	from, mass := t.window(own, low, high)
	position := operate(g, "+", from, g.Draw(dist.Window, []*ir.Node{g.Constant(0), mass}, loop, t.site))
	x := t.tails(f.Tails().Value, unless(g.Constant(math.NaN()), position), own)
	if n := len(own); f.Shifts {
		x = operate(g, "+", own[n-2], operate(g, "*", own[n-1], x))
	}
	return unless(plain, g.Apply(op.Min, g.Apply(op.Max, x, lower), upper))
}

func (t truncation) score(x *ir.Node, args []*ir.Node) *ir.Node {
	g := t.Graph
	own, lower, upper := t.split(args)
	_, mass := t.window(own, lower, upper)
	density := operate(g, "-", g.Score(t.inner.family, x, own, t.inner.site), g.Apply(op.Log, mass))
	return operate(g, "if", operate(g, "and", t.holds(x, lower, upper), mass), density, g.Constant(math.Inf(-1)))
}
