package fit_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/random"
)

func TestBadOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]fit.Options{
		"number of chains must be from 1":     {Chains: -1},
		"number of iterations must be from 1": {Iterations: 1 << 30},
		"no Method(9)":                        {Method: 9},
		"at least 2 particles":                {Method: fit.ParticleGibbs, Particles: 1},
		"SMC² needs from 10":                  {Method: fit.SMC2, Iterations: 3},
		"cooling fraction":                    {Method: fit.IF2, Cooling: math.NaN()},
		"needs the method if2":                {Profile: "obs_sd", ProfileValues: []float64{1}},
		"both a parameter's name":             {Method: fit.IF2, Profile: "obs_sd"},
		"x0 is held fixed":                    {Method: fit.IF2, Profile: "x0", ProfileValues: []float64{1}},
		"the model has x0, x0_sd, level_sd":   {Method: fit.IF2, Profile: "sd", ProfileValues: []float64{1}},
		"-1 is outside the support":           {Method: fit.IF2, Profile: "obs_sd", ProfileValues: []float64{-1}},
		"refuses the profile value 0":         {Method: fit.IF2, Profile: "obs_sd", ProfileValues: []float64{0}},
		"given twice":                         {Method: fit.IF2, Profile: "obs_sd", ProfileValues: []float64{1, 1}},
	} {
		_, err := fit.NewPlan(riverProblem(t, shortRiver()), options)
		assert.ErrorIs(t, err, fit.ErrSettings)
		assert.ErrorContains(t, err, want)
	}
}

func TestBadParametersAreRefused(t *testing.T) {
	for want, p := range map[string]fit.Parameter{
		"has no name":                {Prior: distuv.UnitNormal},
		"has no prior":               {Name: "a"},
		"every parameter is fixed":   {Name: "a", Fixed: true},
		"has no value":               {Name: "a", Fixed: true, Value: math.NaN()},
		"whole number":               {Name: "a", Prior: distuv.UnitNormal, Discrete: true},
		"rename that parameter":      {Name: "draw", Prior: distuv.UnitNormal},
		"strictly inside (0, 1)":     {Name: "a", Prior: distuv.Uniform{Max: 1}},
		"not a proper continuous":    {Name: "a", Prior: distuv.Normal{}},
		"no probability to (0, +Inf": {Name: "a", Prior: distuv.Uniform{Min: -1}, Support: aboveZero},
	} {
		_, err := fit.NewPlan(direct(p, []float64{0}, flat), fit.Options{})
		assert.ErrorIs(t, err, fit.ErrSettings)
		assert.ErrorContains(t, err, want)
	}
	_, err := fit.NewPlan(riverProblem(t, nil), fit.Options{})
	assert.ErrorContains(t, err, "no data")
}

func TestMissingAbilitiesAreNamedBeforeAnyWork(t *testing.T) {
	problem, err := fit.NewProblem(models.DefaultSIR(), []models.Count{{DT: 1, Y: 3}})
	require.NoError(t, err)
	_, err = fit.NewPlan(problem, fit.Options{Method: fit.ParticleGibbs})
	assert.ErrorIs(t, err, smc.ErrUnsupported)
	_, err = fit.NewProblem(smc.Funcs[float64, float64]{}, []float64{0})
	assert.ErrorIs(t, err, smc.ErrUnsupported)
}

func TestAPriorThatRulesOutTheStartMovesIt(t *testing.T) {
	problem := riverProblem(t, shortRiver())
	require.NoError(t, problem.SetPrior("obs_sd", distuv.Uniform{Min: 100, Max: 140}))
	assert.InDelta(t, 120, run(t, problem, tiny(fit.IF2)).Searches[0].Path[0][1], 1e-9)
}

func TestPriorDensityIsRenormalised(t *testing.T) {
	p := fit.Parameter{Prior: distuv.UnitNormal, Support: aboveZero}
	assert.InDeltaSlice(t, []float64{0, 2 * distuv.UnitNormal.Prob(1)}, p.PriorDensity([]float64{-1, 1}), 1e-12)
}

func TestMethodNames(t *testing.T) {
	var method fit.Method
	require.NoError(t, method.UnmarshalText([]byte("PGibbs")))
	assert.Equal(t, fit.ParticleGibbs, method)
	assert.ErrorContains(t, method.UnmarshalText([]byte("mcmc")), "choose from pmmh, pgibbs, smc2, if2")
}

