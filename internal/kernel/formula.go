package kernel

import "math"

// A formula is a function of numbers from which the generator makes a loop over slices, in Go
// and in assembly. //kish:vector Name asks for that loop, and //kish:step for an [Opcode].
//
// A formula may use float64 arithmetic and comparisons, the bit operations of uint64, the
// functions of package math that are exact, those of this file, and other formulas. Its
// statements are assignments, returns, loops of a constant count, and if without else; it must
// not shadow a name. Vectors take every branch, except a long one that no lane needs. A branch
// that returns what a function marked //kish:scalar does sends the whole vector to Go.
//
// The tables of polynomials interpolate at Chebyshev nodes, and begin with the constant.

// shared marks a formula's parameter that is one number for all elements.
type shared = float64

const (
	huge    = math.MaxFloat64
	tiny    = 0x1p-1022 // the smallest normal number
	signBit = 1 << 63
)

// atMost and atLeast keep a NaN in x. They are cheaper than min and max.
func atMost(x, limit float64) float64 {
	if x > limit {
		return limit
	}
	return x
}

func atLeast(x, limit float64) float64 {
	if x < limit {
		return limit
	}
	return x
}

// polynomial sums the odd and the even powers apart, which halves the chain of latencies.
func polynomial(x float64, c []float64) float64 {
	if len(c)%2 == 1 {
		return math.FMA(polynomial(x, c[1:]), x, c[0])
	}
	square, odd, even := x*x, c[len(c)-1], c[len(c)-2]
	for k := len(c) - 3; k > 0; k -= 2 {
		odd, even = math.FMA(odd, square, c[k]), math.FMA(even, square, c[k-1])
	}
	return math.FMA(odd, x, even)
}

// flipped returns x, negated if the top bit of sign is set.
func flipped(x float64, sign uint64) float64 {
	return math.Float64frombits(math.Float64bits(x) ^ sign&signBit)
}

// wholeBits returns bits that end in those of a whole number below 2⁵¹ in size.
func wholeBits(k float64) uint64 { return math.Float64bits(k + 0x1.8p52) }

// twoTo returns 2ᵏ, for a whole k from −1022 to 1023.
func twoTo(k float64) float64 { return math.Float64frombits(math.Float64bits(k+(0x1.8p52+1023)) << 52) }
