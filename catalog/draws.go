package catalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/fit"
)

// SetDraws gives a parameter draws from its posterior, over which package run then averages. Draw i
// of each parameter goes with draw i of the others. Call it after [Model.Set], which drops them.
func (m *Model) SetDraws(name string, draws []float64) error {
	k, key := slices.Index(m.ParameterNames(), name), ""
	var own Parameter
	if k < 0 {
		if k, key = m.findOwn(name); k >= 0 {
			own = m.own[key][m.Parameters[k].Name]
		}
		if own.Name == "" {
			return fmt.Errorf("there are draws of %q, which is no parameter of %s", name, m.Name)
		}
	}
	if len(draws) == 0 || slices.ContainsFunc(draws, func(v float64) bool { return !num.Finite(v) }) {
		return fmt.Errorf("the draws of %s must be one or more finite numbers", name)
	}
	for other, theirs := range m.allDraws {
		if other != name && len(theirs) != len(draws) {
			return fmt.Errorf("%s has %d draws and %s has %d, but they must come in sets", other, len(theirs), name, len(draws))
		} else if other != name {
			break // The rest agree with this one.
		}
	}
	if own.Draws = draws; own.Name != "" {
		m.ownToChange()[key][own.Name] = own
	} else {
		m.Parameters[k].Draws = draws
	}
	return nil
}

// allDraws goes through those of the parameters, and then those of each series' own.
func (m *Model) allDraws(yield func(name string, draws []float64) bool) {
	for _, p := range m.Parameters {
		if p.Draws != nil && !yield(p.Name, p.Draws) {
			return
		}
	}
	for _, key := range slices.Sorted(maps.Keys(m.own)) {
		for _, p := range m.Parameters {
			if draws := m.own[key][p.Name].Draws; draws != nil && !yield(p.Name+"["+key+"]", draws) {
				return
			}
		}
	}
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

// Draws returns those of each parameter that has some, in order, and then those of each series' own.
func (m *Model) Draws() (columns [][]float64) {
	for _, draws := range m.allDraws {
		columns = append(columns, draws)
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
