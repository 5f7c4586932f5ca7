package smooth_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/smooth"
	"github.com/kish-smc/kish/smc/weighted"
)

func TestFixedLagMatchesTheKalmanSmoother(t *testing.T) {
	// With lag 1, the first state sees y = [1, 2] and not the third row.
	replicate(t, 40, []float64{0.8, math.Sqrt(0.4)}, func(seed uint64) (estimates []float64) {
		s, err := smooth.NewFixedLag(newFilter(t, unit, 2000, seed, smc.WithThreshold(1)), 1, smooth.Options{})
		require.NoError(t, err)
		for row, y := range []float64{1, 2, -5} {
			_, err := s.Step(y)
			require.NoError(t, err)
			if row == 1 {
				first := s.At(0).Summarize(nil)[0]
				estimates = []float64{first.Mean, first.SD}
			}
		}
		assert.Nil(t, s.At(0))
		assert.Nil(t, s.At(3))
		return estimates
	})
}

// A state that carries its own past gives the fixed-lag estimate directly.
func TestFixedLagEqualsAStateThatRemembers(t *testing.T) {
	type past = [8]float64
	model := smc.Funcs[past, float64]{
		InitFunc: func(r *random.Stream, _ float64) past { return past{r.Normal()} },
		TransitionFunc: func(r *random.Stream, _ float64, x past) past {
			copy(x[1:], x[:])
			x[0] += r.Normal()
			return x
		},
		LogLikelihoodFunc: func(y float64, x past) float64 { return -(y - x[0]) * (y - x[0]) / 8 },
	}
	r := random.New(1)
	for lag := range len(past{}) {
		f := newFilter(t, model, 100, 1)
		s, err := smooth.NewFixedLag(f, lag, smooth.Options{})
		require.NoError(t, err)
		for row := range 60 {
			if row%9 == 8 {
				require.NoError(t, f.Resize(50+r.IntN(100)))
			}
			_, err := s.Step(3 * r.Normal())
			require.NoError(t, err)
			for _, back := range []int{lag, r.IntN(4 * (lag + 1))} {
				if back <= min(lag, row) && r.IntN(5) > 0 {
					got := s.At(row - back)
					require.Equal(t, row-back, got.Step)
					require.InDelta(t, f.Summarize(nil)[back].Mean, weighted.Mean(got.Column(nil, 0), got.Weights), 1e-12)
				}
			}
		}
	}
}

func TestFixedLagMemoryDoesNotGrow(t *testing.T) {
	s, err := smooth.NewFixedLag(newFilter(t, nile, 500, 0, smc.WithBootstrap()), 6, smooth.Options{})
	require.NoError(t, err)
	flow := testkit.Column(t, "nile.csv", "flow")
	assert.Zero(t, testing.AllocsPerRun(2, func() {
		for _, y := range flow {
			_, err = s.Step(y)
			s.At(s.Rows() - 7)
		}
	}))
	assert.NoError(t, err)
}
