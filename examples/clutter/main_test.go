package main

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/plots"
)

func TestTracksMoreCloselyThanTheSensorMeasures(t *testing.T) {
	var errors []float64
	for seed := range uint64(3) {
		o, err := compare(seed)
		require.NoError(t, err)
		errors = append(errors, o.rmse)
	}
	slices.Sort(errors)
	assert.Less(t, errors[1], math.Sqrt2*model.Target.ObsSD, "median RMSE")
	assert.Greater(t, errors[0], model.Target.ObsSD/math.Sqrt(scans), "not even a target at rest is known better")
}

// The rival is given a fair hearing: it is the Kalman update by the nearest detection.
func TestTrustNearest(t *testing.T) {
	m := model.Target
	path, err := trustNearest([]models.Scan{{Detections: []models.Point{{X: m.X0 - 6, Y: m.Y0}, {X: m.X0 + 3, Y: m.Y0}, {}}}})
	require.NoError(t, err)
	gain := m.PosSD * m.PosSD / (m.PosSD*m.PosSD + m.ObsSD*m.ObsSD)
	// About a sixth of the particles are effective.
	testkit.WithinSE(t, m.X0+3*gain, path.X[0], m.ObsSD/math.Sqrt(particles/6.0), "x")
}

func TestRMSEIsADistance(t *testing.T) {
	at := func(x, y float64) plots.XY {
		return plots.XY{X: slices.Repeat([]float64{x}, scans), Y: slices.Repeat([]float64{y}, scans)}
	}
	assert.InDelta(t, 5, rmse(at(1, 2), at(4, 6)), 1e-12)
}