// A state in a slice that the model changes in place must give the draws of a plain one.
func TestStatesThatNeedCloningFitTheSame(t *testing.T) {
	plain := riverProblem(t, shortRiver())
	plain.Parameters = plain.Parameters[2:]
	plain.Build = func(v []float64) (smc.Model[float64, float64], error) {
		return smc.Funcs[float64, float64]{
			InitFunc:                 func(r *random.Stream, _ float64) float64 { return 1000 + 100*r.Normal() },
			TransitionFunc:           func(r *random.Stream, _, x float64) float64 { return x + v[0]*r.Normal() },
			LogLikelihoodFunc:        func(y, x float64) float64 { return kalman(models.LocalLevel{X0: x, ObsSD: v[1]}, []float64{y}) },
			InitLogDensityFunc:       func(_, x float64) float64 { return distuv.Normal{Mu: 1000, Sigma: 100}.LogProb(x) },
			TransitionLogDensityFunc: func(_, from, to float64) float64 { return distuv.Normal{Mu: from, Sigma: v[0]}.LogProb(to) },
		}, nil
	}
	boxed := fit.Problem[[]float64, float64]{Parameters: plain.Parameters, Data: plain.Data}
	boxed.Build = func(v []float64) (smc.Model[[]float64, float64], error) {
		model, err := plain.Build(v)
		m := model.(smc.Funcs[float64, float64])
		return smc.Funcs[[]float64, float64]{
			InitFunc: func(r *random.Stream, y float64) []float64 { return []float64{m.InitFunc(r, y)} },
			TransitionFunc: func(r *random.Stream, y float64, x []float64) []float64 {
				x[0] = m.TransitionFunc(r, y, x[0])
				return x
			},
			LogLikelihoodFunc:        func(y float64, x []float64) float64 { return m.LogLikelihoodFunc(y, x[0]) },
			InitLogDensityFunc:       func(y float64, x []float64) float64 { return m.InitLogDensityFunc(y, x[0]) },
			TransitionLogDensityFunc: func(y float64, from, to []float64) float64 { return m.TransitionLogDensityFunc(y, from[0], to[0]) },
			CloneFunc:                func(x []float64) []float64 { return []float64{x[0]} },
		}, err
	}
	plain.Filter, boxed.Filter = plainFilter, plainFilter
	eachMethod(t, allMethods, func(t *testing.T, method fit.Method) {
		sameBits(t, run(t, plain, tiny(method)), run(t, boxed, tiny(method)))
	})
}

type embedding struct{ models.LocalLevel }

type wrapping struct{ smc.Model[float64, float64] }

func (w wrapping) Unwrap() any { return w.Model }

func TestAnInnerModelIsNotFittedInPlaceOfTheOuter(t *testing.T) {
	inner := models.LocalLevel{X0SD: 1, LevelSD: 1, ObsSD: 1}
	for _, outer := range []smc.Model[float64, float64]{embedding{inner}, &embedding{inner}, wrapping{inner}} {
		_, err := fit.NewProblem(outer, []float64{0})
		assert.ErrorContains(t, err, "from a model inside it")
	}
	_, err := fit.NewProblem(&inner, []float64{0})
	assert.NoError(t, err)
}

func TestFiltersThatBiasTheLikelihoodAreRefused(t *testing.T) {
	problem := riverProblem(t, shortRiver())
	for _, option := range []smc.Option{smc.WithGate(4), smc.WithRegularization(1), smc.WithInjection(smc.InjectionOptions{})} {
		problem.Filter = []smc.Option{option}
		_, err := fit.NewPlan(problem, fit.Options{})
		assert.ErrorIs(t, err, fit.ErrSettings)
		assert.ErrorContains(t, err, "would bias the fit")
	}
}

func TestChangingACopyLeavesTheProblem(t *testing.T) {
	problem := riverProblem(t, shortRiver())
	fixed, narrowed := problem, problem
	require.NoError(t, fixed.Fix("obs_sd", 1))
	require.NoError(t, narrowed.SetPrior("obs_sd", distuv.Uniform{Max: 1}))
	assert.Equal(t, riverProblem(t, shortRiver()).Parameters, problem.Parameters)
}

func TestAPlanRunsOnlyItsOwnUnits(t *testing.T) {
	problem := riverProblem(t, shortRiver())
	foreign := newPlan(t, problem, tiny(fit.PMMH)).NewUnit(0)
	assert.ErrorIs(t, newPlan(t, problem, tiny(fit.PMMH)).Run(t.Context(), []*fit.Unit{foreign}), fit.ErrSettings)
}
