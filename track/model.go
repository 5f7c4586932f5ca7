package track

import (
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/usage"
)

// A Model holds the parameters of the catalogue's model gps, whose text explains them.
type Model struct {
	ObsSD, AccuracyScale float64
	Q, QTurn, Drift      float64
	Hold                 float64
	Standing, Turning    float64
	Wild                 float64
	X0, Y0, PosSD, VelSD float64
}

// DefaultModel suits a car with an ordinary receiver, which starts near the origin.
func DefaultModel() Model {
	return Model{ObsSD: 3, AccuracyScale: 1, Q: 0.1, QTurn: 3, Drift: 0.01, Hold: 30, Standing: 0.2, Turning: 0.3, Wild: 0.01, PosSD: 100, VelSD: 20}
}

var parameterNames = []string{"obs_sd", "accuracy_scale", "q", "q_turn", "drift", "hold", "standing", "turning", "wild", "x0", "y0", "pos_sd", "vel_sd"}

func (m *Model) fields() []*float64 {
	return []*float64{&m.ObsSD, &m.AccuracyScale, &m.Q, &m.QTurn, &m.Drift, &m.Hold, &m.Standing, &m.Turning, &m.Wild, &m.X0, &m.Y0, &m.PosSD, &m.VelSD}
}

// Values returns the parameters by the names that the text gives them.
func (m Model) Values() map[string]float64 {
	values := map[string]float64{}
	for k, field := range m.fields() {
		values[parameterNames[k]] = *field
	}
	return values
}

// With returns the model with some parameters set by name, and checks it.
func (m Model) With(values map[string]float64) (Model, error) {
	for name, v := range values {
		k := slices.Index(parameterNames, name)
		if k < 0 {
			return m, usage.Unknown("parameter", name, parameterNames)
		}
		*m.fields()[k] = v
	}
	for k, field := range m.fields() {
		low, high := 1e-12, 1e12
		switch parameterNames[k] {
		case "standing", "turning":
			low, high = 0, 1
		case "wild":
			low, high = 0, 0.5
		case "x0", "y0":
			low = -high
		}
		if !(*field >= low && *field <= high) {
			return m, usage.Mark(fmt.Errorf("%s is %v; give a value from %v to %v", parameterNames[k], *field, low, high))
		}
	}
	return m, nil
}

// The modes.
const (
	standing = iota
	cruising
	turning
	modes
)

// reaches is how many powers of ten a wild fix or a jump may be wider than a good fix.
const reaches = 8

const jumpsPerWild = 0.001

func (m *Model) jumpChance(afterOutlier bool) float64 {
	if afterOutlier {
		return 0.1
	}
	return m.Wild * jumpsPerWild
}

// A row is a fix, with all that the particles share in moving to it.
type row struct {
	Fix
	model    *Model
	first    bool
	variance float64 // of a good fix
	stay     float64 // the chance that the mode is not drawn again
	share    [modes]float64
	moves    [modes]move
}

func (m *Model) row(f Fix, dt float64, first bool) row {
	r := row{Fix: f, model: m, first: first, variance: m.ObsSD * m.ObsSD, stay: math.Exp(-dt / m.Hold)}
	if sd := m.AccuracyScale * f.Accuracy; sd > 0 {
		r.variance = sd * sd
	}
	r.share = [modes]float64{m.Standing, (1 - m.Standing) * (1 - m.Turning), (1 - m.Standing) * m.Turning}
	r.moves = [modes]move{{lead: dt / 2, noise: spread{xx: m.Drift * dt}}, glide(m.Q, dt), glide(m.QTurn, dt)}
	if first {
		r.stay = 0
	}
	return r
}

// chance is that of moving from one mode to another.
func (r *row) chance(from, to int) float64 {
	if from == to {
		return r.stay + (1-r.stay)*r.share[to]
	}
	return (1 - r.stay) * r.share[to]
}

// move returns the move in a mode, with a jump of the given variance if that is not 0.
func (r *row) move(mode int, jump float64) move {
	m := r.moves[mode]
	if jump > 0 {
		m.noise = m.noise.plus(diagonal(jump, m.keep*r.model.VelSD*r.model.VelSD))
	}
	return m
}

func (m *Model) start() belief {
	return belief{x: m.X0, y: m.Y0, spread: diagonal(m.PosSD*m.PosSD, m.VelSD*m.VelSD)}
}

// wildDensity is close to the density of a wild fix, averaged over its reach, at a squared
// distance from a prediction of the given variance. It needs no exponentials.
func (r *row) wildDensity(miss, variance float64) float64 {
	return 1 / (2 * math.Pi * reaches * (math.Ln10*(miss+variance) + 100*r.variance))
}
