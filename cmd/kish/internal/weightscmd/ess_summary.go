package weightscmd

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/words"
)

// weightSummary is what kish ess and kish shift say about one set of weights.
type weightSummary struct {
	ess.Diagnostics
	hasValue, hasRange bool
	mean, ips          ess.Estimate
	halfWidth          float64
	missingValues      int
}

// summarizeWeights takes nil for no values. Weights that are all zero, as one group's
// may be, have an ESS of 0 and no other figures.
func summarizeWeights(logw, values []float64, span valueRange, areRatios bool) (weightSummary, error) {
	nan := math.NaN()
	s := weightSummary{
		hasValue: values != nil, hasRange: span.isSet(),
		mean: ess.Estimate{Value: nan, SE: nan}, ips: ess.Estimate{Value: nan, SE: nan}, halfWidth: nan,
	}
	diagnose := ess.DiagnoseLogWeights
	if areRatios {
		diagnose = ess.DiagnoseLogRatios
	}
	var err error
	s.Diagnostics, err = diagnose(logw)
	if errors.Is(err, ess.ErrZeroWeights) {
		s.Diagnostics = ess.Diagnostics{N: len(logw), Zeros: len(logw), TopShare: nan, MaxShare: nan, LogMean: math.Inf(-1), Tail: ess.Tail{K: nan}}
		if areRatios {
			s.MeanRatio = &ess.Estimate{SE: nan}
		}
		return s, nil
	} else if err != nil {
		return s, err
	}
	size := s.ESS
	if slices.ContainsFunc(values, math.IsNaN) {
		logw, values = withValues(logw, values)
		s.missingValues = s.N - len(values)
		if size, err = ess.FromLogWeights(logw); err != nil {
			return s, nil // No row has both weight and a value, as the warning will say.
		}
	}
	var meanErr, ipsErr, boundErr error
	if s.hasValue {
		s.mean, meanErr = ess.MeanFromLogWeights(logw, values)
		s.ips, ipsErr = ess.IPSFromLogRatios(logw, values)
	}
	if s.hasRange {
		s.halfWidth, boundErr = ess.Hoeffding{Range: span.high - span.low}.HalfWidth(size)
	}
	return s, errors.Join(meanErr, ipsErr, boundErr)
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

func (s weightSummary) warnings() []string {
	if s.ESS == 0 {
		return []string{ess.ErrZeroWeights.Error()}
	}
	return append(s.valueWarnings(), s.Warnings()...)
}

func (s weightSummary) valueWarnings() []string {
	if s.missingValues == 0 {
		return []string{}
	}
	return []string{fmt.Sprintf("the value is missing for %s of the %s weights; the mean and its errors leave those out, and the ESS does not",
		words.Count(s.missingValues), words.Count(s.N))}
}

func (s weightSummary) object() ui.Object {
	o := ui.Object{
		"n": s.N, "ess": s.ESS, "ess_fraction": s.Fraction, "top1_share": s.TopShare, "max_share": s.MaxShare,
		"log_mean_weight": s.LogMean, "pareto_k": s.Tail.K, "pareto_status": s.Tail.Status.String(), "psis_ess": s.SmoothedESS,
		"reliable": s.Reliable(), "verdict": s.Verdict(), "warnings": s.warnings(),
	}
	if s.MeanRatio != nil {
		o["mean_ratio"], o["mean_ratio_se"] = s.MeanRatio.Value, s.MeanRatio.SE
	}
	if s.hasValue {
		o["mean"], o["se"], o["ips"], o["ips_se"] = s.mean.Value, s.mean.SE, s.ips.Value, s.ips.SE
	}
	if s.hasRange {
		o["hoeffding_halfwidth"] = s.halfWidth
	}
	return o
}

func (s weightSummary) describe(w io.Writer, valueName string) {
	fmt.Fprintf(w, "ESS\t%s of %s (%s)\n", sizeText(s.ESS), words.Count(s.N), shareText(s.Fraction))
	fmt.Fprintf(w, "Heaviest 1%%\t%s of the weight; the heaviest one has %s\n", shareText(s.TopShare), shareText(s.MaxShare))
	switch s.Tail.Status {
	case ess.TailFitted:
		fmt.Fprintf(w, "Pareto k\t%.2f (the limit is %.2f); after smoothing the ESS is %s\n", s.Tail.K, s.Tail.Limit, sizeText(s.SmoothedESS))
	case ess.TailFlat:
		fmt.Fprintln(w, "Pareto k\tnone: the largest weights are equal, so there is no tail to fear")
	case ess.TailTied:
		fmt.Fprintln(w, "Pareto k\tunknown: too many of the largest weights are tied")
	case ess.TailDominated:
		fmt.Fprintln(w, "Pareto k\toff the scale: one weight or a very few dwarf the rest")
	case ess.TailTooShort:
		fmt.Fprintln(w, "Pareto k\tunknown: too few weights")
	}
	if s.MeanRatio != nil {
		fmt.Fprintf(w, "Mean ratio\t%s; it should be 1\n", estimateText(*s.MeanRatio))
	}
	if s.hasValue {
		fmt.Fprintf(w, "Mean\t%s, for %s\n", estimateText(s.mean), ui.Printable(valueName))
		// The IPS estimate means something only for ratios, which average about 1, and
		// adds nothing for weights that were scaled to average exactly 1.
		if size := math.Abs(s.LogMean); size > 1e-9 && size < 1 {
			fmt.Fprintf(w, "IPS estimate\t%s\n", estimateText(s.ips))
		}
	}
	if s.hasRange {
		fmt.Fprintf(w, "Hoeffding bound\t±%s at 95%%, if the weights are fixed and the values independent\n", words.Short(s.halfWidth))
	}
}

func sizeText(size float64) string {
	if size >= 1000 {
		return words.Count(int(math.Round(size)))
	}
	return words.Short(size)
}

func shareText(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }

func estimateText(e ess.Estimate) string {
	switch {
	case math.IsNaN(e.Value):
		return "none"
	case math.IsNaN(e.SE):
		return words.Short(e.Value) + " (no standard error)"
	}
	return fmt.Sprintf("%s (standard error %s)", words.Short(e.Value), words.Short(e.SE))
}
