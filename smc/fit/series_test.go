package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc/fit"
)

// rivers is three stretches of the Nile, of which one is raised far above the others.
func rivers(t *testing.T) scalarProblem {
	problem, flows := riverProblem(t, nil), shortRiver()
	require.NoError(t, problem.Fix("level_sd", 40))
	require.NoError(t, problem.Fix("x0_sd", 150))
	raised := slices.Clone(flows[5:11])
	for i := range raised {
		raised[i] += 5000
	}
	problem.Series = []fit.Series[float64]{
		{Name: "a", Data: flows[:5]}, {Name: "b", Data: raised, Own: map[string]float64{"x0": 6000}}, {Name: "c", Data: flows[11:]},
	}
	return problem
}

func riversLogLikelihood(problem scalarProblem, obsSD float64) (sum float64) {
	for _, s := range problem.Series {
		sum += kalman(models.LocalLevel{X0: max(1000, s.Own["x0"]), X0SD: 150, LevelSD: 40, ObsSD: obsSD}, s.Data)
	}
	return sum
}

func TestEveryMethodAddsTheSeries(t *testing.T) {
	problem := rivers(t)
	var grid, likelihoods []float64
	for sd := 0.25; sd < 300; sd += 0.5 {
		grid, likelihoods = append(grid, sd), append(likelihoods, math.Exp(riversLogLikelihood(problem, sd)))
	}
	mean, sd := stat.PopMeanStdDev(grid, likelihoods)
	eachMethod(t, bayesian, func(t *testing.T, method fit.Method) {
		options := fit.Options{Method: method, Particles: 32, Warmup: 100, Iterations: 500}
		if method == fit.SMC2 {
			options.Chains, options.Iterations = 8, 100
		}
		result := run(t, problem, options)
		if matches(t, posterior{mean: []float64{mean}, sd: []float64{sd}}, result); method == fit.SMC2 {
			testkit.WithinSE(t, math.Log(stat.Mean(likelihoods, nil)), result.LogEvidence, result.LogEvidenceSE, "log evidence")
		}
	})
	result := run(t, problem, fit.Options{Method: fit.IF2, Chains: 1, Particles: 500, Iterations: 30})
	there := riversLogLikelihood(problem, result.Estimates[0].Value)
	testkit.WithinSE(t, there, result.LogLikelihood, result.LogLikelihoodSE, "log-likelihood")
	assert.InDelta(t, math.Log(slices.Max(likelihoods)), there, 0.125, "within half a standard error of the maximum")
}

func TestAPanelEndsTheSameHoweverItIsRun(t *testing.T) {
	problem := rivers(t)
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		options := tiny(method)
		options.Chains, options.Workers = 1, 1
		plan := newPlan(t, problem, options)
		u := plan.NewUnit(0)
		for stops := 0; !u.Done(); stops++ {
			_ = u.Run(&countdown{t.Context(), 1 + stops%5 + 700*(stops%20/19)}, 1)
			u = load(t, plan, save(t, u))
		}
		options.Workers = 3
		sameBits(t, run(t, problem, options), finish(t, plan, u))
	})
}

func TestAPanelsFaultsAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*scalarProblem){
		"both Data and Series":      func(p *scalarProblem) { p.Data = []float64{1} },
		`"c" has no data`:           func(p *scalarProblem) { p.Series[2].Data = nil },
		`two series are called "a"`: func(p *scalarProblem) { p.Series[2].Name = "a" },
		`no parameter "x1"`:         func(p *scalarProblem) { p.Series[0].Own = map[string]float64{"x1": 0} },
		"series b, step 2":          func(p *scalarProblem) { p.Series[1].Data[2] = 1e200 },
	} {
		problem := rivers(t)
		spoil(&problem)
		for _, method := range allMethods {
			_, err := fit.Run(t.Context(), problem, tiny(method))
			assert.ErrorContains(t, err, want, method)
		}
	}
}
