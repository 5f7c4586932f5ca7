package smooth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// The purposes of random streams. They are far from the filter's, which may have the same seed.
const (
	forPicks uint64 = 0x736d6f6f74680000 + iota
	forEnds
	forOrder
	forMoves
	forProposals
	forBars
)

// A History stores every row that a filter sees, to draw paths through them afterwards.
// Like its filter, it belongs to one goroutine.
type History[S, Y any] struct {
	recorder[S, Y]
	options   Options
	densities scorer[S, Y] // nil for ancestral paths
	frames    []*frame[S]  // whose picks are an equally weighted resample
	rows      []Y
	weighed   []bool
	bytes     int64
	weights   []float64
	sampler   draw.Sampler

	logLikelihood float64 // after the latest step
	updated       bool    // the filter has had measurements that are not in rows
}

// A scorer is the part of [smc.Densities] that smoothing needs.
type scorer[S, Y any] interface {
	TransitionLogDensity(b *smc.Block, y Y, from, to []S, out []float64)
}

// NewHistory returns an empty history of f. From then on f must move only through
// [History.Step]; reading it, and further calls of its Update, are fine.
func NewHistory[S, Y any](f *smc.Filter[S, Y], o Options) (*History[S, Y], error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	o.Paths = cmp.Or(o.Paths, f.Len())
	h := &History[S, Y]{options: o, logLikelihood: f.LogLikelihood()}
	if h.start(f, math.MaxInt); o.Method == Ancestral || h.exact {
		return h, nil
	}
	densities, err := smc.As[smc.Densities[S, Y]](f.Model())
	if _, lacking := smc.As[smc.Absorber[S, Y]](f.Model()); err == nil && lacking == nil {
		err = fmt.Errorf("%w: its states absorb measurements, so no density links one row's to the next", smc.ErrUnsupported)
	}
	if h.marginal != nil {
		h.densities, _ = h.marginal.(scorer[S, Y])
		err = cmp.Or(err, smc.ErrUnsupported)
	} else if err == nil {
		h.densities = densities
	}
	if h.densities == nil && o.Method == Backward {
		return nil, fmt.Errorf("backward simulation: %w", err)
	}
	return h, nil
}

// Method returns Exact, Backward or Ancestral, whichever will draw the paths.
func (h *History[S, Y]) Method() Method {
	switch {
	case h.exact:
		return Exact
	case h.densities == nil:
		return Ancestral
	}
	return Backward
}

// Bytes returns the memory that so many rows and their paths take, at the filter's present
// size. It does not count anything that a state or a row points to.
func (h *History[S, Y]) Bytes(rows int) int64 {
	paths := 4 * int64(h.options.Paths)
	if h.exact {
		paths = 400 // a summary
	} else if h.marginal != nil {
		paths = int64(h.options.Paths*h.wholeWidth) * int64(reflect.TypeFor[S]().Size())
	}
	return times(rows, h.frameBytes()+paths+int64(reflect.TypeFor[Y]().Size()))
}

// Step filters and stores a row. A measurement that fails is stored as missing, and its
// error returned. At the memory limit the error is a [*MemoryError], and nothing changes.
// It keeps y for [History.Paths], so do not change or reuse what y points to.
func (h *History[S, Y]) Step(y Y) (smc.Report, error) {
	if err := h.options.allow(h.bytes + h.Bytes(1)); err != nil {
		return smc.Report{}, err
	}
	if last := len(h.frames) - 1; h.catchUp() && h.densities != nil {
		h.weights = h.filter.Weights(h.weights)
		h.frames[last].picks = h.resample(h.weights, len(h.weights), forPicks, last)
	}
	next := new(frame[S])
	report, stored, err := h.step(next, y)
	if stored {
		h.frames, h.rows, h.weighed = append(h.frames, next), append(h.rows, y), append(h.weighed, err == nil && !report.Gated)
		h.bytes, h.logLikelihood = h.bytes+h.Bytes(1), h.filter.LogLikelihood()
		h.replace()
	}
	return report, err
}

// catchUp brings the last frame up to date with any further Update. It reports whether there is one.
func (h *History[S, Y]) catchUp() bool {
	if len(h.frames) > 0 && h.filter.LogLikelihood() != h.logLikelihood {
		last := *h.frames[len(h.frames)-1] // earlier Paths still use the old one
		last.particles = nil
		h.copyParticles(&last)
		h.frames, h.updated, h.logLikelihood = append(slices.Clip(h.frames[:len(h.frames)-1]), &last), true, h.filter.LogLikelihood()
		h.replace()
	}
	return len(h.frames) > 0
}

// replace puts the generations that a rescue has made in the place of the latest frames. Of
// those that had more particles, it keeps the ones that a path can come to.
func (h *History[S, Y]) replace() {
	if h.redone == nil {
		return
	}
	h.frames = slices.Clone(h.frames)
	var later *frame[S]
	for k, row := len(h.redone)-1, len(h.frames)-1; k >= 0 && row >= 0; k, row = k-1, row-1 {
		f := h.frameOf(h.redone[k], row)
		if later != nil && len(f.parents) > h.filter.Len() {
			f.keepOnly(h.width, f.picks, later.parents)
		}
		h.frames[row], later = f, f
	}
	h.redone = nil
}

func (h *History[S, Y]) frameOf(g smc.Generation[S], row int) *frame[S] {
	f := &frame[S]{step: g.Step, particles: g.Particles, parents: g.Parents}
	if h.densities != nil {
		f.picks = h.resample(g.Weights, h.filter.Len(), forPicks, row)
	}
	return f
}

// resample draws n particles by their weights.
func (h *History[S, Y]) resample(weights []float64, n int, purpose uint64, row int) []int32 {
	picks := make([]int32, n)
	h.sampler.Sample(picks, weights, random.Derive(h.options.Seed, purpose, uint64(row+1)))
	return picks
}

// Paths draws paths through the rows so far. More rows may follow.
//
// Where the later rows say much more than the earlier ones did, few of the filter's particles
// suit them. Unless the filter is a plain one, the paths then go through new particles, which
// [smc.Filter.Foresee] steers.
func (h *History[S, Y]) Paths(ctx context.Context) (*Paths[S], error) {
	const tooFew = 0.03
	if h.failed != nil {
		return nil, h.failed
	} else if !h.catchUp() {
		return nil, errors.New("smooth: there are no rows to smooth")
	} else if h.exact {
		return h.exactPaths(), nil
	}
	paths, err := h.walkBack(ctx, h.frames, h.filter.Weights(nil))
	if err != nil || h.updated || slices.Min(paths.ess) >= tooFew*float64(min(h.options.Paths, h.filter.Len())) {
		return paths, err
	}
	var frames []*frame[S]
	var weights []float64
	if !h.filter.Foresee(ctx, h.rows, h.weighed, func(g smc.Generation[S]) {
		frames, weights = append(frames, h.frameOf(g, len(frames))), g.Weights
	}) {
		return paths, ctx.Err()
	}
	steered, err := h.walkBack(ctx, frames, weights)
	if err != nil || slices.Min(steered.ess) > slices.Min(paths.ess) {
		return steered, err
	}
	return paths, nil
}
