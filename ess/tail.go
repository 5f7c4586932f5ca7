package ess

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/num"
)

// TailStatus says whether a Pareto tail could be fitted to the weights, or why not.
type TailStatus int

// The outcomes of [FitTail].
const (
	TailTooShort  TailStatus = iota // 20 or fewer weights are above zero; K is NaN
	TailFitted                      // K is an estimate
	TailFlat                        // the largest weights are equal, which is healthy; K is -Inf
	TailTied                        // too many of the largest weights are tied for a fit; K is NaN
	TailDominated                   // one weight, or a very few, dwarf all others; K is +Inf
)

// String returns "too-short", "fitted", "flat", "tied" or "dominated".
func (s TailStatus) String() string {
	names := [...]string{"too-short", "fitted", "flat", "tied", "dominated"}
	if s < 0 || int(s) >= len(names) {
		return fmt.Sprintf("TailStatus(%d)", int(s))
	}
	return names[s]
}

// Tail describes the largest of S weights by a generalised Pareto distribution.
//
// Weights with shape K have fewer than 1/K moments. Above 0.5 their variance is
// infinite, so the sample ESS looks better than it is; above Limit, estimates
// cannot be trusted even after smoothing.
type Tail struct {
	Status TailStatus
	K      float64 // the Pareto shape
	Limit  float64 // min(1 − 1/log10 S, 0.7)
	Len    int     // the number of weights in the tail, ⌈min(S/5, 3√S)⌉

	// The fit is to w − cutoff, in units of the largest weight, exp(peak).
	peak, cutoff, scale float64
}

// Heavy reports whether K is above Limit.
func (t Tail) Heavy() bool { return t.K > t.Limit }

// LogQuantile returns the log weight below which the fit puts the share p of the tail.
// It is NaN unless Status is [TailFitted].
func (t Tail) LogQuantile(p float64) float64 {
	if t.Status != TailFitted {
		return math.NaN()
	}
	excess := -math.Log1p(-p)
	if t.K != 0 {
		excess = math.Expm1(t.K*excess) / t.K
	}
	return t.peak + math.Log(t.cutoff+t.scale*excess)
}

// FitTail estimates the Pareto k of the weights exp(logw), as R's loo does for
// independent draws (Vehtari, Simpson, Gelman, Yao and Gabry 2024, Pareto smoothed
// importance sampling). It takes linear time and does not copy logw.
//
// Where zero weights would reach into the tail, S counts only the others.
func FitTail(logw []float64) (Tail, error) {
	if _, err := largest(logw); err != nil {
		return Tail{}, err
	}
	tail, _ := fitTail(logw)
	return tail, nil
}

const (
	minTail   = 5     // the fewest weights that are worth a fit
	tie       = 1e-10 // log weights closer than this differ only by rounding
	dwarfing  = 100   // the ratio at which one weight dwarfs another
	priorK    = 0.5   // the fitted shape is shrunk towards this,
	priorSize = 10    // which counts as this many weights
)

func tailLength(size int) int {
	return int(math.Ceil(min(float64(size)/5, 3*math.Sqrt(float64(size)))))
}

// fitTail takes checked log weights. Unless the tail is too short, it also returns
// the cutoff followed by the tail, as log weights in rising order.
func fitTail(logw []float64) (Tail, []float64) {
	size := len(logw)
	if positive := size - countZeros(logw); positive <= tailLength(size) {
		size = positive
	}
	t := Tail{K: math.NaN(), Len: tailLength(size), Limit: min(1-1/math.Log10(float64(max(size, 10))), 0.7)}
	if t.Len < minTail {
		return t, nil
	}
	top := num.Largest(logw, t.Len+1)
	cutoff, tail, peak := top[0], top[1:], top[t.Len]
	dwarfs := func(rank int) bool { return peak-tail[t.Len-rank] > math.Log(dwarfing) }

	switch tied := tail[firstQuartile(t.Len)]-cutoff < tie; {
	case peak-tail[0] < tie:
		t.Status, t.K = TailFlat, math.Inf(-1)
	case tied && dwarfs(minTail):
		t.Status, t.K = TailDominated, math.Inf(1)
	case tied:
		t.Status = TailTied
	default:
		t.Status, t.peak, t.cutoff = TailFitted, peak, math.Exp(cutoff-peak)
		excess := make([]float64, t.Len)
		for i, v := range tail {
			excess[i] = math.Exp(v-peak) - t.cutoff
		}
		t.K, t.scale = fitPareto(excess)
		t.K = (float64(t.Len)*t.K + priorSize*priorK) / float64(t.Len+priorSize)
		// A lone outlier barely moves the fit, which would then call the weights healthy.
		if !validWeight(t.scale) || (dwarfs(2) && !t.Heavy()) {
			t.Status, t.K = TailDominated, math.Inf(1)
		}
	}
	return t, top
}

// fitPareto fits a generalised Pareto distribution to rising values, by the posterior
// mean of θ = −k/scale over a grid (Zhang and Stephens 2009, whose k has the other
// sign). The results are NaN if the first quartile has underflowed.
func fitPareto(x []float64) (k, scale float64) {
	n := float64(len(x))
	profile := func(theta float64) (k, scale float64) {
		var mean float64
		for _, v := range x {
			k += math.Log1p(-theta*v) / n
			mean += v / n
		}
		if theta == 0 { // the exponential limit, which evenly spaced weights can hit
			return 0, mean
		}
		return k, -k / theta
	}
	thetas := make([]float64, 30+int(math.Sqrt(n)))
	logLikelihoods := make([]float64, len(thetas))
	for j := range thetas {
		spacing := 1 - math.Sqrt(float64(len(thetas))/(float64(j)+0.5))
		thetas[j] = 1/x[len(x)-1] + spacing/(3*x[firstQuartile(len(x))])
		k, scale := profile(thetas[j])
		logLikelihoods[j] = -n * (math.Log(scale) + k + 1)
	}
	theta, err := MeanFromLogWeights(logLikelihoods, thetas)
	if err != nil {
		return math.NaN(), math.NaN()
	}
	return profile(theta.Value)
}

func firstQuartile(n int) int { return (n+2)/4 - 1 }

func countZeros(logw []float64) (zeros int) {
	for _, v := range logw {
		if math.IsInf(v, -1) {
			zeros++
		}
	}
	return zeros
}
