package kernel

import (
	"math"
	"unsafe"
)

const (
	// weightFloor keeps weights and their squares clear of subnormals, which are very slow.
	// Beside a largest weight of 1, e⁻³⁵⁰ is lost in any sum.
	weightFloor = -350

	// Adding weightShifter rounds to sixteenths, and leaves their count in the low bits.
	weightShifter = 0x1.8p48
)

// Adding the count of sixteenths, shifted to the exponent, makes an entry 2^(count/16).
var weightTable = tabulate(1 << 48)

// Weights sets dst = exp(max(logw, -350)), for log weights of at most 0. It is [Exp] with
// ln 2 in one piece, which errs by less than the rounding of logw already has.
func Weights(dst, logw, soon []float64) {
	logw = logw[:len(dst):len(logw)]
	for i := weightsBulk(dst, logw, soon); i < len(dst); i++ {
		x := logw[i]
		if x < weightFloor {
			x = weightFloor
		}
		shifted := math.FMA(x, math.Log2E, weightShifter)
		bits := math.Float64bits(shifted)
		power := math.Float64frombits(weightTable[bits&15] + bits<<48)
		dst[i] = timesExp(power, math.FMA(shifted-weightShifter, -math.Ln2, x))
	}
}

// scaledWeightOf makes a weight at the floor 0.
//
//kish:vector ScaleWeights unrolled
func scaledWeightOf(w float64, scale shared) float64 {
	if w < 1e-152 {
		return 0
	}
	return w * scale
}

// Rebase sets dst = logw − top, and returns the sum and the sum of squares of its [Weights], which it
// puts in kept unless that is nil. The sums are NaN if any of dst is. No element of logw may exceed top.
func Rebase(dst, kept, logw []float64, top float64, soon, alsoSoon unsafe.Pointer) (sum, squares float64) {
	logw = logw[:len(dst):len(logw)]
	var s, q lanes
	var i int
	if kept == nil {
		i = rebaseBulk(dst, logw, uintptr(soon), uintptr(alsoSoon), top, &s, &q)
	} else {
		i = rebaseAndKeepBulk(dst, kept[:len(dst):len(kept)], logw, uintptr(soon), uintptr(alsoSoon), top, &s, &q)
	}
	for ; i < len(dst); i += 64 {
		var room [64]float64
		w := room[:min(len(room), len(dst)-i)]
		if kept != nil {
			w = kept[i:][:len(w)]
		}
		for k := range w {
			dst[i+k] = logw[i+k] - top
		}
		Weights(w, dst[i:], nil)
		for k, v := range w {
			s[k&7] += v
			q[k&7] = math.FMA(v, v, q[k&7])
		}
	}
	return total(&s), total(&q)
}
