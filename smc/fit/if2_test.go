package fit_test

import (
	"math"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/random"
)

func TestIF2WithDefaultsFindsTheNilesMaximum(t *testing.T) {
	result := run(t, riverText(t, data.Nile(), plainFilter...), fit.Options{Method: fit.IF2, Chains: 2})
	maximum := testkit.Value(t, "nile", "mle", "loglik")
	for _, s := range result.Searches {
		assert.InDelta(t, maximum, riverLogLikelihood(data.Nile(), s.Values[0], s.Values[1]), 0.2)
		assert.Greater(t, len(s.Path), 90)
		assert.LessOrEqual(t, s.LogLikelihood, result.LogLikelihood)
	}
	// The spread of one filter of 100,000 particles gives that of ten of 20,000.
	se := testkit.Value(t, "nile", "loglik_sd_1e5") / math.Sqrt2
	exact := riverLogLikelihood(data.Nile(), result.Estimates[0].Value, result.Estimates[1].Value)
	testkit.WithinSE(t, exact, result.LogLikelihood, se, "log-likelihood")
	testkit.WithinSE(t, se, result.LogLikelihoodSE, se/math.Sqrt(18), "its standard error")
	assert.Empty(t, result.Warnings)
}

// Build's values are not the model's own here, so IF2 must not use the model's columns.
func TestIF2FitsAReparameterisedModel(t *testing.T) {
	flows := data.Nile()[:30]
	problem := scalarProblem{
		Parameters: []fit.Parameter{{Name: "log_obs_sd", Value: 3, Box: fit.Interval{Lower: 1, Upper: 8}}},
		Data:       flows,
		Build: func(v []float64) (smc.Model[float64, float64], error) {
			return models.LocalLevel{X0: 1000, X0SD: 500, LevelSD: 40, ObsSD: math.Exp(v[0])}, nil
		},
	}
	result := run(t, problem, fit.Options{Method: fit.IF2, Chains: 1, Particles: 300, Iterations: 30})
	maximum := math.Inf(-1)
	for obsSD := 50.0; obsSD < 300; obsSD++ {
		maximum = max(maximum, riverLogLikelihood(flows, 40, obsSD))
	}
	assert.InDelta(t, maximum, riverLogLikelihood(flows, 40, math.Exp(result.Estimates[0].Value)), 0.2)
}

func TestIF2StaysInItsBoxAndSaysSo(t *testing.T) {
	var escaped atomic.Bool
	problem := direct(fit.Parameter{Name: "mean", Box: fit.Interval{Lower: -1, Upper: 2}}, []float64{5, 5, 5}, func(mean, y float64) float64 {
		escaped.CompareAndSwap(false, mean <= -1 || mean >= 2)
		return unitNormal(mean, y)
	})
	result := run(t, problem, fit.Options{Method: fit.IF2, Particles: 100, Chains: 2})
	assert.False(t, escaped.Load())
	assert.InDelta(t, 2, result.Estimates[0].Value, 0.1)
	require.Len(t, result.Warnings, 1)
	assert.Contains(t, result.Warnings[0].Message, "mean may be at the edge of its box: the likelihood is about as high next to 2 ")
}

func TestIF2PerturbsAnInitialValueOnlyAtTheStart(t *testing.T) {
	for _, initial := range []bool{true, false} {
		var moved atomic.Bool
		problem := scalarProblem{
			Parameters: []fit.Parameter{{Name: "x0", Initial: initial, Box: fit.Interval{Lower: -5, Upper: 10}}},
			Data:       []float64{2, 3, 7},
			Filter:     plainFilter,
			Build: func(v []float64) (smc.Model[float64, float64], error) {
				return smc.Funcs[float64, float64]{
					InitFunc: func(*random.Stream, float64) float64 { return v[0] },
					TransitionFunc: func(_ *random.Stream, _, x float64) float64 {
						moved.CompareAndSwap(false, x != v[0])
						return x
					},
					LogLikelihoodFunc: func(y, x float64) float64 { return unitNormal(x, y) },
				}, nil
			},
		}
		result := run(t, problem, fit.Options{Method: fit.IF2, Particles: 300, Chains: 1})
		assert.Equal(t, !initial, moved.Load())
		assert.InDelta(t, 4, result.Estimates[0].Value, math.Sqrt(2*0.2/3), "within 0.2 of the maximum log-likelihood")
	}
}

func TestIF2DefaultBoxes(t *testing.T) {
	for name, c := range map[string]struct {
		parameter fit.Parameter
		want      fit.Interval
	}{
		"bounded prior":  {fit.Parameter{Value: 2, Prior: distuv.Uniform{Min: 1, Max: 4}}, fit.Interval{Lower: 1, Upper: 4}},
		"endless prior":  {fit.Parameter{Prior: distuv.UnitNormal}, fit.Interval{Lower: -3.090232, Upper: 3.090232}},
		"start far out":  {fit.Parameter{Value: 5, Prior: distuv.UnitNormal}, fit.Interval{Lower: -3.090232, Upper: 10}},
		"no prior":       {fit.Parameter{Value: 3, Support: aboveZero}, fit.Interval{Upper: 303}},
		"cut to support": {fit.Parameter{Value: 3, Support: aboveZero, Box: fit.Interval{Lower: -9, Upper: 9}}, fit.Interval{Upper: 9}},
	} {
		c.parameter.Name = "theta"
		box := run(t, direct(c.parameter, []float64{0}, flat), tiny(fit.IF2)).Parameters[0].Box
		assert.InDeltaSlice(t, []float64{c.want.Lower, c.want.Upper}, []float64{box.Lower, box.Upper}, 1e-6, name)
	}
}

func TestIF2WarnsWhenStartsDisagree(t *testing.T) {
	// Only the given start lies on the narrow peak.
	problem := direct(fit.Parameter{Name: "theta", Value: 0.01, Prior: distuv.Uniform{Max: 1}}, []float64{0}, func(theta, _ float64) float64 {
		if theta < 0.02 {
			return 10
		}
		return theta
	})
	result := run(t, problem, fit.Options{Method: fit.IF2, Particles: 20, Perturbation: 0.01})
	assert.Len(t, warningsOf(result, fit.WarnMixing), 1)
	assert.InDelta(t, 10, result.LogLikelihood, 1e-9)
}
