package smc

import (
	"fmt"
	"slices"
)

// A stage is an optional part of the step. It owns its settings, what it remembers from row
// to row and its scratch memory, and is called for a step or a block, never for a particle.
type stage[S, Y any] interface {
	// bind checks the settings, and looks up in m what the stage needs of the model.
	bind(m *binding[S, Y], particles int) error
	// describe gives the stage's name and the settings that a saved filter must share.
	describe() (name, settings string)
	// biases reports whether the stage makes the likelihood biased.
	biases() bool
}

// stages are nil where they are off.
type stages[S, Y any] struct {
	gate      *gate[S, Y]
	kld       *kld[S, Y]
	jitter    *jitter[S, Y]
	injection *injection[S, Y]
	active    []stage[S, Y]
	rescuer   *rescuer[S, Y]
}

func newStages[S, Y any](o settings) (s stages[S, Y]) {
	if o.gateZ != 0 {
		s.gate = &gate[S, Y]{z: o.gateZ}
		s.active = append(s.active, s.gate)
	}
	if o.kldOptions != nil {
		s.kld = &kld[S, Y]{KLDOptions: *o.kldOptions, index: map[uint64]int32{}}
		s.active = append(s.active, s.kld)
	}
	if o.jitterScale != 0 {
		s.jitter = &jitter[S, Y]{scale: o.jitterScale}
		s.active = append(s.active, s.jitter)
	}
	if o.injectionOptions != nil {
		s.injection = &injection[S, Y]{InjectionOptions: *o.injectionOptions}
		s.active = append(s.active, s.injection)
	}
	if !o.plainOnly && !o.unbiased {
		s.rescuer = &rescuer[S, Y]{jitter: jitter[S, Y]{scale: 1}}
	}
	return s
}

// stageMemory is what the stages remember, as it is saved.
type stageMemory struct {
	Gate      gateCounts
	Injection averages
}

func (s *stages[S, Y]) memory() (m stageMemory) {
	if s.gate != nil {
		m.Gate = s.gate.gateCounts
	}
	if s.injection != nil {
		m.Injection = s.injection.averages
	}
	return m
}

func (s *stages[S, Y]) recall(m stageMemory) {
	if s.gate != nil {
		s.gate.gateCounts = m.Gate
	}
	if s.injection != nil {
		s.injection.averages = m.Injection
	}
	if s.jitter != nil {
		s.jitter.ranges = s.jitter.ranges[:0]
	}
}

// Unbiased reports whether the exponential of [Filter.LogLikelihood] estimates the model's
// likelihood without bias, as fitting needs. It does not with a gate, regularisation or injection,
// nor quite where rows may be rescued: see [WithUnbiased].
func (f *Filter[S, Y]) Unbiased() bool {
	return !slices.ContainsFunc(f.active, stage[S, Y].biases) && (f.rescuer == nil || f.model.exact != nil)
}

// bind checks a model against all the filter's options.
func (f *Filter[S, Y]) bind(model Model[S, Y]) (binding[S, Y], error) { return f.bindAs(model, true) }

func (f *Filter[S, Y]) bindAs(model Model[S, Y], marginal bool) (binding[S, Y], error) {
	m, err := bind(model, f.proposal, f.lookAhead)
	if err != nil {
		return m, err
	}
	if marginal && !f.plainOnly {
		m.marginalize()
	}
	if f.rescuer != nil && m.exact == nil || f.jitter != nil {
		m.numbers = numbersOf[S](model, m.wholeWidth)
	}
	if len(f.active) == 0 {
		return m, nil
	}
	staged := m // only this copy escapes to the heap
	for _, s := range f.active {
		if err := s.bind(&staged, f.particles); err != nil {
			name, _ := s.describe()
			return m, fmt.Errorf("%s: %w", name, err)
		}
	}
	return staged, nil
}
