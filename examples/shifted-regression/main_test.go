package main

import (
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/plots"
)

// For inputs from N(m, s²), the best line through x³ − x has the slope 3(m² + s²) − 1.
func TestWeightsFindTheTargetsBestLine(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	slopes := make([][]float64, 3)
	for run := range 20 {
		train, test := draw(r, source, 4000), draw(r, target, 4000)
		lines, err := fitLines(t.Context(), train, test.x)
		require.NoError(t, err)
		for i, l := range lines {
			slopes[i] = append(slopes[i], l.slope)
		}
		assert.Less(t, lines[2].meanSquaredError(test), lines[0].meanSquaredError(test))
		if run == 0 {
			assert.NoError(t, plots.Figure{Panels: []plots.Chart{chart(train, test, lines)}}.Write(io.Discard, "svg"))
		}
	}
	testkit.MeanIs(t, 0.5, slopes[0], "slope without weights")
	testkit.MeanIs(t, -0.73, slopes[1], "slope with the true weights")
	testkit.MeanIs(t, -0.73, slopes[2], "slope with estimated weights")
}
