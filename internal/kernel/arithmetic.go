package kernel

import "math"

//kish:vector Add unrolled
func sumOf(x, y float64) float64 { return x + y }

//kish:vector Sub unrolled
func differenceOf(x, y float64) float64 { return x - y }

//kish:vector Mul unrolled
func productOf(x, y float64) float64 { return x * y }

//kish:vector Div unrolled
func quotientOf(x, y float64) float64 { return x / y }

//kish:vector Sqrt unrolled
func rootOf(x float64) float64 { return math.Sqrt(x) }

//kish:vector Abs unrolled
func sizeOf(x float64) float64 { return math.Abs(x) }

//kish:vector Fill unrolled
func constantOf(a shared) float64 { return a }

//kish:vector Affine unrolled
func affineOf(x float64, a, b shared) float64 { return math.FMA(x, a, b) }

//kish:vector Combine unrolled
func combinationOf(x, y float64, a, b, c shared) float64 { return math.FMA(a, x, math.FMA(y, b, c)) }

//kish:vector Parabola unrolled
func parabolaOf(x float64, centre, scale, peak shared) float64 {
	z := (centre - x) * scale
	return math.FMA(-z, z, peak)
}

//kish:vector PlusParabola unrolled
func plusParabolaOf(sum, x float64, centre, scale, peak shared) float64 {
	return sum + parabolaOf(x, centre, scale, peak)
}

// AddParabola adds to dst what [Parabola] would set it to.
func AddParabola(dst, x []float64, centre, scale, peak float64) {
	PlusParabola(dst, dst, x, centre, scale, peak)
}
