package kernel

import "math"

const sqrtHalf = 0x3fe6a09e667f3bcd // the bits of √½

// splitExponent writes a positive normal x as 2ᵏ(1 + f), with 1 + f in [√½, √2).
func splitExponent(x float64) (k, f float64) {
	moved := math.Float64bits(x) + (0x3ff<<52 - sqrtHalf)
	return math.Float64frombits(moved>>52|0x433<<52) - (0x1p52 + 1023), math.Float64frombits(moved&(1<<52-1)+sqrtHalf) - 1
}

// splitAny also takes subnormal numbers. For 0, infinity and what has no logarithm, k is the result.
func splitAny(x float64) (k, f float64) {
	k, f = splitExponent(x)
	if !(x >= tiny && x <= huge) {
		k, f = splitExponent(x * 0x1p54)
		k -= 54
		if !(x > 0 && x <= huge) {
			k, f = math.Sqrt(x), 0
		}
		if x == 0 {
			k = math.Inf(-1)
		}
	}
	return k, f
}

// logOfParts uses that ln(1 + f) = 2·atanh(s), for s = f/(2 + f).
func logOfParts(k, f float64) float64 {
	s := f / (f + 2)
	z := s * s
	p := math.FMA(math.FMA(math.FMA(2.0/21, z, 2.0/19), z, 2.0/17), z, 2.0/15)
	p = math.FMA(math.FMA(math.FMA(p, z, 2.0/13), z, 2.0/11), z, 2.0/9)
	p = math.FMA(math.FMA(math.FMA(p, z, 2.0/7), z, 2.0/5), z, 2.0/3)
	// 2s = f − f²/2 + s·f²/2, which keeps the rounding of s out of the leading terms.
	halfSquare := float64(f * 0.5 * f)
	p = math.FMA(math.FMA(p, z, halfSquare), s, k*ln2Lo)
	return math.FMA(k, ln2Hi, f-(halfSquare-p))
}

// plainLog is for positive normal numbers.
func plainLog(x float64) float64 { return logOfParts(splitExponent(x)) }

// LogOf returns ln x to under 1 ulp, the same on every processor.
//
//kish:vector Log
func LogOf(x float64) float64 { return logOfParts(splitAny(x)) }

// Log1pOf returns ln(1 + x). It adds back what the rounding of 1 + x lost.
//
//kish:vector Log1p
func Log1pOf(x float64) float64 {
	sum := x + 1
	if sum == 1 {
		return x
	}
	lost := (x - (sum - 1)) / sum
	if math.IsNaN(lost) {
		lost = 0
	}
	return LogOf(sum) + lost
}

// (2·atanh(s) − 2s − 2s³/3)/s⁵, in s².
var atanhSeries = []float64{
	0.4000000000000003, 0.2857142857133801, 0.22222222271326808, 0.18181808210921882,
	0.15385577463308145, 0.13285868837545742, 0.1291471218393509,
}

// longLog returns ln x as a sum of two numbers, good to about 63 bits. Where the logarithm
// is not finite, high holds it.
func longLog(x float64) (high, low float64) {
	k, f := splitAny(x)
	d := f + 2
	inverse := 1 / d
	s := float64(f * inverse)
	sLow := math.FMA(-s, f-(d-2), math.FMA(-s, d, f)) * inverse
	z := float64(s * s)
	cube := float64(z * s)
	cubeLow := math.FMA(math.FMA(s, s, -z), s, math.FMA(z, s, -cube))
	third := float64(cube * (2.0 / 3))
	low = math.FMA(cubeLow, 2.0/3, math.FMA(cube, 0x1p-53/3, math.FMA(cube, 2.0/3, -third)))
	low = math.FMA(math.FMA(z, 2, 2), sLow, math.FMA(cube*z, polynomial(z, atanhSeries), low))
	first := math.FMA(s, 2, third)
	low += third - math.FMA(s, -2, first)
	high = math.FMA(k, ln2Hi, first)
	return high, math.FMA(k, ln2Lo, low+(first-math.FMA(k, -ln2Hi, high)))
}

// Log10Of returns the common logarithm, which is exact for powers of ten.
//
//kish:vector Log10
func Log10Of(x float64) float64 {
	high, low := longLog(x)
	if !(math.Abs(high) <= huge) {
		return high
	}
	return math.FMA(high, math.Log10E, math.FMA(low, math.Log10E, high*1.098319650216765e-17))
}
