package catalog

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc/kalman"
)

func TestTheLikelihoodOfFixesIsTheKalmanFilters(t *testing.T) {
	points := []point{{2, 10, -4}, {3, 13, -1}, {3, 12, 0}, {9.5, 40, 7}, {10, 41, 12}, {40, 90, 100}}
	m := models.CV{Q: 0.7, ObsSD: 2.5}
	assert.InDelta(t, byPackageKalman(m, points), logLikelihood(m, points), 1e-6)
}

func byPackageKalman(m models.CV, points []point) (total float64) {
	span := points[len(points)-1].t - points[0].t
	model := kalman.Model{
		Initial: kalman.Gaussian{Mean: []float64{0, 0}, Covariance: mat.NewDiagDense(2, []float64{1e6, 1e12 / max(span*span, 1e-12)})},
		System: func(step int) kalman.System {
			dt := points[step].t - points[max(step-1, 0)].t
			return kalman.System{
				F: mat.NewDense(2, 2, []float64{1, dt, 0, 1}),
				Q: mat.NewSymDense(2, []float64{m.Q * dt * dt * dt / 3, m.Q * dt * dt / 2, m.Q * dt * dt / 2, m.Q * dt}),
				H: mat.NewDense(1, 2, []float64{1, 0}),
				R: mat.NewDiagDense(1, []float64{m.ObsSD * m.ObsSD}),
			}
		},
	}
	var east, north [][]float64
	for _, p := range points {
		east, north = append(east, []float64{p.x - points[0].x}), append(north, []float64{p.y - points[0].y})
	}
	for _, rows := range [][][]float64{east, north} {
		result, err := kalman.Filter(context.Background(), model, rows)
		if err != nil {
			return math.Inf(-1)
		}
		total += result.LogLikelihood
	}
	return total
}
