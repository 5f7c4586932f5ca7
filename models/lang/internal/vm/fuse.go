package vm

import (
	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
)

// draw folds a linear mean into the normal draw itself, when the sd is shared.
func (c *compiler) draw(n *ir.Node) ref {
	c.guard(n.Family, n.Args, n.Site)
	in := instruction{code: draw, family: n.Family, site: n.Site}
	if n.Family != dist.Normal || !n.Args[0].IsVector() || n.Args[1].IsVector() {
		in.args, in.dst = c.arguments(n.Loop, n.Family, n.Args), c.register(true)
		return c.emit(n.Loop, in)
	}
	in.code = autoregress
	if mean := c.form(n.Args[0]); len(mean.Parts) == 1 {
		in.args = c.list(mean.Parts[0].Vector, mean.Parts[0].Factor, mean.Offset)
	} else {
		in.args = [5]ref{c.evaluate(n.Loop, mean), one, zero}
	}
	in.args[3], in.dst = c.value(n.Args[1]), c.register(true)
	c.finite[in.dst] = true
	return c.emit(n.Loop, in)
}

// term takes no logarithm of a scale that is an exponential.
func (c *compiler) term(t ir.Term) {
	if t.Family == nil {
		c.emit(nil, instruction{code: addTerm, args: c.list(t.X), site: t.Site})
		return
	}
	c.guard(t.Family, t.Args, t.Site)
	in := instruction{code: weigh, family: t.Family, site: t.Site}
	args := t.Args
	if last := len(args) - 1; t.Family.Shifts {
		if factor, logvar, ok := c.logVariance(args[last]); ok {
			in.code, args = weighLogVariance, append(args[:last:last], factor)
			in.args[4] = c.evaluate(nil, logvar)
		}
	}
	if t.Family == dist.Normal && args[0].Kind == ir.State && !t.Args[1].IsVector() && !t.X.IsVector() {
		in.code = weighState
	}
	values := c.arguments(nil, t.Family, args)
	copy(in.args[:3], values[:])
	in.args[3] = c.value(t.X)
	c.emit(nil, in)
}

// arguments computes a distribution's arguments, and its location as a linear form.
func (c *compiler) arguments(loop *ir.Loop, family *dist.Family, nodes []*ir.Node) (args [5]ref) {
	for k, n := range nodes {
		if family.Shifts && k == len(nodes)-2 && n.IsVector() {
			args[k] = c.evaluate(loop, c.form(n))
		} else {
			args[k] = c.value(n)
		}
	}
	return args
}

// evaluate computes a form in one pass for its first two vectors, and one for each other.
func (c *compiler) evaluate(loop *ir.Loop, form linear) ref {
	first := form.Parts[0]
	sum, factor, offset := c.value(first.Vector), c.value(first.Factor), c.value(form.Offset)
	if len(form.Parts) == 1 && (!first.Factor.Is(1) || !form.Offset.Is(0)) {
		return c.emit(loop, instruction{code: affine, args: [5]ref{sum, factor, offset}, dst: c.register(true)})
	}
	for _, part := range form.Parts[1:] {
		args := [5]ref{sum, c.value(part.Vector), factor, c.value(part.Factor), offset}
		sum, factor, offset = c.emit(loop, instruction{code: combine, args: args, dst: c.register(true)}), one, zero
	}
	return sum
}
