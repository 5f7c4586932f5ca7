// Package guide learns how to steer particles through a stretch of rows, towards measurements
// that they have yet to meet.
//
// A few pilot particles go through the rows. At each, regression gives the move as linear in
// the state and in the noise, and the log-likelihood as a quadratic. For that stand-in the best
// noise is known exactly, from a backward recursion; the pilot is steered by it, and the fit is
// made again where it then goes. Each round takes only as large a power of the new fit as keeps
// the pilot near its last path. This is controlled SMC (Heng, Bishop, Deligiannidis and Doucet
// 2020) on the model's noise, so it needs no density, and never leaves the model's own bounds.
// Weights correct for the steering, so a poor guide costs precision and nothing else.
package guide

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
)

// A Guide steers through a number of rows. At first it does nothing.
type Guide struct {
	angles  []bool
	rows    []row
	radius  float64
	scratch []float64
}

type row struct {
	policy
	next local // from the latest pilot
}

// A policy draws a row's noise as root⁻ᵀ·(offset − gain·before + standard normal).
type policy struct {
	local
	root, gain matrix
	offset     []float64
	ahead      quadratic // the log-likelihood of this row and the later ones, given the state before
}

// New returns a guide for so many rows, and a state whose numbers are angles or not.
func New(rows int, angles []bool) *Guide {
	return &Guide{angles: angles, rows: make([]row, rows), radius: 3}
}

// Clone returns a guide that stays as this one is now.
func (g *Guide) Clone() *Guide { return &Guide{angles: g.angles, rows: slices.Clone(g.rows)} }

// Complete reports whether the noise that is steered is nearly all that there is.
func (g *Guide) Complete() bool {
	return !slices.ContainsFunc(g.rows, func(r row) bool { return r.unexplained > 0.2 })
}

// Improve steers by the rows that [Guide.Fit] has learnt since the last call. It reports whether
// it could take the whole step.
func (g *Guide) Improve() (whole bool) {
	policies := make([]policy, len(g.rows))
	for power := 1.0; ; power /= 2 {
		g.solve(policies, power)
		if whole = power == 1; g.shift(policies) <= g.radius || power < 1e-9 {
			break
		}
	}
	for t := range g.rows {
		g.rows[t].policy = policies[t]
	}
	if !whole {
		g.radius *= 1.5
	}
	return whole
}

// solve runs the backward recursion, on a blend of each row's new fit and its old one.
func (g *Guide) solve(policies []policy, power float64) {
	d := len(g.angles)
	ahead, none := flat(d), make([]float64, d)
	for t, r := range slices.Backward(g.rows) {
		p := policy{local: r.next}
		p.fit = flat(d)
		if p.fit.add(power, r.next.fit, none); power < 1 && r.after != nil {
			shift := slices.Clone(p.after)
			for k := range shift {
				g.deviate(shift[k:k+1], k, r.after[k])
			}
			p.fit.add(1-power, r.fit, shift)
		}
		value := flat(d)
		value.add(1, p.fit, none)
		value.add(1, ahead, none)
		value.integrate(p.restT)
		unpushed := p.unpushed()
		var gain matrix
		p.root, gain, p.offset = value.integrate(p.pushT)
		addScaled(p.offset, -1, gain.apply(unpushed))
		p.gain = gain.timesT(p.driftT)
		addScaled(value.slope, -1, value.curvature.apply(unpushed))
		ahead = quadratic{p.driftT.apply(value.slope), p.driftT.timesT(value.curvature).timesT(p.driftT)}
		p.ahead = ahead
		policies[t] = p
	}
}

// unpushed is where a particle at the mean goes without noise.
func (l local) unpushed() []float64 {
	u := make([]float64, len(l.after))
	for j, column := range l.pushT {
		addScaled(u, -l.noiseMean[j], column)
	}
	return u
}

// integrate replaces q(u) by the log of the mean of exp q(u + B·ε), for standard normal ε and
// the transpose of B. Given u, ε is then root⁻ᵀ·(offset − gain·u + standard normal).
func (q quadratic) integrate(pushT matrix) (root, gain matrix, offset []float64) {
	pulled := pushT.timesT(q.curvature)
	root = pulled.timesT(pushT)
	for i := range root {
		root[i][i]++
	}
	root.cholesky()
	offset = root.solve(pushT.apply(q.slope))
	gainT := pulled.transposed(len(q.slope))
	for _, column := range gainT {
		root.solve(column)
	}
	addScaled(q.slope, -1, gainT.apply(offset))
	for i, row := range gainT.timesT(gainT) {
		addScaled(q.curvature[i], -1, row)
	}
	return root, gainT.transposed(len(pushT)), offset
}

// shift returns the furthest that policies would take the pilot's mean, in its standard deviations.
func (g *Guide) shift(policies []policy) (furthest float64) {
	u := make([]float64, len(policies[0].before))
	for _, p := range policies {
		noise := slices.Clone(p.offset)
		addScaled(noise, -1, p.gain.apply(u))
		next := p.unpushed()
		for j, v := range p.root.solveT(noise) {
			addScaled(next, v, p.pushT[j])
		}
		for j, v := range u {
			addScaled(next, v, p.driftT[j])
		}
		for k, v := range next {
			furthest = max(furthest, math.Abs(over(v, p.sd[k])))
		}
		u = next
	}
	return furthest
}

// Deviate readies the columns of the states before a row for LookAhead and Steer.
func (g *Guide) Deviate(row int, before [][]float64) {
	for k, mean := range g.rows[row].before {
		g.deviate(before[k], k, mean)
	}
}

// LookAhead sets out to roughly the log-likelihood of a row and the later ones, but for a
// constant. It overwrites spare.
func (g *Guide) LookAhead(row int, before [][]float64, out, spare []float64) {
	q := g.rows[row].ahead
	clear(out)
	for k, curvature := range q.curvature {
		kernel.Affine(spare, before[k], curvature[k]/2, -q.slope[k])
		addColumns(spare, curvature[:k], before)
		kernel.Mul(spare, spare, before[k])
		kernel.Sub(out, out, spare)
	}
}

// Steer turns standard normal noise into the row's, and sets out to the log of the weights
// that correct for that. It overwrites spare.
func (g *Guide) Steer(row int, before, noise [][]float64, out, spare []float64) {
	p := &g.rows[row].policy
	clear(out)
	for j := len(p.offset) - 1; j >= 0; j-- {
		x := noise[j]
		kernel.Mul(spare, x, x)
		kernel.Combine(out, out, spare, 1, 0.5, -kernel.LogOf(p.root[j][j]))
		kernel.Affine(x, x, -1, -p.offset[j])
		addColumns(x, p.gain[j], before)
		for i := j + 1; i < len(p.offset); i++ {
			addColumns(x, p.root[i][j:j+1], noise[i:])
		}
		kernel.Affine(x, x, -1/p.root[j][j], 0)
		kernel.Mul(spare, x, x)
		kernel.Combine(out, out, spare, 1, -0.5, 0)
	}
}
