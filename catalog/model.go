package catalog

import (
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// New returns a compiled text as a model of that name, at its own values.
func New(name string, text *lang.Model) *Model {
	m := &Model{Name: name, Text: text}
	for _, p := range text.Parameters() {
		m.Parameters = append(m.Parameters, Parameter{Parameter: p, From: ByDefault})
	}
	m.Picture.Track = m.placeInState() && m.Observed()[0] == "x" && m.Observed()[1] == "y"
	return m
}

// Clone returns a copy with parameters of its own.
func (m *Model) Clone() *Model {
	clone := *m
	clone.Parameters, clone.ownBorrowed = slices.Clone(m.Parameters), true
	return &clone
}

// About returns the comment on the first line of the text, if there is one.
func (m *Model) About() string {
	line, _, _ := strings.Cut(m.Text.Source(), "\n")
	if comment, ok := strings.CutPrefix(line, "#"); ok {
		return strings.TrimSpace(comment)
	}
	return ""
}

// Observed names the columns that the model weighs.
func (m *Model) Observed() (names []string) {
	for _, c := range m.Text.Measured() {
		names = append(names, c.Name)
	}
	return names
}

// Components names the state, and what the model derives from it.
func (m *Model) Components() []smc.Component {
	built, _ := m.Build(m.Values()) // The count is the model's own.
	return smc.Describe[float64](built).Components()
}

// Inputs returns made-up inputs for a step of a simulation, or nil if the model has none to offer.
func (m *Model) Inputs(step int) []float64 {
	if m.inputs == nil {
		return nil
	}
	return m.inputs(step)
}

// ParameterNames lists the parameters.
func (m *Model) ParameterNames() (names []string) {
	for _, p := range m.Parameters {
		names = append(names, p.Name)
	}
	return names
}

// Values returns the values of the parameters, in order.
func (m *Model) Values() (values []float64) {
	for _, p := range m.Parameters {
		values = append(values, p.Value)
	}
	return values
}

func (m *Model) parameter(name string) *Parameter {
	return &m.Parameters[slices.Index(m.ParameterNames(), name)]
}

func (m *Model) isDefault(name string) bool { return m.parameter(name).From == ByDefault }

func (m *Model) setPriors(list []fit.Parameter) {
	for k, p := range list {
		m.Parameters[k].Prior = p.Prior
	}
}

// unset spells out the flags for the parameters that have no value, if there are any.
func (m *Model) unset() string {
	var flags []string
	for _, p := range m.Parameters {
		if math.IsNaN(p.Value) {
			flags = append(flags, "-p "+p.Name+"=VALUE")
		}
	}
	return strings.Join(flags, " ")
}

// Build returns the model at other values, as fit.Problem wants it. It does not check them.
func (m *Model) Build(values []float64) (smc.Model[float64, lang.Row], error) {
	return m.Text.WithParameters(values)
}

// Validate checks that every parameter has a value that the model accepts.
func (m *Model) Validate() error {
	if unset := m.unset(); unset != "" {
		return usage.Errorf("%s has no defaults to use here; give %s", m.Name, unset)
	}
	built, err := m.Build(m.Values())
	if err == nil {
		err = built.(smc.Validator).Validate()
	}
	if err != nil {
		return usage.Mark(err)
	}
	return nil
}
