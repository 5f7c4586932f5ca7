package smc

import (
	"context"

	"github.com/kish-smc/kish/smc/random"
)

// A Forecast is the distribution of a future row, given the measurements so far.
type Forecast struct {
	Step        int // the row, from 0
	State       []Summary
	Measurement []Summary // noise included; nil unless the model is an [Observer]
}

// Forecast looks ahead one row for each of inputs, which give the time steps and controls;
// their measurements are not used. For a model without inputs, pass make([]Y, steps).
// The summaries have quantiles at the given levels. It works on a copy of the particles, so
// no later result changes. After an error it returns the forecasts before.
func (f *Filter[S, Y]) Forecast(ctx context.Context, inputs []Y, levels ...float64) ([]Forecast, error) {
	// Without resampling, the copy keeps all that the weights know.
	future, err := New(f.Model(), f.Len(), WithThreshold(0), WithWorkers(f.workers), WithBlockSize(f.blockSize),
		WithSeed(random.Derive(f.seed, forForecasting, uint64(f.updates))))
	if err != nil {
		return nil, err
	}
	if err := future.CopyFrom(f); err != nil {
		return nil, err
	}
	future.due = false
	_ = future.model.findObserver() // without one, there are no measured components
	drawn, w := make([]float64, len(future.model.measured)*f.Len()), f.Weights(nil)

	var forecasts []Forecast
	for _, y := range inputs {
		if err := ctx.Err(); err != nil {
			return forecasts, err
		}
		if _, err := future.advance(order[Y]{y: y, move: future.nextMove()}); err != nil {
			return forecasts, err
		}
		next := Forecast{Step: future.step, State: future.Summarize(nil, levels...)}
		if len(drawn) > 0 {
			if err := future.observeAll(drawn, y); err != nil {
				return forecasts, err
			}
			next.Measurement = named(nil, future.model.measured)
			for k := range next.Measurement {
				next.Measurement[k].fill(drawn[k*len(w):][:len(w)], w, levels)
			}
		}
		forecasts = append(forecasts, next)
	}
	return forecasts, nil
}

// observeAll draws a measurement of every particle, into one column for each component.
func (f *Filter[S, Y]) observeAll(columns []float64, y Y) error {
	key, components := random.Derive(f.seed, forChecking, uint64(f.step)), len(f.model.measured)
	_, failed := f.run(f.w.partition, func(f *Filter[S, Y], wk *worker, block, _ int) {
		first, end := f.w.span(block)
		b, out := wk.begin(f.step, key, block), wk.increments(components*(end-first))
		f.model.observer.Observe(b, y, f.states(block), out)
		wk.weighed.note(first+b.failed, b.err)
		for k := range components {
			copy(columns[k*f.w.n:][first:end], out[k*(end-first):])
		}
	})
	return failed.at(f.step, false)
}
