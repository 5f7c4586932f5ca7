package smc

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/summary"
	"github.com/kish-smc/kish/smc/weighted"
)

// fillMixture summarises normal distributions with the given means, variances and weights.
func (s *Summary) fillMixture(means, variances []float64, w summary.Weights, levels []float64) {
	if variances == nil {
		s.fill(means, w, levels)
		return
	}
	mean, spread := w.MeanVariance(means)
	inner, _ := w.MeanVariance(variances)
	s.Mean, s.SD, s.Quantiles = mean, math.Sqrt(spread+inner), s.Quantiles[:0]
	if len(levels) == 0 {
		return
	}
	// Quantiles come from a sample of the distributions, moved to have the mean of them all.
	const most = 256
	var centers, sds [most]float64
	n := min(len(means)*len(means), most)
	for k, i, reached := 0, 0, w.At(0); k < n; k++ {
		for ; reached*float64(n) < float64(k)+0.5 && i+1 < len(means); i++ {
			reached += w.At(i + 1)
		}
		centers[k], sds[k] = means[i], math.Sqrt(variances[i])
	}
	shift := mean - weighted.Mean(centers[:n], nil)
	for _, level := range levels {
		s.Quantiles = append(s.Quantiles, shift+mixtureQuantile(centers[:n], sds[:n], level, mean-shift, s.SD))
	}
}

// mixtureQuantile takes Newton's steps from the quantile of one normal, and halves the bracket
// where they leave it.
func mixtureQuantile(centers, sds []float64, level, mean, sd float64) float64 {
	if !(level >= 0 && level <= 1) {
		return math.NaN()
	} else if sd == 0 {
		return mean
	}
	z := kernel.NormalQuantileOf(level)
	x, low, high := mean+float64(z*sd), math.Inf(1), math.Inf(-1)
	if len(centers) == 1 || math.IsInf(z, 0) {
		return x
	}
	for k, center := range centers {
		low, high = min(low, center+float64(z*sds[k])), max(high, center+float64(z*sds[k]))
	}
	for range 50 {
		if !(x >= low && x <= high) {
			x = (low + high) / 2
		}
		var mass, density float64
		for k, center := range centers {
			width := max(sds[k], 1e-9*sd)
			u := (x - center) / width
			mass, density = mass+kernel.NormalCDFOf(u), density+kernel.ExpOf(-float64(u*u)/2)/(width*math.Sqrt2*math.SqrtPi)
		}
		miss := mass - float64(level*float64(len(centers)))
		if miss > 0 {
			high = x
		} else {
			low = x
		}
		if step := miss / density; math.Abs(step) < 0.01*sd && math.Abs(miss) < 0.01*float64(len(centers)) {
			return min(max(x-step, low), high)
		}
		if x -= miss / density; high-low < 1e-6*sd {
			break
		}
	}
	return (low + high) / 2
}

// A mixture is a marginal model's particles, as columns.
type mixture struct {
	means, variances [][]float64
	weights          summary.Weights
	isExact          bool
}

func (m *binding[S, Y]) mixtureOf(x []S, w []float64) *mixture {
	n := len(w)
	all, mix := make([]float64, n*m.wholeWidth), &mixture{weights: summary.Check(w, n), isExact: m.exact != nil}
	m.marginal.Variances(NewBlock(0), x, all)
	for k := range m.wholeWidth {
		mix.means, mix.variances = append(mix.means, make([]float64, n)), append(mix.variances, unlessZero(all[k*n:][:n]))
		m.column(nil, mix.means[k], x, k)
	}
	return mix
}

func unlessZero(variances []float64) []float64 {
	if kernel.Max(variances) == 0 {
		return nil
	}
	return variances
}
