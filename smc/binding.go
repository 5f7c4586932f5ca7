package smc

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/smc/internal/state"
)

// A binding is a checked model, with the abilities that the engine uses looked up once.
type binding[S, Y any] struct {
	Model[S, Y] // that is run: the whole one, or its marginal
	whole       Model[S, Y]
	wholeWidth  int
	marginal    Marginal[S, Y]
	exact       Exact[S, Y]
	ctx         context.Context // that can cut a move short, or nil
	copier[S]
	absorber    Absorber[S, Y]
	proposer    Proposer[S, Y]    // nil unless asked for
	lookAheader LookAheader[S, Y] // nil unless asked for
	observer    Observer[S, Y]    // looked up at first use
	measured    []Component
	injector    Injector[S, Y] // nil to use Init
	numbers     []axis         // of the whole state; found for a filter that needs them
}

func bind[S, Y any](model Model[S, Y], proposal, lookAhead bool) (m binding[S, Y], err error) {
	if model == nil {
		return m, fmt.Errorf("%w: it is nil", ErrInvalidModel)
	}
	if validator, ok, _ := find[Validator](model); ok {
		if err := validator.Validate(); err != nil {
			return m, fmt.Errorf("%w: %w", ErrInvalidModel, err)
		}
	}
	m.Model, m.whole = model, model
	if m.width = Width(model); m.width < 1 {
		return m, fmt.Errorf("%w: its Width is %d, and must be at least 1", ErrInvalidModel, m.width)
	}
	m.wholeWidth = m.width
	var element S
	shape := state.Of[S]()
	if err := cmp.Or(shape.TagError, state.Of[Y]().TagError); err != nil {
		return m, err
	}
	if m.cloner, _, _ = find[Cloner[S]](model); m.cloner == nil && shape.Shares {
		_, err := As[Cloner[S]](model)
		return m, fmt.Errorf("copies of the state %v would share a slice, map or pointer: %w", reflect.TypeFor[S](), err)
	}
	if shape.Plain && m.cloner == nil && unsafe.Alignof(element) == 8 {
		m.words = m.width * int(unsafe.Sizeof(element)/8)
	}
	m.absorber, _, _ = find[Absorber[S, Y]](model)
	if proposal {
		if m.proposer, err = As[Proposer[S, Y]](model); err != nil {
			return m, fmt.Errorf("guided filter: %w", err)
		}
	}
	if lookAhead {
		if m.lookAheader, err = As[LookAheader[S, Y]](model); err != nil {
			return m, fmt.Errorf("auxiliary filter: %w", err)
		}
	}
	return m, nil
}

func (m *binding[S, Y]) findObserver() (err error) {
	if m.observer == nil {
		if m.observer, err = As[Observer[S, Y]](m.whole); err == nil {
			m.measured = m.observer.Measured()
		}
	}
	return err
}

// canObserve is findObserver for a caller that can do without.
func (m *binding[S, Y]) canObserve() bool {
	_, ok, _ := find[Observer[S, Y]](m.whole)
	return ok && m.findObserver() == nil
}

// marginalize has the binding run the model's marginal, if it has one of its own.
func (m *binding[S, Y]) marginalize() {
	own, ok := m.whole.(Marginalizer[S, Y])
	if !ok || checkInherited[Marginalizer[S, Y]](own, false) != nil {
		return
	}
	if m.marginal = own.Marginalize(); m.marginal != nil {
		m.Model, m.absorber, m.width = m.marginal, m.marginal, m.marginal.Width()
		m.proposer, _ = m.marginal.(Proposer[S, Y])
		m.exact, _ = m.marginal.(Exact[S, Y])
		m.words = m.words / m.wholeWidth * m.width
	}
}

// moveBy moves particles blindly, as an order says.
func (m *binding[S, Y]) moveBy(b *Block, o order[Y], x []S) {
	switch b.ctx = m.ctx; o.move {
	case initial:
		m.Init(b, o.y, x)
	case transition:
		m.Transition(b, o.y, x)
	}
}

// column sets dst to component k of the model's own particles, or to its means.
func (m *binding[S, Y]) column(d Describer[S], dst []float64, x []S, k int) {
	if m.marginal == nil {
		d.Column(dst, x, k)
	} else {
		state.Column(dst, x[k:], m.width, state.Of[S]().Fields[0])
	}
}

// A copier copies particles so that they share nothing.
type copier[S any] struct {
	width  int
	words  int // of a particle that can be copied as plain 64-bit words, or 0
	cloner Cloner[S]
}

func (c *copier[S]) copy(dst, src []S) {
	copy(dst, src)
	c.detach(dst)
}

func (c *copier[S]) detach(x []S) {
	if c.cloner != nil {
		for i := range x {
			x[i] = c.cloner.Clone(x[i])
		}
	}
}

// gather sets particle i of dst to particle from[i] of src.
func (c *copier[S]) gather(dst, src []S, from []int32) {
	switch {
	case c.words > 0:
		kernel.Gather(asWords(dst), asWords(src), from, c.words)
	case c.width == 1:
		for i, parent := range from {
			dst[i] = src[parent]
		}
	default:
		for i, parent := range from {
			copy(dst[i*c.width:][:c.width], src[int(parent)*c.width:])
		}
	}
	c.detach(dst)
}

func asWords[T any](x []T) []uint64 {
	var element T
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(element)/8))
}
