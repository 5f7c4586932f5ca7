package smooth

import (
	"slices"
	"sync"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// retracing takes paths back through a marginal model's rows, whose particles are distributions:
// at each row it draws the linear part given the path's next state.
type retracing[S, Y any] struct {
	smc.Marginal[S, Y]
	block *smc.Block
}

// back returns, in dst, the particles of a frame at the picks, given later ones at the row y, or
// given nothing more if later is nil.
func (r retracing[S, Y]) back(dst []S, f *frame[S], picks []int32, y Y, step int, later []S) ([]S, error) {
	dst = gather(dst, f.particles, picks, r.Width())
	if r.block.Reset(step); later != nil {
		r.Retrace(r.block, y, dst, later)
	}
	if _, exact := r.Marginal.(smc.Exact[S, Y]); later == nil || exact {
		r.Collapse(r.block, dst)
	}
	return dst, r.block.Err()
}

// whole appends the states that collapsed particles stand for.
func (r *recorder[S, Y]) whole(dst, collapsed []S) []S {
	for particle := range slices.Chunk(collapsed, r.width) {
		dst = append(dst, particle[:r.wholeWidth]...)
	}
	return dst
}

// solve smooths an exact filter's frames, from the last to the first, and calls each with the result.
func (r *recorder[S, Y]) solve(frames []*frame[S], each func(k int, smoothed []S)) {
	var own, later []S
	var y Y // an exact particle remembers its move
	b := smc.NewBlock(0)
	for k, f := range slices.Backward(frames) {
		own = append(own[:0], f.particles...)
		if b.Reset(0); k < len(frames)-1 {
			r.marginal.Retrace(b, y, own, later)
		}
		each(k, own)
		own, later = later, own
	}
}

// exactPaths are an exact filter's. They draw nothing until a path is asked for.
func (h *History[S, Y]) exactPaths() *Paths[S] {
	frames, count := h.frames, h.options.Paths
	p := &Paths[S]{method: h.Method(), count: count, estimates: make([]*smc.Snapshot[S], len(frames))}
	h.solve(frames, func(row int, smoothed []S) {
		p.estimates[row] = h.filter.SnapshotOf(smoothed, []float64{1}, 0)
		p.estimates[row].Step, p.estimates[row].ESS = frames[row].step, float64(count)
	})
	p.template = *p.estimates[0]
	p.frames = sync.OnceValue(func() []frame[S] {
		const atOnce = 64
		r, all := retracing[S, Y]{h.marginal, smc.NewBlock(random.Derive(h.options.Seed, forMoves))}, identity(nil, count)
		drawn := make([]frame[S], len(frames))
		var y Y
		for first := 0; first < count; first += atOnce {
			var own, later []S
			picks := make([]int32, min(atOnce, count-first))
			for row, f := range slices.Backward(frames) {
				own, _ = r.back(own, f, picks, y, 0, later) // An exact model cannot fail here.
				drawn[row] = frame[S]{step: f.step, particles: h.whole(drawn[row].particles, own), picks: all}
				own, later = later, own
			}
		}
		return drawn
	})
	return p
}
