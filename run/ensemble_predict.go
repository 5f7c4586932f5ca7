package run

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// Forecast is like smc.Filter.Forecast.
func (e *ensemble) Forecast(ctx context.Context, rows []lang.Row, levels ...float64) ([]smc.Forecast, error) {
	n, components := len(e.members), e.r.data.Model.Components()
	if err := memory.Check(float64(len(rows)*(len(components)+len(e.r.measured))) * float64(pileBytes(n))); err != nil {
		return nil, fmt.Errorf("%w; give a shorter --forecast, or --draws 0", err)
	}
	states, measurements := make([]piles, len(rows)), make([]piles, len(rows))
	for k := range rows {
		states[k], measurements[k] = newPiles(components, n), newPiles(e.r.measured, n)
	}
	reached := make([]int, n)
	err := e.each(func(i int, m *member) error {
		ahead, err := m.filter.Forecast(ctx, rows, m.levels...)
		for k, f := range ahead {
			states[k].put(i, f.State)
			measurements[k].put(i, f.Measurement)
		}
		reached[i] = len(ahead)
		return err
	})
	ahead := make([]smc.Forecast, slices.Min(reached))
	for k := range ahead {
		if ahead[k].Step, ahead[k].State = e.r.taken()+k, states[k].Summarize(nil, levels...); len(e.r.measured) > 0 {
			ahead[k].Measurement = measurements[k].Summarize(nil, levels...)
		}
	}
	return ahead, err
}

// Check is like smc.Filter.Check. The members' probabilities of a smaller value mix, but the ties
// of a count must be split once for all: so they place the values half a unit to each side of it.
func (e *ensemble) Check(dst []smc.Check, y lang.Row) ([]smc.Check, error) {
	measured, sides := e.r.measured, []lang.Row{y}
	if slices.ContainsFunc(measured, func(c smc.Component) bool { return c.Discrete }) {
		sides = []lang.Row{y, y}
		for side, shift := range []float64{-0.5, 0.5} {
			sides[side].Values = slices.Clone(y.Values)
			for k, c := range measured {
				if c.Discrete {
					sides[side].Values[k] += shift
				}
			}
		}
	}
	err := e.each(func(_ int, m *member) (err error) {
		m.filter.SetContext(&e.r.watched)
		for side := 0; side < len(sides) && err == nil; side++ {
			m.checks[side], err = m.filter.Check(m.checks[side], sides[side])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	var ties random.Stream
	ties.Seed(e.r.Seed, forTies, uint64(e.r.taken()))
	n := len(e.members)
	p := pile{means: make([]float64, n), sds: make([]float64, n)}
	dst = num.Resize(dst, len(measured))
	for k, c := range measured {
		check, u := smc.Check{Component: c, Value: y.Values[k]}, ties.Float64()
		for i, m := range e.members {
			below, above := m.checks[0][k], m.checks[len(sides)-1][k]
			p.means[i], p.sds[i] = below.Mean, below.SD
			check.PIT += (below.PIT + float64(u*(above.PIT-below.PIT))) / float64(n)
		}
		p.Component = c
		check.Mean, check.SD = p.moments()
		switch gap := check.Value - check.Mean; {
		case c.Discrete:
			check.Z = gap / math.Max(check.SD, 1)
		case c.Angle:
			check.Z = num.Wrap(gap) / check.SD
		case gap != 0:
			check.Z = gap / check.SD
		}
		dst[k] = check
	}
	return dst, nil
}
