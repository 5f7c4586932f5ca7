package smc_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc"
)

func TestWeightsCarryOverWithoutResampling(t *testing.T) {
	f := mustFilter(t, scripted{}, 2, smc.WithThreshold(0))
	mustRun(t, f, logsOf(.9, .1), logsOf(.2, .8))
	assert.InDelta(t, -2.040221, f.LogLikelihood(), 1e-6)
}

func TestWeightsNeitherUnderflowNorOverflow(t *testing.T) {
	for _, logw := range [][]float64{{-1000, -1001}, {1000, 999}} {
		f := mustFilter(t, scripted{}, 2)
		assert.InDelta(t, 1.648054, mustRun(t, f, logw).ESS, 1e-6)
		assert.InDelta(t, 0.731059, f.Weights(nil)[0], 1e-6)
	}
	// A particle far below the smallest float64 can still come back.
	f := mustFilter(t, scripted{}, 2, smc.WithThreshold(0))
	assert.Equal(t, 2.0, mustRun(t, f, []float64{0, -5000}, []float64{-5000, 0}).ESS)
}

func TestAZeroWeightIsLegal(t *testing.T) {
	f := mustFilter(t, scripted{}, 3)
	assert.Equal(t, 2.0, mustRun(t, f, logsOf(1, 0, 1)).ESS)
	assert.Zero(t, f.Weights(nil)[1])
}

func TestReadingTheWeightsChangesNothing(t *testing.T) {
	const n = 2500
	for _, threshold := range []float64{0, 0.5} {
		r := rand.New(rand.NewPCG(1, 2))
		read := mustFilter(t, scripted{}, n, smc.WithThreshold(threshold), smc.WithBlockSize(n))
		var rows [][]float64
		for row := range 12 {
			logs := make([]float64, n)
			for i := range logs {
				logs[i] = r.NormFloat64() / 2
			}
			logs[row] = math.Inf(-1)
			rows = append(rows, logs)
			if mustRun(t, read, logs); row%5 == 3 {
				_, err := read.Update(slices.Repeat([]float64{math.Inf(-1)}, n))
				require.ErrorIs(t, err, smc.ErrZeroWeights)
			}
			unread := mustFilter(t, scripted{}, n, smc.WithThreshold(threshold), smc.WithBlockSize(n))
			mustRun(t, unread, rows...)
			require.True(t, slices.Equal(unread.Weights(nil), read.Weights(nil)), "row %d", row)
		}
	}
}

// numbered returns a filter of several blocks whose particles are 0, 1, 2, …
func numbered(t *testing.T, n int, options ...smc.Option) *smc.Filter[int, []float64] {
	f := mustFilter(t, scripted{}, n, append(options, smc.WithBlockSize(40))...)
	require.NoError(t, f.Predict(nil))
	scripted{}.Init(nil, nil, f.Particles())
	return f
}

func TestBlocksCombineToTheESSOfAllWeights(t *testing.T) {
	r, logw := rand.New(rand.NewPCG(1, 2)), make([]float64, 150)
	for i := range logw {
		if logw[i] = 2 * r.NormFloat64(); i >= 40 && i < 85 {
			logw[i] = math.Inf(-1) // one whole block, and more
		}
	}
	want, err := ess.FromLogWeights(logw)
	require.NoError(t, err)
	normalized, err := ess.NormalizeLogWeights(nil, logw)
	require.NoError(t, err)
	for _, scheme := range resample.Schemes() {
		f := numbered(t, len(logw), smc.WithResampler(scheme))
		report, err := f.Update(logw)
		require.NoError(t, err)
		assert.InEpsilon(t, want, report.ESS, 1e-13)
		assert.InDeltaSlice(t, normalized, f.Weights(nil), 1e-15)
		require.NoError(t, f.Predict(nil))
		assert.Equal(t, f.Particles(), f.Ancestors(nil))
		assert.False(t, slices.ContainsFunc(f.Particles(), func(i int) bool { return i >= 40 && i < 85 }))
	}
}

func TestNoParticleFits(t *testing.T) {
	f := mustFilter(t, scripted{}, 2, smc.WithThreshold(0))
	mustRun(t, f, logsOf(.9, .1))
	_, err := f.Step(logsOf(0, 0))
	assert.ErrorIs(t, err, smc.ErrZeroWeights)
	assert.ErrorContains(t, err, "step 1: ")
	assert.InDeltaSlice(t, []float64{.9, .1}, f.Weights(nil), 1e-15)
}

func TestNaNOrInfNamesTheLowestParticle(t *testing.T) {
	const n = 95
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		for _, others := range []float64{0, math.Inf(-1)} {
			for i := range n {
				f, logw := numbered(t, n), slices.Repeat([]float64{others}, n)
				logw[i] = bad
				if i%2 == 0 {
					logw[n-1] = bad
				}
				_, err := f.Update(logw)
				var at *smc.StepError
				require.ErrorAs(t, err, &at)
				require.ErrorIs(t, err, smc.ErrBadLikelihood)
				require.Equal(t, smc.StepError{Step: 1, Particle: i, Err: at.Err}, *at)
			}
		}
	}
}

func TestEstimatesSeeTheWeightsBeforeResampling(t *testing.T) {
	f := mustFilter(t, scripted{}, 2, smc.WithThreshold(1))
	report := mustRun(t, f, logsOf(.9, .1))
	assert.True(t, report.Resampled)
	assert.InDelta(t, 1.219512, report.ESS, 1e-6)
	assert.InDelta(t, 0.1, f.Summarize(nil)[0].Mean, 1e-15)
	require.NoError(t, f.Predict(nil))
	assert.Equal(t, []float64{.5, .5}, f.Weights(nil))
}

func TestThresholdsZeroAndOneIgnoreRounding(t *testing.T) {
	for _, n := range []int{1, 4, 5, 49} {
		assert.True(t, mustRun(t, mustFilter(t, scripted{}, n, smc.WithThreshold(1)), make([]float64, n)).Resampled)
		assert.False(t, mustRun(t, mustFilter(t, scripted{}, n, smc.WithThreshold(0)), make([]float64, n)).Resampled)
	}
}
