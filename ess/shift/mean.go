package shift

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/ess"
)

// Mean is an estimate for the target's population. Its SE is for new draws of both samples.
type Mean struct {
	ess.Estimate
	// SourceSE is for new draws of the source alone. It is the one to use if the target's
	// rows are the whole population, as in a census.
	SourceSE float64
}

// Mean returns the weighted mean of a value that each source row has, or NaN where it is
// missing. Its standard error allows for the weights having been fitted, which takes out
// the noise that the columns explain: [ess.MeanFromLogWeights] would count that in, and
// can be several times too large. It does not cover bias, from a ratio of densities that
// the terms cannot follow or from columns that were left out.
//
// The regression and the mean are one system of estimating equations (Lunceford and
// Davidian 2004, Stratification and weighting via the propensity score). With p a row's
// fitted chance of being from the target, t its terms, H the loss's Hessian and
// u = w·(x − mean)/Σw, let a = H⁻¹·Σu·t. A source row then moves the mean by u − p·t·a and a
// target row by (1 − p)·t·a, and each sample adds the variance of its sum of those.
func (r *Result) Mean(values []float64) (Mean, error) {
	d := r.design
	if d == nil {
		return Mean{}, errors.New("a mean needs a result that Fit made")
	}
	if len(values) != d.sourceRows {
		return Mean{}, fmt.Errorf("%d values for %d source rows", len(values), d.sourceRows)
	}
	logw := slices.Clone(r.LogWeights)
	for i, v := range values {
		if math.IsNaN(v) {
			logw[i] = math.Inf(-1)
		}
	}
	known, err := ess.MeanFromLogWeights(logw, values)
	if err != nil || !(known.SE > 0) { // One value has no spread to measure, and equal ones have none.
		return Mean{known, known.SE}, err
	}
	w, _ := ess.NormalizeLogWeights(logw, logw) // The mean has checked them.

	// This is u, in units of known.SE so that no square overflows.
	share := func(i int) float64 {
		if w[i] == 0 {
			return 0
		}
		return w[i] * (values[i] - known.Value) / known.SE
	}
	var terms row
	slope := make([]float64, len(d.penalties)) // of the mean, in the coefficients
	for i := range w {
		d.fill(&terms, i)
		terms.addTo(slope, share(i))
	}
	var pull mat.VecDense
	if err := r.hessian.SolveVecTo(&pull, mat.NewVecDense(len(slope), slope)); err != nil {
		return Mean{}, fmt.Errorf("the regression is too near singular for a standard error; raise the penalty: %w", err)
	}
	moves := make([]float64, d.rows)
	for i, score := range r.logOdds {
		d.fill(&terms, i)
		if p, along := 1/(1+math.Exp(-score)), terms.dot(pull.RawVector().Data); i < d.sourceRows {
			moves[i] = share(i) - p*along
		} else {
			moves[i] = (1 - p) * along
		}
	}
	source := float64(d.sourceRows) * stat.Variance(moves[:d.sourceRows], nil)
	target := float64(r.targetRows) * stat.Variance(moves[d.sourceRows:], nil)
	return Mean{ess.Estimate{Value: known.Value, SE: known.SE * math.Sqrt(source+target)}, known.SE * math.Sqrt(source)}, nil
}
