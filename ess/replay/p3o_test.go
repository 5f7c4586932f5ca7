package replay_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess/replay"
)

// batchOf gives each token an advantage of 1 and a current log-probability of −2.
func batchOf(logRatios ...float64) replay.Batch {
	var b replay.Batch
	for _, logRatio := range logRatios {
		b.LogProbs = append(b.LogProbs, -2)
		b.BehaviorLogProbs = append(b.BehaviorLogProbs, -2-logRatio)
		b.Advantages = append(b.Advantages, 1)
	}
	return b
}

func p3o(t *testing.T, b replay.Batch) replay.Objective {
	o, err := replay.P3O(nil, b, replay.P3OOptions{})
	require.NoError(t, err)
	return o
}

var half, twoAndAHalf = math.Log(.5), math.Log(2.5)

func TestP3OByHand(t *testing.T) {
	o := p3o(t, batchOf(half, 0, 0, twoAndAHalf))
	assert.InDelta(t, 2.941176, o.ESS, 1e-6)
	assert.InDelta(t, 0.735294, o.Fraction, 1e-6)
	assert.InDelta(t, 2*(.5+3*0.735294)/4, o.PolicyLoss, 1e-6)
	assert.InDelta(t, (0.306853+0.316291)/4, o.KL, 1e-6)
	assert.InDelta(t, 0.041237, o.Loss-o.PolicyLoss, 1e-6)
	assert.InDeltaSlice(t, []float64{-0.764706 / 4, -0.735294 / 4, -0.735294 / 4, -0.576471 / 4}, o.Gradient, 1e-6)
}

func TestP3OOnFreshDataIsThePolicyGradient(t *testing.T) {
	b := batchOf(0, 0)
	b.Advantages = []float64{3, -1}
	assert.Equal(t, []float64{-1.5, 0.5}, p3o(t, b).Gradient)
}

func TestP3OIgnoresMaskedTokens(t *testing.T) {
	want := p3o(t, batchOf(half, 0, 0, twoAndAHalf))
	want.Gradient = append(want.Gradient, 0, 0)
	b := batchOf(half, 0, 0, twoAndAHalf, 0, math.NaN())
	b.Mask = []bool{true, true, true, true, false, false}
	got, err := replay.P3O([]float64{9, 9, 9, 9, 9, 9}, b, replay.P3OOptions{})
	require.NoError(t, err)
	assert.Equal(t, want, got)

	clear(b.Mask)
	_, err = replay.P3O(nil, b, replay.P3OOptions{})
	assert.ErrorIs(t, err, replay.ErrNoData)
}

func TestP3OPartsAddUpToTheWhole(t *testing.T) {
	whole := p3o(t, batchOf(half, 0, 0, twoAndAHalf))
	parts := []replay.Batch{batchOf(half, 0), {}, batchOf(0, twoAndAHalf)}
	var options replay.P3OOptions
	for _, part := range parts {
		ratios, err := part.Ratios()
		require.NoError(t, err)
		options.Pooled.Merge(ratios)
	}
	var loss float64
	var gradient []float64
	for _, part := range parts {
		o, err := replay.P3O(nil, part, options)
		require.NoError(t, err)
		assert.InDelta(t, 0.735294, o.Fraction, 1e-6)
		loss, gradient = loss+o.Loss, append(gradient, o.Gradient...)
	}
	assert.InDelta(t, whole.Loss, loss, 1e-12)
	assert.InDeltaSlice(t, whole.Gradient, gradient, 1e-12)

	_, err := replay.P3O(nil, batchOf(0, 0, 0, 0, 0), options)
	assert.ErrorContains(t, err, "cannot include")
}

func TestP3OAtExtremeRatios(t *testing.T) {
	assert.Equal(t, 0.25, p3o(t, batchOf(800, 0, 0, 0)).Fraction)
	tiny := math.Log(1e-6)
	assert.Equal(t, 1.0, p3o(t, batchOf(tiny, tiny, tiny, tiny)).Fraction)
	assert.InDelta(t, 162741.791419, p3o(t, batchOf(-12)).KL, 1e-6)
}

func TestP3ORefusals(t *testing.T) {
	for want, spoil := range map[string]func(*replay.Batch){
		"1 advantages":                   func(b *replay.Batch) { b.Advantages = b.Advantages[:1] },
		"a mask of 1":                    func(b *replay.Batch) { b.Mask = []bool{true} },
		"0 behaviour":                    func(b *replay.Batch) { b.BehaviorLogProbs = nil },
		"token 1 has advantage NaN":      func(b *replay.Batch) { b.Advantages[1] = math.NaN() },
		"log ratio -800":                 func(b *replay.Batch) { b.LogProbs[1] = -802 },
		"has log-probability -Inf":       func(b *replay.Batch) { b.LogProbs[1] = math.Inf(-1) },
		"behaviour log-probability -Inf": func(b *replay.Batch) { b.BehaviorLogProbs[1] = math.Inf(-1) },
	} {
		b := batchOf(0, 0)
		spoil(&b)
		_, err := replay.P3O(nil, b, replay.P3OOptions{})
		assert.ErrorContains(t, err, want)
	}
}
