package ess_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/ess"
)

// ratioSource draws one log ratio.
type ratioSource func(*rand.Rand) float64

func (draw ratioSource) sample(r *rand.Rand, n int) []float64 {
	logRatios := make([]float64, n)
	for i := range logRatios {
		logRatios[i] = draw(r)
	}
	return logRatios
}

// bandit takes actions by one policy, and gives the ratio of two others.
func bandit(actual, target, behavior []float64) ratioSource {
	return func(r *rand.Rand) float64 {
		action := 0
		for u := r.Float64(); action < len(actual)-1 && u >= actual[action]; action++ {
			u -= actual[action]
		}
		return math.Log(target[action] / behavior[action])
	}
}

var (
	evenPolicy   = []float64{0.2, 0.2, 0.2, 0.2, 0.2}
	skewedPolicy = []float64{0.1, 0.1, 0.1, 0.2, 0.5}
)

func TestMeanRatioIsTheMeanWithItsStandardError(t *testing.T) {
	d := must(ess.DiagnoseLogRatios(must(ess.Log(nil, []float64{0, 1, 2, 5}))))
	assert.InDelta(t, 2, d.MeanRatio.Value, 1e-12)
	assert.InDelta(t, math.Sqrt(14.0/3/4), d.MeanRatio.SE, 1e-12)
	assert.True(t, math.IsNaN(must(ess.DiagnoseLogRatios([]float64{1})).MeanRatio.SE))
	assert.True(t, must(ess.DiagnoseLogWeights(slices.Repeat([]float64{-9}, 100))).Reliable(), "weights have no scale")
}

func TestRatiosMustAverageOne(t *testing.T) {
	narrow := []float64{0.25, 0.25, 0.25, 0.25, 0}
	for name, c := range map[string]struct {
		source  ratioSource
		warning string
	}{
		"sound":          {bandit(evenPolicy, skewedPolicy, evenPolicy), ""},
		"deterministic":  {bandit(evenPolicy, []float64{0, 0, 0, 0, 1}, evenPolicy), ""},
		"rounded":        {func(*rand.Rand) float64 { return math.Log(0.125 / 0.12) }, ""},
		"a missed part":  {bandit(narrow, []float64{0.15, 0.15, 0.15, 0.15, 0.4}, narrow), "about 40% of what the target does"},
		"a missed tenth": {bandit(narrow, []float64{0.225, 0.225, 0.225, 0.225, 0.1}, narrow), "about 10% of what the target does"},
		"swapped":        {bandit(evenPolicy, evenPolicy, skewedPolicy), "not swapped"},
		"overflowing":    {func(r *rand.Rand) float64 { return 800 + float64(r.IntN(2)) }, "not swapped"},
		"underflowing":   {func(*rand.Rand) float64 { return -800 }, "about 100%"},
	} {
		t.Run(name, func(t *testing.T) {
			d := must(ess.DiagnoseLogRatios(c.source.sample(rand.New(rand.NewPCG(1, 1)), 5000)))
			assert.Equal(t, c.warning != "", d.RatiosOff())
			assert.Equal(t, c.warning == "", d.Reliable())
			if c.warning != "" {
				assert.Contains(t, d.Warnings()[0], c.warning)
				assert.Contains(t, d.Verdict(), "Unreliable. The ratios average")
			}
		})
	}
}

// The allowance is 0.05 + 4·SE + 4/N.
func TestRatiosOffAtItsStatedLimit(t *testing.T) {
	for mean, want := range map[float64]bool{1.48: false, 1.5: true} {
		assert.Equal(t, want, ess.Diagnostics{N: 100, MeanRatio: &ess.Estimate{Value: mean, SE: 0.1}}.RatiosOff(), mean)
	}
}
