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
	radius  float64 // how far a step may take the pilot, in its standard deviations
	step    float64 // how far the latest did
	scratch []float64
}

type row struct {
	policy
	next       local     // from the latest pilot
	start, gap []float64 // of a Laplace approximation: the move's offset, and the same between centres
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
		if whole, g.step = power == 1, g.shift(policies); g.step <= g.radius || power < 1e-9 {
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

// Retreat takes a shorter step than the latest, from a clone of the guide as it was before that.
// It reports false if there is no step left to shorten.
func (g *Guide) Retreat(before *Guide) bool {
	const shortest = 0.1
	if !(g.step > shortest) {
		return false
	}
	copy(g.rows, before.rows)
	g.radius = min(g.radius, g.step) / 2
	g.Improve()
	return true
}

// solve runs the backward recursion, on a blend of each row's new fit and its old one.
func (g *Guide) solve(policies []policy, power float64) {
	d := len(g.angles)
	ahead, none := flat(d), make([]float64, d)
	for t, r := range slices.Backward(g.rows) {
		p := r.next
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
		rest := newPolicy(local{}, len(p.restT), d)
		value.integrate(p.restT, rest.root, rest.gain, rest.offset)
		policies[t] = newPolicy(p, len(p.pushT), len(p.driftT))
		policies[t].learn(value, p.unpushed(), zeros(len(p.pushT)+1, d))
		ahead = policies[t].ahead
	}
}

func newPolicy(l local, noises, before int) policy {
	return policy{l, zeros(noises, noises), zeros(noises, before), make([]float64, noises), flat(before)}
}

// learn sets the policy, given the log-likelihood of its row and the later ones by the state
// after, which it overwrites. It needs a row of work for each noise, and one more.
func (p *policy) learn(value quadratic, unpushed []float64, work matrix) {
	gain, pulled := work[1:], work[0]
	value.integrate(p.pushT, p.root, gain, p.offset)
	for j := range p.offset {
		p.offset[j] -= dot(gain[j], unpushed)
		p.driftT.applyTo(p.gain[j], gain[j])
	}
	for i, row := range value.curvature {
		value.slope[i] -= dot(row, unpushed)
	}
	p.driftT.applyTo(p.ahead.slope, value.slope)
	for i, column := range p.driftT {
		value.curvature.applyTo(pulled, column)
		p.driftT.applyTo(p.ahead.curvature[i], pulled)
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
func (q quadratic) integrate(pushT, root, gain matrix, offset []float64) {
	for j, column := range pushT {
		q.curvature.applyTo(gain[j], column)
		pushT[:j+1].applyTo(root[j], gain[j])
		root[j][j]++
		offset[j] = dot(column, q.slope)
	}
	root.cholesky().solve(offset)
	for j, factors := range root {
		own := gain[j]
		for i, factor := range factors[:j] {
			addScaled(own, -factor, gain[i])
		}
		for i, v := range own {
			own[i] = over(v, factors[j])
		}
		addScaled(q.slope, -offset[j], own)
		for i, v := range own {
			addScaled(q.curvature[i], -v, own)
		}
	}
}

// follow sets next to where the policy takes a particle at u, on average. It overwrites noise.
func (p *policy) follow(next, u, unpushed, noise []float64) {
	for j, offset := range p.offset {
		noise[j] = offset - dot(p.gain[j], u)
	}
	copy(next, unpushed)
	for j, v := range p.root.solveT(noise[:len(p.offset)]) {
		addScaled(next, v, p.pushT[j])
	}
	for j, column := range p.driftT {
		addScaled(next, u[j], column)
	}
}

// shift returns the furthest that policies would take the pilot's mean, in its standard deviations.
func (g *Guide) shift(policies []policy) (furthest float64) {
	u := make([]float64, len(policies[0].before))
	for _, p := range policies {
		next := p.unpushed()
		p.follow(next, u, next, make([]float64, len(p.offset)))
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
		scale := 1 / p.root[j][j]
		kernel.Mul(spare, x, x)
		kernel.Combine(out, out, spare, 1, 0.5, kernel.LogOf(scale))
		kernel.Affine(x, x, scale, scale*p.offset[j])
		for k, gain := range p.gain[j] {
			if gain != 0 {
				kernel.Combine(x, x, before[k], 1, -scale*gain, 0)
			}
		}
		for i := j + 1; i < len(p.offset); i++ {
			kernel.Combine(x, x, noise[i], 1, -scale*p.root[i][j], 0)
		}
		kernel.Mul(spare, x, x)
		kernel.Combine(out, out, spare, 1, -0.5, 0)
	}
}
