// Package sampler holds what the samplers of parameters share: priors on the whole line,
// Metropolis-Hastings proposals fitted to earlier draws, and weighted populations. All
// state is in exported fields, so that it can be saved.
package sampler

import (
	"math"

	"github.com/kish-smc/kish/smc/vec"
)

// Axis maps a coordinate z on the whole line to a value in (Lower, Upper): by the
// logistic function between two finite ends, by exp from one, and unchanged otherwise.
type Axis struct{ Lower, Upper float64 }

func (a Axis) ends() (lower, upper bool) {
	return !math.IsInf(a.Lower, 0), !math.IsInf(a.Upper, 0)
}

// Contains reports whether x is strictly between the ends.
func (a Axis) Contains(x float64) bool { return a.Lower < x && x < a.Upper }

// Value returns the value at coordinate z. Far out, it rounds to an end.
func (a Axis) Value(z float64) float64 {
	switch lower, upper := a.ends(); {
	case lower && upper && z > 0: // from the nearer end, which keeps the digits
		return a.Upper - (a.Upper-a.Lower)/(1+vec.ExpOf(z))
	case lower && upper:
		return a.Lower + (a.Upper-a.Lower)/(1+vec.ExpOf(-z))
	case lower:
		return a.Lower + vec.ExpOf(z)
	case upper:
		return a.Upper - vec.ExpOf(-z)
	}
	return z
}

// Coordinate is the inverse of Value.
func (a Axis) Coordinate(x float64) float64 {
	switch lower, upper := a.ends(); {
	case lower && upper:
		return vec.LogOf((x - a.Lower) / (a.Upper - x))
	case lower:
		return vec.LogOf(x - a.Lower)
	case upper:
		return -vec.LogOf(a.Upper - x)
	}
	return x
}

// LogJacobian returns the log of the slope of Value at z.
func (a Axis) LogJacobian(z float64) float64 {
	switch lower, upper := a.ends(); {
	case lower && upper:
		return vec.LogOf(a.Upper-a.Lower) - math.Abs(z) - 2*vec.LogOf(1+vec.ExpOf(-math.Abs(z)))
	case lower:
		return z
	case upper:
		return -z
	}
	return 0
}
