// Package gauss is the Kalman filter and smoother in square-root form.
//
// A state is mean + root·η for standard normal η. Every step is an orthogonal change of η, so
// no variance is ever a difference of two, a start of sd 1e7 costs no accuracy, and singular
// noise is nothing special. Products are wrapped in float64(), so that no processor fuses them.
package gauss

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// A Belief is a normal distribution of N numbers, in memory that the caller owns.
//
// One that remembers has N more: the η of the belief before the last move. That is all that a
// smoother needs, and it needs no inverse to use it.
type Belief struct {
	N    int
	Mean []float64
	Root []float64 // lower triangular, row after row
}

// Size returns how many numbers hold a belief.
func Size(n int, remembers bool) int {
	if remembers {
		n *= 2
	}
	return n + n*n
}

// In returns the belief of n numbers that fills data, whose length is a [Size].
func In(data []float64, n int) Belief {
	rows := n
	if len(data) > Size(n, false) {
		rows *= 2
	}
	return Belief{n, data[:rows:rows], data[rows:]}
}

func (b Belief) row(i int) []float64 { return b.Root[i*len(b.Mean):][:i+1] }

// Covariance returns that of numbers i and j.
func (b Belief) Covariance(i, j int) float64 { return dot(b.row(min(i, j)), b.row(max(i, j))) }

// IsFinite reports whether every mean and variance is.
func (b Belief) IsFinite() bool {
	sum := 0.0
	for i := range b.N {
		sum += b.Mean[i] + b.Covariance(i, i)
	}
	return num.Finite(sum)
}

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, v := range a {
		sum += float64(v * b[i])
	}
	return sum
}

// addScaled adds a·x to the start of dst.
func addScaled(dst []float64, a float64, x []float64) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] += float64(a * v)
	}
}

// Work returns how much scratch memory the methods need, for moves with so many noises.
func Work(n, noises int) int { return 2 * n * (3*n + noises + 1) }

// Move replaces the state x by offset + F·x + G·ε. Row i of the system is offset[i], and then
// row i of F and of G.
func (b Belief) Move(system, work []float64) {
	n, rows := b.N, len(b.Mean)
	if n == 0 {
		return
	} else if rows == 1 { // the commonest model of all, in a fit
		carried := system[1] * b.Root[0]
		b.Mean[0], b.Root[0] = system[0]+float64(system[1]*b.Mean[0]), math.Sqrt(float64(carried*carried)+dot(system[2:], system[2:]))
		return
	}
	columns := len(system)/n - 1
	mean, joint := work[:rows], work[rows:][:rows*columns]
	clear(work[:rows+len(joint)])
	for i := range n {
		equation, row := system[i*(columns+1):][:columns+1], joint[i*columns:][:columns]
		mean[i] = equation[0]
		for j, f := range equation[1 : n+1] {
			if f != 0 {
				mean[i] += float64(f * b.Mean[j])
				addScaled(row, f, b.row(j))
			}
		}
		copy(row[n:], equation[n+1:])
	}
	for i := n; i < rows; i++ {
		joint[i*columns+i-n] = 1
	}
	copy(b.Mean, mean)
	b.setRoot(joint, columns)
}

// setRoot makes Root a triangular matrix with the covariance joint·jointᵀ, by Householder's
// reflections, which overwrite joint.
func (b Belief) setRoot(joint []float64, columns int) {
	rows := len(b.Mean)
	clear(b.Root)
	for i := range rows {
		row := joint[i*columns:][:columns]
		v := row[min(i, columns):]
		for len(v) > 0 && v[len(v)-1] == 0 {
			v = v[:len(v)-1]
		}
		if len(v) > 1 {
			length := math.Copysign(math.Sqrt(dot(v, v)), v[0])
			v[0] += length
			for k, half := i+1, length*v[0]; k < rows && half > 0; k++ {
				below := joint[k*columns+i:]
				if along := dot(v, below); along != 0 {
					addScaled(below, -along/half, v)
				}
			}
			v[0] = -length
		}
		copy(b.row(i), row)
	}
}

