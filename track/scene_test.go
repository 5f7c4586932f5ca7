package track_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/internal/traffic"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/track"
)

// againstOracle learns what is not given, and returns the GOSPA as a multiple of the oracle's.
func againstOracle(t *testing.T, paths []traffic.Path, scans []track.Scan, given track.Scene) (track.Scene, float64) {
	t.Helper()
	scene, err := track.LearnScene(t.Context(), scans, given)
	require.NoError(t, err)
	targets, err := track.Associate(t.Context(), scene, scans)
	require.NoError(t, err)
	found, taken := new(traffic.Positions), map[[2]int]bool{}
	for _, g := range targets {
		for k, e := range g.Estimates {
			found.Add(e.Time, e.X, e.Y)
			own := [2]int{g.First + k, g.Detections[k]}
			require.False(t, taken[own], "two targets share a detection")
			taken[own] = own[1] >= 0
		}
	}
	oracle, err := traffic.Oracle(t.Context(), paths)
	require.NoError(t, err)
	truth := traffic.Truth(paths)
	return scene, truth.GOSPA(found) / truth.GOSPA(oracle)
}

func TestTheRatesAreLearnt(t *testing.T) {
	paths, scans := traffic.Crossing(1, 1)
	scene, ratio := againstOracle(t, paths, scans, track.Scene{})
	assert.Less(t, ratio, 1.8)
	const lived = 12 * 60
	got := scene.Values()
	testkit.WithinSE(t, 15, got["clutter"], math.Sqrt(15.0/150), "clutter")
	testkit.WithinSE(t, 0.9, got["detection"], math.Sqrt(0.9*0.1/lived), "detection")
	testkit.WithinSE(t, 3, got["obs_sd"], 3/math.Sqrt(4*0.7*lived), "obs_sd") // The tracks and the misses take 30%.
}

func TestRangeAndBearingFromASensorThatMoves(t *testing.T) {
	paths, scans := traffic.Crossing(2, 1)
	var radar track.RangeBearing
	for i := range scans {
		// It looks west, so the bearings cross ±π. At the targets its errors are about those of the scans.
		radar = track.RangeBearing{X: 5500, Y: 300 + 3*float64(i), RangeSD: 3, BearingSD: 3.0 / 5000}
		scans[i].Sensor = radar
		for j, z := range scans[i].Detections {
			scans[i].Detections[j] = track.Detection{math.Hypot(z[0]-radar.X, z[1]-radar.Y), math.Atan2(z[1]-radar.Y, z[0]-radar.X)}
		}
	}
	_, ratio := againstOracle(t, paths, scans, track.Scene{Sensor: radar, Area: 1000 * 0.2})
	assert.Less(t, ratio, 1.8)
}

func TestLabelsSurviveACrossing(t *testing.T) {
	tracker, err := track.NewTracker(traffic.Scene(1))
	require.NoError(t, err)
	r := random.New(1)
	for i := range 60 {
		x, y := 6*float64(i), 5*float64(i-30)
		scan := track.Scan{Time: float64(i)}
		if i < 50 {
			scan.Detections = []track.Detection{{x + r.Normal(), y + r.Normal()}, {x + r.Normal(), -y + r.Normal()}}
		}
		seen, err := tracker.Next(scan)
		require.NoError(t, err)
		if i > 3 && i < 50 {
			require.Len(t, seen, 2)
			assert.InDelta(t, y, seen[0].Y, 5, "scan %d", i)
			assert.Equal(t, []int{1, 2}, []int{seen[0].Label, seen[1].Label})
		} else if i == 0 || i > 53 {
			assert.Empty(t, seen, "scan %d", i)
		}
	}
	_, err = tracker.Next(track.Scan{Time: 3})
	assert.ErrorContains(t, err, "no later than")
	_, err = tracker.Next(track.Scan{Time: 70, Detections: []track.Detection{{nan, 1}}})
	assert.ErrorContains(t, err, "not finite")
}

func TestClutterAloneMakesNoTracks(t *testing.T) {
	paths, scans := traffic.Crossing(3, 1)
	for _, p := range paths {
		for k, own := range p.Seen {
			scan := &scans[p.First+k]
			scan.Detections = slices.DeleteFunc(scan.Detections, func(z track.Detection) bool { return z == own })
		}
	}
	scene, err := track.LearnScene(t.Context(), scans, track.Scene{})
	require.NoError(t, err)
	targets, err := track.Associate(t.Context(), scene, scans)
	require.NoError(t, err)
	assert.Empty(t, targets)
}

func TestACrowdIsRefused(t *testing.T) {
	crowd := make([]track.Detection, 1000)
	_, err := track.Associate(t.Context(), traffic.Scene(1), []track.Scan{{Detections: crowd}, {Time: 1, Detections: crowd}})
	assert.ErrorContains(t, err, "which is the limit")
}

func TestGlidingTurnsOnACircle(t *testing.T) {
	next, _, _ := track.Gliding{Turn: 0.1}.Move(track.State{10, 0, 0, 1}, 5*math.Pi)
	assert.InDeltaSlice(t, []float64{0, 10, -1, 0}, next[:], 1e-12)
}

func TestGOSPAIsTheBestOfAllPairings(t *testing.T) {
	const cutoff, p = 4, 2
	var best func(a, b [][2]float64) float64
	best = func(a, b [][2]float64) float64 {
		if len(a) == 0 {
			return float64(len(b)) * cutoff * cutoff / 2
		}
		least := cutoff*cutoff/2 + best(a[1:], b)
		for j, z := range b {
			least = min(least, math.Pow(math.Hypot(a[0][0]-z[0], a[0][1]-z[1]), p)+best(a[1:], slices.Delete(slices.Clone(b), j, j+1)))
		}
		return least
	}
	r := random.New(1)
	for i := range 144 {
		sets := [2][][2]float64{make([][2]float64, i%6), make([][2]float64, i/6%6)}
		for _, set := range sets {
			for k := range set {
				set[k] = [2]float64{8 * r.Float64(), 8 * r.Float64()}
			}
		}
		assert.InDelta(t, math.Sqrt(best(sets[0], sets[1])), track.GOSPA(sets[0], sets[1], cutoff, p), 1e-9)
	}
}
