package plots_test

import (
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/ess/shift"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/plots"
)

func TestWeightsShowTheReferenceValues(t *testing.T) {
	figure, err := plots.Weights(plots.WeightSet{LogWeights: testkit.Column(t, "weights-heavy.csv", "logw")})
	require.NoError(t, err)
	heaviest := testkit.Value(t, "weights-heavy", "max_weight")
	curve := figure.Panels[0].Layers[0].(plots.Line)
	assert.InDeltaSlice(t, []float64{1.0 / 4000, heaviest, 1}, []float64{curve.X[0], curve.Y[0], curve.Y[len(curve.Y)-1]}, 1e-9)
	tail := figure.Panels[1].Layers[1].(plots.Points)
	assert.Equal(t, "k = 1.11", tail.Name)
	require.Len(t, tail.Y, 190)
	assert.InDelta(t, 4000*heaviest, tail.Y[189], 1e-6)
}

func TestWeightsWithoutATailStillDraw(t *testing.T) {
	for _, logw := range [][]float64{{0}, {0, math.Inf(-1)}, make([]float64, 100), append(make([]float64, 100), 800)} {
		figure, err := plots.Weights(plots.WeightSet{LogWeights: logw})
		require.NoError(t, err)
		assert.Contains(t, figure.Panels[1].Layers[1].(plots.Points).Name, "no fit")
		assert.NoError(t, figure.Write(io.Discard, "svg"))
	}
	_, err := plots.Weights(plots.WeightSet{})
	assert.ErrorIs(t, err, ess.ErrZeroWeights)
}

func TestBalancePutsTheLargestDifferenceOnTop(t *testing.T) {
	figure := plots.Balance([]shift.Balance{{Column: "a", Before: -2}, {Column: "b", Before: math.Inf(1)}, {Column: "c", Before: 1}})
	assert.Equal(t, []string{"c", "a", "b (off the scale)"}, figure.Panels[0].Y.Names)
	assert.NoError(t, figure.Write(io.Discard, "svg"))
	assert.Len(t, plots.Balance(make([]shift.Balance, 50)).Panels[0].Y.Names, 20)
}
