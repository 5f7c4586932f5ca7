package smooth

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

const (
	blockSize = 512 // paths that a worker takes at a time
	maxMoves  = 32
)

// A backwardPass extends paths from each row to the one before (Bunch and Godsill 2013).
//
// Given a path's state x′ at the later row, its earlier state should be particle i with
// probability ∝ wᵢ·p(x′ | xᵢ). Drawing that directly costs O(N) a path. But the parent of x′
// is already such a draw, so Metropolis steps from it need no burn-in, and serve only to
// part the paths that have merged. They propose j with probability wⱼ, and accept it with
// probability p(x′ | xⱼ)/p(x′ | xᵢ). One step's proposals are spread evenly over the paths, from
// a random start, so that each block of paths reads one stretch of memory. So are its uniform draws,
// which all blocks share. Each path's own draws are still uniform and independent.
type backwardPass[S, Y any] struct {
	*History[S, Y]
	frames  []*frame[S]
	later   []S // the collapsed particles of the paths, for a marginal model
	pool    *parallel.Pool
	walkers []*walker[S]
	blocks  []blockResult
	moves   int
	bars    [][]float64 // for each move, the logs of a block's uniform draws, twice over
}

type blockResult struct {
	accepted int
	err      error
}

// A walker is one goroutine's scratch memory.
type walker[S any] struct {
	block                      *smc.Block
	from, to                   []S
	proposals                  [blockSize]int32
	current, proposed, margins [blockSize]float64
	accepted                   [blockSize]int
}

func newBackwardPass[S, Y any](h *History[S, Y], frames []*frame[S]) *backwardPass[S, Y] {
	blocks := (h.options.Paths + blockSize - 1) / blockSize
	workers := min(cmp.Or(h.options.Workers, runtime.GOMAXPROCS(0)), blocks)
	p := &backwardPass[S, Y]{History: h, frames: frames, pool: parallel.New(workers), blocks: make([]blockResult, blocks), moves: cmp.Or(h.options.Moves, 4)}
	for range workers {
		p.walkers = append(p.walkers, &walker[S]{block: smc.NewBlock(0)})
	}
	return p
}

// walkBack draws paths through frames, the last of which has the given weights.
func (h *History[S, Y]) walkBack(ctx context.Context, frames []*frame[S], weights []float64) (_ *Paths[S], err error) {
	rows, count := len(frames), h.options.Paths
	// Resampling sorts the paths; in random order, any few of them are a fair sample.
	picks := h.resample(weights, count, forEnds, rows-1)
	rand.New(random.New(h.options.Seed, forOrder)).Shuffle(count, func(i, j int) { picks[i], picks[j] = picks[j], picks[i] })
	drawn, pass := make([]frame[S], rows), newBackwardPass(h, frames)
	p := &Paths[S]{template: *h.filter.SnapshotOf(nil, nil, 0), method: h.Method(), count: count, ess: make([]float64, rows)}
	p.frames = func() []frame[S] { return drawn }
	var all, counts []int32
	if h.marginal != nil {
		all, pass.later = identity(nil, count), make([]S, count*h.width)
	}
	for row, f := range slices.Backward(frames) {
		if picks, err = pass.stepBack(row, picks); cmp.Or(err, ctx.Err()) != nil {
			return nil, cmp.Or(err, ctx.Err())
		}
		if drawn[row] = (frame[S]{step: f.step, particles: f.particles, picks: picks}); h.marginal != nil {
			drawn[row].particles, drawn[row].picks = h.whole(make([]S, 0, count*h.wholeWidth), pass.later), all
		}
		counts = num.Resize(counts, len(f.parents))
		if p.ess[row] = distinct(picks, counts); h.options.Progress != nil {
			h.options.Progress(rows-row, rows)
		}
	}
	return p, nil
}

// distinct is the ESS of paths, when those that share a particle count as one heavier path.
func distinct(picks, counts []int32) float64 {
	clear(counts)
	var squares int64
	for _, index := range picks {
		squares += 2*int64(counts[index]) + 1
		counts[index]++
	}
	return float64(len(picks)) * float64(len(picks)) / float64(squares)
}

