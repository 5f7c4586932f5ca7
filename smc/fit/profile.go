package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// chiSquared95 is the 95% point of the χ² distribution with one degree of freedom.
const chiSquared95 = 3.841458820694124

// newProfile finds where a curve through the points is high enough for a 95% interval. The overall
// estimate is one more point, and is always inside.
func newProfile(name string, points []ProfilePoint, estimate ProfilePoint) *Profile {
	slices.SortFunc(points, byValue)
	p := &Profile{Name: name, Points: points, Interval: Interval{math.NaN(), math.NaN()}, Cutoff: math.NaN()}
	var usable []ProfilePoint
	for i, point := range points {
		if !inDip(points, i) && !math.IsInf(point.LogLikelihood, -1) {
			usable = append(usable, point)
		}
	}
	if len(usable) < 5 {
		return p
	}
	ends := Interval{points[0].Value, points[len(points)-1].Value}
	if at, taken := slices.BinarySearchFunc(usable, estimate, byValue); !taken && !math.IsNaN(estimate.LogLikelihood) {
		usable = slices.Insert(usable, at, estimate)
	}
	var c curve
	if !math.IsNaN(estimate.LogLikelihood) && !slices.ContainsFunc(usable, func(p ProfilePoint) bool { return p.LogLikelihoodSE != 0 }) {
		c = exactCurve(usable)
	} else {
		c = smoothCurve(nearTop(usable))
	}
	const steps = 1000
	first, last := c.span.Lower, c.span.Upper
	grid, heights := make([]float64, steps+1), make([]float64, steps+1)
	for i := range grid {
		grid[i] = first + (last-first)*float64(i)/steps
		heights[i] = c.height(grid[i])
	}
	for i, point := range points {
		if first <= point.Value && point.Value <= last {
			points[i].Smoothed = c.height(point.Value)
		}
	}
	peak := slices.Max(heights)
	if math.IsNaN(peak) {
		return p
	}
	p.Cutoff = peak - chiSquared95*c.drop(grid[slices.Index(heights, peak)])
	inside := func(height float64) bool { return height >= p.Cutoff }
	low, high := slices.IndexFunc(heights, inside), steps
	for !inside(heights[high]) {
		high--
	}
	if p.Interval = (Interval{grid[low], grid[high]}); !math.IsNaN(estimate.LogLikelihood) {
		p.Interval = Interval{min(grid[low], estimate.Value), max(grid[high], estimate.Value)}
	}
	if p.Interval.Lower <= min(first, ends.Lower) {
		p.Interval.Lower = math.Inf(-1)
	}
	if high == steps && last >= ends.Upper || p.Interval.Upper > max(last, ends.Upper) {
		p.Interval.Upper = math.Inf(1)
	}
	return p
}

// A curve gives a profile's height, and how far below a top the interval reaches, in units of χ².
type curve struct {
	span         Interval
	height, drop func(x float64) float64
}

// smoothCurve is for the Monte Carlo adjusted interval of Ionides, Bretó, Park, Smith and King
// (2017): a local quadratic regression, and a drop of 1/2 + a·se², where a is the curvature at
// the top and se the Monte Carlo error of its place.
func smoothCurve(points []ProfilePoint) curve {
	neighbours := bestSpan(points)
	return curve{
		span:   Interval{points[0].Value, points[len(points)-1].Value},
		height: func(x float64) float64 { return fitParabola(points, neighbours, x).height },
		drop: func(x float64) float64 {
			if top := fitParabola(points, neighbours, x); top.curvature > 0 { // se² = var(slope)/(2a)²
				return 0.5 + min(top.slopeVariance/(4*top.curvature), 1) // A flat top must not make it endless.
			}
			return 0.5
		},
	}
}

// exactCurve passes through every point. It interpolates the signed root of the fall from the
// top, which is straight for a normal likelihood, against the value or its log, if that is straighter.
func exactCurve(points []ProfilePoint) curve {
	top := slices.MaxFunc(points, func(a, b ProfilePoint) int { return cmp.Compare(a.LogLikelihood, b.LogLikelihood) })
	var values, roots []float64
	for _, p := range slices.CompactFunc(slices.Clone(points), func(a, b ProfilePoint) bool { return a.Value == b.Value }) {
		values = append(values, p.Value)
		roots = append(roots, math.Copysign(math.Sqrt(top.LogLikelihood-p.LogLikelihood), p.Value-top.Value))
	}
	if len(values) < 3 {
		return smoothCurve(points)
	}
	scale, logs := func(x float64) float64 { return x }, make([]float64, len(values))
	for i, v := range values {
		logs[i] = math.Log(v)
	}
	if stat.Correlation(logs, roots, nil) > stat.Correlation(values, roots, nil) { // never with a NaN
		scale, values = math.Log, logs
	}
	var root interp.FritschButland
	_ = root.Fit(values, roots) // It returns no error.
	return curve{
		span:   Interval{points[0].Value, points[len(points)-1].Value},
		height: func(x float64) float64 { return top.LogLikelihood - math.Pow(root.Predict(scale(x)), 2) },
		drop:   func(float64) float64 { return 0.5 },
	}
}

