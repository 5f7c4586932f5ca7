package lang

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// Parameters lists the parameters as they are declared, with this model's values. Those
// without a prior are Fixed. One that sets a size, or a number of trials or of repeats, is Discrete.
func (m *Model) Parameters() []fit.Parameter {
	list := make([]fit.Parameter, len(m.values))
	for k, p := range m.shared.checked.Params {
		list[k] = fit.Parameter{Name: p.Name.Text, Value: m.values[k], Fixed: true, Initial: p.Initial, Discrete: p.Discrete, PerSeries: p.PerSeries}
		if p.Support.IsBounded() {
			list[k].Support = fit.Interval{Lower: p.Support.Low, Upper: p.Support.High}
		}
		if p.Prior != nil {
			list[k].Prior, list[k].Fixed = p.Prior, false
		}
	}
	return list
}

// Support writes the values that parameter k may take, as in "[0, inf)".
func (m *Model) Support(k int) string { return m.shared.checked.Params[k].Support.String() }

// Values returns the values of the parameters, which the caller must not change.
func (m *Model) Values() []float64 { return m.values }

// WithParameters returns a *Model with all the values replaced, in the order of
// [Model.Parameters]. It compiles nothing, and leaves checks to [Model.Validate].
func (m *Model) WithParameters(values []float64) (smc.Model[float64, Row], error) {
	if len(values) != len(m.values) {
		return nil, fmt.Errorf("got %d values, but the model has %d parameters", len(values), len(m.values))
	}
	return &Model{m.shared, slices.Clone(values)}, nil
}

// With returns the model with the named parameters changed. It refuses an unknown name, and
// whatever [Model.Validate] refuses.
func (m *Model) With(values map[string]float64) (_ *Model, err error) {
	for k := 0; k < len(m.values); k++ {
		if value, ok := values[m.shared.checked.Params[k].Name.Text]; ok && m.SetsSize(k) && value != m.values[k] {
			if m, err = m.Resized(k, value); err != nil {
				return nil, err
			}
			k = -1 // The parameters may be others now.
		}
	}
	var names []string
	for _, p := range m.shared.checked.Params {
		names = append(names, p.Name.Text)
	}
	changed := &Model{m.shared, slices.Clone(m.values)}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		k := slices.Index(names, name)
		if k < 0 {
			return nil, m.shared.locate(syntax.Errorf(syntax.Pos{}, "unknown parameter %q%s", name, words.Suggest(name, names)))
		}
		changed.values[k] = values[name]
	}
	if err := changed.Validate(); err != nil {
		return nil, err
	}
	return changed, nil
}

// Validate checks each parameter against its support, and each argument of a distribution
// that depends on the parameters alone.
func (m *Model) Validate() error {
	c := m.shared
	for k, p := range c.checked.Params {
		if !p.Support.Holds(m.values[k]) {
			return c.locate(syntax.Errorf(p.Name.Pos, "%s is %v, but must be in %v", p.Name.Text, m.values[k], p.Support))
		} else if p.Sizing && m.values[k] != p.Default {
			return c.locate(syntax.Errorf(p.Name.Pos, "%s sets a size, so it cannot differ from %v here", p.Name.Text, p.Default))
		}
	}
	for _, a := range c.checked.Data {
		if a.Missing {
			return c.locate(syntax.Errorf(a.Name.Pos, "the data %s has no values; give them with --data %[1]s=FILE, or in the text after =", a.Name.Text))
		}
	}
	for _, program := range c.plain.byTask[:simulation] {
		if fault := program.Validate(m.values); fault != nil {
			return c.locate(fault.Error)
		}
	}
	return nil
}
