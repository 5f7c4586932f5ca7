package kernel

import "math"

const (
	// ln2Hi has 21 trailing zero bits, so its small multiples are exact.
	ln2Hi = 0x1.62e42fee00000p-1
	ln2Lo = math.Ln2 - ln2Hi

	// Adding expShifter rounds to sixteenths, and leaves their count in the low bits with
	// two exponent biases added.
	expShifter = 0x1.8p48 + 2046

	// The Taylor series of (eʳ − 1)/r, with its r⁶ term spread over the lower ones by
	// Chebyshev economisation on |r| ≤ expReach.
	expReach = math.Ln2 / 32
	reach2   = expReach * expReach
	exp1     = 1 + reach2*reach2*reach2*7/64/5040
	exp3     = 1.0/6 - reach2*reach2*7/8/5040
	exp5     = 1.0/120 + reach2*7/4/5040
)

// powersOfTwo[j] is 2^(j/16), correctly rounded.
var powersOfTwo = [16]float64{
	0x1.0000000000000p+0, 0x1.0b5586cf9890fp+0, 0x1.172b83c7d517bp+0, 0x1.2387a6e756238p+0,
	0x1.306fe0a31b715p+0, 0x1.3dea64c123422p+0, 0x1.4bfdad5362a27p+0, 0x1.5ab07dd485429p+0,
	0x1.6a09e667f3bcdp+0, 0x1.7a11473eb0187p+0, 0x1.8ace5422aa0dbp+0, 0x1.9c49182a3f090p+0,
	0x1.ae89f995ad3adp+0, 0x1.c199bdd85529cp+0, 0x1.d5818dcfba487p+0, 0x1.ea4afa2a490dap+0,
}

// tabulate gives the bits of powersOfTwo[j], less j·step.
func tabulate(step uint64) (t [16]uint64) {
	for j, power := range powersOfTwo {
		t[j] = math.Float64bits(power) - uint64(j)*step
	}
	return t
}

var expTable = tabulate(0) //nolint:unused // read by the assembly

// timesExp returns power·eʳ, for |r| ≤ expReach.
func timesExp(power, r float64) float64 {
	p := math.FMA(math.FMA(math.FMA(r, 1.0/720, exp5), r, 1.0/24), r, exp3)
	return math.FMA(math.FMA(math.FMA(p, r, 0.5), r, exp1), power*r, power)
}

// ExpOf returns eˣ to about 1 ulp. Unlike math.Exp it is the same on every processor.
// It writes x = (k + j/16)·ln 2 + r, as in Tang (1989).
func ExpOf(x float64) float64 {
	if x < -746 {
		return 0
	} else if x > 710 {
		return math.Inf(1)
	}
	shifted := math.FMA(x, math.Log2E, expShifter)
	k := shifted - expShifter
	r := math.FMA(k, -ln2Lo, math.FMA(k, -ln2Hi, x))
	bits := math.Float64bits(shifted)
	p := timesExp(powersOfTwo[bits&15], r)
	// 2ᵏ comes in two factors, since it may be out of range when the result is not.
	whole, half := bits>>4, bits>>5
	return float64(p * math.Float64frombits(half<<52) * math.Float64frombits((whole-half)<<52))
}

// Exp sets dst = eˣ.
func Exp(dst, x []float64) {
	x = x[:len(dst):len(x)]
	for i := expBulk(dst, x); i < len(dst); i++ {
		dst[i] = ExpOf(x[i])
	}
}

// Decay sets dst = a·e⁻ˣ + b·x + c.
func Decay(dst, x []float64, a, b, c float64) {
	x = x[:len(dst):len(x)]
	for i := decayBulk(dst, x, a, b, c); i < len(dst); i++ {
		dst[i] = math.FMA(b, x[i], math.FMA(ExpOf(-x[i]), a, c))
	}
}
