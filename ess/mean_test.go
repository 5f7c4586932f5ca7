package ess_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/testkit"
)

func TestMeansByHand(t *testing.T) {
	logw, x := logOf(1, 3, 0), []float64{2, -6, math.NaN()}
	mean := must(ess.MeanFromLogWeights(logw, x))
	assert.InDelta(t, -4, mean.Value, 1e-12)
	assert.InDelta(t, 3, mean.SE, 1e-12) // √(2·(6² + 6²))/4
	plain := must(ess.IPSFromLogRatios(logw, x))
	assert.InDelta(t, -16.0/3, plain.Value, 1e-12)
	assert.InDelta(t, math.Sqrt(364)/3, plain.SE, 1e-12) // of 2, −18 and 0
}

func TestMeansAtExtremeScales(t *testing.T) {
	assert.Equal(t, ess.Estimate{Value: 1e9 + 0.5, SE: 0.5}, must(ess.MeanFromLogWeights([]float64{1000, 1000}, []float64{1e9, 1e9 + 1})))
	for _, scale := range []float64{1e-300, 1e300} {
		assert.InEpsilon(t, scale, must(ess.MeanFromLogWeights([]float64{0, 0}, []float64{scale, 3 * scale})).SE, 1e-12)
	}
	assert.Zero(t, must(ess.IPSFromLogRatios([]float64{1000, 999}, []float64{0, 0})))
	assert.True(t, math.IsNaN(must(ess.MeanFromLogWeights([]float64{0, zero}, []float64{1, 2})).SE), "one row has no standard error")
}

func TestMeansRefuseBadValues(t *testing.T) {
	_, err := ess.MeanFromLogWeights([]float64{0, 0}, []float64{1})
	assert.ErrorContains(t, err, "1 values for 2 weights")
	_, err = ess.IPSFromLogRatios([]float64{0, 0}, []float64{1, math.Inf(-1)})
	assert.ErrorContains(t, err, "value 1 is -Inf")
}

// For N(0,1) reweighted to N(μ,1), n·variance of both estimates of the mean has a closed form.
func TestStandardErrorsMatchTheory(t *testing.T) {
	const mu, n = 0.5, 5000
	for name, c := range map[string]struct {
		estimate func(logw, x []float64) (ess.Estimate, error)
		variance float64
	}{
		"self-normalised": {ess.MeanFromLogWeights, math.Exp(mu*mu) * (1 + mu*mu)},
		"plain":           {ess.IPSFromLogRatios, math.Exp(mu*mu)*(1+4*mu*mu) - mu*mu},
	} {
		var values, variances []float64
		for seed := range uint64(100) {
			x, logw := normals(seed, n, 1), make([]float64, n)
			for i := range x {
				logw[i] = mu*x[i] - mu*mu/2
			}
			e := must(c.estimate(logw, x))
			values, variances = append(values, e.Value), append(variances, n*e.SE*e.SE)
		}
		testkit.MeanIs(t, mu, values, name)
		testkit.MeanIs(t, c.variance, variances, name+" variance")
	}
}

func TestHoeffding(t *testing.T) {
	assert.InDelta(t, 0.135810, must(ess.Hoeffding{Range: 1}.HalfWidth(100)), 1e-6)
	bound := ess.Hoeffding{Range: 7, Confidence: 0.99}
	halfWidth := must(bound.HalfWidth(250))
	assert.InDelta(t, 7*math.Sqrt(math.Log(200)/500), halfWidth, 1e-12)
	assert.InDelta(t, 0.01, must(bound.Probability(250, halfWidth)), 1e-12)
	assert.InDelta(t, 250, must(bound.NeededESS(halfWidth)), 1e-9)
	assert.Equal(t, 1.0, must(bound.Probability(250, 0)))

	_, err := ess.Hoeffding{}.HalfWidth(100)
	assert.ErrorContains(t, err, "range")
	_, err = ess.Hoeffding{Range: 1, Confidence: 95}.HalfWidth(100)
	assert.ErrorContains(t, err, "such as 0.95")
	_, err = bound.NeededESS(0)
	assert.ErrorContains(t, err, "half-width")
	_, err = bound.Probability(100, math.NaN())
	assert.Error(t, err)
}
