package smc

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/internal/kernel"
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
// before [Filter.Step] takes y. The model must be an [Observer]. The prediction is exact if
// the filter is, and otherwise a sample of 256 to 1,024 draws, whose SD is good to a few per
// cent. No later result changes.
func (f *Filter[S, Y]) Check(dst []Check, y Y) ([]Check, error) {
	return f.check(dst, y, f.nextMove())
}

// predictive is the memory for a sample of the next measurement.
type predictive[S any] struct {
	block    *Block
	picks    []int32
	x, whole []S
	drawn    []float64
}

func (f *Filter[S, Y]) check(dst []Check, y Y, how move) ([]Check, error) {
	if f.err != nil {
		return nil, f.err
	}
	if err := f.model.findObserver(); err != nil {
		return nil, fmt.Errorf("predictive check: %w", err)
	}
	m, p, step := &f.model, &f.predictive, f.step
	if how == transition {
		step++
	}
	n, b := min(max(f.Len(), 256), 1024), f.checkingBlock(step)
	own := n
	if m.exact != nil {
		own = 1
	}
	if p.x = num.Resize(p.x, own*m.width); how == initial {
		clear(p.x)
	} else {
		p.picks = f.sample(p.picks, own, b.stream.Uint64())
		m.gather(p.x, f.x, p.picks)
	}
	m.moveBy(b, order[Y]{y: y, move: how}, p.x)
	dst, p.drawn = num.Resize(dst, len(m.measured)), num.Resize(p.drawn, n*len(m.measured))
	if mean, sd := p.drawn[:len(dst)], p.drawn[len(dst):]; m.exact != nil && b.err == nil && m.exact.Predict(b, y, p.x, mean, sd) {
		for k, c := range m.measured {
			dst[k] = compareNormal(c, m.observer.Measurement(y, k), mean[k], sd[k], b.stream.Float64())
		}
	} else if b.err == nil {
		x := p.x
		if m.marginal != nil {
			p.whole = m.drawStates(p.whole, p.x, n, b.stream.Uint64())
			x = p.whole
		}
		b.Reset(step)
		m.observer.Observe(b, y, x, p.drawn)
		for k, c := range m.measured {
			dst[k] = compare(c, m.observer.Measurement(y, k), p.drawn[k*n:][:n], b.stream.Float64())
		}
	}
	if b.err != nil {
		return nil, failure{-1, b.err}.at(step, false)
	}
	return dst, nil
}

// checkingBlock returns a block whose draws change nothing else.
func (f *Filter[S, Y]) checkingBlock(step int) *Block {
	p := &f.predictive
	if p.block == nil {
		p.block = NewBlock(0)
	}
	p.block.Reset(step)
	p.block.stream.Seed(f.seed, forChecking, uint64(step), uint64(f.updates))
	return p.block
}

// compareNormal places a value in a normal prediction. The uniform u is the PIT of a certain one.
func compareNormal(c Component, value, mean, sd, u float64) Check {
	if value == mean && sd == 0 {
		return Check{Component: c, Value: value, Mean: mean, PIT: u}
	}
	z := (value - mean) / sd
	return Check{Component: c, Value: value, Mean: mean, SD: sd, Z: z, PIT: kernel.NormalCDFOf(z)}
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
