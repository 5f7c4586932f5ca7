package smc

import (
	"context"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/random"
)

// understudy readies a filter, which may be nil, to do rows in the place of f.
func (f *Filter[S, Y]) understudy(u *Filter[S, Y], seed uint64) *Filter[S, Y] {
	if u == nil {
		u = &Filter[S, Y]{settings: f.settings, particles: f.particles}
		u.jobs = newJobs[S, Y]()
	}
	u.restart(f.model, seed)
	return u
}

// adopt makes copies of particles and weights the filter's own.
func (f *Filter[S, Y]) adopt(p *progress, x []S, w *weights) {
	f.progress, f.x = *p, num.Resize(f.x, len(x))
	f.w.copyFrom(w)
	if f.started {
		f.model.copy(f.x, x)
	}
}

// redo carries out an entry blindly, or else as row k of a guide. The guide's look-ahead alone
// then says when to resample, since weights without it favour the particles that lag behind.
func (f *Filter[S, Y]) redo(e entry[S, Y], k int, by *steered[S, Y]) (err error) {
	if by == nil || e.move == still {
		e.guided = e.guided && e.weigh
		_, err = f.advance(e.order)
		return err
	}
	model := f.model
	defer func() { f.model, f.lookAhead = model, false }()
	by.row, f.model.proposer, f.model.lookAheader, f.lookAhead, f.due = k, by, by, true, false
	if !e.weigh {
		f.model.absorber = nil
	}
	_, err = f.advance(order[Y]{y: e.y, move: e.move, weigh: true, guided: true})
	return err
}

// enlarge has the next move make so many particles.
func (f *Filter[S, Y]) enlarge(particles int) {
	if f.nextSize, f.due = particles, f.started; !f.started {
		f.x = num.Resize(f.x, particles*f.model.width)
		f.w.setEqual(f.partition(particles))
		f.families.cut(particles)
	}
}

// thin resamples at once. The ancestors stay those of the last move.
func (f *Filter[S, Y]) thin(particles int) {
	picks := f.sample(nil, particles, random.Derive(f.seed, forRescuing))
	f.spareX = num.Resize(f.spareX, particles*f.model.width)
	f.model.gather(f.spareX, f.x, picks)
	f.families.descend(picks, 0)
	for i, pick := range picks {
		if f.resampled {
			picks[i] = f.ancestors[pick]
		}
	}
	f.x, f.spareX, f.ancestors = f.spareX, f.x, picks
	f.w.setEqual(f.partition(particles))
	f.nextSize, f.due, f.resampled = particles, false, true
}

// A Generation is a filter's own particles at one row: see [Filter.Own].
type Generation[S any] struct {
	Step      int
	Particles []S
	Weights   []float64 // they add up to 1
	Parents   []int32   // each particle's index in the generation before
}

// appendGeneration adds the particles after an order, and keeps only the most recent.
func (f *Filter[S, Y]) appendGeneration(list []Generation[S], m move, most int) []Generation[S] {
	g := Generation[S]{Step: f.step, Particles: make([]S, len(f.x)), Weights: f.w.plain(nil), Parents: make([]int32, f.w.n)}
	f.model.copy(g.Particles, f.x)
	for i := range g.Parents {
		if g.Parents[i] = int32(i); f.resampled {
			g.Parents[i] = f.ancestors[i]
		}
	}
	if m == still && len(list) > 0 {
		list = list[:len(list)-1]
	}
	if list = append(list, g); len(list) > most {
		list[0], list = Generation[S]{}, list[1:]
	}
	return list
}

// OnRescue has the filter call redone with the generations that a rescue has put in the place of
// its latest ones, up to so many. Whatever keeps the filter's history needs them.
func (f *Filter[S, Y]) OnRescue(most int, redone func([]Generation[S])) {
	if f.rescuer != nil {
		f.rescuer.listened, f.rescuer.listener = most, redone
	}
}

// Foresee takes new particles through all the rows that the filter has stepped through, steered
// by the later rows as well as the earlier, and hands on each generation. A smoother finds among
// them the states that the filter had no reason to visit. It passes over the measurement of a row
// that is not weighed. It reports false if it finds no guide, or if the filter makes no rescues.
func (f *Filter[S, Y]) Foresee(ctx context.Context, rows []Y, weighed []bool, each func(Generation[S])) bool {
	if f.rescuer == nil || !f.watches() || len(f.model.numbers) > maxSteered || len(rows) != f.step+1 {
		return false
	}
	s := &stretch[S, Y]{model: &f.model, axes: f.model.numbers}
	for t, y := range rows {
		s.entries = append(s.entries, entry[S, Y]{order: order[Y]{y: y, move: initial + move(min(t, 1)), weigh: weighed[t]}, step: t})
	}
	u := f.understudy(nil, random.Derive(f.seed, forRescuing))
	g, variance := newPilot(s, u, random.Derive(u.seed, forRescuing)).learn()
	if g == nil || !worthFollowing(variance, len(rows)) {
		return false
	}
	by := &steered[S, Y]{stretch: s, guide: g}
	for t, e := range s.entries {
		if ctx.Err() != nil || u.redo(e, t, by) != nil {
			return false
		}
		each(u.appendGeneration(nil, e.move, 1)[0])
	}
	return !f.hasMassBeyond(u, nil)
}
