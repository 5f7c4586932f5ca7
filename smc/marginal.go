package smc

import (
	"slices"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/random"
)

// A Marginalizer is a model that can integrate out the part of its state that is linear and
// Gaussian, as text models can. By default a filter then runs that form, and reports on the
// whole state. A model that wraps another never shares this ability.
type Marginalizer[S, Y any] interface {
	// Marginalize returns nil if there is no such part.
	Marginalize() Marginal[S, Y]
}

// A Marginal is a model whose particles are normal distributions of another model's state.
// Each starts with that state's elements, which hold the means. If it is a [Proposer], the filter
// uses that.
type Marginal[S, Y any] interface {
	Model[S, Y]
	Wide
	Absorber[S, Y]
	// Variances sets out[k*n+i] to the variance of element k in particle i, of n.
	Variances(b *Block, x []S, out []float64)
	// Collapse draws a state from each particle, and makes the particle certain of it.
	Collapse(b *Block, x []S)
	// Retrace conditions each particle on having become that of later, which is at the row y,
	// and has been collapsed or retraced. Unless the model is [Exact], it then collapses it.
	Retrace(b *Block, y Y, x, later []S)
}

// Exact is a [Marginal] that draws nothing as it moves, so that one particle is the answer.
type Exact[S, Y any] interface {
	Marginal[S, Y]
	// Predict sets the mean and sd of each number of y's measurement, given the one particle.
	// It reports false if they are not all normal.
	Predict(b *Block, y Y, x []S, mean, sd []float64) bool
	// SeriesLogLikelihood returns that of a whole series, faster than a filter would. Where a
	// filter would fail, it is not finite.
	SeriesLogLikelihood(b *Block, rows []Y) float64
}

// Inference is how much of the state a filter samples.
type Inference int

// The kinds of inference.
const (
	Sampled      Inference = iota // all of it
	Marginalized                  // all but a part that each particle carries exactly
	Solved                        // none of it: the filter is a Kalman filter
)

// String returns "particles", "marginalised" or "exact".
func (i Inference) String() string { return [...]string{"particles", "marginalised", "exact"}[i] }

// Inference returns how much of the state the filter samples. Where that is none, its ESS is
// always the number of particles, and those are draws from the exact answer.
func (f *Filter[S, Y]) Inference() Inference {
	switch {
	case f.model.exact != nil:
		return Solved
	case f.model.marginal != nil:
		return Marginalized
	}
	return Sampled
}

// Own returns the model that the filter runs, and its particles, for algorithms that are built
// on the filter. They are [Filter.Model] and [Filter.Particles] unless that model is a [Marginal].
func (f *Filter[S, Y]) Own() (Model[S, Y], []S) { return f.model.Model, slices.Clip(f.x) }

// wholeStates sets dst to a state for each of the model's own particles x, which it overwrites.
func (m *binding[S, Y]) wholeStates(b *Block, dst, x []S) []S {
	if m.marginal == nil {
		return x
	}
	m.marginal.Collapse(b, x)
	n := len(x) / m.width
	dst = num.Resize(dst, n*m.wholeWidth)
	for i := range n {
		copy(dst[i*m.wholeWidth:][:m.wholeWidth], x[i*m.width:])
	}
	return dst
}

// drawStates returns so many draws of the whole state, from each of a marginal model's
// particles in turn.
func (m *binding[S, Y]) drawStates(dst, x []S, count int, key uint64) []S {
	const atOnce = 64
	b, n := NewBlock(key), len(x)/m.width
	var some []S
	for dst = dst[:0]; len(dst) < count*m.wholeWidth; b.Reset(0) {
		some = some[:0]
		for i := len(dst) / m.wholeWidth; i < count && len(some) < atOnce*m.width; i++ {
			some = append(some, x[i%n*m.width:][:m.width]...)
		}
		dst = append(dst, m.wholeStates(b, some, some)...)
	}
	return dst
}

func (f *Filter[S, Y]) drawingKey() uint64 {
	return random.Derive(f.seed, forDrawing, uint64(f.step), uint64(f.updates))
}
