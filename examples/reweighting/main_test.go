package main

import (
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
)

func run(t *testing.T, mu float64, rows, runs int) trials {
	result, err := simulate(mu, rows, runs)
	require.NoError(t, err)
	return result
}

func TestAShiftOfTwo(t *testing.T) {
	assert.InDelta(t, 0.018316, theoryFraction(2), 1e-6)
	assert.InDelta(t, 0.372081, theoryTopShare(2), 1e-6)
	small, large := run(t, 2, 200, 2000), run(t, 2, 200_000, 20)
	testkit.MeanIs(t, 0.372081, large.topShare, "share of the heaviest 1%")
	// The sample ESS comes down to its limit slowly, from above.
	assert.Less(t, math.Abs(mean(large.fraction)-0.018316), (mean(small.fraction)-0.018316)/4)

	// These two hold exactly, however small the sample.
	testkit.MeanIs(t, 1, small.coinError, "variance of independent values over σ²/ESS")
	assert.GreaterOrEqual(t, mean(small.covered), 0.95)
}

func TestValuesThatDependOnTheWeightsVaryMore(t *testing.T) {
	result := run(t, 0.75, 1000, 2000)
	testkit.MeanIs(t, theoryInflation(0.75), result.xError, "variance of x over σ²/ESS")
	testkit.MeanIs(t, 1, result.coinError, "variance of independent values over σ²/ESS")
	assert.NoError(t, figure([]trials{result}, 1000).Write(io.Discard, "svg"))
}
