package track

import (
	"context"
	"math"
	"slices"

	"github.com/kish-smc/kish/smc/random"
)

const (
	paths   = 12
	window  = 2000 // rows that are smoothed at a time, so that memory does not grow
	overlap = 200  // further fixes that each window sees
)

// A generation is the filter at one row.
type generation struct {
	row       row
	ess       float64
	particles []particle
	logw      []float64
}

// Smooth returns an estimate at each fix, given the later ones too. The fixes must be in order,
// and one that is logged twice counts once.
//
// It draws paths of switches backwards, each with an information filter for the position and the
// velocity (Lindsten, Bunch, Särkkä, Schön and Godsill 2016).
func Smooth(ctx context.Context, m Model, fixes []Fix, o Options) ([]Estimate, error) {
	distinct, err := smoothDistinct(ctx, m, slices.Compact(slices.Clone(fixes)), o)
	if err != nil {
		return nil, err
	}
	estimates := make([]Estimate, len(fixes))
	for i, fix := range fixes {
		if i > 0 && fix != fixes[i-1] {
			distinct = distinct[1:]
		}
		estimates[i] = distinct[0]
	}
	return estimates, nil
}

func smoothDistinct(ctx context.Context, m Model, fixes []Fix, o Options) ([]Estimate, error) {
	f, err := NewFollower(m, o)
	if err != nil {
		return nil, err
	}
	estimates, rng := make([]Estimate, 0, len(fixes)), random.New(o.Seed, 1)
	var history []generation
	beyond := 0 // fixes in the history after its first window
	for i, fix := range fixes {
		ess, err := f.step(fix)
		if err != nil {
			return nil, err
		} else if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		history = append(history, generation{f.row, ess, append([]particle(nil), f.filter.Particles()...), f.filter.LogWeights(nil)})
		if len(history) > window && fix.present() {
			beyond++
		}
		if last := i == len(fixes)-1; last || beyond == overlap || len(history) == 10*window {
			done := window
			if last {
				done = len(history)
			} else if beyond < overlap {
				done = len(history) / 2
			}
			estimates = append(estimates, retrace(history, rng)[:done]...)
			history, beyond = append([]generation(nil), history[done:]...), 0
		}
	}
	return estimates, nil
}

// A future is the likelihood of the later fixes, given the switches of one path. On each axis it is
// exp(l·s − s·Ωs/2), where s is the position, less a centre, and the velocity.
type future struct {
	cx, cy           float64
	lx, lvx, ly, lvy float64
	omega            spread
	next             *particle // the switches at the next row
}

func retrace(history []generation, rng *random.Stream) []Estimate {
	estimates := make([]Estimate, len(history))
	n := len(history[0].particles)
	joined, weights, logw := make([]belief, n), make([]float64, n), make([]float64, n)
	var futures [paths]future
	for t := len(history) - 1; t >= 0; t-- {
		g, later := &history[t], &history[min(t+1, len(history)-1)].row
		var sum verdict
		u := rng.Float64()
		for k := range futures {
			f, top, total := &futures[k], math.Inf(-1), 0.0
			for i := range g.particles {
				p := &g.particles[i]
				weights[i], logw[i] = f.join(&joined[i], &p.belief)
				if f.next != nil {
					weights[i] *= later.switchChance(p, f.next)
				}
				if logw[i] += g.logw[i]; weights[i] > 0 && logw[i] > top {
					top = logw[i]
				}
			}
			for i := range weights {
				if weights[i] > 0 && logw[i] > top-100 {
					weights[i] *= math.Exp(logw[i] - top)
				} else {
					weights[i] = 0
				}
				total += weights[i]
			}
			for i, w := range weights {
				sum.add(w/total, &joined[i], &g.particles[i])
			}
			u = nextInLattice(u)
			i := pick(weights, u*total)
			f.stepBack(&g.row, &g.particles[i], &joined[i])
		}
		estimates[t] = sum.estimate(g.row.Fix, g.ess)
	}
	return estimates
}

// switchChance is that of the switches of next after those of p, up to a factor that p does not affect.
func (r *row) switchChance(p, next *particle) float64 {
	chance, jump := r.chance(p.mode, next.mode), r.model.jumpChance(p.wild > 0)
	switch {
	case !r.present():
		return chance
	case next.jump > 0:
		return chance * jump
	}
	return chance * (1 - jump)
}

// join sets dst to a belief given the future too. The future's likelihood is factor·exp(exponent).
func (f *future) join(dst, b *belief) (factor, exponent float64) {
	dst.spread, factor = b.shrunk(f.omega)
	x, y := b.x-f.cx, b.y-f.cy
	ox, ovx := f.omega.times(x, b.vx)
	oy, ovy := f.omega.times(y, b.vy)
	gx, gvx, gy, gvy := f.lx-ox, f.lvx-ovx, f.ly-oy, f.lvy-ovy
	dx, dvx := dst.times(gx, gvx)
	dy, dvy := dst.times(gy, gvy)
	dst.x, dst.y, dst.vx, dst.vy = b.x+dx, b.y+dy, b.vx+dvx, b.vy+dvy
	return factor, (x*(f.lx+gx) + b.vx*(f.lvx+gvx) + y*(f.ly+gy) + b.vy*(f.lvy+gvy) + gx*dx + gvx*dvx + gy*dy + gvy*dvy) / 2
}

// stepBack takes in a row under the switches of p, and moves to the row before. at is about where the vehicle is.
func (f *future) stepBack(r *row, p *particle, at *belief) {
	ox, ovx := f.omega.times(at.x-f.cx, 0)
	oy, ovy := f.omega.times(at.y-f.cy, 0)
	f.cx, f.cy, f.lx, f.lvx, f.ly, f.lvy = at.x, at.y, f.lx-ox, f.lvx-ovx, f.ly-oy, f.lvy-ovy
	if r.present() {
		precision := 1 / max(p.wild, r.variance)
		f.omega, f.lx, f.ly = f.omega.plus(spread{xx: precision}), f.lx+precision*(r.X-f.cx), f.ly+precision*(r.Y-f.cy)
	}
	m, old := r.move(p.mode, p.jump), f.omega
	o, scale := old.shrunk(m.noise)
	back := func(l, lv float64) (float64, float64) { // Fᵀ(I + ΩQ)⁻¹l, by adjugates
		a, av := old.vv*l-old.xv*lv, old.xx*lv-old.xv*l
		l, lv = scale*(l+m.noise.vv*a-m.noise.xv*av), scale*(lv+m.noise.xx*av-m.noise.xv*a)
		return l, m.lead*l + m.keep*lv
	}
	f.lx, f.lvx = back(f.lx, f.lvx)
	f.ly, f.lvy = back(f.ly, f.lvy)
	xv := m.lead*o.xx + m.keep*o.xv
	f.omega, f.next = spread{o.xx, xv, m.lead*(xv+m.keep*o.xv) + m.keep*o.vv, m.keep * o.det}, p
}
