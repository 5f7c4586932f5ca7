package smc

import (
	"unsafe"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// Streams are keyed by the seed, one of these, a count of operations and the block.
const (
	forMoving uint64 = iota + 0x6b697368 // apart from the small indices that users derive with
	forWeighing
	forResampling
	forLookingAhead
	forAbsorbing
	forSimulating
	forChecking
	forForecasting
	forRescuing
	forDrawing
)

// A pass is one visit to every block: gather, move, weigh and reduce it while it is hot.
// New weights go to the spare buffer.
type pass[S, Y any] struct {
	partition
	order[Y]
	step     int
	from, to []S
	gather   bool    // by the ancestors, which leaves equal weights
	propose  bool    // the move also weighs
	correct  bool    // divide by the ancestor's look-ahead
	renewed  bool    // the families were cut afresh
	inject   float64 // the fraction of particles to replace

	moveKey, weighKey uint64
}

func (p *pass[S, Y]) inSpare() bool { return &p.to[0] != &p.from[0] }

func (f *Filter[S, Y]) passBlock(wk *worker, block, next int) {
	p, m := &f.pass, &f.model
	first, end := p.span(block)
	x, out := p.to[first*m.width:end*m.width:end*m.width], wk.increments(end-first)
	switch {
	case p.gather:
		m.gather(x, p.from, f.ancestors[first:end])
	case p.move == initial:
		clear(x)
	case p.inSpare():
		m.copy(x, p.from[first*m.width:])
	}
	if p.move != still {
		b := wk.begin(p.step, p.moveKey, block)
		f.expect(wk, next)
		if p.gather && f.jitter != nil {
			f.jitter.spread(m, b, x)
		}
		if f.moveBlock(b, x, out); p.inject > 0 {
			f.injection.replace(p, m, b, x, out)
		}
		if wk.moved.note(first+b.failed, b.err); b.err != nil {
			return
		}
		if f.reference.set && end == p.n {
			m.copy(x[len(x)-m.width:], f.reference.x)
		}
	}
	if !p.weigh {
		return
	}
	if !p.propose {
		b := wk.begin(p.step, p.weighKey, block)
		m.LogLikelihood(b, p.y, x, out)
		wk.weighed.note(first+b.failed, b.err)
	}
	if p.correct {
		for i, parent := range f.ancestors[first:end] {
			out[i] -= f.ahead[parent]
		}
	}
	if p.gather {
		wk.reweigh(&f.spareW, block, next, out, nil, f.ancestors)
	} else {
		wk.reweigh(&f.spareW, block, next, out, &f.w, nil)
	}
}

// expect has the states that a block will read and write fetched while noise is drawn.
func (f *Filter[S, Y]) expect(wk *worker, block int) {
	p, width := &f.pass, f.model.width
	first, end := p.span(block)
	source := first
	if p.gather {
		source = int(f.ancestors[first])
	}
	from, to := &p.from[source*width], &p.to[first*width]
	wk.generator().Expect(unsafe.Pointer(from), unsafe.Pointer(to), (end-first)*width*int(unsafe.Sizeof(*to)))
}

func (f *Filter[S, Y]) moveBlock(b *Block, x []S, out []float64) {
	b.ctx = f.model.ctx
	switch p, m := &f.pass, &f.model; {
	case p.propose && p.move == initial:
		m.proposer.ProposeInit(b, p.y, x, out)
	case p.propose:
		m.proposer.Propose(b, p.y, x, out)
	default:
		m.moveBy(b, p.order, x)
	}
}

// weighAhead puts the auxiliary filter's first-stage weights in the spare buffer.
func (f *Filter[S, Y]) weighAhead() outcome {
	f.ahead = num.Resize(f.ahead, f.w.n)
	return f.reweigh(f.w.partition, f.jobs.lookAhead)
}

func (f *Filter[S, Y]) lookAheadBlock(wk *worker, block, next int) {
	first, end := f.w.span(block)
	b, out := wk.begin(f.pass.step, kernel.Hash(f.pass.weighKey, forLookingAhead), block), wk.increments(end-first)
	f.model.lookAheader.LookAhead(b, f.pass.y, f.states(block), out)
	wk.weighed.note(first+b.failed, b.err)
	copy(f.ahead[first:end], out)
	wk.reweigh(&f.spareW, block, next, out, &f.w, nil)
}

func (f *Filter[S, Y]) absorbBlock(wk *worker, block, _ int) {
	first, _ := f.w.span(block)
	b := wk.begin(f.step, kernel.Hash(f.pass.weighKey, forAbsorbing), block)
	f.model.absorber.Absorb(b, f.pass.y, f.states(block))
	wk.moved.note(first+b.failed, b.err)
}

// states returns one block of the current particles.
func (f *Filter[S, Y]) states(block int) []S {
	first, end := f.w.span(block)
	return f.x[first*f.model.width : end*f.model.width : end*f.model.width]
}
