package smc

import (
	"errors"

	"github.com/kish-smc/kish/smc/internal/state"
	"github.com/kish-smc/kish/smc/random"
)

// Funcs makes a [Model] from functions of one particle. The first three are required.
// They are called concurrently, so they must take all their randomness from r and change
// nothing outside.
type Funcs[S, Y any] struct {
	// InitFunc draws the state at the first row.
	InitFunc func(r *random.Stream, y Y) S
	// TransitionFunc draws the state at the row y, given the one at the row before.
	TransitionFunc func(r *random.Stream, y Y, x S) S
	// LogLikelihoodFunc is the log density of y's measurement, or 0 if that is missing.
	LogLikelihoodFunc func(y Y, x S) float64

	// InitLogDensityFunc and TransitionLogDensityFunc give the model [Densities].
	InitLogDensityFunc       func(y Y, x S) float64
	TransitionLogDensityFunc func(y Y, from, to S) float64
	// ObserveFunc makes the model an [Observer]: it returns y with a drawn measurement.
	// The measurement is every number in Y that is not tagged `kish:",input"` or `kish:"-"`,
	// apart from those in slices, maps and pointers.
	ObserveFunc func(r *random.Stream, y Y, x S) Y
	// CloneFunc makes the model a [Cloner].
	CloneFunc func(x S) S
}

var (
	errNoFuncs     = errors.New("set InitFunc, TransitionFunc and LogLikelihoodFunc")
	errNoDensities = errors.New("set InitLogDensityFunc and TransitionLogDensityFunc")
	errNoObserve   = errors.New("set ObserveFunc")
	errNoNumbers   = errors.New("ObserveFunc needs a row with a measured number; those in slices, maps and pointers do not count, so use an array or a struct")
	errNoClone     = errors.New("set CloneFunc")
)

// Validate checks that the required functions are set.
func (m Funcs[S, Y]) Validate() error {
	if m.InitFunc == nil || m.TransitionFunc == nil || m.LogLikelihoodFunc == nil {
		return errNoFuncs
	}
	return nil
}

// Init calls InitFunc for each particle.
func (m Funcs[S, Y]) Init(b *Block, y Y, x []S) {
	for i := range x {
		x[i] = m.InitFunc(b.stream, y)
	}
}

// Transition calls TransitionFunc for each particle.
func (m Funcs[S, Y]) Transition(b *Block, y Y, x []S) {
	for i := range x {
		x[i] = m.TransitionFunc(b.stream, y, x[i])
	}
}

// LogLikelihood calls LogLikelihoodFunc for each particle.
func (m Funcs[S, Y]) LogLikelihood(_ *Block, y Y, x []S, out []float64) {
	for i := range x {
		out[i] = m.LogLikelihoodFunc(y, x[i])
	}
}

// Unwrap gives [As] the abilities that the optional functions provide.
func (m Funcs[S, Y]) Unwrap() any { return optionalFuncs[S, Y](m) }

// optionalFuncs keeps the optional methods off Funcs, where a type assertion would find
// them even when their functions are nil.
type optionalFuncs[S, Y any] Funcs[S, Y]

func (m optionalFuncs[S, Y]) Lacks(ability any) error {
	switch ability.(type) {
	case *Densities[S, Y]:
		if m.InitLogDensityFunc == nil || m.TransitionLogDensityFunc == nil {
			return errNoDensities
		}
	case *Observer[S, Y]:
		if m.ObserveFunc == nil {
			return errNoObserve
		}
		if len(state.Of[Y]().Measured) == 0 {
			return errNoNumbers
		}
	case *Cloner[S]:
		if m.CloneFunc == nil {
			return errNoClone
		}
	}
	return nil
}

func (m optionalFuncs[S, Y]) Clone(x S) S { return m.CloneFunc(x) }

func (m optionalFuncs[S, Y]) InitLogDensity(_ *Block, y Y, x []S, out []float64) {
	for i := range x {
		out[i] = m.InitLogDensityFunc(y, x[i])
	}
}

func (m optionalFuncs[S, Y]) TransitionLogDensity(_ *Block, y Y, from, to []S, out []float64) {
	for i := range to {
		out[i] = m.TransitionLogDensityFunc(y, from[i], to[i])
	}
}

func (m optionalFuncs[S, Y]) Measured() (components []Component) {
	for _, field := range state.Of[Y]().Measured {
		components = append(components, componentOf(field, "y"))
	}
	return components
}

func (m optionalFuncs[S, Y]) Measurement(y Y, k int) float64 {
	return state.Get(&y, state.Of[Y]().Measured[k])
}

func (m optionalFuncs[S, Y]) WithMeasurement(y Y, values []float64) Y {
	for k, field := range state.Of[Y]().Measured {
		state.Set(&y, field, values[k])
	}
	return y
}

func (m optionalFuncs[S, Y]) Observe(b *Block, y Y, x []S, out []float64) {
	fields := state.Of[Y]().Measured
	for i := range x {
		drawn := m.ObserveFunc(b.stream, y, x[i])
		for k, field := range fields {
			out[k*len(x)+i] = state.Get(&drawn, field)
		}
	}
}
