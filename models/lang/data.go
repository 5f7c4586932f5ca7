package lang

import (
	"maps"
	"slices"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang/internal/check"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// An Array is a constant that a model declares with data.
type Array struct {
	Name    string
	Sizes   []int // of its subscripts
	Missing bool  // it has no values yet, so the model cannot run
}

// Data lists the model's constants.
func (m *Model) Data() (list []Array) {
	for _, a := range m.shared.checked.Data {
		list = append(list, Array{a.Name.Text, slices.Clone(a.Sizes), a.Missing})
	}
	return list
}

// WithData returns the model with values for a constant, row after row. It compiles the text again.
func (m *Model) WithData(name string, values []float64) (*Model, error) {
	var names []string
	for _, a := range m.Data() {
		names = append(names, a.Name)
	}
	if !slices.Contains(names, name) {
		return nil, m.shared.locate(syntax.Errorf(syntax.Pos{}, "the model declares no data %q%s", name, words.Suggest(name, names)))
	}
	return m.rebuilt(check.Given{Sizes: m.shared.given.Sizes, Data: with(m.shared.given.Data, name, append([]float64{}, values...))})
}

// SetsSize reports whether parameter k is in the size of an array. Only [Model.Resized] and
// [Model.With] can change such a one.
func (m *Model) SetsSize(k int) bool { return m.shared.checked.Params[k].Sizing }

// Resized compiles the text again, with a value for parameter k. The result may have other
// parameters and components.
func (m *Model) Resized(k int, value float64) (*Model, error) {
	return m.rebuilt(check.Given{Sizes: with(m.shared.given.Sizes, m.shared.checked.Params[k].Name.Text, value), Data: m.shared.given.Data})
}

func with[V any](old map[string]V, name string, value V) map[string]V {
	changed := map[string]V{}
	maps.Copy(changed, old)
	changed[name] = value
	return changed
}

// rebuilt keeps the values that are not defaults.
func (m *Model) rebuilt(given check.Given) (*Model, error) {
	built, err := newModel(m.shared.source, m.shared.file, given)
	if err != nil {
		return nil, err
	}
	values := map[string]float64{}
	for k, p := range m.shared.checked.Params {
		if !p.Sizing && m.values[k] != p.Default {
			values[p.Name.Text] = m.values[k]
		}
	}
	for k, p := range built.shared.checked.Params {
		if value, ok := values[p.Name.Text]; ok {
			built.values[k] = value
		}
	}
	return built, nil
}
