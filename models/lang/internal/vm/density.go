package vm

import (
	"math"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/smc/vec"
)

func (c *compiler) density(n *ir.Node) ref {
	c.guard(n.Family, n.Args[1:], n.Site)
	in := instruction{code: density, family: n.Family, site: n.Site, args: c.arguments(nil, n.Family, n.Args[1:])}
	in.args[3], in.dst = c.value(n.Args[0]), c.register(true)
	return c.emit(nil, in)
}

// density weighs into a register, as if that were the only term.
func (m *machine) density(in *instruction) *Fault {
	term, out, summed := *in, m.Out, m.summed
	term.code, m.Out, m.summed = weigh, m.vector(in.dst), false
	fault := m.weigh(&term)
	if !m.summed { // The value is missing.
		vec.Fill(m.Out, math.NaN())
	}
	m.Out, m.summed = out, summed
	return fault
}
