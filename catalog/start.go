package catalog

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models"
)

// A point is a complete fix, at a time since the first row.
type point struct{ t, x, y float64 }

// sound returns the complete fixes, less any lone spike: one that is far further from both
// its neighbours than the fixes nearby are from theirs.
func sound(fixes []models.Fix, obsSD float64) (kept []point) {
	var points []point
	var t float64
	for _, f := range fixes {
		if t += f.DT; math.Abs(f.X)+math.Abs(f.Y) <= math.MaxFloat64 {
			points = append(points, point{t, f.X, f.Y})
		}
	}
	if len(points) < 4 {
		return points
	}
	hops, speeds := make([]float64, len(points)-1), make([]float64, len(points)-1)
	for i, p := range points[1:] {
		hops[i] = num.Hypot(p.x-points[i].x, p.y-points[i].y)
		if dt := p.t - points[i].t; dt > 0 {
			speeds[i] = hops[i] / dt
		}
	}
	isJump := func(i int) bool {
		if i < 0 || i == len(hops) {
			return true // an end has only one neighbour to be far from
		}
		nearby := slices.Sorted(slices.Values(speeds[max(i-4, 0):min(i+5, len(speeds))]))
		return hops[i] > 5*(float64(nearby[(len(nearby)-1)/2]*(points[i+1].t-points[i].t))+float64(2*obsSD))
	}
	for i, p := range points {
		if !isJump(i-1) || !isJump(i) {
			kept = append(kept, p)
		}
	}
	return kept
}

// A firstState is the state at the first row, as the first fixes show it.
type firstState struct {
	models.Kinematics
	PosSD float64
	VelSD float64 // +Inf if all the fixes are of one instant
}

// unknownSpeed is the sd of a velocity of which nothing is known, in metres a second. Any
// wider, and few particles would be left at a vehicle's speed.
const unknownSpeed = 20

// findStart reads the first fixes with the noise levels of m. If none is complete, it
// reports false, and returns a start at the origin.
func findStart(m models.CV, fixes []models.Fix) (firstState, bool) {
	points := sound(fixes, m.ObsSD)
	if len(points) == 0 {
		return firstState{PosSD: m.ObsSD, VelSD: math.Inf(1)}, false
	}
	first := points[0]
	s := firstState{models.Kinematics{X: first.x, Y: first.y}, m.ObsSD, math.Inf(1)}
	// Over a longer time the sensor's noise matters less, and the target's own more.
	for _, p := range points[1:min(len(points), 6)] {
		dt := p.t - first.t
		if sd := math.Sqrt(2*m.ObsSD*m.ObsSD/(dt*dt) + float64(m.Q*(dt/3+first.t))); sd < s.VelSD {
			s.VX, s.VY, s.VelSD = (p.x-first.x)/dt, (p.y-first.y)/dt, sd
		}
	}
	if first.t > 0 && !math.IsInf(s.VelSD, 1) {
		s.X, s.Y, s.PosSD = s.X-float64(s.VX*first.t), s.Y-float64(s.VY*first.t), num.Hypot(s.PosSD, s.VelSD*first.t)
	}
	return s, true
}

// fitsPrior reports whether the start is plausible under the prior of m.
func (s firstState) fitsPrior(m models.CV) bool {
	return num.Hypot(s.X-m.X0, s.Y-m.Y0) < 4*num.Hypot(s.PosSD, m.PosSD) &&
		num.Hypot(s.VX-m.VX0, s.VY-m.VY0) < 4*num.Hypot(s.VelSD, m.VelSD)
}

// asPrior returns m with a prior about the start. It is three times as wide as the start is
// uncertain, because the filter will see the same fixes again.
func (s firstState) asPrior(m models.CV) models.CV {
	m.X0, m.Y0, m.VX0, m.VY0 = s.X, s.Y, s.VX, s.VY
	if m.PosSD, m.VelSD = 3*s.PosSD, 3*s.VelSD; math.IsInf(m.VelSD, 1) {
		m.VelSD = unknownSpeed
	}
	return m
}
