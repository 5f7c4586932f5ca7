package op

import (
	"math"

	"github.com/kish-smc/kish/smc/vec"
)

// An Operand is a number for each particle of a block or, if Vector is nil, one for all.
type Operand struct {
	Vector []float64
	Scalar float64
}

// At returns the value for particle i.
func (o *Operand) At(i int) float64 {
	if o.Vector != nil {
		return o.Vector[i]
	}
	return o.Scalar
}

// Spread returns the values as a slice, filling spare if there is only one.
func (o *Operand) Spread(spare []float64) []float64 {
	if o.Vector != nil {
		return o.Vector
	}
	vec.Fill(spare, o.Scalar)
	return spare
}

// Copy sets dst to the values.
func (o *Operand) Copy(dst []float64) {
	if values := o.Spread(dst); &values[0] != &dst[0] {
		copy(dst, values)
	}
}

// Adding minusZero changes no number, not even a zero's sign.
var minusZero = math.Copysign(0, -1)

// The vector forms of arithmetic round exactly as the scalar ones do: 1 − i/n must not
// come out just under 0 when i is n.

func add(dst, _ []float64, a, b Operand) {
	switch {
	case a.Vector == nil:
		vec.Affine(dst, b.Vector, 1, a.Scalar)
	case b.Vector == nil:
		vec.Affine(dst, a.Vector, 1, b.Scalar)
	default:
		vec.Add(dst, a.Vector, b.Vector)
	}
}

func subtract(dst, _ []float64, a, b Operand) {
	switch {
	case a.Vector == nil:
		vec.Affine(dst, b.Vector, -1, a.Scalar)
	case b.Vector == nil:
		vec.Affine(dst, a.Vector, 1, -b.Scalar)
	default:
		vec.Sub(dst, a.Vector, b.Vector)
	}
}

func multiply(dst, _ []float64, a, b Operand) {
	switch {
	case a.Vector == nil:
		vec.Affine(dst, b.Vector, a.Scalar, minusZero)
	case b.Vector == nil:
		vec.Affine(dst, a.Vector, b.Scalar, minusZero)
	default:
		vec.Mul(dst, a.Vector, b.Vector)
	}
}

func divide(dst, spare []float64, a, b Operand) { vec.Div(dst, a.Spread(spare), b.Spread(spare)) }

func negate(dst, _ []float64, a, _ Operand) { vec.Affine(dst, a.Vector, -1, minusZero) }

func kernelOf(f func(dst, x []float64)) vectorForm {
	return func(dst, _ []float64, a, _ Operand) { f(dst, a.Vector) }
}
