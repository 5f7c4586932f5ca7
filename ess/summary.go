package ess

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/words"
)

// Sample is a set of weights, with what else is known of them. Only LogWeights must be set.
type Sample struct {
	LogWeights []float64
	Values     []float64 // one for each weight, and NaN where it is missing
	Range      float64   // the highest possible value less the lowest
	Ratios     bool      // the weights must average 1: see [DiagnoseLogRatios]
}

// Summary is all that can be said of a [Sample]. A figure that no row bears on is NaN.
type Summary struct {
	Diagnostics
	Mean, IPS *Estimate // see [MeanFromLogWeights] and [IPSFromLogRatios]; nil without Values
	HalfWidth float64   // of the 95% [Hoeffding] bound; 0 without Range
	Missing   int       // rows without a value, which count only in the Diagnostics
}

// Summarize diagnoses the weights and estimates the mean. Weights that are all zero,
// as one group's may be, are no error: they have an ESS of 0.
func (s Sample) Summarize() (Summary, error) {
	logw, x, nan := s.LogWeights, s.Values, math.NaN()
	var r Summary
	if x != nil {
		if len(x) != len(logw) {
			return r, fmt.Errorf("%d values for %d weights", len(x), len(logw))
		}
		r.Mean, r.IPS = &Estimate{nan, nan}, &Estimate{nan, nan}
	}
	if s.Range != 0 {
		r.HalfWidth = nan
	}
	var err, meanErr, ipsErr error
	if r.Diagnostics, err = DiagnoseLogWeights(logw); errors.Is(err, ErrZeroWeights) {
		r.Diagnostics = Diagnostics{N: len(logw), Zeros: len(logw), TopShare: nan, MaxShare: nan, LogMean: math.Inf(-1), Tail: Tail{K: nan}}
	} else if err != nil {
		return r, err
	}
	if s.Ratios {
		r.MeanRatio = r.meanRatio()
	}
	size := r.ESS
	if size > 0 && slices.ContainsFunc(x, math.IsNaN) {
		logw, x = withValues(logw, x)
		r.Missing = r.N - len(x)
		size, _ = FromLogWeights(logw) // 0 if no row has both weight and a value
	}
	if size == 0 {
		return r, nil
	}
	if x != nil {
		*r.Mean, meanErr = MeanFromLogWeights(logw, x)
		*r.IPS, ipsErr = IPSFromLogRatios(logw, x)
	}
	if s.Range != 0 {
		r.HalfWidth, err = Hoeffding{Range: s.Range}.HalfWidth(size)
	}
	return r, cmp.Or(meanErr, ipsErr, err)
}

// withValues leaves out the rows whose value is missing.
func withValues(logw, values []float64) (keptLogw, kept []float64) {
	releaseMemory(len(logw))
	keptLogw, kept = make([]float64, 0, len(logw)), make([]float64, 0, len(logw))
	for i, v := range values {
		if !math.IsNaN(v) {
			keptLogw, kept = append(keptLogw, logw[i]), append(kept, v)
		}
	}
	return keptLogw, kept
}

// Warnings lists what is wrong with the values, and then with the weights.
func (s Summary) Warnings() []string {
	warnings := []string{}
	if s.Missing > 0 {
		warnings = append(warnings, fmt.Sprintf("the value is missing for %s of the %s weights; the mean and its errors leave those out, and the ESS does not",
			words.Count(s.Missing), words.Count(s.N)))
	}
	return append(warnings, s.Diagnostics.Warnings()...)
}
