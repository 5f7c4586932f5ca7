package derive

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// Proposals returns the optimal proposals of an exact model (Doucet, Godsill and Andrieu 2000), for
// the first row and for a later one. Each is a step of the Kalman filter from a state that is
// certain, and then a draw. Its terms are the density of the row given that state.
func (s *System) Proposals() (first, next ir.Task, why *syntax.Error) {
	m := &marginalizer{algebra: algebra{s.m.Graph}, System: s}
	if m.findGroups() > maxMarginal {
		return first, next, syntax.Errorf(syntax.Pos{}, "more than %d linear components depend on each other", maxMarginal)
	}
	m.placeMeans()
	for i := range m.Size {
		m.own.loadings = append(m.own.loadings, append(make(row, i), m.Constant(1)))
	}
	m.own.variances = make(row, m.Size)
	return m.proposal(s.First), m.proposal(s.Next), nil
}

func (m *marginalizer) proposal(move Move) ir.Task {
	// A measurement reads the components that have no noise as the move leaves them.
	afterMove := m.Substitution(func(n *ir.Node) *ir.Node {
		if n.Kind == ir.State {
			return move.Rest.State[n.Index].Node
		}
		return nil
	})
	all := func(nodes []*ir.Node) row {
		return zip(nodes, nil, func(n, _ *ir.Node) *ir.Node { return afterMove(n) })
	}
	b, terms := m.triangular(m.moved(move)), slices.Clone(m.OtherTerms)
	for k, term := range terms {
		terms[k].X, terms[k].Args = afterMove(term.X), all(term.Args)
	}
	for _, e := range m.Measurements {
		var term ir.Term
		b, term = m.observe(b, Measurement{Equation{afterMove(e.Offset), all(e.Loadings)}, afterMove(e.Datum), e.Site})
		terms = append(terms, term)
	}
	return ir.Task{State: m.store(move.Rest, m.collapsed(b)).State, Terms: terms}
}
