package fit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc/fit"
)

var unitModel = models.LocalLevel{X0SD: 1, LevelSD: 1, ObsSD: 1}

// withOutlier is quiet up to an outlier at step 30. Missing rows then make it long, without noise.
func withOutlier(t *testing.T, size float64) scalarProblem {
	y := slices.Concat(make([]float64, 30), []float64{size, size}, slices.Repeat([]float64{math.NaN()}, 400))
	problem, err := fit.NewProblem(unitModel, y)
	require.NoError(t, err)
	require.NoError(t, problem.Fix("level_sd", 1))
	require.NoError(t, problem.SetPrior("obs_sd", distuv.Uniform{Min: 0.99, Max: 1.01}))
	problem.Filter = plainFilter
	return problem
}

func TestASurgeIsUnbiasedAndLessNoisy(t *testing.T) {
	problem := withOutlier(t, 6)
	exact := kalman(unitModel, problem.Data)
	var ratios, errs, misplaced []float64
	for seed := range uint64(300) {
		there, err := fit.SurgedEstimate(t.Context(), problem, 30, 100, seed)
		require.NoError(t, err)
		elsewhere, err := fit.SurgedEstimate(t.Context(), problem, 300, 100, seed)
		require.NoError(t, err)
		ratios, errs, misplaced = append(ratios, math.Exp(there-exact)), append(errs, there), append(misplaced, elsewhere)
	}
	testkit.MeanIs(t, 1, ratios, "likelihood ratio")
	assert.Less(t, 2*stat.Variance(errs, nil), stat.Variance(misplaced, nil))
}

func TestPMMHMovesParticlesToAnOutlierAtItsCap(t *testing.T) {
	result := run(t, withOutlier(t, 10), fit.Options{MaxParticles: 128, Chains: 1, Warmup: 20, Iterations: 10})
	assert.Equal(t, 64, result.Chains[0].Particles)
	warnings := warningsOf(result, fit.WarnParticles)
	require.Len(t, warnings, 1)
	assert.Regexp(t, "cap of 128.* step 30.* moved particles there", warnings[0].Message)
}
