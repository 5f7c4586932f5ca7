package summary

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
)

// MeanVariance returns Σw·x/Σw and Σw·(x − mean)²/Σw.
func (w Weights) MeanVariance(x []float64) (mean, variance float64) {
	mean, variance = moments(x, w.each, w.Total)
	if math.IsNaN(variance) && slices.Contains(w.each, 0) {
		// 0·Inf is NaN, so try again without the values that do not count.
		mean, variance = moments(counted(x, w.each), counted(w.each, w.each), w.Total)
	}
	return mean, variance
}

// moments is the corrected two-pass algorithm: E[x²] − E[x]² fails for x = [1e9, 1e9+1]. The
// first pass stops early if that leads to within a standard deviation of the mean.
func moments(x, w []float64, total float64) (mean, variance float64) {
	about := func(center float64) (mean, variance float64) {
		first, second := sumsAbout(center, x, w)
		shift := first / total
		return center + shift, max(second/total-float64(shift*shift), 0)
	}
	if len(x) > 2*chunk {
		some := ones
		if w != nil {
			some = w[:chunk]
		}
		weight, _ := kernel.Sum(some)
		sum, _ := kernel.Moments(x[:chunk], some, 0)
		guess := sum / weight
		if mean, variance = about(guess); (mean-guess)*(mean-guess) <= variance && variance <= math.MaxFloat64 {
			return mean, variance
		}
	}
	if mean, _ = about(0); math.IsInf(mean, 0) {
		return mean, math.NaN()
	}
	return about(mean)
}

const chunk = 512

var ones = slices.Repeat([]float64{1}, chunk)

// sumsAbout returns Σw·(x − center) and Σw·(x − center)².
func sumsAbout(center float64, x, w []float64) (first, second float64) {
	if w != nil {
		return kernel.Moments(x, w, center)
	}
	for part := range slices.Chunk(x, chunk) {
		a, b := kernel.Moments(part, ones, center)
		first, second = first+a, second+b
	}
	return first, second
}
