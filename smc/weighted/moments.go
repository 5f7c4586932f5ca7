// Package weighted estimates means, spreads and quantiles from weighted particles.
//
// Weights are plain, not logarithms, and may have any scale; nil means equal weights.
// A value of zero weight has no effect, even if it is NaN or infinite. The result is NaN
// if no weight is above zero, or if one is negative or not finite. No function changes
// its input, and slices of unequal length panic.
package weighted

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
)

// Mean returns Σw·x/Σw. Between two modes it may lie where no particle is, which
// [Quantiles] reveal. For angles use [CircularMean].
func Mean(x, w []float64) float64 {
	mean, _ := MeanVariance(x, w)
	return mean
}

// Variance returns Σw·(x − mean)²/Σw, the variance of the weighted distribution itself.
func Variance(x, w []float64) float64 {
	_, variance := MeanVariance(x, w)
	return variance
}

// MeanVariance returns [Mean] and [Variance] for the cost of one.
func MeanVariance(x, w []float64) (mean, variance float64) {
	w, total := checked(w, len(x))
	mean, variance = moments(x, w, total)
	if math.IsNaN(variance) && slices.Contains(w, 0) {
		// 0·Inf is NaN, so try again without the values that do not count.
		mean, variance = moments(counted(x, w), counted(w, w), total)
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

// Covariance returns Σw·(x − mean of x)·(y − mean of y)/Σw.
func Covariance(x, y, w []float64) float64 {
	requireLength(y, len(x))
	w, total := checked(w, len(x))
	meanX, meanY := Mean(x, w), Mean(y, w)
	var sum float64
	for i := range x {
		if weight := at(w, i); weight != 0 {
			sum += float64(weight * (x[i] - meanX) * (y[i] - meanY))
		}
	}
	return sum / total
}

// CircularMean returns the mean direction of angles in radians, in [−π, π], and their
// circular standard deviation √(−2·ln R), where R is the length of the mean unit vector.
// For angles that lie close together that is their ordinary standard deviation.
func CircularMean(x, w []float64) (mean, sd float64) {
	w, total := checked(w, len(x))
	if math.IsNaN(total) {
		return total, total
	}
	var sines, cosines, sum float64
	var sin, cos [128]float64
	for start := 0; start < len(x); start += len(sin) {
		angles := x[start:min(start+len(sin), len(x))]
		kernel.Sine(sin[:len(angles)], angles, 0)
		kernel.Sine(cos[:len(angles)], angles, 1)
		for i := range angles {
			if weight := at(w, start+i); weight != 0 {
				sines += float64(weight * sin[i])
				cosines += float64(weight * cos[i])
				sum += weight // in the same order, so that rounding largely cancels in R
			}
		}
	}
	sines, cosines = sines/sum, cosines/sum
	squaredLength := float64(sines*sines) + float64(cosines*cosines)
	return kernel.Atan2Of(sines, cosines), math.Sqrt(max(-kernel.LogOf(squaredLength), 0))
}
