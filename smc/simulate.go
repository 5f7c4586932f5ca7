package smc

import (
	"context"
	"fmt"

	"github.com/kish-smc/kish/smc/random"
)

// A Simulator draws a model's states and data one row at a time. It shares no noise with a
// filter that has the same seed.
type Simulator[S, Y any] struct {
	model    binding[S, Y]
	observer Observer[S, Y]
	block    *Block
	x        []S
	values   []float64
	step     int
}

// NewSimulator returns a simulator for a model that is an [Observer].
func NewSimulator[S, Y any](model Model[S, Y], seed uint64) (*Simulator[S, Y], error) {
	bound, err := bind(model, false, false)
	if err != nil {
		return nil, err
	}
	observer, err := As[Observer[S, Y]](model)
	if err != nil {
		return nil, fmt.Errorf("simulation: %w", err)
	}
	return &Simulator[S, Y]{
		model: bound, observer: observer, block: NewBlock(random.Derive(seed, forSimulating)),
		x: make([]S, bound.width), values: make([]float64, len(observer.Measured())),
	}, nil
}

// SetContext is like [Filter.SetContext].
func (s *Simulator[S, Y]) SetContext(ctx context.Context) { s.block.ctx = ctx }

// Step draws the next state, which is valid until the next call, and a row that has the
// inputs of y and a measurement of that state.
func (s *Simulator[S, Y]) Step(y Y) (state []S, row Y, err error) {
	b := s.block
	if b.err == nil {
		if b.Reset(s.step); s.step == 0 {
			s.model.Init(b, y, s.x)
		} else {
			s.model.Transition(b, y, s.x)
		}
		s.step++
	}
	if b.err == nil {
		s.observer.Observe(b, y, s.x, s.values)
		row = s.observer.WithMeasurement(y, s.values)
	}
	if b.err == nil && s.model.absorber != nil {
		s.model.absorber.Absorb(b, row, s.x)
	}
	return s.x, row, failure{-1, b.err}.at(b.step, true)
}

// Simulate draws one state and one row of data for each row of inputs. For a model without
// inputs, pass make([]Y, steps).
func Simulate[S, Y any](model Model[S, Y], inputs []Y, seed uint64) (states []S, data []Y, err error) {
	s, err := NewSimulator(model, seed)
	if err != nil {
		return nil, nil, err
	}
	states, data = make([]S, len(inputs)*len(s.x)), make([]Y, len(inputs))
	for t, y := range inputs {
		if _, data[t], err = s.Step(y); err != nil {
			return nil, nil, err
		}
		s.model.copy(states[t*len(s.x):][:len(s.x)], s.x)
	}
	return states, data, nil
}
