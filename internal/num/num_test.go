package num_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/num"
)

func TestFinite(t *testing.T) {
	for v, want := range map[float64]bool{0: true, -math.MaxFloat64: true, math.Inf(-1): false, math.NaN(): false} {
		assert.Equal(t, want, num.Finite(v), v)
	}
}

func TestResizeReusesWhatFits(t *testing.T) {
	s := make([]int, 1, 4)
	assert.Same(t, &s[0], &num.Resize(s, 4)[0])
	assert.Len(t, num.Resize(s, 5), 5)
}

func TestWrap(t *testing.T) {
	for angle, want := range map[float64]float64{-1: -1, 4: 4 - 2*math.Pi, -13: 4*math.Pi - 13, math.Pi: math.Pi, -math.Pi: math.Pi} {
		assert.InDelta(t, want, num.Wrap(angle), 1e-14, angle)
	}
}

func TestHypotIsThatOfPackageMath(t *testing.T) {
	for _, c := range [][2]float64{{3, -4}, {0, 0}, {1e300, 2e300}, {-1e-310, 3e-310}, {0.1, 0.7}, {math.NaN(), math.Inf(-1)}} {
		want, got := math.Hypot(c[0], c[1]), num.Hypot(c[0], c[1])
		assert.True(t, got == want || math.Abs(got/want-1) < 1e-13, "%v gives %v", c, got)
	}
	assert.True(t, math.IsNaN(num.Hypot(0, math.NaN())))
}

// The second component is half the first, so it adds no noise of its own.
func TestCholeskyOfASingularCovariance(t *testing.T) {
	a := []float64{4, 0, 0, 2, 1, 0, -6, -3, 25}
	num.Cholesky(a, 3)
	assert.Equal(t, []float64{2, 0, 0, 1, 0, 0, -3, 0, 4}, a)
}
