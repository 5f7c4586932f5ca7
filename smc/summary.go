package smc

import (
	"math"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/weighted"
)

// A Summary describes the weighted particles' distribution of one component. For an angle
// the mean and SD are circular, and the quantiles lie within π of the mean.
type Summary struct {
	Component
	Mean, SD  float64
	Quantiles []float64
}

// estimates is the working memory of Summarize.
type estimates[S any] struct {
	describer Describer[S] // found at first use
	summaries []Summary
	levels    []float64
}

func (f *Filter[S, Y]) describe() Describer[S] {
	if f.describer == nil {
		f.describer = Describe[S](f.model.Model)
	}
	return f.describer
}

// Summarize describes each component that [Describe] finds, with its quantiles at the given
// levels. It reuses dst and the slices in it. Before the first row there are no summaries.
func (f *Filter[S, Y]) Summarize(dst []Summary, levels ...float64) []Summary {
	if !f.started {
		return dst[:0]
	}
	dst = named(dst, f.describe().Components())
	f.summaries, f.levels = dst, append(f.levels[:0], levels...)
	f.spareW.resize(f.w.partition)
	f.run(f.w.partition, f.jobs.normalize)
	f.runOn(f.hire(f.w.blocks()), len(dst), f.jobs.summarize)
	return dst
}

// normalizeBlock borrows the spare buffer for plain weights.
func (f *Filter[S, Y]) normalizeBlock(_ *worker, block, _ int) { f.w.normalized(f.spareW.logw, block) }

func (f *Filter[S, Y]) summarizeComponent(wk *worker, k, _ int) {
	wk.column = num.Resize(wk.column, f.w.n)
	f.describer.Column(wk.column, f.x, k)
	f.summaries[k].fill(wk.column, f.spareW.logw, f.levels)
}

func named(dst []Summary, components []Component) []Summary {
	dst = num.Resize(dst, len(components))
	for k, c := range components {
		dst[k].Component = c
	}
	return dst
}

// fill may overwrite x.
func (s *Summary) fill(x, w, levels []float64) {
	if s.Angle {
		s.Mean, s.SD = weighted.CircularMean(x, w)
		for i, angle := range x {
			if math.Abs(angle-s.Mean) > math.Pi {
				x[i] = s.Mean + num.Wrap(angle-s.Mean)
			}
		}
	} else {
		mean, variance := weighted.MeanVariance(x, w)
		s.Mean, s.SD = mean, math.Sqrt(variance)
	}
	if s.Quantiles = s.Quantiles[:0]; len(levels) > 0 {
		s.Quantiles = weighted.Quantiles(s.Quantiles, x, w, levels...)
	}
}
