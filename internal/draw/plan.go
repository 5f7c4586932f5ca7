package draw

import (
	"math"
	"math/bits"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// A Scheme is a way to resample (Douc, Cappé and Moulines 2005).
type Scheme int

// Package resample gives users these values.
const (
	Systematic Scheme = iota
	Stratified
	Multinomial
	Residual
)

// A Plan is one resampling. It settles, from the blocks' totals alone, which slots each
// block's children take, so the blocks can fill them in any order, or at once.
//
// Call Begin; for Residual, Tally on each block; then Settle, and
// Spawn on each block. The zero value is ready, and its memory is reused.
type Plan struct {
	scheme Scheme
	n      int
	key    uint64
	blocks []share
}

// A share is what falls to one block.
type share struct {
	scale      float64 // expected children per unit of the block's weights
	mass       float64 // expected children, or those left to chance after a Tally
	start      float64 // where the block starts within its first stratum
	stratum    int
	certain    int // children that a Tally has settled
	first, end int // slots
}

// A Workspace is one goroutine's scratch memory. The zero value is ready.
type Workspace struct {
	fixed []uint64
	guide []int32
	g     *kernel.Generator
}

func (ws *Workspace) generator(key uint64, block int) *kernel.Generator {
	if ws.g == nil {
		ws.g = new(kernel.Generator)
	}
	ws.g.Seed(kernel.Hash(key, uint64(block)))
	return ws.g
}

// Begin plans n children. The weights of block b add up to sums[b], and count factors[b]
// times. All the randomness comes from key.
func (p *Plan) Begin(scheme Scheme, n int, sums, factors []float64, key uint64) {
	p.scheme, p.n, p.key, p.blocks = scheme, n, key, num.Resize(p.blocks, len(sums))
	var total float64
	for b, sum := range sums {
		total = math.FMA(sum, factors[b], total)
	}
	for b, sum := range sums {
		scale := factors[b] / total * float64(n)
		p.blocks[b] = share{scale: scale, mass: scale * sum}
	}
}

// Settle gives each block its slots.
func (p *Plan) Settle(ws *Workspace) {
	last := len(p.blocks) - 1
	for last > 0 && p.blocks[last].mass == 0 {
		last--
	}
	if p.scheme == Systematic || p.scheme == Stratified {
		p.settleStrata(last)
	} else {
		p.settleDraws(ws, last)
	}
}

// Childless reports whether a block has no slots, and so needs no Spawn.
func (p *Plan) Childless(block int) bool { return p.blocks[block].first == p.blocks[block].end }

// Spawn fills a block's slots of ancestors. Its weights are w, and its particles count
// from first.
func (p *Plan) Spawn(ws *Workspace, ancestors []int32, block, first int, w []float64) {
	s := &p.blocks[block]
	slots := ancestors[s.first:s.end]
	if len(slots) == 0 {
		return
	}
	q, total, shift := p.quantize(ws, s, w)
	switch {
	case total == 0: // a negligible block that rounding has given a slot
		heaviest := int32(first + slices.Index(w, slices.Max(w)))
		for i := range slots {
			slots[i] = heaviest
		}
	case p.scheme == Systematic:
		systematic(slots, q, total, shift, s, first)
	case p.scheme == Stratified:
		p.stratified(slots, q, shift, s, first)
	case p.scheme == Multinomial:
		ws.multinomial(slots, q, ws.generator(p.key, block), first)
	default:
		keepWholes(slots[:s.certain], q, shift, first)
		ws.multinomial(slots[s.certain:], q, ws.generator(p.key, block), first)
	}
}

// Sort puts in order the ancestors that Spawn has given a block of so many particles.
func (p *Plan) Sort(ws *Workspace, ancestors []int32, block, first, size int) {
	slots := ancestors[p.blocks[block].first:p.blocks[block].end]
	counts := num.Resize(ws.guide, size)
	clear(counts)
	for _, parent := range slots {
		counts[int(parent)-first]++
	}
	// Each parent marks its first slot, and the marks are carried forward, with no branch to mispredict.
	clear(slots)
	at := 0
	for k := 0; at < len(slots); k++ {
		slots[at] = int32(first + k)
		at += int(counts[k])
	}
	for i := 1; i < len(slots); i++ {
		slots[i] = max(slots[i], slots[i-1])
	}
	ws.guide = counts
}

// quantize returns the expected numbers of children in fixed point, with shift bits after
// the point. Running sums of those are exact and take one cycle each.
func (p *Plan) quantize(ws *Workspace, s *share, w []float64) (q []uint64, total uint64, shift uint) {
	ws.fixed = num.Resize(ws.fixed, len(w))
	bound := s.scale * float64(len(w)) // no weight is above 1
	shift = uint(51 - bits.Len(uint(min(bound, float64(p.n)))+2))
	scale := s.scale * float64(uint64(1)<<shift)
	if p.scheme == Residual {
		scale *= 1 + 0x1p-40 // or 49·(1/49) would floor to 0
	}
	return ws.fixed, kernel.Quantize(ws.fixed, w, scale), shift
}
