package ess

import (
	"fmt"
	"math"
)

// DiagnoseLogRatios is [DiagnoseLogWeights] for the logarithms of target ÷ behaviour
// probabilities, of rows drawn under the behaviour. Such ratios must average 1, so it
// also sets MeanRatio, and the verdict heeds [Diagnostics.RatiosOff]. That is the only
// sign of a target that does what the data never do: the ESS may then be perfect.
func DiagnoseLogRatios(logRatios []float64) (Diagnostics, error) {
	d, err := DiagnoseLogWeights(logRatios)
	if err == nil {
		d.MeanRatio = d.meanRatio()
	}
	return d, err
}

func (d Diagnostics) meanRatio() *Estimate {
	// The sample variance of the ratios is mean²·(N/ESS − 1)·N/(N − 1).
	relativeSE := math.Sqrt((1/d.Fraction - 1) / float64(d.N-1))
	return &Estimate{Value: math.Exp(d.LogMean), SE: math.Exp(d.LogMean + math.Log(relativeSE))}
}

const (
	ratioRounding = 0.05 // the most that two significant digits can be off by
	ratioErrors   = 4    // standard errors
	ratioRows     = 4    // rows that chance may have left out of the sample
	ratioCeiling  = 1e4  // a right mean passes this once in as many samples at most (Markov)
)

// RatiosOff reports whether MeanRatio is further from 1 than rounding and chance allow:
// by more than 0.05 + 4·SE + 4/N. It is false if MeanRatio is nil.
//
// A sample that is short of its rare, large ratios has both a low mean and a low SE,
// so for a mean below 1 the last term is multiplied by the largest ratio, if that is above 1.
func (d Diagnostics) RatiosOff() bool {
	if d.MeanRatio == nil {
		return false
	}
	mean, oneRow := d.MeanRatio.Value, 1/float64(d.N)
	if mean < 1 {
		oneRow = max(oneRow, d.MaxShare*mean)
	}
	return mean > ratioCeiling || math.Abs(mean-1) > ratioRounding+ratioErrors*d.MeanRatio.SE+ratioRows*oneRow
}

func (d Diagnostics) ratioVerdict() string {
	cause := "the data miss part of what the target does, or the probabilities are wrong"
	if d.MeanRatio.Value > 1 {
		cause = "the probabilities are swapped or wrong"
	}
	return fmt.Sprintf("Unreliable. The ratios average %.3g and not 1, so %s.", d.MeanRatio.Value, cause)
}

func (d Diagnostics) ratioWarning() string {
	mean := d.MeanRatio.Value
	cause := fmt.Sprintf("about %.0f%% of what the target does is missing from the data, unless the probabilities are wrong; "+
		"neither the ESS nor a standard error shows that bias", 100*(1-mean))
	if mean > 1 {
		cause = "check that target and behaviour are not swapped, and that the behaviour probabilities are those that made the data"
	}
	return fmt.Sprintf("the ratios average %.3g (standard error %.2g), where they should average 1: %s", mean, d.MeanRatio.SE, cause)
}
