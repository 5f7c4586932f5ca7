package draw

import "github.com/kish-smc/kish/internal/kernel"

// Both schemes lay the particles end to end on [0, n), each as long as its expected number
// of children, and give slot j the one under a point in [j, j+1). They write each particle
// to the slot where its children would start; one without children is overwritten by the
// next, and a running maximum fills the gaps. No branch depends on the weights.

func (p *Plan) settleStrata(last int) {
	at, slot := 0.0, 0
	if p.scheme == Systematic {
		at = 1 - kernel.Unit(p.key) // ⌊c + 1 − u⌋ of the points j + u lie below c
	}
	for b := range p.blocks {
		s := &p.blocks[b]
		s.first, s.stratum = slot, int(at)
		s.start = at - float64(s.stratum)
		at += s.mass
		slot = int(at)
		if p.scheme == Stratified {
			slot += p.pointBelow(uint64(slot), uint64((at-float64(slot))*(1<<52)), 52)
		}
		if b >= last || slot > p.n { // the running sum may miss n by rounding
			slot = p.n
		}
		s.end = slot
	}
}

func systematic(slots []int32, q []uint64, total uint64, shift uint, s *share, first int) {
	start := uint64(s.start * float64(uint64(1)<<shift))
	// Nothing follows the last particles to overwrite them, so drop those without children.
	for end := start + total; len(q) > 1; q = q[:len(q)-1] {
		weight := q[len(q)-1]
		if end -= weight; weight > 0 && int(end>>shift) < len(slots) {
			break
		}
	}
	clear(slots)
	kernel.Mark(slots, q, start, shift, first)
	kernel.RunningMax(slots)
}

// pointBelow is 1 if a stratum's point lies below a fraction of shift bits, and else 0.
// Points are hashed from their index, so two blocks that share a stratum agree on it.
func (p *Plan) pointBelow(stratum, fraction uint64, shift uint) int {
	return int((kernel.Hash(p.key, stratum)>>((64-shift)&63) - fraction) >> 63)
}

func (p *Plan) stratified(slots []int32, q []uint64, shift uint, s *share, first int) {
	for q[len(q)-1] == 0 {
		q = q[:len(q)-1]
	}
	clear(slots)
	at, slot, mask := uint64(s.start*float64(uint64(1)<<shift)), 0, uint64(1)<<shift-1
	stratum := uint64(s.stratum)
	for i, weight := range q {
		slots[slot] = int32(first + i)
		at += weight
		here := stratum + at>>(shift&63)
		slot = max(int(here)+p.pointBelow(here, at&mask, shift)-s.first, 0)
		if slot >= len(slots) {
			break
		}
	}
	kernel.RunningMax(slots)
}
