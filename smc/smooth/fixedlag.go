package smooth

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc"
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
	s := &FixedLag[S, Y]{recorder: newRecorder(f), lag: lag, pivot: -1}
	if err := o.allow(s.Bytes()); err != nil {
		return nil, err
	}
	return s, nil
}

// Bytes returns the most memory that the stored rows take, at the filter's present size.
// It does not count anything that a state points to.
func (s *FixedLag[S, Y]) Bytes() int64 { return times(s.lag+1, frameBytes(s.filter)) }

// Rows returns the number of rows so far.
func (s *FixedLag[S, Y]) Rows() int { return s.rows }

func (s *FixedLag[S, Y]) frame(row int) *frame[S] { return &s.ring[row%(s.lag+1)] }

// Step filters a row, and forgets the one lag + 1 before it. A measurement that fails is
// stored as missing, and its error returned.
func (s *FixedLag[S, Y]) Step(y Y) (smc.Report, error) {
	if len(s.ring) == s.rows && s.rows <= s.lag {
		s.ring = append(s.ring, frame[S]{})
	}
	newest := s.frame(s.rows)
	report, stored, err := s.step(newest, y)
	if stored {
		if s.pivot >= 0 {
			s.toPivot, s.spare = gather(s.spare, s.toPivot, newest.parents, 1), s.toPivot
		}
		s.rows++
	}
	return report, err
}

// At returns the weighted particles of a row given all the rows so far, or nil unless it is
// one of the last lag + 1. So after stepping row r, At(r − lag) is that row's final estimate;
// at the end of the data, ask for the remaining ones. The result is valid until the next call.
// After a failed move it is always nil.
func (s *FixedLag[S, Y]) At(row int) *smc.Snapshot[S] {
	if row < s.oldest() || row >= s.rows || s.failed != nil {
		return nil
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

func (s *FixedLag[S, Y]) oldest() int { return max(s.rows-1-s.lag, 0) }

// movePivot traces every line from the newest row. That costs O(lag·N), once in lag + 1 steps.
func (s *FixedLag[S, Y]) movePivot() {
	s.pivot = s.rows - 1
	later := s.frame(s.pivot)
	s.toPivot = num.Resize(s.toPivot, len(later.parents))
	for i := range s.toPivot {
		s.toPivot[i] = int32(i)
	}
	later.picks = append(later.picks[:0], s.toPivot...)
	for row := s.pivot - 1; row >= s.oldest(); row-- {
		f := s.frame(row)
		f.picks = gather(f.picks, later.parents, later.picks, 1)
		later = f
	}
}
