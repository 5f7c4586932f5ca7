package guide

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/weighted"
)

// A Sample is what became of the pilot particles at one row, as columns.
type Sample struct {
	Before, After [][]float64 // the numbers of the state; Before is empty at the first row
	Noise         [][]float64
	LogLikelihood []float64 // nil if nothing was measured
	Read          []int     // the numbers that it depends on
}

// A local is a row of the model as a linear Gaussian one, about the pilot's means:
//
//	after = drift·before + push·(noise − noiseMean) + rest·(standard normal)
type local struct {
	before, after, noiseMean []float64 // the means
	sd                       []float64 // of after
	driftT, pushT, restT     matrix    // transposed
	fit                      quadratic // the log-likelihood
	unexplained              float64   // the largest share of a number's new variance that is in rest
}

// A quadratic is slope·u − uᵀ·curvature·u/2, for the deviations u from a mean.
type quadratic struct {
	slope     []float64
	curvature matrix
}

func flat(n int) quadratic { return quadratic{make([]float64, n), zeros(n, n)} }

// add adds factor times another, whose mean lies at −shift.
func (q quadratic) add(factor float64, other quadratic, shift []float64) {
	addScaled(q.slope, factor, other.slope)
	for i, row := range other.curvature {
		addScaled(q.curvature[i], factor, row)
		q.slope[i] -= float64(factor * dot(shift, row))
	}
}

// center takes each number's mean from its column, and returns the means.
func (g *Guide) center(columns matrix) []float64 {
	means := make([]float64, len(columns))
	for k, x := range columns {
		var about float64
		if g.angles[k] {
			about, _ = weighted.CircularMean(x, nil)
			g.deviate(x, k, about)
		}
		means[k] = about + centered(x)
	}
	return means
}

// deviate takes a value from a column of number k.
func (g *Guide) deviate(x []float64, k int, from float64) {
	if kernel.Affine(x, x, 1, -from); g.angles[k] {
		for i, v := range x {
			x[i] = num.Wrap(v)
		}
	}
}

// Fit learns a row from a sample, which it overwrites. It reports false if that is not finite.
func (g *Guide) Fit(row int, s Sample) bool {
	l := local{before: g.center(s.Before), after: g.center(s.After)}
	for _, x := range s.Noise {
		l.noiseMean = append(l.noiseMean, centered(x))
	}
	d, given := len(s.After), len(s.Before)+len(s.Noise)
	joint := covariances(slices.Concat(s.Before, s.Noise, s.After))
	for k := range d {
		l.sd = append(l.sd, math.Sqrt(joint[given+k][given+k]))
	}
	joint.cholesky()
	slopes, rest := make(matrix, d), make(matrix, d)
	for k, row := range joint[given:] {
		rest[k] = row[given:]
		fresh := dot(row[len(s.Before):], row[len(s.Before):])
		l.unexplained = max(l.unexplained, over(dot(rest[k], rest[k]), fresh))
		slopes[k] = joint.solveT(row[:given])
	}
	both := slopes.transposed(given)
	l.driftT, l.pushT, l.restT = both[:len(s.Before)], both[len(s.Before):], rest.transposed(d)
	l.restT = slices.DeleteFunc(l.restT, func(column []float64) bool { return dot(column, column) == 0 })
	l.fit = g.fitLikelihood(s)
	g.rows[row].next = l
	return kernel.AllFinite(l.sd) && kernel.AllFinite(l.fit.slope)
}

// maxCurved is the most directions in which a likelihood's curvature is fitted. With more it is
// taken to depend on one combination of them, as that of a regression does.
const maxCurved = 10

// fitLikelihood fits a concave quadratic by least squares, in whitened coordinates.
func (g *Guide) fitLikelihood(s Sample) quadratic {
	q, y := flat(len(s.After)), s.LogLikelihood
	if y == nil || !raiseImpossible(y) {
		return q
	}
	g.raiseCliffs(y)
	centered(y)
	var read matrix
	for _, k := range s.Read {
		read = append(read, s.After[k])
	}
	// Each direction is a row of factors that gives a column of unit variance.
	var directions matrix
	root := covariances(append(read, y)).cholesky()
	for i := range read {
		if unit := make([]float64, len(read)); root[i][i] > 0 {
			unit[i] = 1
			directions = append(directions, root.solveT(unit))
		}
	}
	if len(directions) > maxCurved {
		slope := root[len(read)][:len(read)]
		kernel.Affine(slope, slope, over(1, math.Sqrt(dot(slope, slope))), 0)
		directions = matrix{root.solveT(slope)}
	}
	r := len(directions)
	terms := g.columns(r+r*(r+1)/2, len(y))
	for i, at := 0, r; i < r; i++ {
		clear(terms[i])
		addColumns(terms[i], directions[i], read)
		for j := range i + 1 {
			kernel.Mul(terms[at], terms[i], terms[j])
			centered(terms[at])
			at++
		}
	}
	root = covariances(append(terms, y)).cholesky()
	coefficients, curvature := root.solveT(root[len(terms)][:len(terms)]), zeros(r, r)
	for i, at := 0, r; i < r; i++ {
		for j := range i + 1 {
			curvature[i][j] -= coefficients[at]
			curvature[j][i] -= coefficients[at]
			at++
		}
	}
	curvature.dropNegative()
	back := zeros(len(s.After), r)
	for j, direction := range directions {
		for i, k := range s.Read {
			back[k][j] = direction[i]
		}
	}
	return quadratic{back.apply(coefficients[:r]), back.timesT(curvature).timesT(back)}
}

// raiseImpossible puts a finite value, below the others, in the place of those that are not.
// It reports whether there were any others.
func raiseImpossible(y []float64) bool {
	if kernel.AllFinite(y) {
		return true
	}
	low := math.Inf(1)
	for _, v := range y {
		if num.Finite(v) {
			low = min(low, v)
		}
	}
	for i, v := range y {
		if !num.Finite(v) {
			y[i] = low - 4
		}
	}
	return num.Finite(low)
}

// raiseCliffs puts a floor under log-likelihoods, further below the best than a quadratic would
// reach. Those of a count fall as an exponential, and the worst few would decide the fit alone.
func (g *Guide) raiseCliffs(y []float64) {
	const harmless, reach = 1000, 300
	top := slices.Max(y)
	if top-slices.Min(y) < harmless {
		return
	}
	sorted := g.columns(1, len(y))[0]
	copy(sorted, y)
	slices.Sort(sorted)
	floor := top - max(harmless, reach*(top-sorted[3*len(y)/4]))
	for i, v := range y {
		y[i] = max(v, floor)
	}
}

// columns lends scratch memory.
func (g *Guide) columns(count, n int) matrix {
	g.scratch = num.Resize(g.scratch, count*n)
	columns := make(matrix, count, count+1)
	for k := range columns {
		columns[k] = g.scratch[k*n:][:n]
	}
	return columns
}
