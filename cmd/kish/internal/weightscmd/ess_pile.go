package weightscmd

import "runtime/debug"

// pile is a list that grows without copying. On ten million rows, append would hold
// several times the data in old arrays.
type pile[T any] struct {
	chunks []*[pileChunk]T
	len    int
}

const pileChunk = 1 << 14

func (p *pile[T]) add(v T) {
	if p.len%pileChunk == 0 {
		p.chunks = append(p.chunks, new([pileChunk]T))
	}
	p.len++
	*p.at(p.len - 1) = v
}

func (p *pile[T]) at(i int) *T { return &p.chunks[i/pileChunk][i%pileChunk] }

// releaseMemory hands back what an earlier stage dropped, before a new one allocates as
// much again. The collector alone would wait until the heap had doubled.
func releaseMemory(rows int) {
	if rows > 1e6 {
		debug.FreeOSMemory()
	}
}
