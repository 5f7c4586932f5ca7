// Package derive works out from a whole model what its text does not spell out. Each
// derivation gives a task, or its reason for refusing.
package derive

import (
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// Simulation is the task of drawing the observed columns.
func Simulation(m *ir.Model) (t ir.Task, why *syntax.Error) {
	// A column of a joint distribution is drawn given those before it.
	given := m.Substitution(func(n *ir.Node) *ir.Node {
		if n.Kind == ir.Observed {
			return t.Columns[n.Index].Node
		}
		return nil
	})
	for _, term := range m.Terms {
		if term.Family == nil {
			return t, syntax.Errorf(term.Site.Pos, "a loglik term is not a distribution")
		}
		args := make([]*ir.Node, len(term.Args))
		for k, arg := range term.Args {
			args[k] = given(arg)
		}
		draw := m.Draw(term.Family, args, nil, term.Site)
		if filled := m.Observed[term.X.Index].Filled; filled != nil { // The next row will go on from that draw.
			draw = m.Apply(op.If, m.Apply(op.Present, term.X), draw, filled)
		}
		t.Columns = append(t.Columns, ir.Output{Node: draw, Site: term.Site})
	}
	return t, nil
}

// PerParticle returns the task with a value for each particle of the parameters for which
// isColumn is set. What depends only on the others is still one number.
func PerParticle(m *ir.Model, t ir.Task, isColumn []bool) ir.Task {
	return m.Rewrite(t, func(n *ir.Node) *ir.Node {
		if n.Kind == ir.Parameter && isColumn[n.Index] {
			return m.Leaf(ir.Column, n.Index, nil)
		}
		return nil
	})
}
