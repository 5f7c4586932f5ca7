package check

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A law is a distribution of one value, with its arguments.
type law struct {
	family *dist.Family
	args   []*ir.Node
	rest   []float64 // arguments that cannot fail, for a draw that is not wanted
	site   *ir.Site
}

// signatures has the distributions that are made of others.
var signatures = map[string]string{
	"gamma_noise": "(sd, dt)", "categorical": "(weights)", "mixture": "(weight, distribution, weight, distribution, …)",
	"floored": "(distribution, floor)", "truncated": "(distribution, lower, upper)",
	"exits": "(number, dt, rate, …)", "multinomial": "(trials, weights)", "multi_normal": "(means, covariance)",
}

// signature returns a distribution as it is written, or "" if there is none of that name.
func signature(name string) string {
	if f := dist.Find(name); f != nil {
		return f.Signature()
	} else if arguments, ok := signatures[name]; ok {
		return name + arguments
	}
	return ""
}

// family returns the simple distribution that e calls, or fails.
func (b *builder) family(e *syntax.Expr) *dist.Family {
	f := dist.Find(e.Name)
	switch {
	case e.Form != syntax.Call:
		b.fail(e.Pos, "expected one distribution, such as normal(0, 1), with any arithmetic inside its parentheses")
	case f == nil && signature(e.Name) != "" && b.file.Version == 1 && b.section != nil:
		b.fail(e.Pos, "for %s, start the file with: version 2", e.Name)
	case f == nil && signature(e.Name) != "":
		b.fail(e.Pos, "%s cannot be used here, where a plain distribution of one value is needed", e.Name)
	case f == nil:
		var names []string
		for _, f := range dist.Families {
			names = append(names, f.Name)
		}
		if b.file.Version > 1 {
			names = append(names, slices.Sorted(maps.Keys(signatures))...)
		}
		b.fail(e.Pos, "unknown distribution %q%s", e.Name, suggestOrList(e.Name, names))
	case b.takes(e, len(f.Params)):
		return f
	}
	return nil
}

// takes refuses a call with another number of arguments.
func (b *builder) takes(call *syntax.Expr, n int) bool {
	if len(call.Args) != n {
		b.fail(call.Pos, "%s takes %s, not %d", cmp.Or(signature(call.Name), call.Name), arguments(strconv.Itoa(n)), len(call.Args))
	}
	return len(call.Args) == n
}

// plain returns a simple distribution, whose arguments are at those places in the text.
func plain(f *dist.Family, site *ir.Site, places []*syntax.Expr, args ...*ir.Node) law {
	rest, own := f.Rest(), &ir.Site{Pos: site.Pos, Name: site.Name}
	for _, e := range places {
		own.Args = append(own.Args, e.Pos)
	}
	return law{f, args, rest[:len(args)], own}
}

// law reads a distribution. After a fault it is of no use.
func (b *builder) law(e *syntax.Expr, site *ir.Site) (l law) {
	name := e.Name
	if e.Form != syntax.Call || b.file.Version == 1 {
		name = ""
	}
	switch {
	case name == "gamma_noise" && b.takes(e, 2):
		// The increment of a gamma process, with mean dt and variance sd²·dt. An sd of 0 leaves dt, to 12 digits.
		sd := b.expr(e.Args[0])
		rate := b.apply("/", b.Constant(1), b.apply("+", b.apply("*", sd, sd), b.Constant(1e-30)))
		return plain(dist.GammaNoise, site, []*syntax.Expr{e.Args[1], e.Args[0]}, b.apply("*", b.expr(e.Args[1]), rate), rate)
	case name == "categorical" && b.takes(e, 1):
		return b.categorical(e, site)
	case name == "mixture":
		return b.mixture(e, site)
	case name == "floored" && b.takes(e, 2):
		return b.floored(e, site)
	case name == "truncated" && b.takes(e, 3):
		return b.truncated(e, site)
	}
	if f := b.family(e); b.fault == nil {
		return plain(f, site, e.Args, b.list(e.Args)...)
	}
	return l
}

// compound returns a law of a family of its own.
func (b *builder) compound(e *syntax.Expr, site *ir.Site, discrete bool, args []*ir.Node, rest []float64, c ir.Compound) law {
	f := &dist.Family{Name: e.Name, Discrete: discrete, Params: slices.Repeat([]dist.Param{{Name: "argument"}}, len(args))}
	b.Define(f, c)
	return law{f, args, rest, site}
}

var log1p = op.Find(op.Functions, "log1p", 1)

// logAdd returns ln(eᵃ + eᵇ), where both may be −∞.
func logAdd(g *ir.Graph, a, b *ir.Node) *ir.Node {
	top := g.Apply(op.Max, a, b)
	gap := operate(g, "-", g.Apply(op.Min, a, b), g.Apply(op.Max, top, g.Constant(-math.MaxFloat64)))
	return operate(g, "+", top, g.Apply(log1p, g.Apply(op.Exp, gap)))
}

