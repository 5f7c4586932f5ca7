package cli

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// measured names what the model can predict of a row, or says why it cannot.
func (j *job) measured() ([]smc.Component, error) { return j.model.measured(j.values) }

func (ad *adapter[S, Y]) measured(values []float64) ([]smc.Component, error) {
	m, err := ad.build(values)
	if err != nil {
		return nil, err
	}
	observer, err := smc.As[smc.Observer[S, Y]](m)
	if err != nil {
		return nil, err
	}
	return observer.Measured(), nil
}

// isObserved tells whether a row has any measurement.
func (j *job) isObserved(row series.Row) bool {
	return slices.ContainsFunc(row.Values[:len(j.model.observed)], func(v float64) bool { return !math.IsNaN(v) })
}
