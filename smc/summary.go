package smc

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/summary"
	"github.com/kish-smc/kish/smc/weighted"
)

// A Summary describes the weighted particles' distribution of one component. For an angle
// the mean and SD are circular, and the quantiles lie within half a turn of the mean.
type Summary struct {
	Component
	Mean, SD  float64
	Quantiles []float64
}

// estimates is the working memory of Summarize.
type estimates[S any] struct {
	describer Describer[S] // found at first use
	summaries []Summary
	risers    risers
	checked   summary.Weights
	variances []float64 // of a marginal model, a column for each component
	exams     []exam
}

func (f *Filter[S, Y]) describe() Describer[S] {
	if f.describer == nil {
		f.describer = Describe[S](f.model.whole)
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
	f.summaries, f.risers = dst, risersOf(f.describer, dst, append(f.risers.levels[:0], levels...), f.model.exact != nil)
	f.prepareSummaries()
	f.checked, f.keeper.wanted = summary.Check(f.spareW.logw, f.w.n), true
	f.runOn(f.hire(f.w.blocks()), len(dst), f.jobs.summarize)
	if f.model.marginal != nil {
		f.summarizeDerived(dst)
	}
	f.risers.derive(dst)
	return dst
}

// summarizeDerived goes by draws, since a function of what is integrated out has no formula.
func (f *Filter[S, Y]) summarizeDerived(summaries []Summary) {
	var x []S
	var column []float64
	var w summary.Weights
	for k := range summaries {
		if !summaries[k].Derived || f.risers.settles(k) {
			continue
		} else if x == nil {
			x, column, f.plain = f.Particles(), make([]float64, f.Len()), f.Weights(f.plain)
			w = summary.Check(f.plain, len(column))
		}
		f.describer.Column(column, x, k)
		summaries[k].fill(column, w, f.risers.levelsFor(k))
	}
}

// prepareSummaries borrows the spare buffer for plain weights, and finds any variances.
func (f *Filter[S, Y]) prepareSummaries() {
	if f.spareW.resize(f.w.partition); f.model.marginal != nil {
		f.variances = num.Resize(f.variances, f.w.n*f.model.wholeWidth)
	}
	f.run(f.w.partition, f.jobs.normalize)
}

func (f *Filter[S, Y]) normalizeBlock(wk *worker, block, _ int) {
	if f.w.normalized(f.spareW.logw, block); f.model.marginal != nil {
		first, end := f.w.span(block)
		out := wk.increments((end - first) * f.model.wholeWidth)
		f.model.marginal.Variances(wk.begin(f.step, 0, block), f.states(block), out)
		for k := range f.model.wholeWidth {
			copy(f.variances[k*f.w.n:][first:end], out[k*(end-first):])
		}
	}
}

// ownVariances returns each particle's variance of a component, or nil if they have none.
func (f *Filter[S, Y]) ownVariances(k int) []float64 {
	if f.model.marginal == nil {
		return nil
	}
	return unlessZero(f.variances[k*f.w.n:][:f.w.n])
}

func (f *Filter[S, Y]) summarizeComponent(wk *worker, k, _ int) {
	if f.model.marginal != nil && f.summaries[k].Derived {
		return
	}
	wk.column = num.Resize(wk.column, f.w.n)
	f.model.column(f.describer, wk.column, f.x, k)
	f.summaries[k].fillMixture(wk.column, f.ownVariances(k), f.checked, f.risers.levelsFor(k))
}

func named(dst []Summary, components []Component) []Summary {
	dst = num.Resize(dst, len(components))
	for k, c := range components {
		dst[k].Component = c
	}
	return dst
}

// fill may overwrite x.
func (s *Summary) fill(x []float64, w summary.Weights, levels []float64) {
	before := *s
	if s.Angle || s.Degrees {
		if s.Degrees {
			kernel.Affine(x, x, 1/num.Degrees, 0)
		}
		s.Mean, s.SD = weighted.CircularMean(x, w.Each())
		for i, angle := range x {
			if math.Abs(angle-s.Mean) > math.Pi {
				x[i] = s.Mean + num.Wrap(angle-s.Mean)
			}
		}
		if s.Degrees {
			s.Mean, s.SD = num.ToBearings(s.Mean, x), s.SD*num.Degrees
		}
	} else {
		mean, variance := w.MeanVariance(x)
		s.Mean, s.SD = mean, math.Sqrt(variance)
	}
	var room [8]summary.Bracket
	switch {
	case len(levels) == 0:
		s.Quantiles = s.Quantiles[:0]
	case len(x) >= 2048 && len(before.Quantiles) == len(levels) && len(levels) <= len(room) && before.SD > 0 && !s.Discrete:
		s.Quantiles = w.QuantilesNear(s.Quantiles, x, levels, s.expect(room[:0], &before, len(x)))
	default:
		s.Quantiles = w.Quantiles(s.Quantiles, x, levels)
	}
}

// expect brackets the quantiles of n particles, on the guess that the distribution has moved and
// stretched since the summary before, but kept its shape. The tails are the less certain.
func (s *Summary) expect(brackets []summary.Bracket, before *Summary, n int) []summary.Bracket {
	for _, q := range before.Quantiles {
		z := (q - before.Mean) / before.SD
		reach := float64(math.FMA(math.Abs(z), 0.8, 1) * (0.02 + 5/math.Sqrt(float64(n))))
		brackets = append(brackets, summary.Bracket{Low: math.FMA(z-reach, s.SD, s.Mean), High: math.FMA(z+reach, s.SD, s.Mean)})
	}
	return brackets
}
