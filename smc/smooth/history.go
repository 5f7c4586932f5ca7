package smooth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"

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
)

// A History stores every row that a filter sees, to draw paths through them afterwards.
// Like its filter, it belongs to one goroutine.
type History[S, Y any] struct {
	recorder[S, Y]
	options   Options
	densities smc.Densities[S, Y] // nil for ancestral paths
	frames    []frame[S]          // whose picks are an equally weighted resample
	rows      []Y
	bytes     int64
	weights   []float64
	sampler   draw.Sampler
}

// NewHistory returns an empty history of f. From then on f must move only through
// [History.Step]; reading it, and further calls of its Update, are fine.
func NewHistory[S, Y any](f *smc.Filter[S, Y], o Options) (*History[S, Y], error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	o.Paths = cmp.Or(o.Paths, f.Len())
	h := &History[S, Y]{recorder: newRecorder(f), options: o}
	if o.Method == Ancestral {
		return h, nil
	}
	densities, err := smc.As[smc.Densities[S, Y]](f.Model())
	if _, lacking := smc.As[smc.Absorber[S, Y]](f.Model()); err == nil && lacking == nil {
		err = fmt.Errorf("%w: its states absorb measurements, so no density links one row's to the next", smc.ErrUnsupported)
	}
	if err == nil {
		h.densities = densities
	} else if o.Method == Backward {
		return nil, fmt.Errorf("backward simulation: %w", err)
	}
	return h, nil
}

// Method returns Backward or Ancestral, whichever will draw the paths.
func (h *History[S, Y]) Method() Method {
	if h.densities == nil {
		return Ancestral
	}
	return Backward
}

// Bytes returns the memory that so many rows and their paths take, at the filter's present
// size. It does not count anything that a state or a row points to.
func (h *History[S, Y]) Bytes(rows int) int64 {
	return times(rows, frameBytes(h.filter)+4*int64(h.options.Paths)+int64(reflect.TypeFor[Y]().Size()))
}

// Step filters and stores a row. A measurement that fails is stored as missing, and its
// error returned. At the memory limit the error is a [*MemoryError], and nothing changes.
// It keeps y for [History.Paths], so do not change or reuse what y points to.
func (h *History[S, Y]) Step(y Y) (smc.Report, error) {
	if err := h.options.allow(h.bytes + h.Bytes(1)); err != nil {
		return smc.Report{}, err
	}
	if last := len(h.frames) - 1; last >= 0 && h.densities != nil {
		h.frames[last].picks = h.resample(h.filter.Len(), forPicks)
	}
	var next frame[S]
	report, stored, err := h.step(&next, y)
	if stored {
		h.frames, h.rows = append(h.frames, next), append(h.rows, y)
		h.bytes += h.Bytes(1)
	}
	return report, err
}

// resample draws n of the filter's particles by their weights.
func (h *History[S, Y]) resample(n int, purpose uint64) []int32 {
	h.weights = h.filter.Weights(h.weights)
	picks := make([]int32, n)
	h.sampler.Sample(picks, h.weights, random.Derive(h.options.Seed, purpose, uint64(len(h.frames))))
	return picks
}

// Paths draws paths through the rows so far. More rows may follow.
func (h *History[S, Y]) Paths(ctx context.Context) (*Paths[S], error) {
	rows := len(h.frames)
	if h.failed != nil {
		return nil, h.failed
	}
	if rows == 0 {
		return nil, errors.New("smooth: there are no rows to smooth")
	}
	// Resampling sorts the paths; in random order, any few of them are a fair sample.
	picks := h.resample(h.options.Paths, forEnds)
	rand.New(random.New(h.options.Seed, forOrder)).Shuffle(len(picks), func(i, j int) { picks[i], picks[j] = picks[j], picks[i] })

	p := &Paths[S]{template: *h.filter.Snapshot(), method: h.Method(), frames: make([]frame[S], rows)}
	p.template.Particles, p.template.Weights = nil, nil
	pass := newBackwardPass(h)
	for row := rows - 1; row >= 0; row-- {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if row < rows-1 {
			var err error
			if picks, err = pass.stepBack(row, picks); err != nil {
				return nil, err
			}
		}
		p.frames[row] = frame[S]{step: h.frames[row].step, particles: h.frames[row].particles, picks: picks}
		if h.options.Progress != nil {
			h.options.Progress(rows-row, rows)
		}
	}
	return p, nil
}
