package draw

import (
	"math/bits"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// Tally sets aside the ⌊n·w⌋ children that residual resampling gives for certain.
func (p *Plan) Tally(ws *Workspace, block int, w []float64) {
	s := &p.blocks[block]
	q, total, shift := p.quantize(ws, s, w)
	var certain uint64
	for _, expected := range q {
		certain += expected >> (shift & 63)
	}
	s.certain, s.mass = int(certain), float64(total-certain<<shift)/float64(uint64(1)<<shift)
}

// settleDraws shares the uncertain children among the blocks, by conditional binomials.
func (p *Plan) settleDraws(ws *Workspace, last int) {
	left, later := p.n, 0.0
	for b := len(p.blocks) - 1; b >= 0; b-- {
		s := &p.blocks[b]
		left -= s.certain
		later += s.mass
		s.start = later
	}
	g, slot := ws.generator(p.key, len(p.blocks)), 0
	for b := range p.blocks {
		s, drawn := &p.blocks[b], left
		if b < last {
			drawn = int(Binomial(g, float64(left), s.mass/s.start))
		}
		s.first, s.end = slot, slot+s.certain+drawn
		left, slot = left-drawn, s.end
	}
}

// keepWholes gives each particle its certain children, and leaves the fractions in q.
func keepWholes(slots []int32, q []uint64, shift uint, first int) {
	clear(slots)
	slot := uint64(0)
	for i, expected := range q {
		if slot < uint64(len(slots)) {
			slots[slot] = int32(first + i)
		}
		slot += expected >> (shift & 63)
		q[i] = expected & (1<<(shift&63) - 1)
	}
	kernel.RunningMax(slots)
}

// multinomial fills slots with independent draws in proportion to q, which it overwrites.
// A guide table (Chen and Asau 1974) starts each search next to its answer.
func (ws *Workspace) multinomial(slots []int32, q []uint64, g *kernel.Generator, first int) {
	if len(slots) == 0 {
		return
	}
	var total uint64
	for _, weight := range q {
		total += weight
	}
	// Cell c guides to the first particle that reaches into it.
	shift := uint(max(bits.Len64(total)-bits.Len(uint(len(q)))-1, 0))
	ws.guide = num.Resize(ws.guide, int(total>>shift)+2)
	guide := ws.guide
	clear(guide)
	kernel.Mark(guide, q, 1<<shift-1, shift, 0)
	kernel.RunningMax(guide)
	total = 0
	for i, weight := range q {
		total += weight
		q[i] = total
	}
	for len(slots) > 0 {
		uniforms := g.Uniforms(min(len(slots), kernel.Chunk))
		for k, u := range uniforms {
			point := min(uint64(int64(u*float64(int64(total)))), total-1)
			i := uint64(guide[point>>(shift&63)])
			i += (q[i] - 1 - point) >> 63
			for q[i] <= point {
				i++
			}
			slots[k] = int32(first) + int32(i)
		}
		slots = slots[len(uniforms):]
	}
}
