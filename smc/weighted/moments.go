// Package weighted estimates means, spreads and quantiles from weighted particles.
//
// Weights are plain, not logarithms, and may have any scale; nil means equal weights.
// A value of zero weight has no effect, even if it is NaN or infinite. The result is NaN
// if no weight is above zero, or if one is negative or not finite. No function changes
// its input, and slices of unequal length panic.
package weighted

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/summary"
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
	return summary.Check(w, len(x)).MeanVariance(x)
}

// Covariance returns Σw·(x − mean of x)·(y − mean of y)/Σw.
func Covariance(x, y, w []float64) float64 {
	summary.RequireLength(y, len(x))
	weights := summary.Check(w, len(x))
	meanX, _ := weights.MeanVariance(x)
	meanY, _ := weights.MeanVariance(y)
	var sum float64
	for i := range x {
		if weight := weights.At(i); weight != 0 {
			sum += float64(weight * (x[i] - meanX) * (y[i] - meanY))
		}
	}
	return sum / weights.Total
}

// CircularMean returns the mean direction of angles in radians, in [−π, π], and their
// circular standard deviation √(−2·ln R), where R is the length of the mean unit vector.
// For angles that lie close together that is their ordinary standard deviation.
func CircularMean(x, w []float64) (mean, sd float64) {
	weights := summary.Check(w, len(x))
	if math.IsNaN(weights.Total) {
		return math.NaN(), math.NaN()
	}
	var sines, cosines, sum float64
	var sin, cos [128]float64
	for start := 0; start < len(x); start += len(sin) {
		angles := x[start:min(start+len(sin), len(x))]
		kernel.Sine(sin[:len(angles)], angles, 0)
		kernel.Sine(cos[:len(angles)], angles, 1)
		for i := range angles {
			if weight := weights.At(start + i); weight != 0 {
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
