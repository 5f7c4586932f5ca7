// Package summary finds the moments and quantiles of weighted values, for package weighted and
// for filters, which check their weights once for many columns.
package summary

import (
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
)

// Weights are those of some number of values, which every method must be given.
type Weights struct {
	each  []float64 // nil if they are equal
	Total float64   // NaN if they are unusable
}

// Check takes the weights of n values, or nil for equal ones. It rescales a copy of weights
// whose scale is extreme.
func Check(w []float64, n int) Weights {
	if w != nil {
		RequireLength(w, n)
	}
	switch {
	case n == 0:
		return Weights{nil, math.NaN()}
	case w == nil:
		return Weights{nil, float64(n)}
	}
	total, signed := kernel.Sum(w)
	if !signed && total > 1e-100 && total < 1e100 {
		return Weights{w, total}
	}
	peak := slices.Max(w)
	if !(slices.Min(w) >= 0 && peak > 0 && peak <= math.MaxFloat64) {
		return Weights{w, math.NaN()}
	}
	scaled := make([]float64, n)
	for i, v := range w {
		scaled[i] = v / peak
	}
	total, _ = kernel.Sum(scaled)
	return Weights{scaled, total}
}

// Each returns the weights, or nil if they are equal.
func (w Weights) Each() []float64 { return w.each }

// At returns the weight of value i.
func (w Weights) At(i int) float64 { return at(w.each, i) }

func at(w []float64, i int) float64 {
	if w == nil {
		return 1
	}
	return w[i]
}

// counted returns a copy of the values whose weight is not zero.
func counted(x, w []float64) []float64 {
	kept := make([]float64, 0, len(x))
	for i, v := range x {
		if w[i] != 0 {
			kept = append(kept, v)
		}
	}
	return kept
}

// RequireLength panics unless x has n elements.
func RequireLength(x []float64, n int) {
	if len(x) != n {
		panic(fmt.Sprintf("weighted: slices of lengths %d and %d", n, len(x)))
	}
}
