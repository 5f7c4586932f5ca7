package vm

import "slices"

// allocate shares out vector registers by linear scan, so that a block's working set stays
// in the first-level cache. A result takes the place of an argument that is not needed
// again, so a simple step runs in place in the state, if that is writable.
func (p *Program) allocate(writable bool) {
	dying := p.lastUses()
	physical := map[ref]ref{home: home}
	var free []ref
	release := func(at int) {
		for _, r := range slices.Backward(dying[at]) {
			if r != home || writable {
				free = append(free, physical[r])
			}
		}
	}
	stepped := p.stepped()
	take := func(r ref) ref {
		for k, register := range slices.Backward(free) {
			if register != home || !stepped[r] {
				free = slices.Delete(free, k, k+1)
				return register
			}
		}
		p.vectors++
		return ^ref(p.vectors - 1)
	}
	p.vectors = 1
	for at := range p.code {
		in := &p.code[at]
		overlaps := in.code != draw && in.code != density && in.code != split // each may write before it has read all
		if overlaps {
			release(at)
		}
		for _, r := range in.refs() {
			if _, placed := physical[*r]; r.isVector() && !placed {
				physical[*r] = take(*r)
			}
		}
		if !overlaps {
			release(at)
		}
		for _, r := range in.refs() {
			if r.isVector() {
				*r = physical[*r]
			}
		}
	}
}

// stepped finds the registers that steps touch. They need padding, which the state lacks.
func (p *Program) stepped() map[ref]bool {
	touched := map[ref]bool{}
	for _, in := range p.code {
		for _, r := range in.refs() {
			touched[*r] = touched[*r] || in.code == step
		}
	}
	return touched
}

func (in *instruction) refs() [6]*ref {
	return [6]*ref{&in.args[0], &in.args[1], &in.args[2], &in.args[3], &in.args[4], &in.dst}
}

// lastUses lists, for each instruction, the vectors that are not read after it. One that a
// loop takes from outside lives until that loop ends.
func (p *Program) lastUses() [][]ref {
	defined, last := map[ref]int{home: -1}, map[ref]int{}
	var loops []int // where the open ones begin, outermost first
	for at := range p.code {
		in := &p.code[at]
		switch in.code {
		case loopBegin:
			loops = append(loops, at)
		case loopEnd:
			loops = loops[:len(loops)-1]
		}
		for _, r := range in.refs() {
			if _, ok := defined[*r]; !ok {
				if defined[*r] = at; in.code != split { // some of whose results are never read
					continue
				}
			}
			last[*r] = max(last[*r], at)
			if k := slices.IndexFunc(loops, func(begin int) bool { return begin > defined[*r] }); k >= 0 {
				last[*r] = max(last[*r], loops[k]+p.code[loops[k]].index)
			}
		}
	}
	dying := make([][]ref, len(p.code))
	for at := len(p.code) - 1; at >= 0; at-- {
		for _, r := range p.code[at].refs() {
			if end, ok := last[*r]; ok && r.isVector() {
				dying[end] = append(dying[end], *r)
				delete(last, *r)
			}
		}
	}
	return dying
}
