package kernel

import (
	"math"
	"math/big"
	"sync"
)

// π/2 is the sum of these.
const (
	halfPi    = 0x1.921fb54442d18p+0
	halfPiLow = 0x1.1a62633145c06p-54
	halfPiEnd = 0x1p-106 - 0x1.f1976b7ed8fbcp-110
)

// (sin r − r)/r³ and (cos r − 1 + r²/2)/r⁴, in r², for |r| ≤ π/4.
var (
	sineSeries = []float64{
		-0.16666666666666666, 0.008333333333330925, -0.00019841269836722418,
		2.755731608381636e-06, -2.5051127944014188e-08, 1.5917848524808262e-10,
	}
	cosineSeries = []float64{
		0.041666666666666664, -0.0013888888888887382, 2.480158729874307e-05,
		-2.7557317260008837e-07, 2.0876143827993133e-09, -1.1382456778061306e-11,
	}
)

// quarters writes x as k·π/2 + r, with |r| ≤ π/4.
func quarters(x float64) (k, r float64) {
	if math.Abs(x) > 0x1p40 {
		return quartersOfHuge(x)
	}
	k = math.RoundToEven(x*(2/math.Pi)) + 0 // never −0, so that r keeps a zero's sign
	return k, math.FMA(-k, halfPiEnd, math.FMA(-k, halfPiLow, math.FMA(-k, halfPi, x)))
}

var twoOverPi = sync.OnceValue(func() *big.Float {
	v, _ := new(big.Float).SetPrec(1280).SetString("0x0." +
		"a2f9836e4e441529fc2757d1f534ddc0db6295993c439041fe5163abdebbc561b7246e3a424dd2e006492eea09d1921cfe1d" +
		"eb1cb129a73ee88235f52ebb4484e99c7026b45f7e413991d639835339f49c845f8bbdf9283b1ff897ffde05980fef2f118b" +
		"5a0a6d1f6d367ecf27cb09b74f463f669e5fea2d7527bac7ebe5f17b3d0739f78a5292ea6bfb5fb11f8d5d0856033046fc7b")
	return v
})

// quartersOfHuge gives only the last two bits of k.
//
//kish:scalar
func quartersOfHuge(x float64) (k, r float64) {
	if math.IsInf(x, 0) {
		return 0, math.NaN()
	}
	turns := new(big.Float).Mul(twoOverPi(), big.NewFloat(x))
	whole, _ := new(big.Float).Add(turns, big.NewFloat(math.Copysign(0.5, x))).Int(nil)
	r, _ = turns.Quo(turns.Sub(turns, new(big.Float).SetInt(whole)), twoOverPi()).Float64()
	return float64(whole.Bit(0) + 2*whole.Bit(1)), r
}

// turned returns the sine and cosine of r or, if k is odd, of π/2 − r.
func turned(k, r float64) (sine, cosine float64) {
	z := r * r
	sine = math.Copysign(math.FMA(r*z, polynomial(z, sineSeries), r), r)
	cosine = math.FMA(z, math.FMA(z, polynomial(z, cosineSeries), -0.5), 1)
	if flipped(1, wholeBits(k)<<63) < 0 {
		return cosine, sine
	}
	return sine, cosine
}

// SineOf returns sin(x + ahead·π/2), for a whole number ahead: the cosine if that is 1.
//
//kish:vector Sine
func SineOf(x float64, ahead shared) float64 {
	k, r := quarters(x)
	sine, _ := turned(k+ahead, r)
	return flipped(sine, wholeBits(k+ahead)<<62)
}

// TanOf returns the tangent.
//
//kish:vector Tan
func TanOf(x float64) float64 {
	k, r := quarters(x)
	sine, cosine := turned(k, r)
	return flipped(sine/cosine, wholeBits(k)<<63)
}

// (atan t − t)/t³, in t², for |t| ≤ tan(π/8).
var atanSeries = []float64{
	-0.3333333333333333, 0.1999999999999548, -0.14285714284657894, 0.11111111014561013, -0.09090904549884611, 0.07692182535116648,
	-0.06664502215671447, 0.058580687568615106, -0.05085030492810941, 0.03921955253255129, -0.019162068915902577,
}

// Atan2Of returns the direction of (x, y), with the special cases of math.Atan2.
//
//kish:vector Atan2
func Atan2Of(y, x float64) float64 {
	up, across := math.Abs(y), math.Abs(x)
	if !(up+across > 0 && up+across <= huge) { // (0, 0), infinities, and sums that overflow
		up, across = up*0.25, across*0.25
		if up+across > huge {
			up, across = math.Floor(atMost(up*0x1p-1023, 1)), math.Floor(atMost(across*0x1p-1023, 1))
		}
		if up+across == 0 {
			across = 1
		}
	}
	// The angle is eighths·π/4 + atan(rise/run).
	eighths, rise, run := 1.0, up-across, up+across
	if up <= across*(math.Sqrt2-1) {
		eighths, rise, run = 0, up, across
	}
	if across <= up*(math.Sqrt2-1) {
		eighths, rise, run = 2, -across, up
	}
	t := flipped(rise/run, math.Float64bits(x))
	eighths = flipped(eighths-2, math.Float64bits(x)) + 2
	z := t * t
	small := math.FMA(t*z, polynomial(z, atanSeries), eighths*(halfPiLow/2)) + t
	return math.Copysign(math.FMA(eighths, halfPi/2, small), y)
}

// AsinOf returns the inverse sine.
//
//kish:vector Asin
func AsinOf(x float64) float64 { return Atan2Of(x, math.Sqrt(math.FMA(-x, x, 1))) }

// AcosOf returns the inverse cosine.
//
//kish:vector Acos
func AcosOf(x float64) float64 { return Atan2Of(math.Sqrt(math.FMA(-x, x, 1)), x) }

// WrapOf returns the same direction in (−π, π]. It takes off whole turns exactly.
//
//kish:vector Wrap
func WrapOf(angle float64) float64 {
	if math.Abs(angle) > 0x1p40 {
		return wrapHuge(angle)
	}
	r := math.FMA(math.RoundToEven(angle*(0.5/math.Pi))+0, -2*math.Pi, angle)
	if r > math.Pi {
		r -= 2 * math.Pi
	}
	if r <= -math.Pi {
		r += 2 * math.Pi
	}
	return r
}

//kish:scalar
func wrapHuge(angle float64) float64 { return WrapOf(math.Mod(angle, 2*math.Pi)) }

// ModOf returns the remainder of a/b that has the sign of b.
//
//kish:vector Mod
func ModOf(a, b float64) float64 {
	q := math.Floor(a / b)
	if math.Abs(q) > 0x1p52 || math.Abs(b) > huge {
		return modExtreme(a, b)
	}
	r := math.FMA(-q, b, a)
	if flipped(r, math.Float64bits(b)) < 0 { // the quotient was rounded up
		r = math.FMA(1-q, b, a)
	}
	if r == 0 {
		return math.Copysign(0, a)
	}
	return r
}

//kish:scalar
func modExtreme(a, b float64) float64 {
	r := math.Mod(a, b)
	if r != 0 && (r < 0) != (b < 0) {
		r += b
	}
	return r
}
