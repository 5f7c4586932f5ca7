package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/random"
)

func TestQuadratureMeetsTheReference(t *testing.T) {
	exact := riverPosterior(data.Nile())
	assert.InDelta(t, testkit.Value(t, "nile", "posterior", "log_evidence"), exact.logEvidence, 1e-4)
	assert.InDelta(t, testkit.Value(t, "nile", "posterior", "mean", "level_sd"), exact.mean[0], 1e-3)
	assert.InDelta(t, testkit.Value(t, "nile", "posterior", "sd", "obs_sd"), exact.sd[1], 1e-3)
}

// With so few particles, a method that is exact only in the limit would miss.
func TestMethodsFindTheExactPosteriorWithFewParticles(t *testing.T) {
	// Towards an obs_sd of 0 the filter's noise has no bound, and no run of this length is enough.
	problem, exact := riverProblem(t, shortRiver()), riverPosteriorAbove(shortRiver(), 100)
	require.NoError(t, problem.SetPrior("obs_sd", distuv.Uniform{Min: 100, Max: 300}))
	eachMethod(t, bayesian, func(t *testing.T, method fit.Method) {
		options := map[fit.Method]fit.Options{
			fit.PMMH:          {Particles: 16, Iterations: 5000},
			fit.ParticleGibbs: {Particles: 4, Iterations: 4000},
			fit.SMC2:          {Particles: 16, Iterations: 200, Chains: 20, Warmup: fit.NoWarmup},
		}[method]
		options.Method = method
		result := run(t, problem, options)
		matches(t, exact, result)
		if method == fit.SMC2 {
			assert.Less(t, result.LogEvidenceSE, 0.1)
			testkit.WithinSE(t, exact.logEvidence, result.LogEvidence, result.LogEvidenceSE, "log evidence")
		}
	})
}

func TestPMMHWithDefaultsFitsTheNile(t *testing.T) {
	result := run(t, riverProblem(t, data.Nile()), fit.Options{})
	matches(t, riverPosterior(data.Nile()), result)
	assert.Empty(t, result.Warnings)
	assert.True(t, result.Complete)
	assert.Equal(t, 500.0, result.Parameters[1].Value, "a fixed value")
	assert.Equal(t, result.Estimates[1].Value, result.Parameters[3].Value)
}

func TestFlatLikelihoodGivesBackThePrior(t *testing.T) {
	halfMean, halfSD := math.Sqrt(2/math.Pi), math.Sqrt(1-2/math.Pi)
	for name, c := range map[string]struct {
		prior    fit.Prior
		support  fit.Interval
		mean, sd float64
	}{
		"no end":    {prior: distuv.Normal{Mu: 300, Sigma: 0.01}, mean: 300, sd: 0.01},
		"lower end": {prior: distuv.Gamma{Alpha: 2, Beta: 1}, mean: 2, sd: math.Sqrt2}, // 1 without the Jacobian
		"upper end": {distuv.UnitNormal, fit.Interval{Lower: math.Inf(-1)}, -halfMean, halfSD},
		"both ends": {prior: distuv.Beta{Alpha: 2, Beta: 6}, mean: 0.25, sd: math.Sqrt(1.0 / 48)},
	} {
		t.Run(name, func(t *testing.T) {
			problem := direct(fit.Parameter{Name: "theta", Value: math.NaN(), Prior: c.prior, Support: c.support}, []float64{0}, flat)
			eachMethod(t, bayesian, func(t *testing.T, method fit.Method) {
				matches(t, posterior{mean: []float64{c.mean}, sd: []float64{c.sd}}, run(t, problem, exactFilters(method)))
			})
		})
	}
}

// With a unit normal prior cut at 0, and y = 1, the evidence is 2·N(1; 0, √2)·Φ(1/√2).
func TestEvidenceRenormalisesACutPrior(t *testing.T) {
	problem := direct(fit.Parameter{Name: "mean", Value: 1, Prior: distuv.UnitNormal, Support: aboveZero}, []float64{1}, unitNormal)
	result := run(t, problem, fit.Options{Method: fit.SMC2, Particles: 1, Chains: 30, Iterations: 100, Warmup: fit.NoWarmup})
	exact := 2 * distuv.Normal{Sigma: math.Sqrt2}.Prob(1) * distuv.UnitNormal.CDF(1/math.Sqrt2)
	testkit.WithinSE(t, math.Log(exact), result.LogEvidence, result.LogEvidenceSE, "log evidence")
}

func TestSMC2SurvivesAVaguePriorAndAnOutlier(t *testing.T) {
	problem := direct(fit.Parameter{Name: "mean", Prior: distuv.Normal{Sigma: 1e4}}, []float64{0, 0, 0, 40}, unitNormal)
	result := run(t, problem, fit.Options{Method: fit.SMC2, Particles: 1, Iterations: 300, Warmup: fit.NoWarmup})
	matches(t, posterior{mean: []float64{10}, sd: []float64{0.5}}, result)
}

func TestPMMHRunsOneFreshFilterAnIteration(t *testing.T) {
	var firstDraws []float64
	problem := scalarProblem{
		Parameters: []fit.Parameter{{Name: "theta", Prior: distuv.UnitNormal}},
		Data:       []float64{0},
		Filter:     plainFilter,
		Build: func([]float64) (smc.Model[float64, float64], error) {
			return smc.Funcs[float64, float64]{
				InitFunc: func(r *random.Stream, _ float64) float64 {
					firstDraws = append(firstDraws, r.Normal())
					return firstDraws[len(firstDraws)-1]
				},
				TransitionFunc:    func(_ *random.Stream, _, x float64) float64 { return x },
				LogLikelihoodFunc: func(_, x float64) float64 { return x },
			}, nil
		},
	}
	run(t, problem, fit.Options{Chains: 1, Workers: 1, Particles: 1, Warmup: fit.NoWarmup, Iterations: 100})
	slices.Sort(firstDraws)
	assert.Len(t, firstDraws, 101)
	assert.Len(t, slices.Compact(firstDraws), 101)
}

func TestPMMHChoosesParticlesForItsTargetVariance(t *testing.T) {
	// A weight is exp(x), with x ~ N(0, 1), so each of the rows adds a variance of (e − 1)/N.
	const rows = 200
	noise := smc.Funcs[float64, float64]{
		InitFunc:          func(r *random.Stream, _ float64) float64 { return r.Normal() },
		TransitionFunc:    func(r *random.Stream, _, _ float64) float64 { return r.Normal() },
		LogLikelihoodFunc: func(_, x float64) float64 { return x },
	}
	problem := scalarProblem{
		Parameters: []fit.Parameter{{Name: "theta", Prior: distuv.UnitNormal}},
		Build:      func([]float64) (smc.Model[float64, float64], error) { return noise, nil },
		Data:       make([]float64, rows),
		Filter:     []smc.Option{smc.WithThreshold(1)},
	}
	chain := run(t, problem, fit.Options{Chains: 1, Warmup: fit.NoWarmup, Iterations: 1}).Chains[0]
	variance := rows * (math.E - 1) / float64(chain.Particles)
	testkit.WithinSE(t, math.Log(0.7), math.Log(variance), math.Sqrt(2.0/47), "log of the variance, judged from 48 filters")
	require.InDelta(t, 0.7, chain.LogLikelihoodSD*chain.LogLikelihoodSD, 0.25)
}
