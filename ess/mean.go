package ess

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/num"
)

// Estimate is a weighted estimate with its standard error. That assumes independent rows
// unless there is a [Design], and is too small when the weights are heavy-tailed; see [FitTail].
type Estimate struct {
	Value float64
	SE    float64 // NaN if it would rest on a single row
}

// MeanFromLogWeights returns the self-normalised mean, m = Σw·x/Σw with w = exp(logw),
// which needs the weights only up to a common factor. Its standard error is by the
// delta method,
//
//	SE² = n/(n−1) · Σw²(x − m)²/(Σw)²,
//
// so it allows for values that depend on the weights, and is the usual s/√n for equal
// weights. Rows of zero weight are left out, whatever their value; any other value
// must be finite.
func MeanFromLogWeights(logw, x []float64) (Estimate, error) {
	peak, unit, err := checkValues(logw, x)
	if err != nil {
		return Estimate{}, err
	}
	var n, sum, total float64
	for i, v := range logw {
		if w := math.Exp(v - peak); w > 0 {
			n++
			sum += w
			total += w * (x[i] / unit)
		}
	}
	mean := total / sum
	var squares float64
	for i, v := range logw {
		if w := math.Exp(v - peak); w > 0 {
			d := w * (x[i]/unit - mean)
			squares += d * d
		}
	}
	return Estimate{Value: mean * unit, SE: math.Sqrt(squares*n/(n-1)) / sum * unit}, nil
}

// IPSFromLogRatios returns Σw·x/n with w = exp(logw), the inverse propensity score (IPS)
// or ordinary importance sampling estimate. It is unbiased, but only if each weight is an
// exact ratio of two probabilities or densities, and it is usually noisier than
// [MeanFromLogWeights].
func IPSFromLogRatios(logw, x []float64) (Estimate, error) {
	peak, unit, err := checkValues(logw, x)
	if err != nil {
		return Estimate{}, err
	}
	var mean, squares float64 // by Welford's recurrence
	for i, v := range logw {
		var term float64
		if w := math.Exp(v - peak); w > 0 {
			term = w * (x[i] / unit)
		}
		d := term - mean
		mean += d / float64(i+1)
		squares += d * (term - mean)
	}
	n := float64(len(logw))
	return Estimate{Value: rescale(mean*unit, peak), SE: rescale(math.Sqrt(squares/(n-1)/n)*unit, peak)}, nil
}

// rescale returns v·exp(peak). The second factor alone may overflow, and 0·Inf is NaN.
func rescale(v, peak float64) float64 {
	return math.Copysign(math.Exp(logWeight(math.Abs(v))+peak), v)
}

// checkValues returns the largest log weight, and a power of two near the largest
// value. Dividing by that is exact, and keeps squares from overflowing.
func checkValues(logw, x []float64) (peak, unit float64, err error) {
	if len(x) != len(logw) {
		return 0, 0, fmt.Errorf("%d values for %d weights", len(x), len(logw))
	}
	if peak, err = largest(logw); err != nil {
		return 0, 0, err
	}
	for i, v := range x {
		if math.IsInf(logw[i], -1) {
			continue
		}
		if !num.Finite(v) {
			return 0, 0, fmt.Errorf("value %d is %v: a value that has weight must be finite", i, v)
		}
		unit = max(unit, math.Abs(v))
	}
	_, exponent := math.Frexp(unit)
	return peak, math.Ldexp(0.5, exponent), nil
}
