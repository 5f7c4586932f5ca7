package catalog

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/models"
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

// logLikelihood is that of the Kalman filter on each axis, from a velocity that is unknown. It is
// written out, since it runs dozens of times for each ship of a fleet. The axes share a covariance.
func logLikelihood(m models.CV, points []point) (total float64) {
	first, r := points[0], float64(m.ObsSD*m.ObsSD)
	span := points[len(points)-1].t - first.t
	xx, xv, vv := 1e6, 0.0, 1e12/max(span*span, 1e-12)
	determinant := float64(xx * vv) // Kept apart, it loses nothing to a huge vv.
	var position, velocity [2]float64
	for i, p := range points {
		dt := p.t - points[max(i-1, 0)].t
		q := float64(m.Q * dt)
		determinant += float64(q * (xx + float64(dt*xv) + dt*dt*vv/3 + q*dt*dt/12))
		xx, xv, vv = xx+float64(dt*(xv+xv+float64(dt*vv)))+q*dt*dt/3, xv+float64(dt*vv)+float64(q*dt/2), vv+q
		s := xx + r
		for k, measured := range [2]float64{p.x - first.x, p.y - first.y} {
			position[k] += float64(dt * velocity[k])
			miss := measured - position[k]
			total -= miss * miss / (s + s)
			position[k], velocity[k] = position[k]+miss*xx/s, velocity[k]+miss*xv/s
		}
		total -= kernel.LogOf(2 * math.Pi * s)
		xx, xv, vv, determinant = xx*r/s, xv*r/s, (determinant+float64(vv*r))/s, determinant*r/s
	}
	if math.IsNaN(total) {
		return math.Inf(-1)
	}
	return total
}
