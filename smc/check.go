package smc

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/weighted"
)

// A Check compares one component of a measurement with what the earlier rows predict.
type Check struct {
	Component
	Value    float64 // as measured; if it is missing, this, Z and PIT are NaN
	Mean, SD float64 // of the prediction, measurement noise included
	// Z is (Value − Mean)/SD. For a count SD is taken as at least 1, or a rare event would
	// be infinitely far away.
	Z float64
	// PIT is the probability integral transform: the predicted probability of a smaller
	// value, with ties split at random. If the model is right, those of successive rows are
	// independent and uniform on (0, 1): see [PITHistogram].
	PIT float64
}

// Check compares each component of y's measurement with its prediction, in dst. Call it
// before [Filter.Step] takes y. The model must be an [Observer]. The prediction is a sample
// of 256 to 1,024 draws, so its SD is good to a few per cent. No later result changes.
func (f *Filter[S, Y]) Check(dst []Check, y Y) ([]Check, error) {
	return f.check(dst, y, f.nextMove())
}

// predictive is the memory for a sample of the next measurement.
type predictive[S any] struct {
	block   *Block
	sampler draw.Sampler
	picks   []int32
	x       []S
	drawn   []float64
}

func (f *Filter[S, Y]) check(dst []Check, y Y, m move) ([]Check, error) {
	if f.err != nil {
		return nil, f.err
	}
	if err := f.model.findObserver(); err != nil {
		return nil, fmt.Errorf("predictive check: %w", err)
	}
	n, p := min(max(f.w.n, 256), 1024), &f.predictive
	if err := f.drawMeasurements(y, m, n); err != nil {
		return nil, err
	}
	dst = num.Resize(dst, len(f.model.measured))
	for k, c := range f.model.measured {
		dst[k] = compare(c, f.model.observer.Measurement(y, k), p.drawn[k*n:][:n], p.block.stream.Float64())
	}
	return dst, nil
}

// drawMeasurements takes copies of n particles to the row y, and observes each.
func (f *Filter[S, Y]) drawMeasurements(y Y, m move, n int) error {
	p, step := &f.predictive, f.step
	if m == transition {
		step++
	}
	if p.block == nil {
		p.block = NewBlock(0)
	}
	b := p.block
	b.Reset(step)
	b.stream.Seed(f.seed, forChecking, uint64(step), uint64(f.updates))
	p.x, p.drawn = num.Resize(p.x, n*f.model.width), num.Resize(p.drawn, n*len(f.model.measured))
	if m == initial {
		clear(p.x)
		f.model.Init(b, y, p.x)
	} else {
		p.picks, f.plain = num.Resize(p.picks, n), f.Weights(f.plain)
		p.sampler.Sample(p.picks, f.plain, b.stream.Uint64())
		f.model.gather(p.x, f.x, p.picks)
	}
	if m == transition {
		f.model.Transition(b, y, p.x)
	}
	if b.err == nil {
		b.Reset(step)
		f.model.observer.Observe(b, y, p.x, p.drawn)
	}
	return failure{-1, b.err}.at(step, false)
}

// compare ranks a value among draws, which it may overwrite. The uniform u splits the ties,
// and the gap between ranks, so that the PIT is exactly uniform for any number of draws.
func compare(c Component, value float64, draws []float64, u float64) Check {
	check := Check{Component: c, Value: value, PIT: math.NaN()}
	check.Mean, check.SD = center(draws, nil, c.Angle)
	gap := deviation(value, check.Mean, c.Angle)
	switch {
	case c.Discrete:
		check.Z = gap / max(check.SD, 1)
	case gap != 0:
		check.Z = gap / check.SD
	}
	if math.IsNaN(gap) {
		return check
	}
	if c.Angle {
		for i, v := range draws {
			draws[i] = num.Wrap(v - check.Mean)
		}
		value = gap
	}
	var below, above int
	for _, v := range draws {
		if v < value {
			below++
		}
		if v > value {
			above++
		}
	}
	ranks := len(draws) + 1
	check.PIT = (float64(below) + float64(u*float64(ranks-below-above))) / float64(ranks)
	return check
}

// center returns the mean and standard deviation, on the circle for an angle.
func center(x, w []float64, angle bool) (mean, sd float64) {
	if angle {
		return weighted.CircularMean(x, w)
	}
	mean, variance := weighted.MeanVariance(x, w)
	return mean, math.Sqrt(variance)
}

func deviation(v, from float64, angle bool) float64 {
	if angle {
		return num.Wrap(v - from)
	}
	return v - from
}
