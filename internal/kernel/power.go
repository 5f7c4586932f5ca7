package kernel

import "math"

// (eʳ − 1 − r − r²/2)/r³, for |r| ≤ ln(2)/2.
var expm1Series = []float64{
	0.16666666666666669, 0.041666666666666664, 0.008333333333330039, 0.0013888888888886537, 0.00019841269863171557,
	2.4801587317228724e-05, 2.7557268276905696e-06, 2.7557282838800484e-07, 2.5100472505694996e-08, 2.09112987659402e-09,
}

// expParts writes exp(x + small) as 2ᵏ(1 + r + rest), for |x| < 1500. It needs no table.
func expParts(x, small float64) (k, r, rest float64) {
	k = math.RoundToEven(x * math.Log2E)
	exact, low := math.FMA(k, -ln2Hi, x), math.FMA(k, -ln2Lo, small)
	r = exact + low
	lost := low - (r - exact)
	return k, r, math.FMA(r*r, math.FMA(r, polynomial(r, expm1Series), 0.5), math.FMA(lost, r, lost))
}

// longExp returns exp(x + small), to well under 1 ulp.
func longExp(x, small float64) float64 {
	k, r, rest := expParts(atLeast(atMost(x, 800), -800), small)
	sum := r + 1
	half := math.Floor(k * 0.5) // 2ᵏ may be out of range when the result is not
	return float64((sum + (r - (sum - 1) + rest)) * twoTo(half) * twoTo(k-half))
}

// plainExp is for |x| < 700.
func plainExp(x float64) float64 {
	k := math.RoundToEven(x * math.Log2E)
	r := math.FMA(k, -ln2Lo, math.FMA(k, -ln2Hi, x))
	return float64((math.FMA(r*r, math.FMA(r, polynomial(r, expm1Series), 0.5), r) + 1) * twoTo(k))
}

// Expm1Of returns eˣ − 1.
//
//kish:vector Expm1
func Expm1Of(x float64) float64 {
	if math.Abs(x) < 0x1p-54 {
		return x
	}
	k, r, rest := expParts(atLeast(atMost(x, 710), -40), 0)
	half := twoTo(k - 1)
	return float64(2 * math.FMA(half, rest, math.FMA(half, r, half-0.5)))
}

// SinhOf returns the hyperbolic sine.
//
//kish:vector Sinh
func SinhOf(x float64) float64 {
	if math.Abs(x) > 20 {
		return math.Copysign(CoshOf(x), x)
	}
	e := Expm1Of(math.Abs(x))
	return math.Copysign(float64((e+e/(e+1))*0.5), x)
}

// CoshOf returns the hyperbolic cosine.
//
//kish:vector Cosh
func CoshOf(x float64) float64 {
	k, r, rest := expParts(atMost(math.Abs(x), 711), 0)
	half := float64((r + rest + 1) * twoTo(k-4) * 8) // which can be finite when eˣ is not
	return half + 0.25/half
}

// TanhOf returns the hyperbolic tangent.
//
//kish:vector Tanh
func TanhOf(x float64) float64 {
	e := Expm1Of(2 * atMost(math.Abs(x), 25))
	return math.Copysign(e/(e+2), x)
}

// PowOf returns xʸ, with the special cases of math.Pow. A result that float64 can hold, such
// as 10⁶, is exact.
//
//kish:vector Pow
func PowOf(x, y float64) float64 {
	high, low := longLog(math.Abs(x))
	product := float64(y * high)
	small := math.FMA(y, low, math.FMA(y, high, -product))
	power := product + small
	small -= power - product
	if !(math.Abs(product) < 1000) {
		power, small = product, 0
	}
	power = longExp(power, small)
	if !(x > 0 && math.Abs(product) <= huge) {
		if y == 0 || x == 1 || x == -1 && math.Abs(y) > huge {
			power = 1
		}
		if math.Abs(math.FMA(math.Trunc(y*0.5), -2, y)) == 1 {
			power = math.Copysign(power, x)
		}
		if x < 0 && x >= -huge && y != math.Trunc(y) {
			power = math.NaN()
		}
	}
	return power
}
