package temper_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/temper"
)

// meets checks, over independent runs, the evidence and the posterior expectations of features.
func meets(t *testing.T, problem temper.Problem, logEvidence float64, features func(values []float64) []float64, want ...float64) {
	t.Helper()
	const runs, particles = 24, 400
	ratios, means := make([]float64, runs), make([][runs]float64, len(want))
	for run := range runs {
		result, err := temper.Run(t.Context(), problem, temper.Options{Seed: uint64(run), Particles: particles, Workers: 1})
		require.NoError(t, err)
		require.Len(t, result.Draws, particles)
		ratios[run] = math.Exp(result.LogEvidence - logEvidence)
		for _, draw := range result.Draws {
			for k, v := range features(draw) {
				means[k][run] += v / particles
			}
		}
	}
	testkit.MeanIs(t, 1, ratios, "ratio of evidences")
	assert.Less(t, stat.StdDev(ratios, nil), 0.4, "too noisy to test anything")
	for k := range want {
		testkit.MeanIs(t, want[k], means[k][:], "posterior expectation")
	}
}

func firstTwoMoments(v []float64) []float64 { return []float64{v[0], v[0] * v[0]} }

func square(x float64) float64 { return x * x }

// A Gamma(2, 1) prior, and 30 events in a time of 4, give Gamma(32, 5).
var rate = temper.Problem{
	Priors:        []fit.Prior{distuv.Gamma{Alpha: 2, Beta: 1}},
	LogLikelihood: func(v []float64) float64 { return 30*math.Log(v[0]) - 4*v[0] },
}

func TestConjugateRate(t *testing.T) {
	logGamma, _ := math.Lgamma(32)
	meets(t, rate, logGamma-32*math.Log(5), firstTwoMoments, 32.0/5, 32.0*33/25)
}

func TestNile(t *testing.T) {
	flows := data.Nile()
	problem := temper.Problem{
		Priors: []fit.Prior{distuv.Uniform{Max: 150}, distuv.Uniform{Max: 300}},
		LogLikelihood: func(v []float64) (sum float64) { // the Kalman filter
			mean, variance := 1000.0, 500.0*500
			for _, y := range flows {
				total := variance + v[1]*v[1]
				sum -= (math.Log(2*math.Pi*total) + square(y-mean)/total) / 2
				mean, variance = mean+variance/total*(y-mean), variance*(1-variance/total)+v[0]*v[0]
			}
			return sum
		},
	}
	exact := func(keys ...string) float64 {
		return testkit.Value(t, append([]string{"nile", "posterior"}, keys...)...)
	}
	level, obs := exact("mean", "level_sd"), exact("mean", "obs_sd")
	meets(t, problem, exact("log_evidence"),
		func(v []float64) []float64 { return []float64{v[0], v[1], square(v[0] - level), square(v[1] - obs)} },
		level, obs, square(exact("sd", "level_sd")), square(exact("sd", "obs_sd")))
}

func TestSeparateModesKeepTheirWeights(t *testing.T) {
	problem := temper.Problem{
		Priors: []fit.Prior{distuv.Uniform{Min: -10, Max: 10}},
		LogLikelihood: func(v []float64) float64 {
			return math.Log(0.2*distuv.Normal{Mu: -5, Sigma: 0.1}.Prob(v[0]) + 0.8*distuv.Normal{Mu: 4, Sigma: 0.3}.Prob(v[0]))
		},
	}
	meets(t, problem, -math.Log(20), firstTwoMoments, 0.2*-5+0.8*4, 0.2*25.01+0.8*16.09)
}

// No positive power leaves the ESS that is asked for.
func TestLikelihoodThatIsMostlyZero(t *testing.T) {
	problem := temper.Problem{
		Priors:        []fit.Prior{distuv.Uniform{Max: 1}},
		LogLikelihood: func(v []float64) float64 { return math.Log(max(math.Copysign(1, 0.101-v[0]), 0)) },
	}
	meets(t, problem, math.Log(0.101), firstTwoMoments, 0.101/2, 0.101*0.101/3)
}

func TestAHigherESSTakesMoreStepsAndTheLastIsOne(t *testing.T) {
	var counts []int
	for _, fraction := range []float64{0.3, 0.9} {
		result, err := temper.Run(t.Context(), rate, temper.Options{Particles: 200, ESSFraction: fraction})
		require.NoError(t, err)
		var powers []float64
		for _, step := range result.Steps {
			powers = append(powers, step.Power)
		}
		assert.IsIncreasing(t, powers)
		assert.Equal(t, 1.0, powers[len(powers)-1])
		counts = append(counts, len(powers))
	}
	assert.Less(t, 2*counts[0], counts[1])
}

func TestWorkersDoNotChangeTheDraws(t *testing.T) {
	one, err := temper.Run(t.Context(), rate, temper.Options{Particles: 200, Workers: 1})
	require.NoError(t, err)
	five, err := temper.Run(t.Context(), rate, temper.Options{Particles: 200, Workers: 5})
	require.NoError(t, err)
	assert.Equal(t, one, five)
}

func TestErrors(t *testing.T) {
	for value, want := range map[float64]error{math.Inf(-1): smc.ErrZeroWeights, math.Inf(1): smc.ErrBadLikelihood, math.NaN(): smc.ErrBadLikelihood} {
		problem := temper.Problem{Priors: rate.Priors, LogLikelihood: func([]float64) float64 { return value }}
		_, err := temper.Run(t.Context(), problem, temper.Options{Particles: 10})
		assert.ErrorIs(t, err, want)
	}
	for _, options := range []temper.Options{{Particles: 1}, {ESSFraction: 1}, {MaxMoves: -1}} {
		_, err := temper.Run(t.Context(), rate, options)
		assert.ErrorContains(t, err, "must")
	}
	for _, priors := range [][]fit.Prior{nil, {nil}, {distuv.Normal{}}} {
		_, err := temper.Run(t.Context(), temper.Problem{Priors: priors, LogLikelihood: rate.LogLikelihood}, temper.Options{})
		assert.ErrorContains(t, err, "prior")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := temper.Run(ctx, rate, temper.Options{Particles: 10})
	assert.ErrorIs(t, err, context.Canceled)
}
