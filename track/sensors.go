package track

import (
	"math"

	"github.com/kish-smc/kish/internal/num"
)

// A State is a target's x, y, vx and vy.
type State = [4]float64

// A Detection is the two numbers that a [Sensor] measures.
type Detection = [2]float64

// A Motion says how targets move. One that is not linear is linearised at each estimate.
type Motion interface {
	// Move returns the mean state after a time, its derivative by the old state, and the covariance of the noise.
	Move(s State, dt float64) (next State, derivative, noise [4][4]float64)
}

// A Sensor says how targets are detected. One that is not linear is linearised at each estimate.
type Sensor interface {
	// Miss returns a detection less what a state would give without noise.
	Miss(z Detection, s State) Detection
	// Linearise returns the derivative of the measurement by the state, and the covariance of its noise.
	Linearise(s State) (derivative [2][4]float64, noise [2][2]float64)
	// Locate returns where a detection alone puts its target, and the covariance of that.
	Locate(z Detection) (x, y float64, covariance [2][2]float64)
}

// Gliding is the motion of the model cv, turning at a known rate if that is not 0.
type Gliding struct {
	Q    float64 // the variance that each velocity gains in a unit of time
	Turn float64 // in radians anticlockwise for a unit of time
}

// Move implements [Motion].
func (g Gliding) Move(s State, dt float64) (next State, f, q [4][4]float64) {
	sin, cos, along, across := 0.0, 1.0, dt, 0.0
	if g.Turn != 0 {
		sin, cos = math.Sincos(g.Turn * dt)
		along, across = sin/g.Turn, (1-cos)/g.Turn
	}
	f = matrix{{1, 0, along, -across}, {0, 1, across, along}, {0, 0, cos, -sin}, {0, 0, sin, cos}}
	n := glide(g.Q, dt).noise
	return apply(&f, s), f, matrix{{n.xx, 0, n.xv, 0}, {0, n.xx, 0, n.xv}, {n.xv, 0, n.vv, 0}, {0, n.xv, 0, n.vv}}
}

// Position is a sensor that measures x and y, each with an error of this sd.
type Position struct{ SD float64 }

// Miss implements [Sensor].
func (Position) Miss(z Detection, s State) Detection { return Detection{z[0] - s[0], z[1] - s[1]} }

// Linearise implements [Sensor].
func (p Position) Linearise(State) ([2][4]float64, [2][2]float64) {
	return [2][4]float64{{1}, {0, 1}}, [2][2]float64{{p.SD * p.SD}, {0, p.SD * p.SD}}
}

// Locate implements [Sensor].
func (p Position) Locate(z Detection) (x, y float64, covariance [2][2]float64) {
	_, covariance = p.Linearise(State{})
	return z[0], z[1], covariance
}

// RangeBearing is a sensor at X, Y that measures the distance, and then the direction in radians
// anticlockwise from the x axis.
type RangeBearing struct{ X, Y, RangeSD, BearingSD float64 }

// Miss implements [Sensor].
func (r RangeBearing) Miss(z Detection, s State) Detection {
	return Detection{z[0] - math.Hypot(s[0]-r.X, s[1]-r.Y), num.Wrap(z[1] - math.Atan2(s[1]-r.Y, s[0]-r.X))}
}

// Linearise implements [Sensor].
func (r RangeBearing) Linearise(s State) ([2][4]float64, [2][2]float64) {
	x, y := s[0]-r.X, s[1]-r.Y
	d := max(math.Hypot(x, y), r.RangeSD)
	return [2][4]float64{{x / d, y / d}, {-y / (d * d), x / (d * d)}}, [2][2]float64{{r.RangeSD * r.RangeSD}, {0, r.BearingSD * r.BearingSD}}
}

// Locate implements [Sensor].
func (r RangeBearing) Locate(z Detection) (x, y float64, covariance [2][2]float64) {
	sin, cos := math.Sincos(z[1])
	along, across := r.RangeSD*r.RangeSD, (z[0]*z[0]+r.RangeSD*r.RangeSD)*r.BearingSD*r.BearingSD
	xy := (along - across) * sin * cos
	return r.X + z[0]*cos, r.Y + z[0]*sin, [2][2]float64{{along*cos*cos + across*sin*sin, xy}, {xy, along*sin*sin + across*cos*cos}}
}
