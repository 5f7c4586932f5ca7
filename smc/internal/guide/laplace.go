package guide

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/num"
)

// A Move is after = Offset + Drift·before + Push·noise. The matrices are given by their columns.
type Move struct {
	Offset      []float64
	Drift, Push [][]float64
}

// Concave is a model whose moves are linear in the state and in normal noise, and whose
// log-likelihoods are concave. Its posterior has one mode, which Newton's method finds.
type Concave interface {
	Move(row int) *Move
	// Weigh sets out to a row's log-likelihoods at the given columns of the numbers that it reads.
	Weigh(row int, read [][]float64, out []float64) bool
}

// A Laplace holds where a concave model's states lie, given all the rows. From there it finds a
// guide for any model nearby, by a Laplace approximation (Durbin and Koopman 1997) whose
// derivatives are differences across the posterior's own width. It never changes.
type Laplace struct {
	size  int   // of the state
	read  []int // the numbers that the likelihood depends on
	sites []site
}

// A site is about where one row's state lies. The numbers that are read are centre + root·z.
type site struct {
	centre        []float64
	root, inverse matrix
}

// NewLaplace returns nil if it finds no mode.
func NewLaplace(m Concave, rows, size int, read []int) *Laplace {
	const maxRounds, settled, narrow = 100, 0.05, 0.01
	l, g := &Laplace{size: size, read: read, sites: make([]site, rows)}, new(Guide)
	l.lay(g, m, false)
	l.survey(g, narrow) // with no policy yet, that is of the prior, which may be vague
	for round, radius := 0, 3.0; round < maxRounds; round, radius = round+1, 1.1*radius {
		if l.lay(g, m, true); !l.solve(g, m) {
			return nil
		}
		l.survey(g, 1)
		shift := l.recentre(g, radius)
		for t := range l.sites {
			copy(l.sites[t].centre, g.rows[t].after)
		}
		if shift < settled && round > 0 {
			return l
		}
	}
	return nil
}

// Solve makes g the guide of a model, reusing its memory. It reports whether it could.
func (l *Laplace) Solve(g *Guide, m Concave) bool {
	const maxRounds, near, radius = 10, 0.35, 3
	l.lay(g, m, true)
	for round := 1; l.solve(g, m); round++ {
		if round == maxRounds || l.recentre(g, 0) < near {
			return true
		}
		l.recentre(g, radius)
	}
	return false
}

// lay gives g the model's moves, and centres at the sites, or else where no noise leads.
func (l *Laplace) lay(g *Guide, m Concave, atSites bool) {
	if len(g.angles) != l.size {
		*g = Guide{angles: make([]bool, l.size)}
	}
	g.rows = slices.Grow(g.rows[:0], len(l.sites))[:len(l.sites)]
	var before []float64
	for t := range g.rows {
		r, move := &g.rows[t], m.Move(t)
		if r.after == nil || len(r.offset) != len(move.Push) {
			r.policy = newPolicy(local{after: make([]float64, l.size)}, len(move.Push), len(move.Drift))
			r.gap = make([]float64, l.size)
		}
		r.before, r.start, r.driftT, r.pushT = before, move.Offset, move.Drift, move.Push
		if before = r.after; atSites {
			copy(r.after, l.sites[t].centre)
			continue
		}
		r.findGap()
		l.sites[t].centre = slices.Clone(r.gap)
		copy(r.after, r.gap)
		for j := range r.root {
			r.root[j][j] = 1
		}
	}
}

// findGap works out how far from the row's centre the one before goes without noise.
func (r *row) findGap() {
	for k, v := range r.start {
		r.gap[k] = v - r.after[k]
	}
	for j, column := range r.driftT {
		addScaled(r.gap, r.before[j], column)
	}
}

// solve fits each row's log-likelihood about its centre, and runs the backward recursion.
func (l *Laplace) solve(g *Guide, m Concave) bool {
	value, design, work := flat(l.size), newDesign(len(l.read)), matrix(nil)
	var check float64
	for t := len(g.rows) - 1; t >= 0; t-- {
		r := &g.rows[t]
		if !design.addFit(value, m, t, r.after, l.read, &l.sites[t]) {
			return false
		}
		if len(work) <= len(r.offset) {
			work = zeros(len(r.offset)+1, l.size)
		}
		r.findGap()
		r.learn(value, r.gap, work)
		for j, offset := range r.offset {
			check += offset / r.root[j][j]
		}
		copy(value.slope, r.ahead.slope)
		for i, row := range r.ahead.curvature {
			copy(value.curvature[i], row)
		}
	}
	return num.Finite(check)
}

