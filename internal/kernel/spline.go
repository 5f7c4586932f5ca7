package kernel

import "math"

func positiveCube(v float64) float64 { return float64(atLeast(v, 0) * v * v) }

// PeriodicSplineOf is number k of n cubic B-splines of period 1, on evenly spaced knots. It peaks at
// (k − 1)/n, and the n add up to 1.
//
//kish:vector PeriodicSpline
func PeriodicSplineOf(x, k, n float64) float64 {
	if !(n >= 1) {
		return math.NaN()
	}
	turn := x - (k-1)/n
	// Each reaches two knots to either side, so fewer than four overlap themselves.
	sum, turns := 0.0, -2.0
	for range 4 {
		distance := math.Abs(n * (turn - math.Floor(turn) + turns))
		sum, turns = sum+(positiveCube(2-distance)-float64(4*positiveCube(1-distance)))/6, turns+1
	}
	return sum
}
