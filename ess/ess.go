// Package ess says how much information a set of weights has left.
//
// Its centre is Kish's effective sample size, ESS = (Σw)²/Σw²: a weighted mean of n
// independent values is as precise as a plain mean of ESS of them. [DiagnoseLogWeights]
// gives the ESS together with the checks that say whether to believe it,
// [DiagnoseLogRatios] adds one for off-policy logs, and [MeanFromLogWeights] gives
// estimates with their standard errors. [ParetoSmooth], [Clip] and [Temper] trade bias
// for a larger ESS: they turn log weights into other log weights. [Sample.Summarize]
// gives all the figures at once, and a [Table] gives them by group, by episode and for
// a survey's [Design].
//
// Only [FromWeights] and [Log], which converts them, take plain weights. All else takes
// their logarithms, which cannot underflow.
// A weight of zero (a log weight of -Inf) is legal. No function changes its input,
// unless that is also passed as dst. A dst is reused if it is large enough, and may be nil.
package ess

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// ErrZeroWeights means that no weight is above zero, or that there are none.
var ErrZeroWeights = errors.New("all weights are zero")

// WeightError reports a weight that is negative, infinite or NaN, or a log weight
// that is +Inf or NaN.
type WeightError struct {
	Index int     // of the first such entry, from 0
	Value float64 // the entry, as it was given
}

func (e *WeightError) Error() string {
	return fmt.Sprintf("entry %d is %v: a weight must be finite and not negative, and a log weight below +Inf", e.Index, e.Value)
}

// FromWeights returns Kish's effective sample size, (Σw)²/Σw² (Kish 1965, Survey
// Sampling). It lies in [1, len(w)] and ignores a common factor, however large or small.
// The error is [ErrZeroWeights] or a [*WeightError].
func FromWeights(w []float64) (float64, error) {
	var peak float64
	for i, v := range w {
		if !validWeight(v) {
			return 0, &WeightError{Index: i, Value: v}
		}
		peak = max(peak, v)
	}
	if peak == 0 {
		return 0, ErrZeroWeights
	}
	var sum, squares float64
	for _, v := range w {
		v /= peak
		sum += v
		squares += float64(v * v)
	}
	return kish(sum, squares, len(w)), nil
}

// FromLogWeights is [FromWeights] for w = exp(logw). It ignores a common shift.
func FromLogWeights(logw []float64) (float64, error) {
	peak, err := largest(logw)
	if err != nil {
		return 0, err
	}
	sum, squares := scaledSums(logw, peak)
	return kish(sum, squares, len(logw)), nil
}

// Log returns the logarithms of plain weights, in dst. The error is a [*WeightError].
func Log(dst, w []float64) ([]float64, error) {
	if i := slices.IndexFunc(w, func(v float64) bool { return !validWeight(v) }); i >= 0 {
		return nil, &WeightError{Index: i, Value: w[i]}
	}
	dst = num.Resize(dst, len(w))
	for i, v := range w {
		dst[i] = logWeight(v)
	}
	return dst, nil
}

// NormalizeLogWeights returns the plain weights exp(logw), scaled to sum to 1, in dst.
func NormalizeLogWeights(dst, logw []float64) ([]float64, error) {
	peak, err := largest(logw)
	if err != nil {
		return nil, err
	}
	dst = num.Resize(dst, len(logw))
	exponentiate(dst, logw, peak)
	var sum float64
	for _, w := range dst {
		sum += w
	}
	for i := range dst {
		dst[i] /= sum
	}
	return dst, nil
}

func validWeight(w float64) bool { return w >= 0 && w <= math.MaxFloat64 }

func validLogWeight(logw float64) bool { return logw <= math.MaxFloat64 }

// logWeight is math.Log, which on amd64 is wrong below the smallest normal number.
func logWeight(w float64) float64 {
	if w < 0x1p-1022 {
		return math.Log(w*0x1p64) - 64*math.Ln2
	}
	return math.Log(w)
}

// largest checks logw and returns its maximum, which is finite.
func largest(logw []float64) (float64, error) {
	peak := math.Inf(-1)
	for i, v := range logw {
		if !validLogWeight(v) {
			return 0, &WeightError{Index: i, Value: v}
		}
		if v > peak {
			peak = v
		}
	}
	if math.IsInf(peak, -1) {
		return 0, ErrZeroWeights
	}
	return peak, nil
}

// exponentiate sets dst = exp(logw − peak), with the same bits on every processor.
func exponentiate(dst, logw []float64, peak float64) {
	kernel.Affine(dst, logw, 1, -peak)
	kernel.Exp(dst, dst)
}

// scaledSums returns Σw and Σw² for w = exp(logw − peak).
func scaledSums(logw []float64, peak float64) (sum, squares float64) {
	var room [128]float64
	for part := range slices.Chunk(logw, len(room)) {
		exponentiate(room[:len(part)], part, peak)
		for _, w := range room[:len(part)] {
			sum += w
			squares += float64(w * w)
		}
	}
	return sum, squares
}

// kish is the ESS from Σw and Σw², held in [1, n] against rounding.
func kish(sum, squares float64, n int) float64 {
	return min(max(sum/squares*sum, 1), float64(n))
}
