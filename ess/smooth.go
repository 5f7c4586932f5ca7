package ess

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/num"
)

// ParetoSmooth returns Pareto-smoothed log weights (PSIS), in dst and on the scale of logw,
// with the fit of [FitTail]. The weights in the tail are replaced, in order, by
// quantiles of the fit, none above the largest weight. Like R's loo it smooths
// whatever K is. Unless the status is [TailFitted] the weights come back unchanged.
func ParetoSmooth(dst, logw []float64) ([]float64, Tail, error) {
	if _, err := largest(logw); err != nil {
		return nil, Tail{}, err
	}
	tail, top := fitTail(logw)
	dst = append(dst[:0], logw...)
	if tail.Status != TailFitted {
		return dst, tail, nil
	}
	var heaviest []int
	for i, v := range dst {
		if v >= top[1] {
			heaviest = append(heaviest, i)
		}
	}
	slices.SortStableFunc(heaviest, func(i, j int) int { return cmp.Compare(dst[i], dst[j]) })
	for rank, i := range heaviest[len(heaviest)-tail.Len:] {
		dst[i] = tail.smoothed(rank)
	}
	return dst, tail, nil
}

// smoothed returns the log weight that takes a rank in the tail, where 0 is the lightest.
func (t Tail) smoothed(rank int) float64 {
	return min(t.LogQuantile((float64(rank)+0.5)/float64(t.Len)), t.peak)
}

// Clip returns the log weights min(logw, logLimit), in dst. A limit of √n times the
// mean weight is the usual choice (Ionides 2008, Truncated importance sampling).
func Clip(dst, logw []float64, logLimit float64) ([]float64, error) {
	if !(logLimit > math.Inf(-1)) {
		return nil, fmt.Errorf("cannot clip log weights at %v", logLimit)
	}
	if _, err := largest(logw); err != nil {
		return nil, err
	}
	dst = num.Resize(dst, len(logw))
	for i, v := range logw {
		dst[i] = min(v, logLimit)
	}
	return dst, nil
}
