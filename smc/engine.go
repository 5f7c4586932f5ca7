package smc

import (
	"unsafe"

	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/smc/random"
)

// An engine is a filter's working memory. Nothing in it outlasts a call that returns.
type engine[S, Y any] struct {
	pool     *parallel.Pool
	crew     []*worker
	dispatch parallel.Task
	job      job[S, Y]
	jobs     jobs[S, Y]
	pass     pass[S, Y]
	panicked StepError // the filter's error, should a job not return
	ahead    []float64 // log look-aheads of the particles
	resampling
}

// A job is what a worker does to one block.
type job[S, Y any] func(f *Filter[S, Y], wk *worker, block, next int)

// jobs holds the engine's, because making a function value of a generic method allocates.
type jobs[S, Y any] struct {
	pass, lookAhead, absorb, tally, spawn, normalize, summarize, measure job[S, Y]
}

func newJobs[S, Y any]() jobs[S, Y] {
	return jobs[S, Y]{
		pass:      (*Filter[S, Y]).passBlock,
		lookAhead: (*Filter[S, Y]).lookAheadBlock,
		absorb:    (*Filter[S, Y]).absorbBlock,
		tally:     (*Filter[S, Y]).tallyBlock,
		spawn:     (*Filter[S, Y]).spawnBlock,
		normalize: (*Filter[S, Y]).normalizeBlock,
		measure:   (*Filter[S, Y]).measureComponent,
		summarize: (*Filter[S, Y]).summarizeComponent,
	}
}

// A worker is one goroutine's scratch memory.
type worker struct {
	block          Block
	out, column    []float64
	workspace      draw.Workspace
	moved, weighed failure
	_              [64]byte // keeps workers on separate cache lines
}

// partition cuts particles into blocks that fit an L1 cache. It never asks the hardware,
// since the blocks decide the random draws.
func (f *Filter[S, Y]) partition(particles int) partition {
	size := f.blockSize
	if size == 0 {
		var state S
		for size = 1024; size > 64 && size*f.model.width*int(unsafe.Sizeof(state)) > 32<<10; {
			size /= 2
		}
	}
	return partition{particles, min(size, MaxParticles)}
}

// hire makes sure of enough workers for the blocks, and returns how many to use.
func (f *Filter[S, Y]) hire(blocks int) int {
	if f.blockSize == 0 {
		blocks /= 2 // handing over one cheap block costs as much as doing it
	}
	wanted := max(min(f.workers, blocks), 1)
	if wanted > len(f.crew) {
		for len(f.crew) < wanted {
			f.crew = append(f.crew, &worker{block: Block{stream: new(random.Stream)}})
		}
		f.pool = parallel.New(wanted)
		f.dispatch = func(k, block, next int) { f.job(f, f.crew[k], block, next) }
	}
	return wanted
}

// run does a job on every block, and returns the failures of moving and of weighing.
func (f *Filter[S, Y]) run(p partition, do job[S, Y]) (moved, weighed failure) {
	return f.runOn(f.hire(p.blocks()), p.blocks(), do)
}

func (f *Filter[S, Y]) runOn(workers, count int, do job[S, Y]) (moved, weighed failure) {
	before := f.err
	for _, wk := range f.crew {
		if wk.moved.err != nil || wk.weighed.err != nil {
			wk.moved, wk.weighed = failure{}, failure{}
		}
	}
	f.panicked = StepError{Step: f.step, Particle: -1, Fatal: true, Err: errPanicked}
	f.job, f.err = do, &f.panicked
	f.pool.Run(workers, count, f.dispatch)
	f.err = before
	for _, wk := range f.crew {
		moved.note(wk.moved.particle, wk.moved.err)
		weighed.note(wk.weighed.particle, wk.weighed.err)
	}
	return moved, weighed
}

// begin readies the worker's Block for one call of a model.
func (wk *worker) begin(step int, key uint64, block int) *Block {
	wk.block.Reset(step)
	wk.block.stream.Seed(key, uint64(block))
	return &wk.block
}

// generator returns the one field of the block's stream, which is hidden from models.
func (wk *worker) generator() *kernel.Generator {
	return (*kernel.Generator)(unsafe.Pointer(wk.block.stream))
}

// increments lends room for a block's log weights.
func (wk *worker) increments(n int) []float64 {
	if n > len(wk.out) {
		wk.out = make([]float64, (n+63)&^63)
	}
	return wk.out[:n:n]
}

func (wk *worker) reweigh(w *weights, block, next int, increments []float64, prior *weights, ancestors []int32) {
	if bad := w.setBlock(block, next, increments, prior, ancestors); bad >= 0 {
		wk.weighed.note(bad, errNotANumber)
	}
}
