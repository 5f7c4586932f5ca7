package plots

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALegendShowsASampleAboveItsChart(t *testing.T) {
	line := Line{Y: []float64{1, 2}, Color: Palette(0)}
	bare := chartOf(line)
	line.Name = "level"
	named := chartOf(line)
	strokes := func(f Figure) int { return bytes.Count(encode(t, f, "svg"), []byte("stroke:#0072B2")) }
	assert.Equal(t, strokes(bare)+1, strokes(named))

	height := func(f Figure) float64 {
		page, err := f.layOut()
		require.NoError(t, err)
		return float64(page.rows[0][0].frame.Size().Y)
	}
	bare.Height, named.Height = 3, 3
	assert.InDelta(t, float64(legendLeading), height(bare)-height(named), 1e-9)
}
