package catalog

import (
	"fmt"
	"slices"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/fit"
)

// SetDraws gives a parameter draws from its posterior, over which package run then averages. Draw i
// of each parameter goes with draw i of the others. Call it after [Model.Set], which drops them.
func (m *Model) SetDraws(name string, draws []float64) error {
	k := slices.Index(m.ParameterNames(), name)
	if k < 0 {
		return fmt.Errorf("there are draws of %q, which is no parameter of %s", name, m.Name)
	} else if len(draws) == 0 || slices.ContainsFunc(draws, func(v float64) bool { return !num.Finite(v) }) {
		return fmt.Errorf("the draws of %s must be one or more finite numbers", name)
	}
	for i, other := range m.Parameters {
		if i != k && other.Draws != nil && len(other.Draws) != len(draws) {
			return fmt.Errorf("%s has %d draws and %s has %d, but they must come in sets", other.Name, len(other.Draws), name, len(draws))
		}
	}
	m.Parameters[k].Draws = draws
	return nil
}

// SetFit gives the parameters that a fit has estimated their estimates, and any draws.
func (m *Model) SetFit(result *fit.Result) error {
	for _, e := range result.Estimates {
		if err := m.Set(e.Name, e.Value, FromFile); err != nil {
			return err
		}
	}
	for name, draws := range result.Thinned() {
		if err := m.SetDraws(name, draws); err != nil {
			return err
		}
	}
	return nil
}

// Draws returns those of each parameter that has some, in order.
func (m *Model) Draws() (columns [][]float64) {
	for _, p := range m.Parameters {
		if p.Draws != nil {
			columns = append(columns, p.Draws)
		}
	}
	return columns
}

// AtDraw returns a copy with the values of one draw, counted from 0, and no draws.
func (m *Model) AtDraw(i int) *Model {
	m = m.Clone()
	for k := range m.Parameters {
		if p := &m.Parameters[k]; p.Draws != nil {
			p.Value, p.Draws = p.Draws[i], nil
		}
	}
	return m
}
