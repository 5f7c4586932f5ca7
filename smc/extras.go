package smc

import (
	"errors"
	"fmt"

	"github.com/kish-smc/kish/internal/num"
)

// This file joins the optional stages to the engine: the gate, KLD-sampling, regularisation
// and injection. Each has a file of its own.

// extraSettings are zero or nil for a stage that is off.
type extraSettings struct {
	gate           float64
	kld            *KLDOptions
	regularization float64
	injection      *InjectionOptions
}

// extraAbilities is what those stages need of a model.
type extraAbilities[S, Y any] struct {
	observer Observer[S, Y] // looked up at first use
	measured []Component
	binned   Describer[S]
	axes     []axis
	injector Injector[S, Y] // nil to use Init
}

// extraProgress is what they remember from row to row.
type extraProgress struct {
	gated, gatedInARow int64
	averages           averages
}

// extraMemory is their scratch memory.
type extraMemory[S any] struct {
	plainWeights []float64
	histogram    histogram
	jitter       jitter
	predictive   predictive[S]
}

// Unbiased reports whether the exponential of [Filter.LogLikelihood] estimates the model's
// likelihood without bias, as fitting needs. It does not with a gate, KLD-sampling,
// regularisation or injection.
func (f *Filter[S, Y]) Unbiased() bool { return f.extraSettings == (extraSettings{}) }

// bind checks a model against all the filter's options.
func (f *Filter[S, Y]) bind(model Model[S, Y]) (binding[S, Y], error) {
	m, err := bind(model, f.proposal, f.lookAhead)
	if err != nil || f.extraSettings == (extraSettings{}) {
		return m, err
	}
	return f.bindExtras(m)
}

func (f *Filter[S, Y]) bindExtras(m binding[S, Y]) (_ binding[S, Y], err error) {
	if f.gate != 0 {
		if !(f.gate > 0) {
			return m, fmt.Errorf("the gate is %v: give a number of standard deviations, or 0 for none", f.gate)
		}
		if err := m.findObserver(); err != nil {
			return m, fmt.Errorf("gate: %w", err)
		}
	}
	if f.kld != nil {
		m.binned = Describe[S](m.Model)
		_, most := f.kld.limits(f.particles)
		if err := errors.Join(f.kld.validate(f.particles, len(m.binned.Components())), checkSize[S](most, m.width)); err != nil {
			return m, fmt.Errorf("KLD-sampling: %w", err)
		}
	}
	if f.regularization != 0 {
		if m.axes, err = axesOf(&m, f.regularization); err != nil {
			return m, fmt.Errorf("regularisation: %w", err)
		}
	}
	if f.injection != nil {
		if f.lookAhead {
			return m, errors.New("injection cannot be combined with a look-ahead, since fresh particles have no parent")
		}
		if err := f.injection.validate(); err != nil {
			return m, fmt.Errorf("injection: %w", err)
		}
		m.injector, _, _ = find[Injector[S, Y]](m.Model)
	}
	return m, nil
}

func (m *binding[S, Y]) findObserver() (err error) {
	if m.observer == nil {
		if m.observer, err = As[Observer[S, Y]](m.Model); err == nil {
			m.measured = m.observer.Measured()
		}
	}
	return err
}

// planExtras prepares the stages that come with resampling from w.
func (f *Filter[S, Y]) planExtras(w *weights) {
	f.pass.inject = f.injectedFraction()
	if f.kld == nil && f.regularization == 0 {
		return
	}
	f.plainWeights = num.Resize(f.plainWeights, w.n)
	for block := range w.blocks() {
		w.normalized(f.plainWeights, block)
	}
	if f.kld != nil {
		least, most := f.kld.limits(f.particles)
		if f.pass.inject > 0 {
			least = most // fresh particles fill new bins
		}
		f.nextSize = f.kld.size(f.binMasses(f.plainWeights), least, most)
	}
	if f.regularization != 0 {
		f.fitJitter(f.plainWeights)
	}
}
