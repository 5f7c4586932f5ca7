package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

func TestRaoBlackwellisationWins(t *testing.T) {
	text := testkit.Draws(t, main)
	for _, other := range methods[:3] {
		assert.Less(t, testkit.Number(t, text, methods[3]), testkit.Number(t, text, other), other)
	}
}

func TestBothFormsAreOneModel(t *testing.T) {
	_, rows := simulate(3)
	var differences []float64
	for seed := range uint64(40) {
		a, err := smc.New(marginal, 100, smc.WithSeed(seed))
		require.NoError(t, err)
		b, err := smc.New(plain, 2000, smc.WithSeed(seed))
		require.NoError(t, err)
		_, err = a.Run(t.Context(), rows[:10])
		require.NoError(t, err)
		_, err = b.Run(t.Context(), rows[:10])
		require.NoError(t, err)
		differences = append(differences, math.Exp(a.LogLikelihood())-math.Exp(b.LogLikelihood()))
	}
	testkit.MeanIs(t, 0, differences, "difference in likelihood")
}

func TestTheTargetSwitchesToEitherOtherModeAlike(t *testing.T) {
	const n = 20_000
	r := random.New(1)
	var shares [3]float64
	for range n {
		shares[nextMode(r, 2)] += 1.0 / n
	}
	for _, share := range shares[:2] {
		testkit.WithinSE(t, switchChance/2, share, math.Sqrt(switchChance/2/n), "share of switches")
	}
}