// stepBack returns the particles of the paths at a row, given those at the next, or at the last
// row its own.
func (p *backwardPass[S, Y]) stepBack(row int, later []int32) ([]int32, error) {
	picks, next := later, min(row+1, len(p.frames)-1)
	if next > row && p.frames[next].unmoved {
		picks = slices.Clone(later)
	} else if next > row {
		picks = gather(nil, p.frames[next].parents, later, 1)
	}
	if next > row && p.densities != nil {
		p.setBars(row, min(len(picks), blockSize))
	}
	p.pool.Run(len(p.walkers), len(p.blocks), func(worker, block, _ int) {
		first, end := block*blockSize, min((block+1)*blockSize, len(picks))
		w, result := p.walkers[worker], &p.blocks[block]
		w.block.Rand().Seed(p.options.Seed, forMoves, uint64(row), uint64(block))
		var to []S
		if *result = (blockResult{}); next > row && p.marginal != nil {
			to = p.later[first*p.width : end*p.width]
		} else if next > row && p.densities != nil {
			w.to = gather(w.to, p.frames[next].particles, later[first:end], p.width)
			to = w.to
		}
		if to != nil && p.densities != nil {
			result.accepted, result.err = p.metropolis(w, row, first, picks[first:end], to)
		}
		if p.marginal != nil && result.err == nil {
			w.from, result.err = retracing[S, Y]{p.marginal, w.block}.back(w.from, p.frames[row], picks[first:end], p.rows[next], p.frames[next].step, to)
			copy(p.later[first*p.width:], w.from)
		}
	})
	accepted := 0
	for _, result := range p.blocks {
		if result.err != nil {
			return nil, &smc.StepError{Step: p.frames[next].step, Particle: -1, Err: result.err}
		}
		accepted += result.accepted
	}
	if p.options.Moves == 0 && next > row {
		// The count is settled before the row that uses it, so it cannot bias that row.
		rate := float64(accepted) / (float64(p.moves) * float64(len(picks)))
		p.moves = int(min(math.Ceil(0.5/rate), maxMoves))
	}
	return picks, nil
}

// setBars puts one uniform draw in each of n equal strata. A block reads them from a random place on.
func (p *backwardPass[S, Y]) setBars(row, n int) {
	p.bars = num.Resize(p.bars, p.moves)
	for move := range p.bars {
		bars, shift := num.Resize(p.bars[move], 2*n), kernel.Unit(random.Derive(p.options.Seed, forBars, uint64(row), uint64(move)))
		for i := range n {
			bars[i] = float64(i) + shift
		}
		vec.Affine(bars[:n], bars[:n], 1/float64(n), 0)
		vec.Log(bars[:n], bars[:n])
		copy(bars[n:], bars[:n])
		p.bars[move] = bars
	}
}

// metropolis moves a block of paths at one row, and counts the accepted proposals.
func (p *backwardPass[S, Y]) metropolis(w *walker[S], row, first int, picks []int32, to []S) (accepted int, err error) {
	n, resampled := len(picks), p.frames[row].picks
	proposals, current, proposed, margins := w.proposals[:n], w.current[:n], w.proposed[:n], w.margins[:n]
	if err := p.logDensities(current, w, row, picks, to); err != nil {
		return 0, err
	}
	for move, bars := range p.bars {
		start, _ := bits.Mul64(random.Derive(p.options.Seed, forProposals, uint64(row), uint64(move)), uint64(len(resampled)))
		deal(proposals, resampled, int(start), first, p.options.Paths, w.block.Rand().Uint64())
		if err := p.logDensities(proposed, w, row, proposals, to); err != nil {
			return 0, err
		}
		place, _ := bits.Mul64(w.block.Rand().Uint64(), uint64(len(bars)/2))
		vec.Sub(margins, current, proposed)
		vec.Add(margins, margins, bars[place:][:n])
		for _, i := range kernel.Below(w.accepted[:], margins, 0) {
			if margins[i] < 0 { // and not NaN, from two impossible moves
				picks[i], current[i] = proposals[i], proposed[i]
				accepted++
			}
		}
	}
	return accepted, nil
}

// deal gives a block of paths, from number first on, their share of the pile. A random odd factor
// shuffles them, or else neighbouring paths would keep getting siblings.
func deal(hands, pile []int32, start, first, paths int, factor uint64) {
	const point = 20 // of a fixed-point number
	size, mask := uint64(len(pile)), uint64(1)<<bits.Len(uint(len(hands)-1))-1
	gap := size << point / uint64(paths)
	base := (uint64(start) + uint64(first)*gap>>point) % size
	if paths == len(pile) && len(hands) == blockSize && base+mask < size {
		window, at := (*[blockSize]int32)(pile[base:]), uint64(0)
		for i := range hands {
			hands[i], at = window[at%blockSize], at+(factor|1)
		}
		return
	}
	for i := range hands {
		at := base + (uint64(i)*(factor|1)&mask)*gap>>point
		for at >= size {
			at -= size
		}
		hands[i] = pile[at]
	}
}

var errBadDensity = fmt.Errorf("TransitionLogDensity: %w; it should give -Inf for an impossible move", smc.ErrBadLikelihood)

// logDensities sets out to the log density of moving from each of a row's particles to those of to.
func (p *backwardPass[S, Y]) logDensities(out []float64, w *walker[S], row int, from []int32, to []S) error {
	w.from = gather(w.from, p.frames[row].particles, from, p.width)
	w.block.Reset(p.frames[row+1].step)
	p.densities.TransitionLogDensity(w.block, p.rows[row+1], w.from, to, out)
	if w.block.Err() == nil && !kernel.AllFinite(out) && slices.ContainsFunc(out, func(v float64) bool { return !(v <= math.MaxFloat64) }) {
		return errBadDensity
	}
	return w.block.Err()
}
