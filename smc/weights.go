package smc

import (
	"math"
	"slices"
	"unsafe"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// A partition cuts n particles into blocks.
type partition struct{ n, size int }

func (p partition) blocks() int { return (p.n + p.size - 1) / p.size }

func (p partition) span(block int) (first, end int) {
	return block * p.size, min((block+1)*p.size, p.n)
}

// weights keeps each log weight relative to the largest in its block, so that a block is
// weighed in one visit and nothing underflows. Particle i of block b has the normalised
// weight exp(logw[i] + offsets[b] − logTotal).
type weights struct {
	partition
	logw          []float64
	relative      []float64 // exp(logw), or nil if it was not kept
	offsets       []float64 // the largest is 0
	factors       []float64 // exp(offsets)
	sums, squares []float64 // of exp(logw) in each block
	logTotal, ess float64
	equal         bool // then the slices are stale, which saves a pass after resampling
}

func (w *weights) resize(p partition) {
	if w.relative = nil; w.partition == p {
		return
	}
	blocks := p.blocks()
	w.partition, w.logw = p, num.Resize(w.logw, p.n)
	w.offsets, w.factors = num.Resize(w.offsets, blocks), num.Resize(w.factors, blocks)
	w.sums, w.squares = num.Resize(w.sums, blocks), num.Resize(w.squares, blocks)
}

func (w *weights) setEqual(p partition) {
	w.resize(p)
	w.equal, w.ess, w.logTotal = true, float64(p.n), kernel.LogOf(float64(p.n))
}

// spellOut fills in the slices of equal weights.
func (w *weights) spellOut() {
	if !w.equal {
		return
	}
	clear(w.logw)
	for b := range w.offsets {
		first, end := w.span(b)
		w.offsets[b], w.factors[b], w.sums[b], w.squares[b] = 0, 1, float64(end-first), float64(end-first)
	}
	w.equal = false
}

func (w *weights) copyFrom(other *weights) {
	w.resize(other.partition)
	w.equal, w.ess, w.logTotal = other.equal, other.ess, other.logTotal
	if !w.equal {
		copy(w.logw, other.logw)
		copy(w.offsets, other.offsets)
		copy(w.factors, other.factors)
		copy(w.sums, other.sums)
		copy(w.squares, other.squares)
	}
}

// setBlock makes a block's weights those of prior, or equal ones for nil, times
// exp(increments), which it overwrites. It returns the first particle with a NaN or +Inf, or -1.
// Meanwhile it prefetches the next block's weights, and its ancestors if there are any.
func (w *weights) setBlock(block, next int, increments []float64, prior *weights, ancestors []int32) (bad int) {
	first, end := w.span(block)
	soon, _ := w.span(next)
	var top, offset float64
	ahead := unsafe.Pointer(&w.logw[soon])
	if ancestors != nil {
		ahead = unsafe.Pointer(&ancestors[soon])
	}
	if prior == nil || prior.equal {
		top = kernel.Max(increments)
	} else {
		top, offset = kernel.AddMax(increments, prior.logw[first:end]), prior.offsets[block]
		ahead = unsafe.Pointer(&prior.logw[soon])
	}
	var relative []float64
	if w.relative != nil {
		relative = w.relative[first:end]
	}
	w.offsets[block] = offset + top
	w.sums[block], w.squares[block] = kernel.Rebase(w.logw[first:end], relative, increments, top, ahead, unsafe.Pointer(&w.logw[soon]))
	if !math.IsNaN(w.sums[block]) {
		return -1
	}
	if i := slices.IndexFunc(increments, func(v float64) bool { return !(v <= math.MaxFloat64) }); i >= 0 {
		return first + i
	}
	kernel.Fill(w.logw[first:end], math.Inf(-1)) // the whole block is impossible
	kernel.Weights(relative, w.logw[first:end], nil)
	w.sums[block], w.squares[block] = 0, 0
	return -1
}

// combine joins the blocks in order, and returns the log of the total weight on the scale
// of their prior. That is -Inf if every weight is zero.
func (w *weights) combine() float64 {
	top := kernel.Max(w.offsets)
	if math.IsInf(top, -1) {
		return top
	}
	kernel.Affine(w.offsets, w.offsets, 1, -top)
	kernel.Exp(w.factors, w.offsets)
	var sum, squares float64
	for b, factor := range w.factors {
		sum = math.FMA(factor, w.sums[b], sum)
		squares = math.FMA(factor*factor, w.squares[b], squares)
	}
	w.equal, w.logTotal, w.ess = false, kernel.LogOf(sum), min(max(sum/squares*sum, 1), float64(w.n))
	return top + w.logTotal
}

// logNormalized writes one block's normalised log weights to its part of dst.
func (w *weights) logNormalized(dst []float64, block int) []float64 {
	first, end := w.span(block)
	if dst = dst[first:end]; w.equal {
		kernel.Fill(dst, -w.logTotal)
	} else {
		kernel.Affine(dst, w.logw[first:end], 1, w.offsets[block]-w.logTotal)
	}
	return dst
}

// ofBlock returns a block's weights relative to its largest, in room unless they were kept.
func (w *weights) ofBlock(room []float64, block, next int) []float64 {
	first, end := w.span(block)
	if w.relative != nil {
		return w.relative[first:end]
	}
	soon, _ := w.span(next)
	kernel.Weights(room, w.logw[first:end], w.logw[soon:])
	return room
}

// normalized writes one block's normalised weights to its part of dst.
func (w *weights) normalized(dst []float64, block int) {
	first, end := w.span(block)
	if dst = dst[first:end]; w.equal {
		kernel.Fill(dst, 1/float64(w.n))
	} else {
		kernel.ScaleWeights(dst, w.ofBlock(dst, block, block), kernel.ExpOf(w.offsets[block]-w.logTotal))
	}
}

// plain returns all the normalised weights, in dst.
func (w *weights) plain(dst []float64) []float64 {
	dst = num.Resize(dst, w.n)
	for block := range w.blocks() {
		w.normalized(dst, block)
	}
	return dst
}

// A keeper has a step keep its weights' exponentials for a caller that read the last ones, since
// such a caller reads them at every row. That never changes a result.
type keeper struct {
	room   []float64
	wanted bool
}

// pass hands the room from the weights that have it to those about to be made.
func (k *keeper) pass(from, to *weights) {
	if k.wanted {
		k.room = num.Resize(k.room, to.n)
		from.relative, to.relative = nil, k.room
	}
}
