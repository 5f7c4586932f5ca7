// Package shift makes weights for covariate shift: β = p/q, which lets rows drawn
// from a source population q stand in for a target population p.
//
// [FromLogDensities] takes two known densities. [Fit] estimates the weights from a
// sample of each population, and says how well they balance every column and whether
// the samples overlap. Both give log weights, for use with package ess; for a mean
// under fitted weights use [Result.Mean], whose standard error knows that they were fitted.
package shift

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/num"
)

// FromLogDensities returns the log weights logTarget(x) − logSource(x) of points drawn
// from the source, in dst. The LogProb methods of gonum's distributions fit as they are.
// The weights cannot stand for any part of the target where the source density is zero.
func FromLogDensities[X any](dst []float64, x []X, logTarget, logSource func(X) float64) ([]float64, error) {
	dst = num.Resize(dst, len(x))
	for i, point := range x {
		p, q := logTarget(point), logSource(point)
		if !num.Finite(q) {
			return nil, fmt.Errorf("point %d has a source log density of %v, so it cannot have been drawn from the source; are the two densities swapped?", i, q)
		}
		if !(p < math.Inf(1)) {
			return nil, fmt.Errorf("point %d has a target log density of %v", i, p)
		}
		dst[i] = p - q
	}
	return dst, nil
}

// Column is one covariate of a sample. Exactly one of Numbers and Categories is set.
// To be missing, as NaN or "", counts as a category of its own.
type Column struct {
	Name       string
	Numbers    []float64
	Categories []string
}

// Options are the settings of [Fit].
type Options struct {
	// Linear leaves out the squares and products of number columns. The weights can
	// then move means, but not spreads or correlations.
	Linear bool
	// Penalty is the strength of the ridge penalty; 0 means 1. A larger one gives more
	// even weights, with a higher ESS and worse balance.
	Penalty float64
}

// Result is what [Fit] finds.
type Result struct {
	LogWeights  []float64 // one for each source row, scaled to a mean weight of 1
	Diagnostics ess.Diagnostics
	Balance     []Balance // in the order of the source's columns

	// Uncovered is the share of the target that is unlike every source row: more typical
	// of the target than any of them, or outside their values in one column.
	Uncovered float64
	// Overlap is false if Uncovered is above 10%, after an allowance for chance. No
	// weights can then make the source stand in for the target, whatever their ESS.
	Overlap bool

	targetRows int
	design     *design
	logOdds    []float64 // of the source's rows and then the target's
	hessian    *mat.Cholesky
}

// Fit estimates the weights that make the source sample resemble the target sample.
// Columns are matched by name, and both samples must have the same ones.
//
// A logistic regression learns to tell the samples apart, and the weights are its
// odds on the target (Bickel, Brückner and Scheffer 2009). Its terms are:
//   - each number column, standardised, and its square;
//   - the product of each pair of number columns, if there are at most 12;
//   - each of a column's 100 commonest categories.
//
// It minimises the log loss, summed over rows, plus Penalty·b²/2 for each coefficient b.
// For squares and products the penalty is multiplied by the number of such terms, so
// that a small sample is not fitted to its noise. More than 2,000 terms are refused.
//
// Samples that do not overlap are not an error: check [Result.Reliable].
func Fit(ctx context.Context, source, target []Column, options Options) (*Result, error) {
	options.Penalty = cmp.Or(options.Penalty, 1)
	if !(options.Penalty > 0 && options.Penalty < math.Inf(1)) {
		return nil, fmt.Errorf("the penalty must be positive and finite, not %v", options.Penalty)
	}
	samples, err := pool(source, target)
	if err != nil {
		return nil, err
	}
	terms, err := newDesign(samples, options)
	if err != nil {
		return nil, err
	}
	logOdds, hessian, err := terms.regress(ctx)
	if err != nil {
		return nil, err
	}
	r := &Result{LogWeights: slices.Clone(logOdds[:samples.sourceRows]), targetRows: samples.rows - samples.sourceRows}
	r.design, r.logOdds, r.hessian = terms, logOdds, hessian
	if r.Diagnostics, err = ess.DiagnoseLogWeights(r.LogWeights); err != nil {
		return nil, err
	}
	for i := range r.LogWeights {
		r.LogWeights[i] -= r.Diagnostics.LogMean
	}
	if r.Diagnostics, err = ess.DiagnoseLogWeights(r.LogWeights); err != nil {
		return nil, err
	}
	if r.Balance, err = samples.balance(r.LogWeights); err != nil {
		return nil, err
	}
	r.checkOverlap()
	return r, nil
}
