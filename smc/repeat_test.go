package smc_test

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc"
)

type outcome[S any] struct {
	Particles     []S
	LogWeights    []float64
	LogLikelihood float64
	Summaries     []smc.Summary
}

func outcomeOf[S, Y any](f *smc.Filter[S, Y]) outcome[S] {
	return outcome[S]{f.Snapshot().Particles, f.LogWeights(nil), f.LogLikelihood(), f.Summarize(nil, 0.05, 0.5)}
}

func sameEverywhere[S, Y any](t *testing.T, m smc.Model[S, Y], rows []Y, options ...smc.Option) {
	run := func(workers int, path kernel.Path) outcome[S] {
		defer kernel.Use(path)()
		f := mustFilter(t, m, 15_013, append(options, smc.WithWorkers(workers), smc.WithThreshold(0.9))...)
		mustRun(t, f, rows...)
		return outcomeOf(f)
	}
	want := run(1, kernel.Portable)
	for k, workers := range []int{2, 7, 1} {
		require.True(t, assert.ObjectsAreEqual(want, run(workers, kernel.Path(k))), "%T with %d workers on %v", m, workers, kernel.Path(k))
	}
}

func TestSameBitsWithAnyWorkersAndKernels(t *testing.T) {
	returns := []float64{0.3, -2.5, 0, gap, 4, 1}
	fixes := []models.Fix{{X: 1, Y: 2}, {DT: 0.5, X: gap, Y: 3}, {X: 2, Y: 1}, {DT: 2, X: 6, Y: 1}}
	for _, scheme := range resample.Schemes() {
		sameEverywhere(t, models.DefaultSV(), returns, smc.WithResampler(scheme))
	}
	sameEverywhere(t, models.DefaultCV(), fixes)
	sameEverywhere(t, models.DefaultCV(), fixes, smc.WithProposal(), smc.WithLookAhead())
}

// These bits are the same on amd64 and arm64. A change to the draws changes them.
func TestOneSeededRunIsPinned(t *testing.T) {
	sv, cv := mustFilter(t, models.DefaultSV(), 3000, smc.WithSeed(7)), mustFilter(t, models.DefaultCV(), 3000, smc.WithSeed(7))
	mustRun(t, sv, 0.3, -2.5, 0, 4, 1)
	mustRun(t, cv, models.Fix{X: 1, Y: 2}, models.Fix{DT: 0.7, X: 5, Y: 3}, models.Fix{DT: 2, X: 6, Y: 1})
	assert.Equal(t, [2]float64{-13.482884245829636, -14.381174591250137}, [2]float64{sv.LogLikelihood(), cv.LogLikelihood()})
}

func TestStepIsPredictThenUpdate(t *testing.T) {
	rows := []float64{1, 4, gap, -2, 0}
	whole, split := mustFilter(t, unitWalk, 3000, smc.WithBootstrap()), mustFilter(t, unitWalk, 3000, smc.WithBootstrap())
	mustRun(t, whole, rows...)
	for step, y := range rows {
		if step > 0 {
			require.NoError(t, split.Predict(y))
		}
		outcomeOf(split) // looking changes nothing
		_, err := split.Update(y)
		require.NoError(t, err)
	}
	assert.Equal(t, outcomeOf(whole), outcomeOf(split))
}

func TestResetIsANewFilterAndCopiesDiverge(t *testing.T) {
	used, fresh := mustFilter(t, models.DefaultSV(), 3000), mustFilter(t, unitWalk, 3000, smc.WithSeed(5))
	require.NoError(t, used.Resize(17))
	mustRun(t, used, 5, 1)
	assert.Equal(t, 17, used.Len())
	require.NoError(t, used.Reset(unitWalk, 5))
	mustRun(t, used, 1, 4)
	mustRun(t, fresh, 1, 4)
	assert.Equal(t, outcomeOf(fresh), outcomeOf(used))

	twin, other := mustFilter(t, models.DefaultSV(), 9, smc.WithSeed(5)), mustFilter(t, unitWalk, 9, smc.WithSeed(6))
	for _, f := range []*smc.Filter[float64, float64]{twin, other} {
		require.NoError(t, f.CopyFrom(fresh))
		assert.Equal(t, outcomeOf(fresh), outcomeOf(f))
		mustRun(t, f, 2)
	}
	mustRun(t, fresh, 2)
	assert.Equal(t, outcomeOf(fresh), outcomeOf(twin))
	assert.NotEqual(t, fresh.LogLikelihood(), other.LogLikelihood())
}

func TestSimulationSharesNoNoiseWithTheFilter(t *testing.T) {
	states, data, err := smc.Simulate(unitWalk, make([]float64, 1), 3)
	require.NoError(t, err)
	f := mustFilter(t, unitWalk, 100, smc.WithSeed(3))
	mustRun(t, f, data...)
	assert.NotContains(t, f.Particles(), states[0])
}

func TestNoAllocationPerStepOrReset(t *testing.T) {
	var model smc.Model[models.Kinematics, models.Fix] = models.DefaultCV()
	for _, scheme := range resample.Schemes() {
		for _, workers := range []int{1, 2} {
			f := mustFilter(t, model, 4000, smc.WithWorkers(workers), smc.WithResampler(scheme), smc.WithThreshold(1))
			assert.Zero(t, testing.AllocsPerRun(100, func() {
				_ = f.Reset(model, 1)
				for range 3 {
					_, _ = f.Step(models.Fix{DT: 1})
				}
			}), "%v, %d workers", scheme, workers)
		}
	}
}

func TestMemoryIsFlatWhileStreaming(t *testing.T) {
	f := mustFilter(t, unitWalk, 8)
	liveAfter := func(rows int) float64 {
		for i := range rows {
			_, _ = f.Step(math.Sin(float64(i)))
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before := liveAfter(1000)
	assert.Less(t, liveAfter(300_000)-before, 300_000.0, "a byte a row would show")
	runtime.KeepAlive(f)
}
