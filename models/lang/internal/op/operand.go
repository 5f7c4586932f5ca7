package op

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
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

// Piece is how many values [Operand.From] gives at least, unless the block ends first.
const Piece = 128

// From is Spread for a kernel that has more scalars than there are spare vectors, and so
// goes a piece at a time, from i = 0.
func (o *Operand) From(i int, room *[Piece]float64) []float64 {
	if o.Vector != nil {
		return o.Vector[i:]
	}
	if i == 0 {
		vec.Fill(room[:], o.Scalar)
	}
	return room[:]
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

func add(dst, _ []float64, a, b, _ Operand) {
	switch {
	case a.Vector == nil:
		vec.Affine(dst, b.Vector, 1, a.Scalar)
	case b.Vector == nil:
		vec.Affine(dst, a.Vector, 1, b.Scalar)
	default:
		vec.Add(dst, a.Vector, b.Vector)
	}
}

func subtract(dst, _ []float64, a, b, _ Operand) {
	switch {
	case a.Vector == nil:
		vec.Affine(dst, b.Vector, -1, a.Scalar)
	case b.Vector == nil:
		vec.Affine(dst, a.Vector, 1, -b.Scalar)
	default:
		vec.Sub(dst, a.Vector, b.Vector)
	}
}

func multiply(dst, _ []float64, a, b, _ Operand) {
	switch {
	case a.Vector == nil:
		vec.Affine(dst, b.Vector, a.Scalar, minusZero)
	case b.Vector == nil:
		vec.Affine(dst, a.Vector, b.Scalar, minusZero)
	default:
		vec.Mul(dst, a.Vector, b.Vector)
	}
}

func divide(dst, spare []float64, a, b, _ Operand) { vec.Div(dst, a.Spread(spare), b.Spread(spare)) }

func negate(dst, _ []float64, a, _, _ Operand) { vec.Affine(dst, a.Vector, -1, minusZero) }

func power(dst, spare []float64, a, b, _ Operand) {
	if b.Vector == nil && b.Scalar == 1 { // an exponent of mixing, switched off
		a.Copy(dst)
	} else {
		kernel.Pow(dst, a.Spread(spare), b.Spread(spare))
	}
}

func arcTangent(dst, spare []float64, a, _, _ Operand) {
	vec.Fill(spare, 1)
	kernel.Atan2(dst, a.Vector, spare)
}

func logit(dst, spare []float64, p, _, _ Operand) {
	vec.Affine(spare, p.Vector, -1, 1)
	vec.Div(dst, p.Vector, spare)
	vec.Log(dst, dst)
}

func inverseLogit(dst, spare []float64, x, _, _ Operand) {
	kernel.Affine(dst, x.Vector, -1, 0)
	vec.Exp(dst, dst)
	vec.Affine(dst, dst, 1, 1)
	vec.Fill(spare, 1)
	vec.Div(dst, spare, dst)
}

func normalBelow(dst, _ []float64, x, mean, sd Operand) {
	var room [3][Piece]float64
	for i := 0; i < len(dst); i += Piece {
		kernel.NormalBelow(dst[i:min(i+Piece, len(dst))], x.From(i, &room[0]), mean.From(i, &room[1]), sd.From(i, &room[2]))
	}
}

func periodicSpline(dst, _ []float64, x, k, n Operand) {
	var room [3][Piece]float64
	for i := 0; i < len(dst); i += Piece {
		kernel.PeriodicSpline(dst[i:min(i+Piece, len(dst))], x.From(i, &room[0]), k.From(i, &room[1]), n.From(i, &room[2]))
	}
}