// runningTotals returns the sums of the first 1, 2, … weights. A negative one makes them NaN, which
// the draw or the term then reports.
func runningTotals(g *ir.Graph, weights []*ir.Node) (totals []*ir.Node) {
	for k, w := range weights {
		w = operate(g, "if", operate(g, "<", w, g.Constant(0)), g.Constant(math.NaN()), w)
		if totals = append(totals, w); k > 0 {
			totals[k] = operate(g, "+", totals[k-1], totals[k])
		}
	}
	return totals
}

// pick draws the number of a weight, from 1.
func pick(g *ir.Graph, name string, weights []*ir.Node, loop *ir.Loop, site *ir.Site) *ir.Node {
	totals, number := runningTotals(g, weights), g.Constant(1)
	u := g.Draw(dist.Lot(name), []*ir.Node{g.Constant(0), totals[len(totals)-1]}, loop, site)
	for _, total := range totals[:len(totals)-1] {
		number = operate(g, "+", number, operate(g, ">=", u, total))
	}
	return number
}

func logShare(g *ir.Graph, part *ir.Node, weights []*ir.Node) *ir.Node {
	return g.Apply(op.Log, operate(g, "/", part, runningTotals(g, weights)[len(weights)-1]))
}

func (b *builder) categorical(e *syntax.Expr, site *ir.Site) (l law) {
	g, weights := b.Graph, b.vector(e.Args[0])
	if len(weights) < 2 {
		b.fail(e.Args[0].Pos, "categorical needs two weights or more, as an array or a list such as [0.2, 0.8]")
		return l
	}
	return b.compound(e, site, true, weights, slices.Repeat([]float64{1}, len(weights)), ir.Compound{
		Draw:  func(args []*ir.Node, loop *ir.Loop) *ir.Node { return pick(g, e.Name, args, loop, site) },
		Score: func(x *ir.Node, args []*ir.Node) *ir.Node { return logShare(g, choose(g, x, 1, args, 0), args) },
	})
}

// mixture has the weights as its first arguments, and then those of each part.
func (b *builder) mixture(e *syntax.Expr, site *ir.Site) (l law) {
	g, n := b.Graph, len(e.Args)/2
	if n < 2 || len(e.Args)%2 != 0 {
		b.fail(e.Pos, "%s needs two or more distributions, each after its weight", signature(e.Name))
	}
	parts, starts := make([]law, n), make([]int, n)
	args, rest := make([]*ir.Node, n), slices.Repeat([]float64{1}, n)
	for k := range parts {
		args[k], parts[k], starts[k] = b.expr(e.Args[2*k]), b.law(e.Args[2*k+1], site), len(args)
		if b.fault == nil && parts[k].family.Discrete != parts[0].family.Discrete {
			b.fail(e.Args[2*k+1].Pos, "a mixture cannot join counts with continuous values; rounded_normal gives counts, and poisson(0) only zeros")
		}
		args, rest = append(args, parts[k].args...), append(rest, parts[k].rest...)
	}
	if !b.spend(e.Pos, len(args)) {
		return l
	}
	own := func(args []*ir.Node, k int) []*ir.Node { return args[starts[k]:][:len(parts[k].args)] }
	return b.compound(e, site, parts[0].family.Discrete, args, rest, ir.Compound{
		Draw: func(args []*ir.Node, loop *ir.Loop) *ir.Node {
			var draws []*ir.Node
			for k, part := range parts {
				draws = append(draws, g.Expand(part.family, own(args, k), loop, part.site))
			}
			return choose(g, pick(g, e.Name, args[:n], loop, site), 1, draws, math.NaN())
		},
		Score: func(x *ir.Node, args []*ir.Node) *ir.Node {
			var sum *ir.Node
			for k, part := range parts {
				term := operate(g, "+", g.Apply(op.Log, args[k]), g.Score(part.family, x, own(args, k), part.site))
				if k > 0 {
					term = logAdd(g, sum, term)
				}
				sum = term
			}
			return operate(g, "+", sum, logShare(g, g.Constant(1), args[:n]))
		},
	})
}

// floored adds a number to a density, as papers do so that no row is impossible.
func (b *builder) floored(e *syntax.Expr, site *ir.Site) law {
	g, inner, floor := b.Graph, b.law(e.Args[0], site), b.expr(e.Args[1])
	if floor.Kind == ir.Constant && !(floor.Value >= 0) {
		b.fail(e.Args[1].Pos, "the floor is %s, but must not be negative", ir.Number(floor.Value))
	}
	if b.fault != nil {
		return inner
	}
	n := len(inner.args)
	return b.compound(e, site, inner.family.Discrete, append(inner.args, floor), append(inner.rest, 0), ir.Compound{
		Draw: func(args []*ir.Node, loop *ir.Loop) *ir.Node {
			return g.Expand(inner.family, args[:n], loop, inner.site)
		},
		Score: func(x *ir.Node, args []*ir.Node) *ir.Node {
			return logAdd(g, g.Score(inner.family, x, args[:n], inner.site), g.Apply(op.Log, args[n]))
		},
	})
}
