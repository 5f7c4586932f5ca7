package ess

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/num"
)

// Diagnostics describes a set of weights.
type Diagnostics struct {
	N           int     // the number of weights, zeros included
	Zeros       int     // the number that are zero
	ESS         float64 // (Σw)²/Σw²
	Fraction    float64 // ESS/N
	TopShare    float64 // the share of the weight on the heaviest 1%, rounded up to whole rows
	MaxShare    float64 // the share on the heaviest one
	LogMean     float64 // the logarithm of the mean weight
	Tail        Tail
	SmoothedESS float64 // the ESS after [ParetoSmooth]

	MeanRatio *Estimate // the mean weight; set only by [DiagnoseLogRatios]
}

// DiagnoseLogWeights describes the weights exp(logw). It takes linear time and does not copy logw.
// The error is [ErrZeroWeights] or a [*WeightError].
func DiagnoseLogWeights(logw []float64) (Diagnostics, error) {
	peak, err := largest(logw)
	if err != nil {
		return Diagnostics{}, err
	}
	n := len(logw)
	sum, squares := scaledSums(logw, peak)
	heaviest, _ := scaledSums(num.Largest(logw, wholeRows(0.01, n)), peak)
	tail, top := fitTail(logw)
	d := Diagnostics{
		N: n, Zeros: countZeros(logw), ESS: kish(sum, squares, n), Tail: tail,
		TopShare: min(heaviest/sum, 1), MaxShare: 1 / sum, LogMean: peak + math.Log(sum/float64(n)),
	}
	d.Fraction, d.SmoothedESS = d.ESS/float64(n), d.ESS
	if tail.Status == TailFitted {
		d.SmoothedESS = smoothedESS(logw, tail, top[0])
	}
	return d, nil
}

// smoothedESS is the ESS of what ParetoSmooth would return, without the memory to hold that.
func smoothedESS(logw []float64, tail Tail, cutoff float64) float64 {
	var a Accumulator
	for rank := range tail.Len {
		a.add(tail.smoothed(rank))
	}
	for _, v := range logw {
		if v < cutoff {
			a.add(v)
		}
	}
	for a.n < len(logw) {
		a.add(cutoff)
	}
	return a.ESS()
}

// Rules of thumb for calling weights uneven.
const (
	lowFraction = 0.1
	fewRows     = 30  // an ESS below this is too small for a normal approximation,
	unevenBelow = 0.5 // which is the fault of the weights if the fraction is below this
)

// Reliable reports whether the ESS and standard errors can be taken at face value:
// the tail is not heavy, the weights have not left only a handful of rows, and ratios
// average 1.
func (d Diagnostics) Reliable() bool { return !d.Tail.Heavy() && !d.collapsed() && !d.RatiosOff() }

func (d Diagnostics) collapsed() bool { return d.ESS < fewRows && d.Fraction <= unevenBelow }

// Verdict says in a sentence or two how far the weights can be trusted. The wording
// is for people, and may change.
func (d Diagnostics) Verdict() string {
	worth := fmt.Sprintf("about %.0f of equal weight", d.ESS)
	switch {
	case d.ESS == 0:
		return "Unreliable. No row has any weight."
	case d.RatiosOff():
		return d.ratioVerdict()
	case d.Tail.Heavy() && d.Fraction > unevenBelow:
		return "Unreliable. The weights look fairly even, but their tail is too long to rule out much larger ones that the sample has missed."
	case d.Tail.Heavy():
		return "Unreliable. A few very large weights decide the result, and even the ESS is likely to be too hopeful."
	case d.collapsed():
		return fmt.Sprintf("Unreliable. The %d rows are worth only %s.", d.N, worth)
	case d.Tail.Status == TailTooShort:
		return fmt.Sprintf("Too few to judge. The rows are worth %s, but their tail cannot be checked.", worth)
	case d.Tail.K > 0.5:
		return fmt.Sprintf("Usable with care. The %d rows are worth %s, but the tail is long, so that may be too hopeful.", d.N, worth)
	case d.Tail.Status == TailTied:
		return fmt.Sprintf("Usable. The %d rows are worth %s; ties leave the tail unchecked.", d.N, worth)
	case d.Fraction < unevenBelow:
		return fmt.Sprintf("Usable, at a cost. The %d rows are worth %s, so errors may be about %.1f times as large as without weights.", d.N, worth, 1/math.Sqrt(d.Fraction))
	}
	return fmt.Sprintf("Healthy. The %d rows are worth %s.", d.N, worth)
}

// Warnings lists what is wrong with the weights, or could not be checked. The wording
// is for people, and may change.
func (d Diagnostics) Warnings() []string {
	if d.ESS == 0 {
		return []string{ErrZeroWeights.Error()}
	}
	var warnings []string
	warn := func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	if d.RatiosOff() {
		warnings = append(warnings, d.ratioWarning())
	}
	switch tail := d.Tail; {
	case tail.Status == TailTooShort:
		warn("too few weights to estimate Pareto k: it needs 21 above zero, and there are %d", d.N-d.Zeros)
	case tail.Status == TailTied:
		warn("Pareto k cannot be estimated: too many of the %d largest weights are tied", tail.Len)
	case tail.Status == TailDominated:
		warn("no Pareto tail fits, because one weight or a very few dwarf the rest (the largest is %.3g%% of the total): "+
			"the data overlap the target poorly, unless those rows hold a mistake", 100*d.MaxShare)
	case tail.Heavy():
		warn("Pareto k is %.2f, above the limit of %.2f: the weights are heavy-tailed, so estimates, standard errors and the ESS are unreliable; collect data nearer the target, or clip or temper the weights and accept some bias", tail.K, tail.Limit)
	}
	switch {
	case d.MaxShare > 0.5 && d.collapsed() && d.Tail.Status != TailDominated:
		warn("one weight dominates: it is %.3g%% of the total, and the ESS is only %.3g", 100*d.MaxShare, d.ESS)
	case d.collapsed():
		warn("the ESS is only %.3g, too small for standard errors to be trusted", d.ESS)
	case d.Fraction < lowFraction:
		warn("the ESS is only %.2g%% of the rows: the heaviest 1%% carry %.0f%% of the weight", 100*d.Fraction, 100*d.TopShare)
	}
	return warnings
}