// Predict returns the mean and standard deviation of offset + h·x + sd·ε, for the equation
// offset, h, sd. It leaves Rootᵀ·h in work.
func (b Belief) Predict(equation, work []float64) (mean, sd float64) {
	loadings, noise := work[:b.N], equation[b.N+1]
	clear(loadings)
	mean = equation[0]
	for i, h := range equation[1 : b.N+1] {
		if h != 0 {
			mean += float64(h * b.Mean[i])
			addScaled(loadings, h, b.row(i))
		}
	}
	return mean, math.Sqrt(float64(noise*noise) + dot(loadings, loadings))
}

// Observe conditions on the value y of an equation as for [Belief.Predict]. It returns how far y
// was from its prediction, and that prediction's sd, which is 0 if it was certain.
func (b Belief) Observe(equation []float64, y float64, work []float64) (miss, sd float64) {
	n, rows := b.N, len(b.Mean)
	if noise := equation[n+1]; rows == 1 && noise != 0 {
		loading := equation[1] * b.Root[0]
		miss, sd = y-equation[0]-float64(equation[1]*b.Mean[0]), math.Sqrt(float64(noise*noise)+float64(loading*loading))
		share := b.Root[0] / sd
		b.Mean[0], b.Root[0] = b.Mean[0]+float64(share*loading*(miss/sd)), share*noise
		return miss, sd
	}
	mean, spread := b.Predict(equation, work)
	if miss, sd = y-mean, equation[n+1]; sd == 0 {
		// What an earlier exact measurement has fixed is certain but for rounding.
		var size float64
		for i, h := range equation[1 : n+1] {
			size += float64(math.Abs(h) * (math.Abs(b.Mean[i]) + math.Sqrt(b.Covariance(i, i))))
		}
		if spread <= 1e-13*size {
			if math.Abs(miss) <= 1e-10*(size+math.Abs(y)) {
				miss = 0
			}
			return miss, 0
		}
	}
	// Givens's rotations gather the measurement's loadings into one column, and keep the rest
	// triangular (Carlson 1973).
	gain := work[n:][:rows]
	clear(gain)
	for j := n - 1; j >= 0; j-- {
		loading, longer := work[j], spread
		if loading == 0 {
			continue
		} else if j > 0 {
			longer = math.Sqrt(float64(sd*sd) + float64(loading*loading))
		}
		if longer == 0 {
			continue
		}
		cos, sin := sd/longer, loading/longer
		for i := j; i < rows; i++ {
			entry := &b.Root[i*rows+j]
			gain[i], *entry = float64(cos*gain[i])+float64(sin**entry), float64(cos**entry)-float64(sin*gain[i])
		}
		sd = longer
	}
	addScaled(b.Mean, miss/spread, gain)
	return miss, spread
}

// LogDensity returns the log density of what [Belief.Observe] has returned. A certain
// prediction is a point mass.
func LogDensity(miss, sd float64) float64 {
	const logSqrt2Pi = 0.918938533204672741780329736405618
	switch {
	case sd != 0:
		z := miss / sd
		return float64(z*z*-0.5) - kernel.LogOf(sd) - logSqrt2Pi
	case miss == 0:
		return 0
	}
	return math.Inf(-1)
}

// Retrace takes in what has been learnt since: later is the belief one move on, after its own
// Retrace or Collapse. Both must remember.
func (b Belief) Retrace(later Belief, work []float64) {
	n := b.N
	joint := work[:2*n*3*n]
	clear(joint)
	for i := range 2 * n {
		own, row := b.row(i), joint[i*3*n:][:3*n]
		for j, loading := range own[:min(n, len(own))] {
			if loading != 0 {
				b.Mean[i] += float64(loading * later.Mean[n+j])
				addScaled(row, loading, later.row(n+j))
			}
		}
		copy(row[2*n:], own[min(n, len(own)):])
	}
	b.setRoot(joint, 3*n)
}

// Draw sets dst to the first numbers of the state, for the given standard normal draws.
func (b Belief) Draw(dst, normals []float64) {
	for i := range dst {
		dst[i] = b.Mean[i] + dot(b.row(i), normals)
	}
}

// Collapse makes the belief certain of the state that [Belief.Draw] gives.
func (b Belief) Collapse(normals []float64) {
	b.Draw(b.Mean, normals)
	clear(b.Root)
}
