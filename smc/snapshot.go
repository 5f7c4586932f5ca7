package smc

import (
	"slices"
	"sync"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/summary"
	"github.com/kish-smc/kish/smc/weighted"
)

// A Snapshot is a copy of a filter's particles that any number of goroutines may read
// while the filter goes on.
type Snapshot[S any] struct {
	Step          int       // the row, from 0
	Width         int       // elements of Particles in one particle
	Particles     []S       // empty before the first row
	Weights       []float64 // they add up to 1
	ESS           float64
	LogLikelihood float64 // of all measurements so far

	describer Describer[S]
	mixture   *mixture // of a marginal model, whose Particles are draws from it
	// redraw gives draws from the mixture for derived components, which have no formula.
	redraw func() ([]S, []float64)
}

// Snapshot returns a copy of the filter's state. Taking one never changes later results.
func (f *Filter[S, Y]) Snapshot() *Snapshot[S] {
	if !f.started {
		return f.SnapshotOf(nil, nil, 0)
	}
	return f.SnapshotOf(f.x, f.w.plain(nil), f.copies())
}

// SnapshotOf is like [Filter.Snapshot] for other particles of the kind of [Filter.Own], with
// weights that it keeps. For a marginal model its Particles are so many draws from each.
func (f *Filter[S, Y]) SnapshotOf(x []S, w []float64, draws int) *Snapshot[S] {
	s := &Snapshot[S]{Step: f.step, Width: f.model.wholeWidth, ESS: f.ESS(), LogLikelihood: f.logLikelihood, describer: f.describe()}
	if len(x) > 0 && f.model.marginal != nil {
		s.mixture = f.model.mixtureOf(x, w)
		if draws > 0 {
			s.Particles, s.Weights = f.model.drawEach(x, w, draws, f.drawingKey())
		}
		if slices.ContainsFunc(s.Components(), func(c Component) bool { return c.Derived }) {
			model, x, draws, key := f.model, slices.Clone(x), max(f.particles/len(w), 1), f.drawingKey()
			s.redraw = func() ([]S, []float64) { return model.drawEach(x, w, draws, key) }
		}
	} else if len(x) > 0 {
		s.Particles, s.Weights = make([]S, len(x)), w
		f.model.copy(s.Particles, x)
	}
	return s
}

// drawEach returns so many states from each marginal particle, and their weights.
func (m *binding[S, Y]) drawEach(x []S, w []float64, draws int, key uint64) ([]S, []float64) {
	weights := slices.Repeat(w, draws)
	kernel.Affine(weights, weights, 1/float64(draws), 0)
	return m.drawStates(nil, x, len(weights), key), weights
}

// Components names the columns.
func (s *Snapshot[S]) Components() []Component { return s.describer.Components() }

// Column returns component k of every particle, in dst.
func (s *Snapshot[S]) Column(dst []float64, k int) []float64 {
	dst = num.Resize(dst, len(s.Weights))
	s.describer.Column(dst, s.Particles, k)
	return dst
}

// columns spares a smoother a new column for each row that it summarises.
var columns = sync.Pool{New: func() any { return new([]float64) }}

// Summarize is like [Filter.Summarize].
func (s *Snapshot[S]) Summarize(dst []Summary, levels ...float64) []Summary {
	if len(s.Weights) == 0 && s.mixture == nil {
		return dst[:0]
	}
	dst = named(dst, s.Components())
	room := columns.Get().(*[]float64)
	column := *room
	defer func() { *room = column; columns.Put(room) }()
	x, w, checked := s.Particles, s.Weights, summary.Check(s.Weights, len(s.Weights))
	risers := risersOf(s.describer, dst, levels, s.mixture != nil && s.mixture.isExact)
	for k := range dst {
		if mix := s.mixture; mix != nil && !dst[k].Derived {
			column = append(column[:0], mix.means[k]...)
			dst[k].fillMixture(column, mix.variances[k], mix.weights, levels)
		} else if !risers.settles(k) {
			if x == nil && s.redraw != nil {
				x, w = s.redraw()
				checked = summary.Check(w, len(w))
			}
			column = num.Resize(column, len(w))
			s.describer.Column(column, x, k)
			dst[k].fill(column, checked, risers.levelsFor(k))
		}
	}
	risers.derive(dst)
	return dst
}

// Covariance returns the weighted covariance matrix of the components. An angle counts by
// its wrapped difference from its circular mean.
func (s *Snapshot[S]) Covariance() [][]float64 {
	components := s.Components()
	columns, matrix := make([][]float64, len(components)), make([][]float64, len(components))
	for j, c := range components {
		columns[j], matrix[j] = s.Column(nil, j), make([]float64, len(components))
		if c.Angle {
			mean, _ := weighted.CircularMean(columns[j], s.Weights)
			for i, angle := range columns[j] {
				columns[j][i] = num.Wrap(angle - mean)
			}
		}
		for k := range j + 1 {
			matrix[j][k] = weighted.Covariance(columns[j], columns[k], s.Weights)
			matrix[k][j] = matrix[j][k]
		}
	}
	return matrix
}
