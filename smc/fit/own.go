package fit

import (
	"context"
	"math"
	"slices"

	"github.com/kish-smc/kish/smc/weighted"
)

// An owner is a series, as far as its parameters go.
type owner struct {
	number int
	values map[string]float64
}

// copies says where a selection has the parameters that are estimated for each series. They follow
// the model's own, series after series.
type copies struct {
	first int   // how many the model has
	of    []int // the model's parameter for each copy of a series
}

// withCopies returns the parameters with those of each series added, and their originals fixed.
func withCopies[Y any](parameters []Parameter, parts []part[Y]) ([]Parameter, copies) {
	all, c := slices.Clone(parameters), copies{first: len(parameters)}
	for k, p := range parameters {
		if p.PerSeries && !p.Fixed && parts[0].Name != "" {
			if c.of, all[k].Fixed = append(c.of, k), true; math.IsNaN(p.Value) {
				all[k].Value = 0 // No model is built with it.
			}
		}
	}
	for _, series := range parts {
		for _, k := range c.of {
			p := parameters[k]
			if value, ok := series.Own[p.Name]; ok {
				p.Value = value
			}
			p.Name += "[" + series.Name + "]"
			all = append(all, p)
		}
	}
	return all, c
}

// place returns that of copy j of a series.
func (c copies) place(series, j int) int { return c.first + series*len(c.of) + j }

// allFor returns the values of the model's parameters for one series.
func (s selection) allFor(o owner, values []float64) []float64 {
	all := s.all(values)
	for k := 0; k < s.first && len(o.values) > 0; k++ {
		if v, ok := o.values[s.parameters[k].Name]; ok && s.parameters[k].Fixed && s.parameters[k].Name != s.held {
			all[k] = v
		}
	}
	for j, k := range s.of {
		all[k] = all[s.place(o.number, j)]
	}
	return all[:s.first:s.first]
}

// narrowed returns the selection as one series sees it, with its copies in their originals' places,
// and which of the estimated parameters those are.
func (s selection) narrowed(series int) (own selection, estimated []int) {
	shared, _ := slices.BinarySearch(s.free, s.first)
	own = selection{slices.Clone(s.parameters[:s.first]), slices.Clone(s.free[:shared]), slices.Clone(s.space[:shared]), s.held, copies{first: s.first}}
	for j := range shared {
		estimated = append(estimated, j)
	}
	for j, k := range s.of {
		own.parameters[k] = s.parameters[s.place(series, j)]
		if at, free := slices.BinarySearch(s.free, s.place(series, j)); free {
			own.free, own.space, estimated = append(own.free, k), append(own.space, s.space[at]), append(estimated, at)
		}
	}
	return own, estimated
}

// probeOwn returns the log-likelihood of all the series at values that differ from the estimate for
// one alone. Only that one is filtered, or the probes would cost as the square of the series.
func (s *search) probeOwn(ctx context.Context, j int, values []float64, e effort, seed uint64) (float64, error) {
	series := (s.free[j] - s.first) / len(s.of)
	whole, _ := weighted.LogMeanExp(s.final()[:s.plan.options.Replicates])
	before, err := s.likelihood.estimateOne(ctx, series, s.estimate(), e, seed)
	if err != nil {
		return before, err
	}
	after, err := s.likelihood.estimateOne(ctx, series, values, e, seed)
	return whole + after - before, err
}

func (f *filtered[S, Y]) estimateOne(ctx context.Context, series int, values []float64, e effort, seed uint64) (float64, error) {
	f.ready(values, e, seed)
	return f.estimatePart(ctx, series)
}
