package sampler_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/random"
)

var (
	inf  = math.Inf(1)
	axes = []sampler.Axis{{Lower: -inf, Upper: inf}, {Lower: 0.5, Upper: inf}, {Lower: -inf, Upper: 2}, {Lower: -1, Upper: 3}}
)

func ExampleCut() {
	half, err := sampler.Cut(distuv.UnitNormal, sampler.Axis{Lower: 0, Upper: math.Inf(1)})
	fmt.Printf("median %.3f %v\n", half.Quantile(0.5), err)
	// Output: median 0.674 <nil>
}

func TestAxesInvertAndKnowTheirSlope(t *testing.T) {
	for _, axis := range axes {
		for _, z := range []float64{-7, -0.3, 0, 2} {
			assert.InDelta(t, z, axis.Coordinate(axis.Value(z)), 1e-9)
			slope := (axis.Value(z+1e-4) - axis.Value(z-1e-4)) / 2e-4
			assert.InDelta(t, math.Log(slope), axis.LogJacobian(z), 1e-7)
		}
	}
}

func TestCutPriorsIntegrateToOneOverCoordinates(t *testing.T) {
	for _, axis := range axes {
		prior, err := sampler.Cut(distuv.Normal{Mu: 1, Sigma: 2}, axis)
		require.NoError(t, err)
		var sum float64
		for z := -30.0; z < 30; z += 0.125 {
			sum += 0.125 * math.Exp(sampler.Space{prior}.LogDensity([]float64{z}))
		}
		assert.InDelta(t, 1, sum, 1e-8, "on %v", axis)
	}
}

func TestSampleHasOneDrawInEachSliceOfEveryAxis(t *testing.T) {
	prior, err := sampler.Cut(distuv.Uniform{Max: 5}, axes[0])
	require.NoError(t, err)
	space := sampler.Space{prior, prior}
	var slices [2][]int
	for _, z := range space.Sample(5, random.New(1)) {
		for k, v := range space.Values(z) {
			slices[k] = append(slices[k], int(v))
		}
	}
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4}, slices[0])
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4}, slices[1])
}
