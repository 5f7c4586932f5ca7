package smc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// Particles returns the filter's own states, which are valid until it next moves, or nil
// before the first row. Changing them changes the filter. But where part of the state is
// integrated out, they are a draw from each particle's distribution.
func (f *Filter[S, Y]) Particles() []S {
	switch {
	case !f.started:
		return nil
	case f.model.marginal != nil:
		return f.model.drawStates(nil, f.x, f.Len(), f.drawingKey())
	}
	f.lend()
	return slices.Clip(f.x)
}

// Weights returns the weights, which add up to 1, in dst. One below 1e-150 may come out as 0.
func (f *Filter[S, Y]) Weights(dst []float64) []float64 {
	if f.model.exact == nil {
		f.keeper.wanted = true
		return f.w.plain(dst)
	}
	dst = num.Resize(dst, f.Len())
	kernel.Fill(dst, 1/float64(len(dst)))
	return dst
}

// LogWeights returns the logarithms of [Filter.Weights], which never underflow, in dst.
func (f *Filter[S, Y]) LogWeights(dst []float64) []float64 {
	if dst = num.Resize(dst, f.Len()); f.model.exact != nil {
		kernel.Fill(dst, -kernel.LogOf(float64(len(dst))))
		return dst
	}
	for block := range f.w.blocks() {
		f.w.logNormalized(dst, block)
	}
	return dst
}

// Ancestors returns, in dst, the index that each particle's parent had before the last
// move: 0, 1, 2, … unless that move resampled.
func (f *Filter[S, Y]) Ancestors(dst []int) []int {
	dst = num.Resize(dst, f.Len())
	for i := range dst {
		if dst[i] = i; f.resampled {
			dst[i] = int(f.ancestors[i])
		}
	}
	return dst
}

// Resize sets how many particles the next resampling draws. While that is not the number that
// the filter began with, it makes no rescues.
func (f *Filter[S, Y]) Resize(particles int) error {
	if err := checkSize[S](particles, f.model.width); err != nil {
		return err
	}
	if f.model.exact == nil {
		f.nextSize = particles
	}
	return nil
}

// CopyFrom gives f the model, particles, weights and log-likelihood of another filter with
// the same block size. It keeps its own seed and options, so the two then go separate ways.
func (f *Filter[S, Y]) CopyFrom(other *Filter[S, Y]) (err error) {
	if f.blockSize != other.blockSize {
		return fmt.Errorf("cannot copy between filters with block sizes %d and %d", other.blockSize, f.blockSize)
	}
	bound := other.model
	if f.proposal != other.proposal || f.lookAhead != other.lookAhead || len(f.active) > 0 || f.rescuer != nil {
		if bound, err = f.bindAs(bound.whole, bound.marginal != nil); err != nil {
			return err
		} else if bound.width != other.model.width {
			return errors.New("cannot copy a filter that integrates out part of the state to one that samples it all")
		}
	}
	f.model, f.reference.set, f.describer = bound, false, nil
	f.recall(other.memory())
	f.adopt(&other.progress, other.x, &other.w)
	if !other.watches() {
		f.families.cut(f.w.n)
	}
	if f.rescuer != nil {
		f.rescuer.restart(f)
	}
	if to, from := f.jitterInUse(), other.jitterInUse(); to != nil && from != nil {
		*to = append((*to)[:0], *from...)
	}
	if f.resampled {
		f.ancestors = append(f.ancestors[:0], other.ancestors...)
	}
	return nil
}

// A reference is the state that the next move must put in the last slot.
type reference[S any] struct {
	set      bool
	x        []S
	ancestor int
}

// Condition makes the next move, or the first draw, end with the state x as the last
// particle: one step of conditional SMC (Andrieu, Doucet and Holenstein 2010). That move
// uses no proposal or look-ahead. If [Filter.ResamplingDue], the last particle gets the
// given ancestor and the others are drawn multinomially, since overwriting one slot after
// any other scheme is biased. It needs a plain filter, and panics if x is not one particle,
// or there is no such ancestor.
func (f *Filter[S, Y]) Condition(x []S, ancestor int) {
	if len(x) != f.model.width || f.due && (ancestor < 0 || ancestor >= f.w.n) {
		panic("smc: Condition needs one particle, and the index of one as its ancestor")
	}
	f.rescuer, f.unbiased = nil, true // the kept particle is no sample, so there is nothing to judge
	f.reference = reference[S]{true, append(f.reference.x[:0], x...), ancestor}
}
