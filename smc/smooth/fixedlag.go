package smooth

import (
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// A FixedLag estimates each row from the data up to a fixed number of rows after it, by the
// ancestors of the present particles (Kitagawa 1996). It serves any model. Its memory is
// bounded, and a step costs O(N) on average whatever the lag. Too short a lag wastes later
// data; too long a one leaves few distinct ancestors, which the ESS of [FixedLag.At] shows.
type FixedLag[S, Y any] struct {
	recorder[S, Y]
	lag  int
	rows int
	seed uint64
	data []Y        // beside ring, for a marginal model
	ring []frame[S] // row r is at r mod (lag + 1)

	// Lines of descent are traced in two stretches, which meet at the pivot row. The picks
	// of a frame up to the pivot are the ancestors there of the pivot's particles.
	pivot   int
	toPivot []int32 // the ancestors at the pivot of the present particles
	spare   []int32

	snapshot *smc.Snapshot[S]
	weights  []float64
}

// NewFixedLag returns a smoother that looks lag rows back; lag 0 is the filter itself. From
// then on f must move only through [FixedLag.Step]. If the rows that it must hold would take
// more memory than the limit, the error is a [*MemoryError].
func NewFixedLag[S, Y any](f *smc.Filter[S, Y], lag int, o Options) (*FixedLag[S, Y], error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	if lag < 0 || lag == math.MaxInt {
		return nil, fmt.Errorf("smooth: the lag is %d; it must be a number of rows, 0 or more", lag)
	}
	s := &FixedLag[S, Y]{lag: lag, pivot: -1, seed: o.Seed}
	s.start(f, lag+1)
	if err := o.allow(s.Bytes()); err != nil {
		return nil, err
	}
	return s, nil
}

// Bytes returns the most memory that the stored rows take, at the filter's present size.
// It does not count anything that a state points to.
func (s *FixedLag[S, Y]) Bytes() int64 { return times(s.lag+1, s.frameBytes()) }

// Rows returns the number of rows so far.
func (s *FixedLag[S, Y]) Rows() int { return s.rows }

func (s *FixedLag[S, Y]) frame(row int) *frame[S] { return &s.ring[row%(s.lag+1)] }

// Step filters a row, and forgets the one lag + 1 before it. A measurement that fails is
// stored as missing, and its error returned.
func (s *FixedLag[S, Y]) Step(y Y) (smc.Report, error) {
	if len(s.ring) == s.rows && s.rows <= s.lag {
		s.ring, s.data = append(s.ring, frame[S]{}), append(s.data, y)
	}
	newest := s.frame(s.rows)
	report, stored, err := s.step(newest, y)
	if !stored {
		return report, err
	}
	if s.marginal != nil {
		s.data[s.rows%(s.lag+1)], s.pivot = y, -1
	}
	for k, row := len(s.redone)-1, s.rows; k >= 0 && row >= 0; k, row = k-1, row-1 {
		*s.frame(row), s.pivot = frame[S]{step: s.redone[k].Step, particles: s.redone[k].Particles, parents: s.redone[k].Parents}, -1
	}
	if s.rows++; s.pivot >= 0 {
		s.toPivot, s.spare = gather(s.spare, s.toPivot, newest.parents, 1), s.toPivot
	}
	return report, err
}

// At returns the weighted particles of a row given all the rows so far, or nil unless it is
// one of the last lag + 1. So after stepping row r, At(r − lag) is that row's final estimate;
// at the end of the data, ask for the remaining ones. The result is valid until the next call.
// After a failed move it is always nil.
func (s *FixedLag[S, Y]) At(row int) *smc.Snapshot[S] { return s.at(row, true) }

// Estimate is [FixedLag.At] for a caller that wants only ESS and Summarize, and draws no
// particles that those do not need.
func (s *FixedLag[S, Y]) Estimate(row int) *smc.Snapshot[S] { return s.at(row, false) }

func (s *FixedLag[S, Y]) at(row int, particles bool) *smc.Snapshot[S] {
	if row < s.oldest() || row >= s.rows || s.failed != nil {
		return nil
	} else if s.marginal != nil {
		return s.retrace(row, particles)
	}
	if row > s.pivot {
		s.movePivot()
	}
	if s.snapshot == nil {
		s.snapshot = s.filter.Snapshot()
	}
	f, out := s.frame(row), s.snapshot
	out.Step, out.LogLikelihood = f.step, s.filter.LogLikelihood()
	out.Particles = append(out.Particles[:0], f.particles...)
	out.Weights = num.Resize(out.Weights, len(f.parents))
	vec.Fill(out.Weights, 0)
	s.weights = s.filter.Weights(s.weights)
	for i, w := range s.weights {
		out.Weights[f.picks[s.toPivot[i]]] += w
	}
	var squares float64
	for _, w := range out.Weights {
		squares += float64(w * w)
	}
	out.ESS = min(max(1/squares, 1), float64(len(out.Weights)))
	return out
}

// retrace goes back to a row of a marginal model, which takes time in proportion to the lag.
func (s *FixedLag[S, Y]) retrace(row int, particles bool) (out *smc.Snapshot[S]) {
	const most = 2000 // paths
	var frames []*frame[S]
	for r := row; r < s.rows; r++ {
		frames = append(frames, s.frame(r))
	}
	s.copyParticles(frames[len(frames)-1])
	x, w, draws, ess := frames[0].particles, s.filter.Weights(nil), 1, s.filter.ESS()
	if s.exact {
		s.solve(frames, func(_ int, smoothed []S) { x = smoothed })
		w, draws = []float64{1}, s.filter.Len()
	} else if len(frames) > 1 {
		r, picks := retracing[S, Y]{s.marginal, smc.NewBlock(random.Derive(s.seed, forMoves, uint64(row)))}, make([]int32, min(len(w), most))
		new(draw.Sampler).Sample(picks, w, r.block.Rand().Uint64())
		x = nil
		for k, f := range slices.Backward(frames) {
			next := min(k+1, len(frames)-1)
			if next > k {
				picks = gather(nil, frames[next].parents, picks, 1)
			}
			x, _ = r.back(nil, f, picks, s.data[(row+next)%(s.lag+1)], frames[next].step, x) // The filter has made this move.
		}
		w, ess = w[:len(picks)], min(ess, distinct(picks, make([]int32, len(frames[0].parents))))
		vec.Fill(w, 1/float64(len(w)))
	}
	if !particles {
		draws = 0
	}
	out = s.filter.SnapshotOf(x, w, draws)
	out.Step, out.ESS = frames[0].step, ess
	return out
}

func (s *FixedLag[S, Y]) oldest() int { return max(s.rows-1-s.lag, 0) }

// movePivot traces every line from the newest row. That costs O(lag·N), once in lag + 1 steps.
func (s *FixedLag[S, Y]) movePivot() {
	s.pivot = s.rows - 1
	later := s.frame(s.pivot)
	s.toPivot = identity(s.toPivot, len(later.parents))
	later.picks = append(later.picks[:0], s.toPivot...)
	for row := s.pivot - 1; row >= s.oldest(); row-- {
		f := s.frame(row)
		f.picks = gather(f.picks, later.parents, later.picks, 1)
		later = f
	}
}
