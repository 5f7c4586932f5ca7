package series

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMedianGap(t *testing.T) {
	var few, many gaps
	assert.Equal(t, 1.0, few.at(0.5))
	for _, dt := range []float64{9, 0.1, 2, 3} {
		few.add(dt)
	}
	assert.Equal(t, []float64{0.1, 2.5, 9}, []float64{few.at(0), few.at(0.5), few.at(1)})
	for i := range 20_001 {
		many.add(1 + float64(i)/1e4)
	}
	assert.LessOrEqual(t, len(many.Counts), maxGaps)
	assert.InEpsilon(t, 2, many.at(0.5), 1e-3)
}
