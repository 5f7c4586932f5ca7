// Package num holds the small pieces of arithmetic that several packages need.
package num

import "math"

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// Resize returns n elements with arbitrary contents, in s if they fit.
func Resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, n+cap(s)/4)
	}
	return s[:n]
}

// Wrap returns the same direction in (−π, π].
func Wrap(angle float64) float64 {
	if math.Abs(angle) > math.Pi {
		angle = math.Remainder(angle, 2*math.Pi)
	}
	if angle == -math.Pi {
		return math.Pi
	}
	return angle
}

// Hypot is math.Hypot, with the same bits on every processor.
func Hypot(a, b float64) float64 {
	long, short := max(math.Abs(a), math.Abs(b)), min(math.Abs(a), math.Abs(b))
	switch {
	case math.IsInf(a, 0) || math.IsInf(b, 0):
		return math.Inf(1)
	case long == 0:
		return 0
	}
	ratio := short / long
	return float64(long * math.Sqrt(1+float64(ratio*ratio)))
}

// Cholesky factors the lower triangle of a covariance in place. Unlike gonum's it accepts a
// singular one, as a constant component gives, and has the same bits on every processor.
func Cholesky(a []float64, d int) {
	for k := range d {
		row := a[k*d:][:k+1]
		for j := range row {
			rest := row[j]
			for i := range j {
				rest -= float64(row[i] * a[j*d+i])
			}
			switch pivot := a[j*d+j]; {
			case j == k && rest > 1e-12*pivot:
				row[j] = math.Sqrt(rest)
			case j < k && pivot > 0 && !math.IsNaN(rest):
				row[j] = rest / pivot
			default:
				row[j] = 0
			}
		}
	}
}

// Degrees is how many there are in a radian.
const Degrees = 180 / math.Pi

// ToBearings turns a mean in radians into degrees from 0 to 360, and the angles about it with it.
func ToBearings(mean float64, angles []float64) float64 {
	var turn float64
	if mean < 0 {
		turn = 360
	}
	for i, angle := range angles {
		angles[i] = math.FMA(angle, Degrees, turn)
	}
	return math.FMA(mean, Degrees, turn)
}
