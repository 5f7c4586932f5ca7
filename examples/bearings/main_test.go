package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/internal/testkit"
)

// The truth is drawn from the model, so the mean squared error is the mean posterior variance.
func TestTheFilterKnowsItsErrorAndZigzagsReduceIt(t *testing.T) {
	var ratios, gains []float64
	for seed := range uint64(12) {
		o, err := track(20, 5000, seed)
		require.NoError(t, err)
		ratios = append(ratios, o.lastError*o.lastError/(o.lastExpected*o.lastExpected))
		steady, err := track(0, 5000, seed)
		require.NoError(t, err)
		gains = append(gains, math.Log(steady.lastExpected/o.lastExpected))
	}
	testkit.MeanIs(t, 1, ratios, "squared error over posterior variance")
	gain, sd := stat.MeanStdDev(gains, nil)
	assert.Greater(t, gain, 4*stat.StdErr(sd, float64(len(gains))), "log of the steady sensor's posterior sd over the zigzag's")
}
