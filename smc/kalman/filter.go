package kalman

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kish-smc/kish/internal/gauss"
)

// Result is what [Filter] and [Smooth] find, with one entry for each row.
type Result struct {
	Predicted []Gaussian // the state, given the rows before
	Filtered  []Gaussian // given that row too
	Smoothed  []Gaussian // given every row; from Smooth only

	LogLikelihood float64   // of all the rows, with every constant
	Increments    []float64 // each row's part of it; 0 for a missing row
}

// Filter runs a [Stepper] over rows of measurements.
func Filter(ctx context.Context, model Model, rows [][]float64) (Result, error) {
	return model.filter(ctx, rows, func([]float64) {})
}

// Smooth runs [Filter], and then a backward pass (Rauch, Tung and Striebel 1965).
func Smooth(ctx context.Context, model Model, rows [][]float64) (Result, error) {
	var beliefs []gauss.Belief
	n := len(model.Initial.Mean)
	result, err := model.filter(ctx, rows, func(data []float64) { beliefs = append(beliefs, gauss.In(slices.Clone(data), n)) })
	if err != nil || len(rows) == 0 {
		return result, err
	}
	result.Smoothed = make([]Gaussian, len(rows))
	work := make([]float64, gauss.Work(n, 0))
	for step, b := range slices.Backward(beliefs) {
		if step+1 < len(rows) {
			b.Retrace(beliefs[step+1], work)
		}
		result.Smoothed[step] = gaussianOf(b)
	}
	return result, nil
}

func (m Model) filter(ctx context.Context, rows [][]float64, keep func(belief []float64)) (Result, error) {
	s, err := m.start(m.Initial)
	if err != nil {
		return Result{}, err
	}
	n := len(rows)
	result := Result{Predicted: make([]Gaussian, n), Filtered: make([]Gaussian, n), Increments: make([]float64, n)}
	for step, y := range rows {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		system, err := m.advance(s, step)
		if result.Predicted[step] = s.State(); err == nil {
			result.Increments[step], err = s.Update(system, y)
		}
		if err != nil {
			return Result{}, stepError(step, err)
		}
		result.Filtered[step] = s.State()
		keep(s.data)
	}
	result.LogLikelihood = s.LogLikelihood()
	return result, nil
}

// Prediction is the distribution of the state and of the measurement at a future row.
type Prediction struct {
	State, Measurement Gaussian
}

// Forecast predicts the rows that follow those of a result; the first is one step ahead.
func Forecast(model Model, result Result, steps int) ([]Prediction, error) {
	if steps < 0 {
		return nil, fmt.Errorf("cannot forecast %d steps", steps)
	}
	first, last := len(result.Filtered), model.Initial
	if first > 0 {
		last = result.Filtered[first-1]
	}
	s, err := model.start(last)
	if err != nil {
		return nil, err
	}
	var predictions []Prediction
	var w workspace
	for k := range steps {
		system, err := model.advance(s, first+k)
		n, m := len(last.Mean), system.measurements(len(last.Mean))
		state, measurement := beliefIn(make([]float64, beliefSize(n)), n), beliefIn(make([]float64, beliefSize(m)), m)
		if err = cmp.Or(err, checkCovariance("R", system.R), state.set(s.State())); err == nil {
			err = w.transform(measurement, state, system.H, system.D, system.R)
		}
		if err != nil {
			return nil, stepError(first+k, err)
		}
		predictions = append(predictions, Prediction{State: state.gaussian(), Measurement: measurement.gaussian()})
	}
	return predictions, nil
}

func (m Model) start(from Gaussian) (*Stepper, error) {
	if m.System == nil {
		from = Gaussian{}
	} else if len(from.Mean) != len(m.Initial.Mean) {
		return nil, fmt.Errorf("the initial mean has %d values, but must have %d", len(from.Mean), len(m.Initial.Mean))
	}
	return NewStepper(from)
}

// advance returns a row's system and, after the first row, moves s to that row.
func (m Model) advance(s *Stepper, step int) (System, error) {
	system := m.System(step)
	if step == 0 {
		return system, system.checkShapes(s.belief.N)
	}
	return system, s.Predict(system)
}

func stepError(step int, err error) error { return fmt.Errorf("step %d: %w", step, err) }
