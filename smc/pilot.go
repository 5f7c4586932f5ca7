package smc

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/internal/guide"
	"github.com/kish-smc/kish/smc/internal/state"
	"github.com/kish-smc/kish/smc/weighted"
)

// A pilot is a few particles that go through a stretch again and again, to learn a guide.
type pilot[S, Y any] struct {
	*stretch[S, Y]
	size  int
	key   uint64
	block *Block
	work  int // particles × rows so far

	from       []S       // the particles before the stretch, unless it starts at the first row
	logWeights []float64 // of those
	x          []S
	logw       []float64
	startESS   float64 // the fraction of from that suits the stretch
}

// newPilot starts from the particles of f.
func newPilot[S, Y any](s *stretch[S, Y], f *Filter[S, Y], key uint64) *pilot[S, Y] {
	p := &pilot[S, Y]{stretch: s, size: max(512, 16*len(s.axes)), key: key, block: NewBlock(0), startESS: 1}
	p.x, p.logw = make([]S, p.size*s.model.width), make([]float64, p.size)
	if f.started {
		picks := f.sample(nil, min(f.w.n, 4*p.size), key)
		p.from, p.logWeights = make([]S, len(picks)*s.model.width), make([]float64, len(picks))
		s.model.gather(p.from, f.x, picks)
	}
	return p
}

// learn returns the best guide that it finds, or nil, and the variance of its log weights.
func (p *pilot[S, Y]) learn() (best *guide.Guide, lowest float64) {
	const maxRounds, goodEnough, patience, stalled = 80, 0.25, 2, 8
	angles := make([]bool, len(p.axes))
	for k, a := range p.axes {
		angles[k] = a.angle
	}
	g := guide.New(len(p.entries), angles)
	var last *guide.Guide // before the latest step
	var before score
	lowest = math.Inf(1)
	risen, rose := math.Inf(-1), 0 // the bound when it last gained, and the round
	for round, idle, whole := 0, 0, false; round < maxRounds && idle < patience && round <= rose+stalled; round++ {
		now, ok := p.sweep(g)
		if ok && now.bound > risen+2 {
			risen, rose = now.bound, round
		}
		if last != nil && (!ok || now.isBelow(before, p.size)) {
			if whole = false; !g.Retreat(last) {
				break
			}
			continue
		} else if !ok {
			break
		}
		if idle++; now.variance < 0.7*lowest || now.bound > before.bound+1 || !whole {
			idle = 0
		}
		if now.variance < lowest && round > 0 {
			best, lowest = g.Clone(), now.variance
		}
		if lowest < goodEnough || !slices.ContainsFunc(p.habits, func(h habit) bool { return h.draws > 0 }) {
			break
		}
		last, before = g.Clone(), now
		whole = g.Improve()
	}
	return best, lowest
}

// A score is the mean and variance of a pilot's log weights. The mean is a lower bound of the
// log-likelihood, which a sound step raises.
type score struct{ bound, variance float64 }

// isBelow reports whether s is clearly worse than an earlier score, from so many particles.
func (s score) isBelow(earlier score, particles int) bool {
	return s.bound < earlier.bound-2-4*math.Sqrt(earlier.variance/float64(particles))
}

// sweep takes the pilot through the rows as g steers it, and has g fit them. Every sweep has the
// same random numbers, so that the rounds settle.
func (p *pilot[S, Y]) sweep(g *guide.Guide) (_ score, ok bool) {
	b := p.block
	p.start(g)
	for t := range p.entries {
		e := &p.entries[t]
		b.Reset(e.step)
		if b.stream.Seed(p.key, uint64(t)); t == len(p.habits) {
			before := p.x[:probeSize*p.model.width]
			if e.move != initial {
				before = p.probe(0)
			}
			p.habits = append(p.habits, p.watchDraws(NewBlock(p.key), e, before))
		}
		var s guide.Sample
		if e.move != initial {
			s.Before = p.columns(b, p.x)
		}
		out := b.Scratch(p.size)
		_, s.Noise = p.steer(b, g, t, p.x, out)
		kernel.Add(p.logw, p.logw, out)
		if e.weigh && b.err == nil {
			p.model.LogLikelihood(b, e.y, p.x, out)
			kernel.Add(p.logw, p.logw, out)
			if p.habits[t].read == nil {
				p.habits[t].read = p.watchReads(e, out)
			}
			if s.LogLikelihood, s.Read = out, p.habits[t].read; p.model.absorber != nil {
				p.model.absorber.Absorb(b, e.y, p.x)
			}
		}
		p.work += p.size
		if s.After = p.columns(b, p.x); b.err != nil || !g.Fit(t, s) {
			return score{}, false
		}
	}
	// Impossible particles count as if the rest had had to make up for them.
	possible := slices.DeleteFunc(p.logw, func(v float64) bool { return !num.Finite(v) })
	lost := kernel.LogOf(float64(p.size) / float64(len(possible)))
	return score{weighted.Mean(possible, nil) - lost, weighted.Variance(possible, nil) + lost}, len(possible) > 1
}

// start picks the pilot's particles by as large a power of the look-ahead as leaves a choice.
func (p *pilot[S, Y]) start(g *guide.Guide) {
	clear(p.logw)
	if p.from == nil {
		clear(p.x)
		return
	}
	p.block.Reset(0)
	ahead := p.logWeights
	p.lookAhead(p.block, g, 0, p.from, ahead)
	size, err := ess.FromLogWeights(ahead)
	if p.startESS = size / float64(len(ahead)); err != nil {
		clear(ahead)
	}
	for least := min(p.size/4, len(ahead)/2); size < float64(least) && err == nil; size, err = ess.FromLogWeights(ahead) {
		kernel.Affine(ahead, ahead, 0.7, 0)
	}
	w, _ := ess.NormalizeLogWeights(nil, ahead)
	picks := make([]int32, p.size)
	new(draw.Sampler).Sample(picks, w, p.key)
	p.model.gather(p.x, p.from, picks)
	for i, pick := range picks {
		p.logw[i] = -kernel.LogOf(w[pick] * float64(len(w)))
	}
}

// probeSize is how many particles show a model's habits. No model draws that many numbers for
// one particle by chance.
const probeSize = 37

// probe returns copies of some of the pilot's particles, from the given one on.
func (p *pilot[S, Y]) probe(first int) []S {
	picks, x := make([]int32, probeSize), make([]S, probeSize*p.model.width)
	for i := range picks {
		picks[i] = int32((first + i*(p.size/probeSize)) % p.size)
	}
	p.model.gather(x, p.x, picks)
	return x
}

// watchReads finds the axes that change the likelihood when they are taken from other particles.
func (p *pilot[S, Y]) watchReads(e *entry[S, Y], logLikelihoods []float64) []int {
	read, b, width := []int{}, p.block, p.model.width
	others, out := p.probe(p.size/2), b.Scratch(probeSize)
	for k, a := range p.axes {
		x := p.probe(0)
		for i := a.element; i < len(x); i += width {
			state.Set(&x[i], a.field, state.Get(&others[i], a.field))
		}
		failed := b.err
		p.model.LogLikelihood(b, e.y, x, out)
		changed := b.err != failed
		for i, v := range out {
			changed = changed || v != logLikelihoods[i*(p.size/probeSize)]
		}
		if b.err = failed; changed {
			read = append(read, k)
		}
	}
	return read
}