func byValue(a, b ProfilePoint) int { return cmp.Compare(a.Value, b.Value) }

// inDip reports whether a point is far below both its neighbours, as it is when its search has failed.
func inDip(points []ProfilePoint, i int) bool {
	below := func(other ProfilePoint) bool {
		own := points[i]
		return other.LogLikelihood-own.LogLikelihood > 2+2*math.Hypot(other.LogLikelihoodSE, own.LogLikelihoodSE)
	}
	return i > 0 && i+1 < len(points) && below(points[i-1]) && below(points[i+1])
}

// nearTop returns the points that the curve is fitted to. Those far down the sides would
// bend it, so it leaves them out while more than five remain, except the first on each side.
func nearTop(points []ProfilePoint) []ProfilePoint {
	low := math.Inf(-1)
	for _, p := range points {
		low = max(low, p.LogLikelihood-6)
	}
	for len(points) > 5 {
		left, right := points[1].LogLikelihood, points[len(points)-2].LogLikelihood
		switch {
		case min(left, right) >= low:
			return points
		case left < right:
			points = points[1:]
		default:
			points = points[:len(points)-1]
		}
	}
	return points
}

// bestSpan returns the number of neighbours with which the others best predict each inner
// point: few where the points are precise, so that the curve can follow a skewed profile, and
// many where they are noisy.
func bestSpan(points []ProfilePoint) int {
	best, least := len(points), math.Inf(1)
	for neighbours := 5; neighbours < len(points); neighbours += 1 + neighbours/4 {
		var squares float64
		for i := 1; i < len(points)-1; i += 1 + len(points)/100 {
			miss := points[i].LogLikelihood - fitParabola(slices.Delete(slices.Clone(points), i, i+1), neighbours, points[i].Value).height
			squares += miss * miss
		}
		if squares < least {
			best, least = neighbours, squares
		}
	}
	return best
}

// parabola is height + slope·u − curvature·u², where u is a scaled distance from its centre.
type parabola struct{ height, curvature, slopeVariance float64 }

// fitParabola fits the points nearest to x by least squares with tricube weights (Cleveland 1979).
func fitParabola(points []ProfilePoint, neighbours int, x float64) parabola {
	distances := make([]float64, len(points))
	for i, p := range points {
		distances[i] = math.Abs(p.Value - x)
	}
	slices.Sort(distances)
	reach := 1.1 * distances[neighbours-1]
	design, weighted := mat.NewDense(len(points), 3, nil), mat.NewDense(3, len(points), nil)
	heights, weights := mat.NewVecDense(len(points), nil), make([]float64, len(points))
	for i, p := range points {
		u := (p.Value - x) / reach
		w := math.Pow(max(1-math.Abs(u*u*u), 0), 3)
		design.SetRow(i, []float64{1, u, u * u})
		weighted.SetCol(i, []float64{w, w * u, w * u * u})
		heights.SetVec(i, p.LogLikelihood)
		weights[i] = w
	}
	var normal, influence mat.Dense // the coefficients are influence·heights
	normal.Mul(weighted, design)
	if err := influence.Solve(&normal, weighted); err != nil {
		return parabola{height: math.NaN()}
	}
	var coefficients, fitted mat.VecDense
	coefficients.MulVec(&influence, heights)
	fitted.MulVec(design, &coefficients)
	// The scatter about the curve includes what each search fell short by.
	var squares, freedom float64
	for i, w := range weights {
		residual := heights.AtVec(i) - fitted.AtVec(i)
		squares += w * residual * residual
		freedom += w * (1 - mat.Dot(design.RowView(i), influence.ColView(i)))
	}
	slope := influence.RowView(1)
	return parabola{coefficients.AtVec(0), -coefficients.AtVec(2), mat.Dot(slope, slope) * squares / max(freedom, 1e-3)}
}
