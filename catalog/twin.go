package catalog

import (
	"cmp"
	"unsafe"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// A twin is a text that runs as its Go form in package models, which is faster and may have
// proposals. Their states lie alike in memory. IF2 uses the text.
type twin[S, Y any] struct {
	*lang.Model
	fast smc.Model[S, Y]
	row  func(lang.Row) Y
}

func twinOf[S, Y any](form fit.Parametric[S, Y], row func(lang.Row) Y) func(*lang.Model) smc.Model[float64, lang.Row] {
	return func(text *lang.Model) smc.Model[float64, lang.Row] {
		fast, _ := form.WithParameters(text.Values()) // They have the same parameters.
		return &twin[S, Y]{text, fast, row}
	}
}

func scalar(y lang.Row) float64       { return y.Values[0] }
func fixOf(y lang.Row) models.Fix     { return models.Fix{DT: y.DT, X: y.Values[0], Y: y.Values[1]} }
func countOf(y lang.Row) models.Count { return models.Count{DT: y.DT, Y: y.Values[0]} }
func bearingOf(y lang.Row) models.Bearing {
	return models.Bearing{DT: y.DT, Angle: y.Values[0], SensorX: y.Values[1], SensorY: y.Values[2]}
}

func (m *twin[S, Y]) states(x []float64) []S {
	return unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(x))), len(x)/m.Width())
}

func (m *twin[S, Y]) Lacks(ability any) error {
	var err error
	switch ability.(type) {
	case *smc.Proposer[float64, lang.Row], *smc.LookAheader[float64, lang.Row]:
		_, err = smc.As[smc.Proposer[S, Y]](m.fast)
	}
	return cmp.Or(err, m.Model.Lacks(ability))
}

func (m *twin[S, Y]) Validate() error { return m.fast.(smc.Validator).Validate() }
func (m *twin[S, Y]) Parameters() []fit.Parameter {
	return m.fast.(fit.Parametric[S, Y]).Parameters()
}
func (m *twin[S, Y]) Components() []smc.Component { return m.fast.(smc.Describer[S]).Components() }
func (m *twin[S, Y]) Column(dst, x []float64, k int) {
	m.fast.(smc.Describer[S]).Column(dst, m.states(x), k)
}
func (m *twin[S, Y]) Init(b *smc.Block, y lang.Row, x []float64) {
	m.fast.Init(b, m.row(y), m.states(x))
}
func (m *twin[S, Y]) Transition(b *smc.Block, y lang.Row, x []float64) {
	m.fast.Transition(b, m.row(y), m.states(x))
}
func (m *twin[S, Y]) LogLikelihood(b *smc.Block, y lang.Row, x, out []float64) {
	m.fast.LogLikelihood(b, m.row(y), m.states(x), out)
}
func (m *twin[S, Y]) Observe(b *smc.Block, y lang.Row, x, out []float64) {
	m.fast.(smc.Observer[S, Y]).Observe(b, m.row(y), m.states(x), out)
}
func (m *twin[S, Y]) InitLogDensity(b *smc.Block, y lang.Row, x, out []float64) {
	m.fast.(smc.Densities[S, Y]).InitLogDensity(b, m.row(y), m.states(x), out)
}
func (m *twin[S, Y]) TransitionLogDensity(b *smc.Block, y lang.Row, from, to, out []float64) {
	m.fast.(smc.Densities[S, Y]).TransitionLogDensity(b, m.row(y), m.states(from), m.states(to), out)
}
func (m *twin[S, Y]) ProposeInit(b *smc.Block, y lang.Row, x, out []float64) {
	m.fast.(smc.Proposer[S, Y]).ProposeInit(b, m.row(y), m.states(x), out)
}
func (m *twin[S, Y]) Propose(b *smc.Block, y lang.Row, x, out []float64) {
	m.fast.(smc.Proposer[S, Y]).Propose(b, m.row(y), m.states(x), out)
}
func (m *twin[S, Y]) LookAhead(b *smc.Block, y lang.Row, x, out []float64) {
	m.fast.(smc.LookAheader[S, Y]).LookAhead(b, m.row(y), m.states(x), out)
}

func (m *twin[S, Y]) Marginalize() smc.Marginal[float64, lang.Row] { return m.Model.Marginalize() }
