// Package derive works out from a whole model what its text does not spell out. Each
// derivation gives a task, or its reason for refusing.
package derive

import (
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// Simulation is the task of drawing the observed columns.
func Simulation(m *ir.Model) (t ir.Task, why *syntax.Error) {
	for _, term := range m.Terms {
		if term.Family == nil {
			return t, syntax.Errorf(term.Site.Pos, "a loglik term is not a distribution")
		}
		t.Columns = append(t.Columns, ir.Output{Node: m.Draw(term.Family, term.Args, nil, term.Site), Site: term.Site})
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
