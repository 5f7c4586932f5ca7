package vm

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

// A linear is Σ Factorᵢ·Vectorᵢ + Offset, where only the vectors depend on the particle.
// It lets one kernel do the work of several operators. Regrouping changes rounding, so it is
// for the location or log scale of a distribution, and never for a value that the model sees.
type linear struct {
	Parts  []summand
	Offset *ir.Node
}

// A summand is one part of a [linear].
type summand struct{ Factor, Vector *ir.Node }

const maxParts = 8

// form returns n as a linear form. At worst that is 1·n + 0.
func (c *compiler) form(n *ir.Node) linear {
	if !n.IsVector() {
		return linear{Offset: n}
	}
	form, ok := c.forms[n]
	if !ok {
		if form = c.expand(n); len(form.Parts) == 0 || len(form.Parts) > maxParts {
			form = linear{[]summand{{c.Constant(1), n}}, c.Constant(0)}
		}
		c.forms[n] = form
	}
	return form
}

func (c *compiler) expand(n *ir.Node) linear {
	switch a := n.Args; {
	case n.Func == op.Add:
		return c.sum(c.form(a[0]), c.form(a[1]))
	case n.Func == op.Sub:
		return c.sum(c.form(a[0]), c.scale(c.form(a[1]), op.Mul, c.Constant(-1)))
	case n.Func == op.Negate:
		return c.scale(c.form(a[0]), op.Mul, c.Constant(-1))
	case n.Func == op.Mul && !a[0].IsVector():
		return c.scale(c.form(a[1]), op.Mul, a[0])
	case (n.Func == op.Mul || n.Func == op.Div) && !a[1].IsVector():
		return c.scale(c.form(a[0]), n.Func, a[1])
	}
	return linear{}
}

func (c *compiler) sum(a, b linear) linear {
	sum := linear{slices.Clone(a.Parts), c.plus(a.Offset, b.Offset)}
	for _, part := range b.Parts {
		if k := slices.IndexFunc(sum.Parts, func(p summand) bool { return p.Vector == part.Vector }); k >= 0 {
			sum.Parts[k].Factor = c.plus(sum.Parts[k].Factor, part.Factor)
		} else {
			sum.Parts = append(sum.Parts, part)
		}
	}
	return sum
}

func (c *compiler) plus(a, b *ir.Node) *ir.Node {
	if a.Is(0) {
		return b
	} else if b.Is(0) {
		return a
	}
	return c.Apply(op.Add, a, b)
}

// scale multiplies or divides a form by a value that all particles share.
func (c *compiler) scale(form linear, f *op.Func, by *ir.Node) linear {
	scaled := linear{slices.Clone(form.Parts), form.Offset}
	if !form.Offset.Is(0) {
		scaled.Offset = c.Apply(f, form.Offset, by)
	}
	for k, part := range form.Parts {
		if scaled.Parts[k].Factor = by; f != op.Mul || !part.Factor.Is(1) {
			scaled.Parts[k].Factor = c.Apply(f, part.Factor, by)
		}
	}
	return scaled
}

// logVariance writes a standard deviation as factor·exp(logvar/2), if it has that form with
// a factor that all particles share.
func (c *compiler) logVariance(sd *ir.Node) (factor *ir.Node, logvar linear, ok bool) {
	switch a := sd.Args; {
	case !sd.IsVector():
	case sd.Func == op.Exp:
		return c.Constant(1), c.scale(c.form(a[0]), op.Mul, c.Constant(2)), true
	case sd.Func == op.Sqrt:
		if factor, logvar, ok = c.logVariance(a[0]); ok {
			return c.Apply(op.Sqrt, factor), c.scale(logvar, op.Div, c.Constant(2)), true
		}
	case sd.Func == op.Mul && !a[0].IsVector():
		if factor, logvar, ok = c.logVariance(a[1]); ok {
			return c.Apply(op.Mul, a[0], factor), logvar, true
		}
	case (sd.Func == op.Mul || sd.Func == op.Div) && !a[1].IsVector():
		if factor, logvar, ok = c.logVariance(a[0]); ok {
			return c.Apply(sd.Func, factor, a[1]), logvar, true
		}
	}
	return nil, linear{}, false
}
