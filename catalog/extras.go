package catalog

import (
	"unsafe"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// Every model runs as its text. These add to one what the language cannot say.

// withVolatility derives vol = exp(logvar/2).
type withVolatility struct{ *lang.Model }

func addVolatility(text *lang.Model) smc.Model[float64, lang.Row] { return withVolatility{text} }

func (m withVolatility) Components() []smc.Component { return models.SV{}.Components() }

func (withVolatility) Column(dst, logvar []float64, k int) { models.SV{}.Column(dst, logvar, k) }

// withProposals borrows the optimal proposal and the exact look-ahead from the same model in
// package models, whose parameters are the same and whose states lie alike in memory.
type withProposals[S, Y any] struct {
	*lang.Model
	inGo smc.Model[S, Y]
	row  func(lang.Row) Y
}

func addProposals[S, Y any](form fit.Parametric[S, Y], row func(lang.Row) Y) func(*lang.Model) smc.Model[float64, lang.Row] {
	return func(text *lang.Model) smc.Model[float64, lang.Row] {
		inGo, _ := form.WithParameters(text.Values()) // The count is the model's own.
		return &withProposals[S, Y]{text, inGo, row}
	}
}

func scalar(y lang.Row) float64   { return y.Values[0] }
func fixOf(y lang.Row) models.Fix { return models.Fix{DT: y.DT, X: y.Values[0], Y: y.Values[1]} }

// at returns the model in Go with the accuracy that a row states.
func (m *withProposals[S, Y]) at(y lang.Row) any {
	if cv, ok := any(m.inGo).(models.CV); ok && y.Accuracy > 0 {
		cv.ObsSD = y.Accuracy
		return cv
	}
	return m.inGo
}

func (m *withProposals[S, Y]) states(x []float64) []S {
	return unsafe.Slice((*S)(unsafe.Pointer(unsafe.SliceData(x))), len(x)/m.Width())
}

func (m *withProposals[S, Y]) ProposeInit(b *smc.Block, y lang.Row, x, out []float64) {
	m.at(y).(smc.Proposer[S, Y]).ProposeInit(b, m.row(y), m.states(x), out)
}

func (m *withProposals[S, Y]) Propose(b *smc.Block, y lang.Row, x, out []float64) {
	m.at(y).(smc.Proposer[S, Y]).Propose(b, m.row(y), m.states(x), out)
}

func (m *withProposals[S, Y]) LookAhead(b *smc.Block, y lang.Row, x, out []float64) {
	m.at(y).(smc.LookAheader[S, Y]).LookAhead(b, m.row(y), m.states(x), out)
}
