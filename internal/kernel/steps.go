package kernel

import "math"

// A Step is one cheap operation on vectors. A run of them costs a single call, which is what
// short vectors need.
type Step struct {
	Opcode Opcode
	Dst    int32
	Args   [4]int32
}

// An Opcode says what a [Step] does.
type Opcode int32

// either marks a step's parameter that may be a vector or a scalar. The step has an opcode for
// each choice: its own, plus 2ᵏ if parameter k is a scalar.
type either = float64

// Padding is what the room for each vector of [Registers] must be a multiple of.
const Padding = 32

// Registers holds what steps work on.
type Registers struct {
	Memory  []float64
	Stride  int // vector k begins at k·Stride
	Scalars []float64
}

// Vector returns the first n elements of vector k.
func (r *Registers) Vector(k int32, n int) []float64 { return r.Memory[int(k)*r.Stride:][:n] }

// Run does the steps on the first n > 0 elements, and perhaps on the padding. The caller must
// ensure that the registers exist.
func (r *Registers) Run(steps []Step, n int) {
	for k := stepsBulk(steps, r.Memory, r.Scalars, r.Stride, n); k < len(steps); k++ {
		r.do(&steps[k], r.Vector(steps[k].Dst, n))
	}
}

// The arithmetic rounds every product, so a fused step gives the bits of the separate ones.
// Factors of ±1 and a term of −0 change nothing, and so these few serve for all of + − and ×.

//kish:step 4
func stepMix(a float64, s shared, b float64, t shared) float64 { return float64(a*s) + float64(b*t) }

//kish:step 4
func stepAddProduct(c, a, b float64) float64 { return c + float64(a*b) }

//kish:step 4
func stepSubtractProduct(c, a, b float64) float64 { return c - float64(a*b) }

//kish:step 4
func stepProduct(a, b float64, t shared) float64 { return float64(a*b) + t }

//kish:step 4
func stepScale(a float64, s, t shared) float64 { return float64(a*s) + t }

//kish:step
func stepDivide(a, b either) float64 { return a / b }

// The conditions pass NaN on, so that a fault in one cannot quietly pick an arm.

//kish:step 2
func stepChoose(condition, yes, no either) float64 {
	if condition == 0 {
		return no
	}
	if math.IsNaN(condition) {
		return condition
	}
	return yes
}

//kish:step 2
func stepLess(a, b either) float64 {
	if a < b {
		return 1
	}
	if a >= b {
		return 0
	}
	return math.NaN()
}

//kish:step 2
func stepEqual(a, b either) float64 {
	if a == b {
		return 1
	}
	if a < b || a > b {
		return 0
	}
	return math.NaN()
}

//kish:step
func stepMin(a, b either) float64 { return min(a, b) }

//kish:step
func stepMax(a, b either) float64 { return max(a, b) }

//kish:step 2
func stepAbs(a float64) float64 { return math.Abs(a) }

//kish:step
func stepSign(a float64) float64 { return math.Copysign(1, a) }

//kish:step
func stepPresent(a float64) float64 {
	if math.IsNaN(a) {
		return 0
	}
	return 1
}

//kish:step
func stepSnap(a float64) float64 {
	whole := stepRound(a)
	if math.Abs(a-whole) < 1e-6 {
		return whole
	}
	return a
}

//kish:step
func stepSqrt(a float64) float64 { return math.Sqrt(a) }

//kish:step
func stepFloor(a float64) float64 { return math.Floor(a) }

//kish:step
func stepCeil(a float64) float64 { return math.Ceil(a) }

// stepRound is math.Round. Adding a whole half would take the number just below it up to 1.
//
//kish:step
func stepRound(a float64) float64 { return math.Trunc(a + math.Copysign(0.5-0x1p-54, a)) }
