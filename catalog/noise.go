package catalog

import (
	"context"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc/kalman"
)

// receiverNoise is raiseNoise for a log that is known to be a receiver's, in metres and seconds.
// It allows for what the first fixes cannot show: a car that starts at rest will brake and
// turn, and a few fixes say little of their own error.
func receiverNoise(m models.CV, fixes []models.Fix, freeQ, freeObsSD bool) models.CV {
	const roadQ, usualObsSD, enough = 1, 5, 20
	if freeObsSD && len(sound(fixes, m.ObsSD)) < enough {
		m.ObsSD = max(m.ObsSD, usualObsSD)
	}
	if m = raiseNoise(m, fixes, freeQ, freeObsSD); freeQ {
		m.Q = max(m.Q, roadQ)
	}
	return m
}

// decisive is the gain in log-likelihood that overrules a default. Chance gives 1 or 2.
const decisive = 10

// raiseNoise returns m with Q and ObsSD, where they are free, raised by steps for as long as that
// raises the exact likelihood of the fixes; or unchanged, unless the gain is decisive. Too
// much noise only blurs a track, but with too little a particle filter loses it, so they
// never fall.
func raiseNoise(m models.CV, fixes []models.Fix, freeQ, freeObsSD bool) models.CV {
	points := sound(fixes, m.ObsSD)
	if len(points) < 5 {
		return m
	}
	before := logLikelihood(m, points)
	best, top := m, before
	for range 100 {
		from := best
		for _, factors := range [][2]float64{{2, 1}, {1, 1.25}, {0.5, 1}, {1, 0.8}} {
			next := from
			next.Q, next.ObsSD = from.Q*factors[0], from.ObsSD*factors[1]
			if next.Q < m.Q || next.ObsSD < m.ObsSD || !freeQ && next.Q != m.Q || !freeObsSD && next.ObsSD != m.ObsSD {
				continue
			}
			if value := logLikelihood(next, points); value > top {
				best, top = next, value
			}
		}
		if best == from {
			break
		}
	}
	if top-before > decisive {
		return best
	}
	return m
}

// logLikelihood is that of the Kalman filter on each axis, from a velocity that is unknown.
func logLikelihood(m models.CV, points []point) (total float64) {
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
