package ess

import (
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

	sampling   sampling // these two are set by a Table
	clustering *Clustering
}

// Summary is all that can be said of a [Sample]. A figure that no row bears on is NaN.
type Summary struct {
	Diagnostics
	Mean, IPS *Estimate // see [MeanFromLogWeights] and [IPSFromLogRatios]; nil without Values
	HalfWidth float64   // of the 95% [Hoeffding] bound; 0 without Range
	Missing   int       // rows without a value, which count only in the Diagnostics

	Design     *Design     // which the standard errors and HalfWidth honour; nil for independent rows
	Clustering *Clustering // a sign that the rows are not independent, or nil: see Table.Others
}

// Summarize diagnoses the weights and estimates the mean. Weights that are all zero,
// as one group's may be, are no error: they have an ESS of 0.
func (s Sample) Summarize() (Summary, error) {
	logw, x, nan := s.LogWeights, s.Values, math.NaN()
	r := Summary{Clustering: s.clustering}
	if x != nil {
		if len(x) != len(logw) {
			return r, fmt.Errorf("%d values for %d weights", len(x), len(logw))
		}
		r.Mean, r.IPS = &Estimate{nan, nan}, &Estimate{nan, nan}
	}
	if s.Range != 0 {
		r.HalfWidth = nan
	}
	var err error
	if r.Diagnostics, err = DiagnoseLogWeights(logw); errors.Is(err, ErrZeroWeights) {
		r.Diagnostics = Diagnostics{N: len(logw), Zeros: len(logw), TopShare: nan, MaxShare: nan, LogMean: math.Inf(-1), Tail: Tail{K: nan}}
	} else if err != nil {
		return r, err
	}
	if s.Ratios {
		r.MeanRatio = r.meanRatio()
	}
	size, sampled := r.ESS, s.sampling.frame != nil
	if sampled && s.Ratios {
		r.MeanRatio.SE = s.sampling.ratioSE(logw)
	}
	if size > 0 && slices.ContainsFunc(x, math.IsNaN) {
		releaseMemory(len(logw))
		logw, s.sampling.units, x = withValues(logw, x), withValues(s.sampling.units, x), withValues(x, x)
		r.Missing = r.N - len(x)
		size, _ = FromLogWeights(logw) // 0 if no row has both weight and a value
	}
	if sampled {
		r.Design, size = s.sampling.describe(logw)
	}
	if size == 0 {
		return r, nil
	}
	if x != nil {
		if *r.Mean, err = MeanFromLogWeights(logw, x); err != nil {
			return r, err
		}
		*r.IPS, _ = IPSFromLogRatios(logw, x) // It makes the same checks.
		if sampled {
			s.sampling.correct(&r, logw, x)
		}
	}
	if s.Range != 0 {
		r.HalfWidth, err = Hoeffding{Range: s.Range}.HalfWidth(size)
	}
	return r, err
}

// withValues leaves out the rows whose value is missing.
func withValues[T any](rows []T, values []float64) []T {
	kept := make([]T, 0, len(rows))
	for i, row := range rows {
		if !math.IsNaN(values[i]) {
			kept = append(kept, row)
		}
	}
	return kept
}

// Reliable reports whether the weights are reliable, no column plainly clusters the
// values, and a design has more than one cluster.
func (s Summary) Reliable() bool {
	return s.Diagnostics.Reliable() && s.Clustering == nil && (s.Design == nil || s.Design.Clusters > 1)
}

// Verdict says in a sentence or two how far the estimates can be trusted. The wording
// is for people, and may change.
func (s Summary) Verdict() string {
	verdict, d := s.Diagnostics.Verdict(), s.Design
	switch {
	case !s.Diagnostics.Reliable():
	case s.Clustering != nil:
		return fmt.Sprintf("In doubt. Rows with the same %.40q have like values, so the standard error is too small if they were sampled together.", s.Clustering.Column)
	case d == nil:
	case d.Clusters < 2:
		return "Unreliable. One cluster or row cannot show how far another would differ."
	case d.DegreesOfFreedom() < fewDegrees && s.Tail.Status != TailTooShort:
		return fmt.Sprintf("Usable with care. The design leaves only %s of freedom, so standard errors are rough.", words.Plural(d.DegreesOfFreedom(), "degree"))
	case d.Effect > 1e-9:
		return fmt.Sprintf("%s With the design, the mean is as precise as that of about %.0f independent rows.", verdict, float64(d.rows)/d.Effect)
	}
	return verdict
}

// Warnings lists what is wrong with the values, the design and the weights.
func (s Summary) Warnings() []string {
	warnings := []string{}
	if s.Missing > 0 {
		warnings = append(warnings, fmt.Sprintf("the value is missing for %s of the %s weights; the mean and its errors leave those out, and the ESS does not",
			words.Count(s.Missing), words.Count(s.N)))
	}
	if s.Clustering != nil {
		warnings = append(warnings, s.Clustering.warning())
	}
	if s.Design != nil && s.Design.Clusters > 0 {
		warnings = append(warnings, s.Design.warnings()...)
	}
	return append(warnings, s.Diagnostics.Warnings()...)
}
