package fit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/random"
)

// noJacobian divides a lognormal density by x, as a sampler that forgot the log scale's Jacobian would.
func noJacobian(prior fit.Prior) fit.Prior {
	p := prior.(distuv.LogNormal)
	p.Mu -= p.Sigma * p.Sigma
	return p
}

// calibrate is simulation-based calibration (Talts, Betancourt, Simpson, Vehtari and Gelman
// 2018). If parameters come from the prior and data from the model, the rank of each parameter
// among its posterior draws is uniform. It returns the smaller of two χ² tests' p-values.
func calibrate[Y any](t *testing.T, method fit.Method, problem fit.Problem[float64, Y], fits int, given func(fit.Prior) fit.Prior) float64 {
	const bins, thin = 5, 25
	priors := []distuv.LogNormal{{Mu: -0.5, Sigma: 0.8}, {Mu: 0.3, Sigma: 0.8}}
	var counts [2][bins]float64
	for seed := range uint64(fits) {
		r := random.New(seed)
		truth := []float64{priors[0].Quantile(r.Float64()), priors[1].Quantile(r.Float64())}
		require.NoError(t, problem.Fix("level_sd", truth[0]))
		require.NoError(t, problem.Fix("obs_sd", truth[1]))
		var values []float64
		for _, p := range problem.Parameters {
			values = append(values, p.Value)
		}
		model, err := problem.Build(values)
		require.NoError(t, err)
		_, problem.Data, err = smc.Simulate(model, problem.Data, seed)
		require.NoError(t, err)
		for k, name := range []string{"level_sd", "obs_sd"} {
			require.NoError(t, problem.Fix(name, 1))
			require.NoError(t, problem.SetPrior(name, given(priors[k])))
		}
		options := fit.Options{Method: method, Seed: seed, Chains: 1, Workers: 1, Particles: 16, Warmup: 100, Iterations: (bins - 1) * thin}
		draws := run(t, problem, options).Chains[0].Draws
		for k := range truth {
			rank := 0
			for i := thin - 1; i < len(draws); i += thin {
				if draws[i][k] < truth[k] {
					rank++
				}
			}
			counts[k][rank]++
		}
	}
	least, expected := 1.0, float64(fits)/bins
	for _, histogram := range counts {
		var chiSquared float64
		for _, count := range histogram {
			chiSquared += (count - expected) * (count - expected) / expected
		}
		least = min(least, distuv.ChiSquared{K: bins - 1}.Survival(chiSquared))
	}
	return least
}

const falseAlarm = 5e-5

func unchanged(p fit.Prior) fit.Prior { return p }

func shortWalk(t *testing.T) scalarProblem {
	problem, err := fit.NewProblem(unitModel, make([]float64, 3))
	require.NoError(t, err)
	problem.Filter = plainFilter
	return problem
}

func TestCalibration(t *testing.T) {
	eachMethod(t, bayesian, func(t *testing.T, method fit.Method) {
		assert.Greater(t, calibrate(t, method, shortWalk(t), 200, unchanged), falseAlarm)
	})
}

func TestCalibrationOfEachLikelihood(t *testing.T) {
	const walk = "param level_sd = 1 ~ exponential(1)\nparam obs_sd = 1 ~ exponential(1)\ninit { x ~ normal(0, 1) }\n"
	for _, c := range []struct {
		text      string
		inference smc.Inference
		twisted   bool
	}{
		{"step { x ~ normal(x, level_sd) }\nobserve { y ~ normal(x, obs_sd) }", smc.Solved, false},
		{"step { scale ~ gamma(2, 2); x ~ normal(x, scale*level_sd) }\nobserve { y ~ normal(x, obs_sd) }", smc.Marginalized, false},
		{"step { x ~ normal(x, level_sd) }\nobserve { y ~ normal(0, obs_sd*exp(x/2)) }", smc.Sampled, true},
	} {
		t.Run(c.inference.String(), func(t *testing.T) {
			problem := textProblem(t, walk+c.text, []float64{1, -1, 2, 0.5})
			result := run(t, problem, tiny(fit.PMMH))
			require.Equal(t, c.inference, result.Inference)
			require.Equal(t, c.twisted, result.Chains[0].Twisted)
			assert.Greater(t, calibrate(t, fit.PMMH, problem, 200, unchanged), falseAlarm)
		})
	}
}

func TestCalibrationFailsWithoutTheJacobian(t *testing.T) {
	assert.Less(t, calibrate(t, fit.PMMH, shortWalk(t), 200, noJacobian), falseAlarm)
}
