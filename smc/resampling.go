package smc

import (
	"fmt"
	"slices"

	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc/random"
)

// resampling is the working memory for drawing ancestors.
type resampling struct {
	children draw.Plan
	parents  *weights
	sampler  draw.Sampler

	plain  []float64 // their weights, for whatever needs them spelt out
	chosen []int     // by a user's Resampler
}

// resample draws ancestors from the weights, and has the planned pass gather by them.
func (f *Filter[S, Y]) resample(w *weights) error {
	scheme, builtIn := f.resampler.(resample.Scheme)
	if f.kld != nil || f.jitter != nil || !builtIn {
		f.plain = w.plain(f.plain)
	}
	if f.pass.inject = f.injection.fraction(); f.kld != nil {
		f.nextSize = f.kld.nextSize(f)
	}
	if f.jitter != nil {
		f.jitter.fit(&f.model, f.jitter.continuous(&f.model), f.x, f.plain, f.nextSize)
	}
	p, n := &f.pass, f.nextSize
	key := random.Derive(f.seed, forResampling, uint64(p.step))
	f.ancestors = num.Resize(f.ancestors, n)
	w.spellOut()
	switch {
	case f.reference.set:
		f.spawn(draw.Multinomial, n-1, w, key)
		f.ancestors[n-1] = int32(f.reference.ancestor)
	case builtIn:
		f.spawn(draw.Scheme(scheme), n, w, key)
	default:
		if err := f.askResampler(w, key); err != nil {
			return err
		}
	}
	f.spareX = num.Resize(f.spareX, n*f.model.width)
	p.gather, p.n, p.to = true, n, f.spareX
	return nil
}

func (f *Filter[S, Y]) spawn(scheme draw.Scheme, n int, w *weights, key uint64) {
	f.parents = w
	f.children.Begin(scheme, n, w.sums, w.factors, key)
	if scheme == draw.Residual {
		f.run(w.partition, f.jobs.tally)
	}
	f.hire(1)
	f.children.Settle(&f.crew[0].workspace)
	f.run(w.partition, f.jobs.spawn)
}

// parentWeights returns a block's weights relative to its largest.
func (f *Filter[S, Y]) parentWeights(wk *worker, block, next int) (first int, w []float64) {
	first, end := f.parents.span(block)
	return first, f.parents.ofBlock(wk.increments(end-first), block, next)
}

func (f *Filter[S, Y]) tallyBlock(wk *worker, block, next int) {
	_, w := f.parentWeights(wk, block, next)
	f.children.Tally(&wk.workspace, block, w)
}

func (f *Filter[S, Y]) spawnBlock(wk *worker, block, next int) {
	if !f.children.Childless(block) {
		first, w := f.parentWeights(wk, block, next)
		f.children.Spawn(&wk.workspace, f.ancestors, block, first, w)
		if f.watches() && f.chance() > 0 {
			f.children.Sort(&wk.workspace, f.ancestors, block, first, len(w))
		}
	}
}

func (f *Filter[S, Y]) askResampler(w *weights, key uint64) error {
	f.chosen = num.Resize(f.chosen, len(f.ancestors))
	f.hire(1)
	if err := f.resampler.Resample(f.chosen, f.plain, f.crew[0].begin(0, key, 0).Rand()); err != nil {
		return fmt.Errorf("resampler: %w", err)
	}
	for i, parent := range f.chosen {
		if parent < 0 || parent >= w.n {
			return fmt.Errorf("the resampler chose ancestor %d, but there are only 0 to %d", parent, w.n-1)
		}
		f.ancestors[i] = int32(parent)
	}
	slices.Sort(f.ancestors)
	return nil
}

// chance is the variance of a particle's number of children, as far as it is independent of its
// neighbours'. Such schemes also leave the ancestors out of order.
func (f *Filter[S, Y]) chance() float64 {
	switch scheme, _ := f.resampler.(resample.Scheme); scheme {
	case resample.Multinomial:
		return 1
	case resample.Residual:
		return 0.3
	}
	return 0
}

// sample draws so many of the filter's own particles by their weights, in order.
func (f *Filter[S, Y]) sample(dst []int32, n int, key uint64) []int32 {
	dst, f.plain = num.Resize(dst, n), f.w.plain(f.plain)
	f.sampler.Sample(dst, f.plain, key)
	return dst
}
