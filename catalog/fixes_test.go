package catalog

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
)

func TestSummariesInDegreesAreThoseOfTheProjectedPoints(t *testing.T) {
	summary := func(mean, sd float64) smc.Summary {
		return smc.Summary{Mean: mean, SD: sd, Quantiles: []float64{mean - sd, mean + 2*sd}}
	}
	for _, origin := range []gps.Origin{{Lat: -45, Lon: 179.95}, {Lat: 74}} {
		s := &Series{located: true, geography: &geography{origin: origin}}
		state := s.Locate([]smc.Summary{summary(900, 3), summary(400, 7)})
		lat, lon := state[2], state[3]
		east, north := origin.Meters(lat.Mean, lon.Mean)
		assert.InDeltaSlice(t, []float64{900, 400}, []float64{east, north}, 1e-6)
		east, north = origin.Meters(lat.Quantiles[1], lon.Mean+lon.SD)
		assert.InDeltaSlice(t, []float64{903, 414}, []float64{east, north}, 0.02)
	}
}

var car = models.CV{Q: 0.1, ObsSD: 2, X0: 5000, Y0: -300, VX0: 24, VY0: -18}

func drive(t *testing.T, m models.CV, seed uint64) []models.Fix {
	inputs := make([]models.Fix, 100)
	for i := range inputs[1:] {
		inputs[i+1].DT = 1
	}
	_, fixes, err := smc.Simulate(m, inputs, seed)
	require.NoError(t, err)
	return fixes
}

func TestStartCoversTheTruth(t *testing.T) {
	for name, spoil := range map[string]func([]models.Fix){
		"clean":            func([]models.Fix) {},
		"wild first fix":   func(f []models.Fix) { f[0].X += 900 },
		"wild fifth fix":   func(f []models.Fix) { f[4].Y -= 900 },
		"no fix at first":  func(f []models.Fix) { f[0].X, f[1].Y, f[2].X = math.NaN(), math.NaN(), math.NaN() },
		"repeated instant": func(f []models.Fix) { f[1], f[2].DT = f[0], 2 },
	} {
		fixes := drive(t, car, 1)
		spoil(fixes)
		s, ok := findStart(models.DefaultCV(), fixes)
		require.True(t, ok)
		assert.True(t, s.fitsPrior(car), name)
		assert.Less(t, s.VelSD, 1.5, name)
		assert.False(t, s.fitsPrior(models.DefaultCV()), name)
	}
}

func TestStartFromTooFewFixes(t *testing.T) {
	_, ok := findStart(car, []models.Fix{{X: math.NaN()}})
	assert.False(t, ok)
	s, ok := findStart(car, []models.Fix{{X: 7, Y: 8}, {X: 7, Y: 9}})
	require.True(t, ok)
	assert.Equal(t, models.CV{Q: 0.1, ObsSD: 2, X0: 7, Y0: 8, PosSD: 6, VelSD: unknownSpeed}, s.asPrior(car))
}

func TestNoiseRisesOnlyWhenItMust(t *testing.T) {
	for seed := range uint64(3) {
		fixes := drive(t, car, seed)
		fixes[50].X += 900
		assert.Equal(t, car, raiseNoise(car, fixes, true, true))
	}
	lively := car
	lively.Q, lively.ObsSD = 6.4, 8
	fixes := drive(t, lively, 1)
	got := raiseNoise(car, fixes, true, true)
	assert.InDelta(t, 0, math.Log2(got.Q/lively.Q), 1.01)
	assert.InEpsilon(t, lively.ObsSD, got.ObsSD, 0.3) // half a step, and three standard errors
	assert.Equal(t, car.Q, raiseNoise(car, fixes, false, true).Q)
	assert.Equal(t, car.ObsSD, raiseNoise(car, fixes, true, false).ObsSD)
}

func TestReceiverNoiseAllowsForWhatItHasNotSeen(t *testing.T) {
	fixes := drive(t, car, 1)
	noise := func(m models.CV) [2]float64 { return [2]float64{m.Q, m.ObsSD} }
	assert.Equal(t, [2]float64{1, 2}, noise(receiverNoise(car, fixes, true, true)))
	assert.Equal(t, [2]float64{1, 5}, noise(receiverNoise(car, fixes[:1], true, true)))
	assert.Equal(t, car, receiverNoise(car, fixes[:1], false, false))
}
