package smc

import (
	"math"
	"slices"
	"sync"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/summary"
)

// risers derives what it can of the summaries of a [Monotone]'s components, from those that they rise with.
type risers struct {
	levels   []float64
	monotone Monotone // or nil
	normal   bool     // the state is one normal distribution, so that the moments follow too
}

func risersOf(describer any, summaries []Summary, levels []float64, normal bool) risers {
	r := risers{levels: levels, normal: normal}
	if slices.ContainsFunc(summaries, func(s Summary) bool { return s.Derived }) {
		r.monotone, _, _ = find[Monotone](describer)
	}
	return r
}

func (r risers) has(k int) bool { return r.monotone != nil && r.monotone.RisesWith(k) >= 0 }

// settles reports whether component k needs no particles at all.
func (r risers) settles(k int) bool { return r.normal && r.has(k) }

// levelsFor returns the levels whose quantiles must be searched for.
func (r risers) levelsFor(k int) []float64 {
	if r.has(k) {
		return nil
	}
	return r.levels
}

// normalGrid is the trapezoid rule, which for a smooth function against a bell is good to rounding.
// Its reach serves the variance of exp(x) up to an sd of 8.
var normalGrid = sync.OnceValues(func() (z []float64, _ summary.Weights) {
	var bell []float64
	for v := -24.0; v <= 24; v += 0.25 {
		z, bell = append(z, v), append(bell, kernel.ExpOf(-v*v/2))
	}
	return z, summary.Check(bell, len(z))
})

func (r risers) derive(summaries []Summary) {
	for k := range summaries {
		if !r.has(k) {
			continue
		}
		s, from := &summaries[k], &summaries[r.monotone.RisesWith(k)]
		s.Quantiles = append(s.Quantiles[:0], from.Quantiles...)
		if r.monotone.Rise(s.Quantiles, k); r.normal {
			z, w := normalGrid()
			values := make([]float64, len(z))
			kernel.Affine(values, z, from.SD, from.Mean)
			r.monotone.Rise(values, k)
			mean, variance := w.MeanVariance(values)
			s.Mean, s.SD = mean, math.Sqrt(variance)
		}
	}
}
