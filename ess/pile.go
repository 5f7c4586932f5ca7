package ess

import (
	"iter"
	"runtime/debug"
)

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

// drain empties the pile into a slice, by pairs of old and new positions. It is nil if the pile is empty.
func (p *pile[T]) drain(places iter.Seq2[int, int]) []T {
	if p.len == 0 {
		return nil
	}
	x := make([]T, p.len)
	for i, place := range places {
		x[place] = *p.at(i)
	}
	*p = pile[T]{}
	releaseMemory(len(x))
	return x
}

// releaseMemory hands back what an earlier stage dropped, before a new one allocates as
// much again. The collector alone would wait until the heap had doubled.
func releaseMemory(rows int) {
	if rows > 1e6 {
		debug.FreeOSMemory()
	}
}
