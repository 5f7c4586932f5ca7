package replay_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess/replay"
	"github.com/kish-smc/kish/internal/testkit"
)

// In these tests a transition is its own ratio.
type entry = replay.Entry[float64]

func byRatio(logProbs, ratios []float64) error {
	for i, r := range ratios {
		logProbs[i] = math.Log(r) - 3
	}
	return nil
}

func newBuffer(t *testing.T, capacity int) *replay.Buffer[float64] {
	b, err := replay.New[float64](capacity)
	require.NoError(t, err)
	return b
}

func add(t *testing.T, b *replay.Buffer[float64], version int, ratios ...float64) {
	for _, r := range ratios {
		assert.NoError(t, b.Add(entry{Transition: r, BehaviorLogProb: -3, Version: version}))
	}
}

func contents(b *replay.Buffer[float64]) (ratios []float64) {
	for _, e := range b.Entries(nil) {
		ratios = append(ratios, e.Transition)
	}
	return ratios
}

func TestBufferKeepsTheLatest(t *testing.T) {
	b := newBuffer(t, 3)
	add(t, b, 0, 1, 2, 3, 4, 5, 6, 7)
	assert.Equal(t, []float64{5, 6, 7}, contents(b))

	batch := make([]entry, 3000)
	require.NoError(t, b.Sample(batch, rand.NewPCG(1, 1)))
	counts := map[float64]float64{}
	for _, e := range batch {
		counts[e.Transition]++
	}
	for _, r := range contents(b) {
		testkit.WithinSE(t, 1000, counts[r], math.Sqrt(3000*2.0/9), "draws of one entry")
	}
}

func TestAssessAndEvict(t *testing.T) {
	b := newBuffer(t, 12)
	add(t, b, 0, 9, 9, 9) // overwritten, so the ring has turned
	add(t, b, 1, 0, 0)
	add(t, b, 7, 1, 1)
	add(t, b, 2, 1e-6, 1e-6) // equal, but far from the policy; and from an actor that lags
	add(t, b, 4, .5, 1, 1, 2.5)
	add(t, b, 5, 2, 0)
	report, err := b.Assess(t.Context(), byRatio)
	require.NoError(t, err)
	assert.Equal(t, 12, report.N)
	assert.InDelta(t, 81/14.5, report.ESS, 1e-5)
	var ages, fractions []float64
	for _, cohort := range report.ByAge {
		ages, fractions = append(ages, float64(cohort.Age)), append(fractions, cohort.Fraction)
	}
	assert.Equal(t, []float64{0, 2, 3, 5, 6}, ages)
	assert.InDeltaSlice(t, []float64{1, 0.5, 0.735294, 1, 0}, fractions, 1e-6)

	removed, err := b.Evict(report, 0.6)
	require.NoError(t, err)
	assert.Equal(t, 6, removed)
	add(t, b, 8, 11, 12, 13, 14, 15, 16, 17)
	assert.Equal(t, []float64{1, .5, 1, 1, 2.5, 11, 12, 13, 14, 15, 16, 17}, contents(b))
}

// Actions from N(0,1), judged by N(μ,1), keep the fraction exp(−μ²).
func TestAssessMatchesTheoryOverManyBatches(t *testing.T) {
	const mu, n = 0.5, 10_000
	b, r := newBuffer(t, n), rand.New(rand.NewPCG(1, 1))
	var fractions []float64
	for range 20 {
		for range n {
			add(t, b, 0, math.Exp(mu*r.NormFloat64()-mu*mu/2))
		}
		report, err := b.Assess(t.Context(), byRatio)
		require.NoError(t, err)
		require.Equal(t, n, report.N)
		fractions = append(fractions, report.Fraction)
	}
	testkit.MeanIs(t, math.Exp(-mu*mu), fractions, "ESS/n")
}

func TestActorsAddWhileTheLearnerWorks(t *testing.T) {
	b := newBuffer(t, 10_000)
	add(t, b, 0, 1e-9)
	var actors sync.WaitGroup
	for version := range 4 {
		actors.Go(func() {
			for range 500 {
				add(t, b, version+1, 1)
			}
		})
	}
	for range 20 {
		report, err := b.Assess(t.Context(), func(logProbs, ratios []float64) error {
			add(t, b, 5, 1) // would deadlock if Assess held the lock
			return byRatio(logProbs, ratios)
		})
		require.NoError(t, err)
		_, err = b.Evict(report, 0.5)
		require.NoError(t, err)
		require.NoError(t, b.Sample(make([]entry, 8), rand.NewPCG(1, 1)))
	}
	actors.Wait()
	assert.Equal(t, 4*500+20, b.Len())
}

func TestBufferRefusals(t *testing.T) {
	_, err := replay.New[int](0)
	assert.ErrorContains(t, err, "at least 1")
	assert.ErrorContains(t, new(replay.Buffer[float64]).Add(entry{}), "New")

	b := newBuffer(t, 4)
	assert.ErrorContains(t, b.Add(entry{}, entry{BehaviorLogProb: math.Inf(-1)}), "entry 1")
	assert.ErrorIs(t, b.Sample(make([]entry, 1), rand.NewPCG(1, 1)), replay.ErrNoData)
	_, err = b.Assess(t.Context(), byRatio)
	assert.ErrorIs(t, err, replay.ErrNoData)

	add(t, b, 0, 1)
	_, err = b.Assess(t.Context(), func(_, _ []float64) error { return nil })
	assert.ErrorContains(t, err, "NaN")
	_, err = b.Assess(t.Context(), func(_, _ []float64) error { return errors.ErrUnsupported })
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = b.Assess(ctx, byRatio)
	assert.ErrorIs(t, err, context.Canceled)
	_, err = b.Evict(replay.Report{}, 50)
	assert.ErrorContains(t, err, "[0, 1]")
}
