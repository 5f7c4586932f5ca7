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

// Shared says of each argument whether it names a scalar, and not a vector.
func (o Opcode) Shared() []bool { return sharedArguments[o] }

// Padding is what the room for each vector of [Registers] must be a multiple of.
const Padding = 32

// Registers holds what steps work on.
type Registers struct {
	Memory  []float64
	Places  []int // where in Memory each vector begins
	Scalars []float64
}

// Vector returns the first n elements of vector k.
func (r *Registers) Vector(k int32, n int) []float64 { return r.Memory[r.Places[k]:][:n] }

// Run does the steps on the first n > 0 elements, and returns how many steps came before a
// test that failed. It may also work on the padding, and a test may fail there. The caller must
// ensure that the registers exist, and that Dst names a vector even in a test.
func (r *Registers) Run(steps []Step, n int) int {
	if active != Portable {
		return stepsBulk(steps, r.Places, r.Memory, r.Scalars, n)
	}
	for k := range steps {
		if !r.do(&steps[k], r.Vector(steps[k].Dst, n)) {
			return k
		}
	}
	return len(steps)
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

//kish:step 4
func stepFinite(a float64) bool { return math.Abs(a) <= huge }

//kish:step 4
func stepBounded(a float64) bool { return a <= huge }

//kish:step 4
func stepFill(s shared) float64 { return s }

//kish:step
func stepDivide(a, b float64) float64 { return a / b }

// The conditions pass NaN on, so that a fault in one cannot quietly pick an arm.

//kish:step 2
func stepChoose(condition, yes, no float64) float64 {
	if condition == 0 {
		return no
	}
	if math.IsNaN(condition) {
		return condition
	}
	return yes
}

//kish:step
func stepLess(a, b float64) float64 {
	if a < b {
		return 1
	}
	if a >= b {
		return 0
	}
	return math.NaN()
}

//kish:step
func stepEqual(a, b float64) float64 {
	if a == b {
		return 1
	}
	if a < b || a > b {
		return 0
	}
	return math.NaN()
}

//kish:step
func stepWithin(a float64, low, high shared) float64 {
	if a >= low && a <= high {
		return a
	}
	return math.NaN()
}

//kish:step
func stepMin(a, b float64) float64 { return min(a, b) }

//kish:step
func stepMax(a, b float64) float64 { return max(a, b) }

//kish:step 2
func stepAbs(a float64) float64 { return math.Abs(a) }

//kish:step
func stepCopysign(a, b float64) float64 { return math.Copysign(a, b) }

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
