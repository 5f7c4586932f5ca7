package track_test

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/internal/traffic"
	"github.com/kish-smc/kish/track"
)

func learnAndSmooth(t *testing.T, fixes []track.Fix) (track.Model, []track.Estimate) {
	t.Helper()
	m, err := track.Learn(t.Context(), fixes, nil, 0)
	require.NoError(t, err)
	estimates, err := track.Smooth(t.Context(), m, fixes, track.Options{})
	require.NoError(t, err)
	return m, estimates
}

// A score sums estimates against the truth.
type score struct{ rows, squares, inside float64 }

func (s *score) add(e track.Estimate, truth track.State) {
	s.rows, s.squares = s.rows+1, s.squares+math.Pow(math.Hypot(e.X-truth[0], e.Y-truth[1]), 2)
	for _, z := range []float64{(e.X - truth[0]) / e.SDX, (e.Y - truth[1]) / e.SDY} {
		if math.Abs(z) < 1.645 {
			s.inside += 0.5
		}
	}
}

func (s *score) rmse() float64     { return math.Sqrt(s.squares / s.rows) }
func (s *score) coverage() float64 { return s.inside / s.rows }

func TestDrivesWithWildFixes(t *testing.T) {
	const rows = 300
	var all score
	for seed, c := range []struct{ interval, sd float64 }{{1, 3}, {1, 10}, {5, 4}, {0.2, 1.5}, {2, 5}} {
		truth, fixes := traffic.Drive(uint64(seed), rows, c.interval, c.sd)
		thrown := traffic.Throw(uint64(seed), fixes, 0.02, 300)
		m, estimates := learnAndSmooth(t, fixes)
		var own score
		for i, e := range estimates {
			all.add(e, truth[i])
			own.add(e, truth[i])
			assert.Equal(t, thrown[i], e.Outlier > 0.5, "%v, row %d", c, i)
		}
		assert.Less(t, own.rmse(), math.Sqrt2*c.sd, "%v: the good fixes are better", c)
		// The track takes up to half of the degrees of freedom.
		testkit.WithinSE(t, c.sd, m.ObsSD, c.sd/math.Sqrt(2*rows), "obs_sd")
	}
	assert.InDelta(t, 0.9, all.coverage(), 0.05)
}

// Between fixes a minute apart a car may go anywhere, so the best track is little better than the fixes.
func TestASparseLogStaysOnItsFixes(t *testing.T) {
	const rows, sd = 150, 5
	truth, fixes := traffic.Drive(9, rows, 60, sd)
	_, estimates := learnAndSmooth(t, fixes)
	var s score
	for i, e := range estimates {
		s.add(e, truth[i])
	}
	assert.Less(t, s.rmse(), math.Sqrt2*sd*(1+4/math.Sqrt(4*rows)))
}

func TestARealJumpIsFollowed(t *testing.T) {
	truth, fixes := traffic.Drive(7, 120, 1, 3)
	for i := 60; i < len(fixes); i++ {
		truth[i][0], fixes[i].X = truth[i][0]+5000, fixes[i].X+5000
	}
	m, estimates := learnAndSmooth(t, fixes)
	f, err := track.NewFollower(m, track.Options{})
	require.NoError(t, err)
	for i, fix := range fixes {
		live, err := f.Next(fix)
		require.NoError(t, err)
		if i != 60 { // One fix cannot tell a jump from a wild fix.
			assert.InDelta(t, truth[i][0], live.X, 20, "filtered, row %d", i)
		}
		assert.InDelta(t, truth[i][0], estimates[i].X, 20, "smoothed, row %d", i)
	}
}

func TestTwoWildFixesAtOnePlaceAreNoJump(t *testing.T) {
	_, fixes := traffic.Drive(10, 120, 1, 3)
	for _, i := range []int{30, 31, 60, 61, 90, 91} {
		fixes[i].Y += 900
	}
	_, estimates := learnAndSmooth(t, fixes)
	for i, e := range estimates {
		assert.Equal(t, i >= 30 && i%30 < 2, e.Outlier > 0.5, "row %d", i)
	}
}

func TestARowLoggedTwiceCountsOnce(t *testing.T) {
	_, fixes := traffic.Drive(11, 40, 1, 3)
	var doubled []track.Fix
	for _, f := range fixes {
		doubled = append(doubled, f, f)
	}
	_, want := learnAndSmooth(t, fixes)
	_, got := learnAndSmooth(t, doubled)
	for i, e := range got {
		assert.Equal(t, want[i/2], e)
	}
}

func TestAQuietStartDoesNotSetTheNoise(t *testing.T) {
	truth, moving := traffic.Drive(8, 200, 1, 3)
	var fixes []track.Fix
	for i, f := range moving {
		fixes = append(fixes, track.Fix{Time: f.Time - 200, X: f.Y - truth[i][1], Y: f.X - truth[i][0]})
	}
	_, estimates := learnAndSmooth(t, append(fixes, moving...))
	var s score
	for i, e := range estimates[200:] {
		s.add(e, truth[i])
		assert.Less(t, e.Outlier, 0.5)
		assert.Less(t, math.Hypot(estimates[i/2].VX, estimates[i/2].VY), 0.5, "speed at rest")
	}
	assert.Less(t, s.rmse(), 3.0)
}

func TestBadFixesAndModelsAreErrors(t *testing.T) {
	m := track.DefaultModel()
	_, err := track.Smooth(t.Context(), m, []track.Fix{{Time: 2}, {Time: 1}}, track.Options{})
	assert.ErrorContains(t, err, "out of order")
	_, err = track.Smooth(t.Context(), track.Model{}, nil, track.Options{})
	assert.ErrorContains(t, err, "obs_sd is 0")
	_, err = m.With(map[string]float64{"qturn": 1})
	assert.ErrorContains(t, err, "q_turn")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, fixes := traffic.Drive(1, 10, 1, 3)
	_, err = track.Learn(ctx, fixes, nil, 0)
	assert.ErrorIs(t, err, context.Canceled)
	_, err = track.Smooth(ctx, m, fixes, track.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}
