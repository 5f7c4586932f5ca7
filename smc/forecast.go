package smc

import (
	"context"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/summary"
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
	future := f.understudy(nil, random.Derive(f.seed, forForecasting, uint64(f.updates)))
	future.adopt(&f.progress, f.x, &f.w)
	future.due = false
	future.SetContext(ctx)
	observes := future.model.canObserve()
	var drawn []float64

	var forecasts []Forecast
	for _, y := range inputs {
		if err := ctx.Err(); err != nil {
			return forecasts, err
		}
		if _, err := future.advance(order[Y]{y: y, move: future.nextMove()}); err != nil {
			return forecasts, err
		}
		next := Forecast{Step: future.step, State: future.Summarize(nil, levels...)}
		if observes {
			var err error
			if next.Measurement, err = future.predictMeasurement(&drawn, y, levels); err != nil {
				return forecasts, err
			}
		}
		forecasts = append(forecasts, next)
	}
	return forecasts, nil
}

// predictMeasurement summarises the measurement at the particles' row, with scratch memory.
func (f *Filter[S, Y]) predictMeasurement(scratch *[]float64, y Y, levels []float64) ([]Summary, error) {
	m, n := &f.model, f.Len()
	summaries := named(nil, m.measured)
	if b := f.checkingBlock(f.step); m.exact != nil {
		if mean, sd := b.Scratch(len(summaries)), b.Scratch(len(summaries)); m.exact.Predict(b, y, f.x, mean, sd) {
			for k := range summaries {
				summaries[k].fillMixture(mean[k:k+1], []float64{sd[k] * sd[k]}, summary.Check(nil, 1), levels)
			}
			return summaries, failure{-1, b.err}.at(f.step, false)
		}
	}
	*scratch, f.plain = num.Resize(*scratch, n*len(summaries)), f.Weights(f.plain)
	if err := f.observeAll(*scratch, f.Particles(), y); err != nil {
		return nil, err
	}
	w := summary.Check(f.plain, n)
	for k := range summaries {
		summaries[k].fill((*scratch)[k*n:][:n], w, levels)
	}
	return summaries, nil
}

// observeAll draws a measurement of every particle, into one column for each component.
func (f *Filter[S, Y]) observeAll(columns []float64, x []S, y Y) error {
	key, components := random.Derive(f.seed, forChecking, uint64(f.step)), len(f.model.measured)
	p, width := partition{f.Len(), f.w.size}, f.model.wholeWidth
	_, failed := f.run(p, func(f *Filter[S, Y], wk *worker, block, _ int) {
		first, end := p.span(block)
		b, out := wk.begin(f.step, key, block), wk.increments(components*(end-first))
		f.model.observer.Observe(b, y, x[first*width:end*width:end*width], out)
		wk.weighed.note(first+b.failed, b.err)
		for k := range components {
			copy(columns[k*p.n:][first:end], out[k*(end-first):])
		}
	})
	return failed.at(f.step, false)
}
