package check

import (
	"math"

	"github.com/kish-smc/kish/models/lang/internal/op"
)

// periodicSpline is number k of n cubic B-splines of period 1, on evenly spaced knots. It peaks at
// (k − 1)/n, and the n add up to 1.
var periodicSpline = &op.Func{Name: "periodic_spline", Arity: 3, Of: func(x, k, n float64) (sum float64) {
	if !(n >= 1) {
		return math.NaN()
	}
	cube := func(v float64) float64 { return float64(max(v, 0) * v * v) }
	// Each reaches two knots to either side, so fewer than four overlap themselves.
	turn := x - (k-1)/n
	for turns := -2.0; turns <= 1; turns++ {
		distance := math.Abs(n * (turn - math.Floor(turn) + turns))
		sum += (cube(2-distance) - 4*cube(1-distance)) / 6
	}
	return sum
}}