// recentre moves each centre towards the guide's mean path, by up to so many of its site's
// standard deviations. It returns the root mean square of how far they were from it.
func (l *Laplace) recentre(g *Guide, radius float64) float64 {
	u, next, read, noise := make([]float64, l.size), make([]float64, l.size), make([]float64, len(l.read)), []float64(nil)
	var total, worst float64
	for t := range g.rows {
		r := &g.rows[t]
		noise = num.Resize(noise, len(r.offset))
		r.follow(next, u, r.gap, noise)
		u, next = next, u
		for i, k := range l.read {
			read[i] = u[k]
		}
		var squares float64
		for _, direction := range l.sites[t].inverse {
			z := dot(direction, read)
			squares += float64(z * z)
		}
		if total, worst = total+squares, max(worst, squares); radius > 0 {
			addScaled(r.after, min(radius/math.Sqrt(squares), 1), u)
		}
	}
	return math.Sqrt(max(total/float64(len(g.rows)), worst/25))
}

// survey sets the sites' roots to a multiple of those of the guide's covariances.
func (l *Laplace) survey(g *Guide, scale float64) {
	var columns matrix // whose outer products add up to the state's covariance
	none, r := make([]float64, l.size), len(l.read)
	for t := range g.rows {
		p := g.rows[t].policy
		p.offset = make([]float64, len(p.offset))
		moved, noise := zeros(len(columns)+len(p.offset), l.size), make([]float64, len(p.offset))
		for j, column := range columns {
			p.follow(moved[j], column, none, noise)
		}
		for j := range p.offset {
			clear(p.offset)
			p.offset[j] = 1
			p.follow(moved[len(columns)+j], none, none, noise)
		}
		byNumber := moved.transposed(l.size)
		whole := byNumber.timesT(byNumber)
		s := &l.sites[t]
		s.root, s.inverse = zeros(r, r), zeros(r, r)
		for i, k := range l.read {
			for j, other := range l.read[:i+1] {
				s.root[i][j] = scale * scale * whole[k][other]
			}
		}
		s.root.cholesky()
		for i, direction := range s.inverse {
			direction[i] = 1
			s.root.solveT(direction)
		}
		for i, row := range whole.cholesky() {
			clear(row[i+1:])
		}
		columns = whole.transposed(l.size)
	}
}

// A design is the points z at which a likelihood is tried: the centre, and then both ways along
// each axis and each diagonal between two.
type design struct {
	step       float64
	axes       [][2]int // of each pair of points
	columns    matrix
	out        []float64
	fit, inner quadratic
}

func newDesign(r int) *design {
	// For one number these are the points of Gauss and Hermite. With more they are nearer, since
	// differences over a wide step need not be concave.
	d := &design{step: math.Sqrt(3) / float64(r), fit: flat(r), inner: flat(r)}
	for i := range r {
		for j := i; j >= 0; j-- {
			d.axes = append(d.axes, [2]int{i, j})
		}
	}
	d.columns, d.out = zeros(r, 1+2*len(d.axes)), make([]float64, 1+2*len(d.axes))
	return d
}

// addFit adds to q a quadratic for the log-likelihood of row t about a centre.
func (d *design) addFit(q quadratic, m Concave, t int, centre []float64, read []int, s *site) bool {
	for i, column := range d.columns {
		column[0] = centre[read[i]]
		for p, pair := range d.axes {
			step := s.root[i][pair[0]]
			if pair[1] != pair[0] {
				step += s.root[i][pair[1]]
			}
			column[1+2*p], column[2+2*p] = column[0]+float64(d.step*step), column[0]-float64(d.step*step)
		}
	}
	if !m.Weigh(t, d.columns, d.out) {
		return false
	}
	c := d.fit.curvature
	for p, pair := range d.axes {
		i, j, up, down := pair[0], pair[1], d.out[1+2*p]-d.out[0], d.out[2+2*p]-d.out[0]
		if c[i][j] = -(up + down) / (d.step * d.step); i == j {
			d.fit.slope[i] = (up - down) / (2 * d.step)
		} else {
			c[i][j] = (c[i][j] - c[i][i] - c[j][j]) / 2
			c[j][i] = c[i][j]
		}
	}
	for i, direction := range s.inverse {
		row := d.inner.curvature[i]
		clear(row)
		for j, other := range s.inverse {
			addScaled(row, c[i][j], other)
		}
		for a, k := range read[:i+1] {
			q.slope[k] += float64(direction[a] * d.fit.slope[i])
			for b, other := range read {
				q.curvature[k][other] += float64(direction[a] * row[b])
			}
		}
	}
	return true
}
