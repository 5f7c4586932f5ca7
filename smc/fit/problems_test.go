package fit_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/random"
)

var (
	bayesian    = []fit.Method{fit.PMMH, fit.ParticleGibbs, fit.SMC2}
	allMethods  = []fit.Method{fit.PMMH, fit.ParticleGibbs, fit.SMC2, fit.IF2}
	plainFilter = []smc.Option{smc.WithBootstrap()} // or a local level would be twisted, and so exact
	aboveZero   = fit.Interval{Upper: math.Inf(1)}
)

type scalarProblem = fit.Problem[float64, float64]

func eachMethod(t *testing.T, methods []fit.Method, test func(*testing.T, fit.Method)) {
	for _, method := range methods {
		t.Run(method.String(), func(t *testing.T) { test(t, method) })
	}
}

func run[S, Y any](t testing.TB, problem fit.Problem[S, Y], options fit.Options) *fit.Result {
	t.Helper()
	result, err := fit.Run(t.Context(), problem, options)
	require.NoError(t, err)
	return result
}

// tiny returns options for a fit that takes milliseconds, and passes through every stage.
func tiny(method fit.Method) fit.Options {
	return fit.Options{Method: method, Chains: 2, Warmup: 30, Iterations: 20, Particles: 32, Replicates: 2}
}

// riverProblem has the uniform priors of the reference values, and starts far from the answer.
func riverProblem(t testing.TB, flows []float64) scalarProblem {
	problem, err := fit.NewProblem(models.LocalLevel{X0: 1000, X0SD: 500, LevelSD: 100, ObsSD: 60}, flows)
	require.NoError(t, err)
	require.NoError(t, problem.SetPrior("level_sd", distuv.Uniform{Max: 150}))
	require.NoError(t, problem.SetPrior("obs_sd", distuv.Uniform{Max: 300}))
	problem.Filter = plainFilter
	return problem
}

// shortRiver is twelve years around the drop of 1899, one of them missing.
func shortRiver() []float64 {
	flows := data.Nile()[22:34]
	flows[3] = math.NaN()
	return flows
}

// kalman returns the exact log-likelihood of a local-level model.
func kalman(m models.LocalLevel, y []float64) (sum float64) {
	mean, variance := m.X0, m.X0SD*m.X0SD
	for _, v := range y {
		if total := variance + m.ObsSD*m.ObsSD; !math.IsNaN(v) {
			sum += distuv.Normal{Mu: mean, Sigma: math.Sqrt(total)}.LogProb(v)
			mean, variance = mean+variance/total*(v-mean), variance*(1-variance/total)
		}
		variance += m.LevelSD * m.LevelSD
	}
	return sum
}

func riverLogLikelihood(flows []float64, levelSD, obsSD float64) float64 {
	return kalman(models.LocalLevel{X0: 1000, X0SD: 500, LevelSD: levelSD, ObsSD: obsSD}, flows)
}

type posterior struct {
	mean, sd    []float64
	logEvidence float64
}

// riverPosterior integrates over the priors of riverProblem.
func riverPosterior(flows []float64) posterior { return riverPosteriorAbove(flows, 0) }

// riverPosteriorAbove uses the midpoint rule, with a prior for obs_sd that starts at least.
func riverPosteriorAbove(flows []float64, least float64) (p posterior) {
	const n = 100
	var levelSDs, obsSDs, likelihoods []float64
	for i := range n * n {
		levelSD, obsSD := (float64(i/n)+0.5)*150/n, least+(float64(i%n)+0.5)*(300-least)/n
		levelSDs, obsSDs = append(levelSDs, levelSD), append(obsSDs, obsSD)
		likelihoods = append(likelihoods, math.Exp(riverLogLikelihood(flows, levelSD, obsSD)))
	}
	for _, values := range [][]float64{levelSDs, obsSDs} {
		mean, sd := stat.PopMeanStdDev(values, likelihoods)
		p.mean, p.sd = append(p.mean, mean), append(p.sd, sd)
	}
	p.logEvidence = math.Log(stat.Mean(likelihoods, nil))
	return p
}

// matches checks means and variances, each to within its Monte Carlo error.
func matches(t *testing.T, want posterior, result *fit.Result) {
	t.Helper()
	require.Len(t, result.Estimates, len(want.mean))
	for k, e := range result.Estimates {
		require.Less(t, e.MCSE, want.sd[k]/5, "too few draws of %s to test anything", e.Name)
		testkit.WithinSE(t, want.mean[k], e.Value, e.MCSE, "mean of "+e.Name)
		squares := result.Draws(e.Name)
		for _, chain := range squares {
			for i, x := range chain {
				chain[i] = (x - want.mean[k]) * (x - want.mean[k])
			}
		}
		variance := fit.Summarize("", squares)
		testkit.WithinSE(t, want.sd[k]*want.sd[k], variance.Value, variance.MCSE, "variance of "+e.Name)
	}
}

// direct returns a problem whose state plays no part, so that its filters are exact.
func direct(p fit.Parameter, rows []float64, logLikelihood func(theta, y float64) float64) scalarProblem {
	return scalarProblem{
		Parameters: []fit.Parameter{p},
		Data:       rows,
		Build: func(values []float64) (smc.Model[float64, float64], error) {
			return smc.Funcs[float64, float64]{
				InitFunc:                 func(*random.Stream, float64) float64 { return 0 },
				TransitionFunc:           func(*random.Stream, float64, float64) float64 { return 0 },
				LogLikelihoodFunc:        func(y, _ float64) float64 { return logLikelihood(values[0], y) },
				InitLogDensityFunc:       func(_, _ float64) float64 { return 0 },
				TransitionLogDensityFunc: func(_, _, _ float64) float64 { return 0 },
			}, nil
		},
	}
}

func flat(_, _ float64) float64 { return 0 }

func unitNormal(mean, y float64) float64 { return distuv.UnitNormal.LogProb(y - mean) }

// exactFilters returns options for a direct problem, which needs no more than two particles.
func exactFilters(method fit.Method) fit.Options {
	return fit.Options{Method: method, Particles: 2, Warmup: 200, Iterations: 1000}
}

func warningsOf(result *fit.Result, kind fit.WarningKind) (found []fit.Warning) {
	for _, w := range result.Warnings {
		if w.Kind == kind {
			found = append(found, w)
		}
	}
	return found
}

func textProblem(t testing.TB, text string, y []float64, options ...smc.Option) fit.Problem[float64, lang.Row] {
	m, err := lang.Compile("m.kish", text)
	require.NoError(t, err)
	problem, err := fit.NewProblem(m, lang.Rows(y))
	require.NoError(t, err)
	problem.Filter = options
	return problem
}

// riverText is riverProblem as a text model, whose likelihood is exact by default.
func riverText(t testing.TB, flows []float64, options ...smc.Option) fit.Problem[float64, lang.Row] {
	return textProblem(t, `
param level_sd = 100 ~ uniform(0, 150)
param obs_sd = 60 ~ uniform(0, 300)
init { x ~ normal(1000, 500) }
step { x ~ normal(x, level_sd) }
observe { y ~ normal(x, obs_sd) }`, flows, options...)
}
