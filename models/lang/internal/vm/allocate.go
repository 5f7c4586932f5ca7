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
	p.vectors = 1
	for at := range p.code {
		in := &p.code[at]
		overlaps := in.code != draw && in.code != density // which may have to read their arguments twice
		if overlaps {
			release(at)
		}
		if _, placed := physical[in.dst]; in.dst.isVector() && !placed {
			if len(free) == 0 {
				free = append(free, ^ref(p.vectors))
				p.vectors++
			}
			physical[in.dst], free = free[len(free)-1], free[:len(free)-1]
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
				defined[*r] = at
				continue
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
