//go:build long

package track_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/traffic"
	"github.com/kish-smc/kish/track"
)

func TestBandsAreCalibrated(t *testing.T) {
	var fixed, bridged score
	for seed := range uint64(60) {
		interval := []float64{1, 1, 2, 5}[seed%4]
		truth, fixes := traffic.Drive(100+seed, 400, interval, []float64{2, 4, 8}[seed%3])
		blank := func(i int) bool { return i%200 >= 100 && float64(i%200-100)*interval < 30 }
		for i := range fixes {
			if blank(i) {
				fixes[i].X, fixes[i].Y = nan, nan
			}
		}
		traffic.Throw(seed, fixes, 0.02, 300)
		_, estimates := learnAndSmooth(t, fixes)
		for i, e := range estimates {
			if blank(i) {
				bridged.add(e, truth[i])
			} else {
				fixed.add(e, truth[i])
			}
		}
	}
	t.Logf("inside the 90%% bands: %.3f at fixes, %.3f in outages", fixed.coverage(), bridged.coverage())
	assert.InDelta(t, 0.9, fixed.coverage(), 0.05)
	assert.InDelta(t, 0.9, bridged.coverage(), 0.05)
}

func TestManyScenesAgainstTheOracle(t *testing.T) {
	const scenes = 20
	var mean, worst float64
	for seed := range uint64(scenes) {
		paths, scans := traffic.Crossing(100+seed, 1)
		_, ratio := againstOracle(t, paths, scans, track.Scene{})
		mean, worst = mean+ratio/scenes, max(worst, ratio)
	}
	t.Logf("GOSPA over the oracle's: mean %.2f, worst %.2f", mean, worst)
	assert.Less(t, worst, 1.8)
}
