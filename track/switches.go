package track

import (
	"math"

	"github.com/kish-smc/kish/smc"
)

// A particle is the latest switches, and the belief that follows from all of them.
type particle struct {
	belief
	mode int
	jump float64 // the variance of a jump to this row, or 0
	wild float64 // the variance of this row's fix if it is wild, or 0
}

// switches is the text gps as a Go model that sees each fix before it draws the switches. The text
// draws them blindly, and so needs many more particles.
type switches struct{}

func (s switches) Init(b *smc.Block, r *row, x []particle) {
	for i := range x {
		x[i].belief = r.model.start()
	}
	s.Transition(b, r, x)
}

// Transition draws the mode alone, which is all that a row without a fix has.
func (switches) Transition(b *smc.Block, r *row, x []particle) {
	u := b.Rand().Float64()
	for i := range x {
		u = nextInLattice(u)
		x[i].moveBlindly(r, u)
		x[i].predict(&r.moves[x[i].mode])
	}
}

// LogLikelihood is never asked about a fix, since the filter always proposes.
func (switches) LogLikelihood(_ *smc.Block, _ *row, _ []particle, out []float64) { clear(out) }

// nextInLattice spreads uniform numbers evenly over the particles, so that a switch with a chance
// of 2% is taken by 2% of the copies of a particle, and never by none.
func nextInLattice(u float64) float64 {
	if u += math.Phi - 1; u >= 1 {
		u--
	}
	return u
}

func (p *particle) moveBlindly(r *row, u float64) {
	p.mode, p.jump, p.wild = pick([]float64{r.chance(p.mode, 0), r.chance(p.mode, 1), r.chance(p.mode, 2)}, u), 0, 0
}

// pick returns the index at which the running sum passes u, or else the last with any weight.
func pick(weights []float64, u float64) (last int) {
	for k, w := range weights {
		if w > 0 {
			if last, u = k, u-w; u < 0 {
				break
			}
		}
	}
	return last
}

func (s switches) ProposeInit(b *smc.Block, r *row, x []particle, out []float64) {
	for i := range x {
		x[i].belief = r.model.start()
	}
	s.Propose(b, r, x, out)
}

func (s switches) Propose(b *smc.Block, r *row, x []particle, out []float64) {
	if !r.present() {
		s.Transition(b, r, x)
		clear(out)
		return
	}
	u := b.Rand().Float64()
	for i := range x {
		u = nextInLattice(u)
		out[i] = math.Log(x[i].propose(b, r, u))
	}
}

// faultChances returns those of a jump and of a wild fix.
func (p *particle) faultChances(r *row) (jump, wild float64) {
	if !r.first {
		jump = r.model.jumpChance(p.wild > 0)
	}
	return jump, (1 - jump) * r.model.Wild
}

// propose moves a particle to a fix, and returns its weight.
func (p *particle) propose(b *smc.Block, r *row, u float64) float64 {
	jump, wild := p.faultChances(r)
	var good [modes]float64
	var sum, miss, variance float64
	for mode := range good {
		miss, variance = p.miss(&r.moves[mode], &r.Fix)
		good[mode] = (1 - jump - wild) * r.chance(p.mode, mode) * density(miss, variance+r.variance)
		sum += good[mode]
	}
	// Only later fixes can show a fault, above all where the prediction is vague, so some particles
	// always try one.
	doubt, least := (jump+wild)*r.wildDensity(miss, variance), 0.02
	if variance > 25*r.variance {
		least = 0.2
	}
	if doubt > 0 {
		doubt = max(doubt/(doubt+sum), least)
	}
	if u < doubt {
		return p.proposeFault(b, r, u/doubt) / doubt
	}
	p.mode, p.jump, p.wild = pick(good[:], sum*(u-doubt)/(1-doubt)), 0, 0
	p.predict(&r.moves[p.mode])
	p.update(&r.Fix, r.variance)
	return sum / (1 - doubt)
}

func (p *particle) proposeFault(b *smc.Block, r *row, u float64) float64 {
	weight, wild := p.faultChances(r)
	tried := 0.25 // the share of faults that are tried as jumps
	if weight == 0 {
		tried = 0
	}
	jumps, base := u < tried, r.variance
	if weight /= tried; !jumps {
		weight, base = wild/(1-tried), 0
	}
	p.moveBlindly(r, b.Rand().Float64())
	miss, variance := p.miss(&r.moves[p.mode], &r.Fix)
	var widths, densities [reaches]float64
	width, sum := r.variance, 0.0
	for k := range widths {
		width *= 100
		// The floor keeps a filter alive through a fix that is beyond even the last reach.
		widths[k], densities[k] = width, max(density(miss, variance+base+width), 1e-200/width)
		sum += densities[k]
	}
	width = widths[pick(densities[:], sum*b.Rand().Float64())]
	if jumps {
		p.jump = width
	} else {
		p.wild = width
	}
	p.predict(new(r.move(p.mode, p.jump)))
	p.update(&r.Fix, max(p.wild, r.variance))
	return weight * sum / reaches
}

// LookAhead spares, at a resampling, the particles whose fault the next fix bears out.
func (switches) LookAhead(_ *smc.Block, r *row, x []particle, out []float64) {
	if !r.present() {
		clear(out)
		return
	}
	// A second wild fix beside the first suits a jump, and only the third can tell. So a particle that
	// took the last for wild is given the weight that one that jumped to it could have.
	reach := r.model.VelSD * r.moves[cruising].lead
	benefit := jumpsPerWild * density(0, reach*reach+r.variance)
	for i := range x {
		p := &x[i]
		jump, wild := p.faultChances(r)
		miss, variance := p.miss(&r.moves[turning], &r.Fix)
		guess := (jump+wild)*r.wildDensity(miss, variance) + r.chance(p.mode, turning)*density(miss, variance+r.variance)
		for mode := range turning {
			miss, variance = p.miss(&r.moves[mode], &r.Fix)
			guess += r.chance(p.mode, mode) * density(miss, variance+r.variance)
		}
		if p.wild > 0 {
			guess = max(guess, benefit)
		}
		out[i] = math.Log(guess + 1e-300)
	}
}
