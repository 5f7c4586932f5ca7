package fit_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc/fit"
)

func TestAnExactLikelihoodIsMaximisedExactly(t *testing.T) {
	values := []float64{5, 15, 25, 35, 50, 65, 80, 100}
	result := run(t, riverText(t, data.Nile()), fit.Options{Method: fit.IF2, Profile: "level_sd", ProfileValues: values})
	maximum := testkit.Value(t, "nile", "mle", "loglik")
	for _, s := range result.Searches {
		assert.InDelta(t, maximum, s.LogLikelihood, 1e-5)
	}
	profile := func(levelSD float64) (top float64) {
		top = math.Inf(-1)
		for obsSD := 50.0; obsSD < 200; obsSD += 0.05 {
			top = max(top, riverLogLikelihood(data.Nile(), levelSD, obsSD))
		}
		return top
	}
	for _, point := range result.Profile.Points {
		assert.InDelta(t, profile(point.Value), point.LogLikelihood, 1e-4)
	}
	assert.Empty(t, result.Warnings)
}

// A walk this short cools before it has come half the way.
func TestASearchGoesOnUntilItHasSettled(t *testing.T) {
	for _, c := range []struct {
		top     float64
		settles bool
	}{{5, true}, {90, false}} {
		problem := direct(fit.Parameter{Name: "mean", Box: fit.Interval{Lower: -100, Upper: 100}}, []float64{c.top}, unitNormal)
		result := run(t, problem, fit.Options{Method: fit.IF2, Chains: 1, Particles: 50, Perturbation: 0.003})
		require.Greater(t, math.Abs(result.Searches[0].Path[60][0]-c.top), 2.0)
		if warnings := warningsOf(result, fit.WarnMixing); c.settles {
			assert.Empty(t, warnings)
			assert.InDelta(t, c.top, result.Estimates[0].Value, 1, "within 0.5 of the maximum log-likelihood")
		} else if assert.Len(t, warnings, 1) {
			assert.Contains(t, warnings[0].Message, "has not settled")
		}
	}
}

// The ridge b = 4a is narrow, and the likelihood is flat away from it, so a search finds it only
// from close by. Along it the log-likelihood is −a²/2.
func ridgePlan(t *testing.T) *fit.Plan {
	m := `
param a = 0 ~ uniform(-4, 4)
param b = 0 ~ uniform(-20, 20)
init { x ~ uniform(0, 1) }
observe { y ~ normal(0, 1); loglik += -a^2/2 - min((b - 4*a)^2, 16) }`
	return newPlan(t, textProblem(t, m, []float64{math.NaN()}), fit.Options{
		Method: fit.IF2, Chains: 1, Particles: 100, Perturbation: 0.02, Replicates: 2,
		Profile: "a", ProfileValues: []float64{-2.4, -1.6, -0.8, 0.1, 0.8, 1.6, 2.4},
	})
}

func TestAProfileSpreadsFromTheBestFit(t *testing.T) {
	newUnits := func(plan *fit.Plan) (units []*fit.Unit) {
		for i := range plan.Len() {
			units = append(units, plan.NewUnit(i))
		}
		return units
	}
	plan := ridgePlan(t)
	want := finish(t, plan, newUnits(plan)...)
	for _, point := range want.Profile.Points {
		assert.InDelta(t, -point.Value*point.Value/2, point.LogLikelihood, 0.1)
	}
	assert.InDelta(t, 1.96, want.Profile.Interval.Upper, 0.1)
	assert.InDelta(t, -1.96, want.Profile.Interval.Lower, 0.1)

	// The same, a unit at a time, and losing all but one of those that each review reopens.
	units := newUnits(plan)
	for _, u := range units {
		require.NoError(t, u.Run(t.Context(), 1))
	}
	alone, err := plan.Merge(units)
	require.NoError(t, err)
	require.Less(t, alone.Profile.Points[0].LogLikelihood, -15.0)
	for {
		var copies []*fit.Unit
		for _, u := range units {
			copies = append(copies, load(t, plan, save(t, u)))
		}
		reopened := plan.Review(copies)
		if reopened == nil {
			break
		}
		u := load(t, plan, save(t, reopened[0]))
		require.NoError(t, u.Run(t.Context(), 1))
		units[u.Index()] = u
	}
	sameBits(t, want, finish(t, plan, units...))
}

func TestAFailedPointIsLeftOutOfTheCurve(t *testing.T) {
	var points []fit.ProfilePoint
	for v := -3.0; v <= 3; v += 0.5 {
		points = append(points, fit.ProfilePoint{Value: v, LogLikelihood: -v * v / 2})
	}
	points[7].LogLikelihood = -30
	assert.InDelta(t, 1.96, fit.NewProfile("a", points).Interval.Upper, 0.01)
}

func TestATwistedChainGoesOnFromASaveWithTheSameBits(t *testing.T) {
	problem := textProblem(t, "param sd = 0.3 ~ exponential(1)\ninit { x ~ normal(1, 1) }\nstep { x ~ normal(x, sd) }\nobserve { y ~ poisson(exp(x)) }",
		[]float64{3, 0, 8, 40, 35})
	options, saves := fit.Options{Chains: 1, Warmup: 50, Iterations: 10}, [][]byte(nil)
	options.Progress = func(u *fit.Unit) { saves = append(saves, save(t, u)) }
	want := run(t, problem, options)
	require.True(t, want.Chains[0].Twisted)
	options.Progress = nil
	for i := 0; i < len(saves); i += 7 {
		plan := newPlan(t, problem, options)
		sameBits(t, want, finish(t, plan, load(t, plan, saves[i])))
	}
}
