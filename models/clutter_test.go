package models_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/kalman"
)

var amongClutter = models.Clutter{Target: models.CV{Q: 0.3, ObsSD: 1.5, VX0: 1, PosSD: 2, VelSD: 1}, Detection: 0.7, FalseAlarms: 2, Area: 400}

func TestClutterLikelihood(t *testing.T) {
	model, target := amongClutter, models.Kinematics{X: 1, Y: -1}
	score := func(points ...models.Point) float64 { return scoreOne(model, models.Scan{Detections: points}, target) }
	const density = 2.0 / 400
	a, b := math.Exp(logNormal(1, 1.5)+logNormal(2, 1.5)), math.Exp(logNormal(-3, 1.5)+logNormal(0, 1.5))

	assert.InDelta(t, -2+math.Log(0.3), score(), 1e-12)
	assert.InDelta(t, -2+math.Log(0.3*density*density+0.7*density*(a+b)),
		score(models.Point{X: 2, Y: 1}, models.Point{X: math.NaN()}, models.Point{X: -2, Y: -1}), 1e-12)

	model.Detection = 1
	assert.Equal(t, math.Inf(-1), score())
	assert.InEpsilon(t, -2+logNormal(999, 1.5)+logNormal(1, 1.5), score(models.Point{X: 1000}), 1e-12, "a far detection does not underflow")
}

// Given which detection is the target's in each scan, the model is linear and Gaussian.
func TestClutterIsUnbiasedAgainstEveryAssociation(t *testing.T) {
	scans := []models.Scan{
		{Detections: []models.Point{{X: 1, Y: 0}, {X: -3, Y: 4}}},
		{DT: 0.5},
		{DT: 2, Detections: []models.Point{{X: 3, Y: 1}, {X: 0, Y: 5}, {X: 9, Y: -9}}},
	}
	m, density := amongClutter, amongClutter.FalseAlarms/amongClutter.Area
	var sum func(fixes []models.Fix) float64
	sum = func(fixes []models.Fix) float64 {
		if len(fixes) == len(scans) {
			return math.Exp(kalmanOfFixes(t, m.Target, fixes))
		}
		scan := scans[len(fixes)]
		total := (1 - m.Detection) * sum(append(fixes, models.Fix{DT: scan.DT, X: math.NaN(), Y: math.NaN()}))
		for _, z := range scan.Detections {
			total += m.Detection / density * sum(append(fixes, models.Fix{DT: scan.DT, X: z.X, Y: z.Y}))
		}
		return total * math.Exp(-m.FalseAlarms) * math.Pow(density, float64(len(scan.Detections)))
	}
	exact := sum(nil)

	var ratios []float64
	for seed := range uint64(200) {
		filter, err := smc.New(m, 500, smc.WithSeed(seed))
		require.NoError(t, err)
		_, err = filter.Run(t.Context(), scans)
		require.NoError(t, err)
		ratios = append(ratios, math.Exp(filter.LogLikelihood())/exact)
	}
	testkit.MeanIs(t, 1, ratios, "likelihood ratio")
}

func TestClutterRefusesBadParameters(t *testing.T) {
	m := amongClutter
	m.Detection = 80
	assert.ErrorContains(t, m.Validate(), "detection is 80")
	m.Area = 0
	assert.ErrorContains(t, m.Validate(), "area is 0")
}

// kalmanOfFixes is the exact filter of m, whose axes are independent.
func kalmanOfFixes(t *testing.T, m models.CV, fixes []models.Fix) (logLikelihood float64) {
	for axis, start := range [][]float64{{m.X0, m.VX0}, {m.Y0, m.VY0}} {
		var rows [][]float64
		for _, fix := range fixes {
			rows = append(rows, []float64{m.Measurement(fix, axis)})
		}
		result, err := kalman.Filter(t.Context(), kalman.Model{
			Initial: kalman.Gaussian{Mean: start, Covariance: mat.NewDiagDense(2, []float64{m.PosSD * m.PosSD, m.VelSD * m.VelSD})},
			System: func(step int) kalman.System {
				dt := fixes[step].DT
				return kalman.System{
					F: mat.NewDense(2, 2, []float64{1, dt, 0, 1}),
					Q: mat.NewSymDense(2, []float64{m.Q * dt * dt * dt / 3, m.Q * dt * dt / 2, m.Q * dt * dt / 2, m.Q * dt}),
					H: mat.NewDense(1, 2, []float64{1, 0}),
					R: mat.NewDiagDense(1, []float64{m.ObsSD * m.ObsSD}),
				}
			},
		}, rows)
		require.NoError(t, err)
		logLikelihood += result.LogLikelihood
	}
	return logLikelihood
}
