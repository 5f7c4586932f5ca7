package smc

import (
	"context"
	"slices"

	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/smc/random"
)

// A Block is what a model's method gets beside its particles, so that the model can be
// stateless and allocate nothing. It is valid until the method returns.
type Block struct {
	stream  *random.Stream
	step    int
	scratch []float64
	lent    int
	lists   [][]float64 // lent by columns
	failed  int
	err     error
	tape    draw.Tape
	ctx     context.Context // nil if nothing can interrupt
}

// NewBlock returns a block at step 0, for calling a model's methods outside a filter.
func NewBlock(seed uint64) *Block { return &Block{stream: random.New(seed)} }

// Reset readies a block from [NewBlock] for another call, at the given step. It takes back
// the scratch slices and forgets a failure. The random stream goes on.
func (b *Block) Reset(step int) { b.step, b.lent, b.lists, b.err = step, 0, b.lists[:0], nil }

// Step returns the number of the row, from 0: how many moves lead up to it.
func (b *Block) Step() int { return b.step }

// Rand returns the block's random stream. Taking all randomness from it is what makes a
// run repeat.
func (b *Block) Rand() *random.Stream { return b.stream }

// Scratch lends n numbers with arbitrary contents. Each call gives different memory.
func (b *Block) Scratch(n int) []float64 {
	start := b.lent
	b.lent += (n + 7) &^ 7 // whole cache lines
	if b.lent > len(b.scratch) {
		b.scratch = make([]float64, max(b.lent, 2*len(b.scratch), 64))
	}
	return b.scratch[start : start+n : start+n]
}

// columns lends so many slices of n numbers.
func (b *Block) columns(count, n int) [][]float64 {
	for range count {
		b.lists = append(b.lists, b.Scratch(n))
	}
	return slices.Clip(b.lists[len(b.lists)-count:])
}

// Fail reports that the method cannot deal with particle i of the block. The filter
// returns a [*StepError] that wraps err, for the lowest particle that failed.
func (b *Block) Fail(i int, err error) {
	if err != nil && (b.err == nil || i < b.failed) {
		b.failed, b.err = i, err
	}
}

// Interrupted reports whether the context of [Filter.SetContext] has ended, and if so fails the
// block. A move that takes many substeps asks between them, and returns.
func (b *Block) Interrupted() bool {
	if b.ctx == nil || b.ctx.Err() == nil {
		return false
	}
	b.failed, b.err = 0, b.ctx.Err()
	return true
}

// Err returns the error that [Block.Fail] has kept, or nil.
func (b *Block) Err() error { return b.err }
