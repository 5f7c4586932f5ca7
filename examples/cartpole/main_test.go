package main

import (
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// From rest, a push of 10 N accelerates the cart by 400/41 and the pole by −600/41.
func TestPhysics(t *testing.T) {
	c := cart{}.push(1)
	assert.InDeltaSlice(t, []float64{0, tick * 400 / 41, 0, -tick * 600 / 41}, []float64{c.x, c.speed, c.angle, c.spin}, 1e-12)
	assert.True(t, cart{angle: -0.21}.failed())
	assert.False(t, cart{angle: 0.2, x: 2.3}.failed())
}

func TestTraining(t *testing.T) {
	all, err := trainAll(t.Context(), 8, 0.1)
	require.NoError(t, err)
	for k, runs := range all {
		// Naive replay often loses what it has learnt, so judge each run by its best round.
		best, _ := overSeeds(runs, func(h history) float64 { return slices.Max(h.returns) })
		first, _ := overSeeds(runs, func(h history) float64 { return h.returns[0] })
		assert.Greater(t, best, 10*first, "%s learns", methods[k].name)
	}
	lowest := func(runs []history) float64 {
		least := 1.0
		for _, h := range runs {
			least = math.Min(least, meanFraction(h))
		}
		return least
	}
	assert.Less(t, lowest(all[1]), minFraction, "a naive buffer goes stale")
	assert.Greater(t, lowest(all[2]), minFraction, "a controlled one does not")
	assert.NoError(t, figure(all).Write(io.Discard, "svg"))
}

func TestReturnsOverAllRoundsAndTheLastTen(t *testing.T) {
	var h history
	for round := range rounds {
		h.returns = append(h.returns, float64(round))
	}
	assert.Equal(t, []float64{(rounds - 1) / 2.0, rounds - 5.5}, []float64{meanReturn(h), finalReturn(h)})
}

func TestEpisodesStartNearRestButNotAtIt(t *testing.T) {
	c := newCart(rand.New(rand.NewPCG(1, 1)))
	for _, v := range []float64{c.x, c.speed, c.angle, c.spin} {
		assert.True(t, v != 0 && math.Abs(v) <= 0.05, v)
	}
}
