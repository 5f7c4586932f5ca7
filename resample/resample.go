// Package resample draws ancestors from weights: it turns a weighted sample into an
// unweighted one.
//
// Under every [Scheme], element i has len(dst)·w[i]/Σw children on average, and one of zero
// weight has none. They differ in the noise that they add. [Systematic] adds the least and
// is the fastest, so choose another only when theory asks for it.
package resample

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/draw"
)

// A Resampler fills dst with indices into w, whose length may differ. The weights are plain
// ones of any scale, and it must not change them. For a filter's likelihood to stay
// unbiased, index i must appear len(dst)·w[i]/Σw times on average.
type Resampler interface {
	Resample(dst []int, w []float64, src rand.Source) error
}

// A Scheme is a built-in [Resampler] (Douc, Cappé and Moulines 2005). Each takes
// O(len(dst) + len(w)) time, and inside a filter runs in parallel.
type Scheme int

const (
	// Systematic takes the points (j + u)/n for one uniform u. Each count of children is
	// within 1 of its expectation.
	Systematic = Scheme(draw.Systematic)
	// Stratified takes one independent point from each interval [j/n, (j+1)/n).
	Stratified = Scheme(draw.Stratified)
	// Multinomial draws n times independently.
	Multinomial = Scheme(draw.Multinomial)
	// Residual keeps ⌊n·w⌋ children of each, and draws the rest from the remainders.
	Residual = Scheme(draw.Residual)
)

var names = []string{"systematic", "stratified", "multinomial", "residual"}

// Schemes lists the built-in schemes.
func Schemes() []Scheme { return []Scheme{Systematic, Stratified, Multinomial, Residual} }

// String returns the name in lower case.
func (s Scheme) String() string {
	if s < 0 || int(s) >= len(names) {
		return fmt.Sprintf("Scheme(%d)", int(s))
	}
	return names[s]
}

const blockSize = 1024

// Resample fills dst with indices into w. They come roughly in rising order, so shuffle
// them before using only some. Bad weights give [ess.ErrZeroWeights] or an [*ess.WeightError].
func (s Scheme) Resample(dst []int, w []float64, src rand.Source) error {
	if !slices.Contains(Schemes(), s) {
		return fmt.Errorf("unknown resampling scheme %d: choose from %v", int(s), Schemes())
	}
	if max(len(dst), len(w)) >= math.MaxInt32 {
		return fmt.Errorf("cannot resample more than %d elements", math.MaxInt32-1)
	}
	if _, err := ess.FromWeights(w); err != nil || len(dst) == 0 {
		return err
	}
	peak, scaled := slices.Max(w), make([]float64, len(w))
	for i, v := range w {
		scaled[i] = v / peak
	}
	blocks := slices.Collect(slices.Chunk(scaled, blockSize))
	sums := make([]float64, len(blocks))
	for b, block := range blocks {
		for _, v := range block {
			sums[b] += v
		}
	}

	var plan draw.Plan
	var workspace draw.Workspace
	plan.Begin(draw.Scheme(s), len(dst), sums, slices.Repeat([]float64{1}, len(sums)), src.Uint64())
	if s == Residual {
		for b, block := range blocks {
			plan.Tally(&workspace, b, block)
		}
	}
	plan.Settle(&workspace)
	ancestors := make([]int32, len(dst))
	for b, block := range blocks {
		plan.Spawn(&workspace, ancestors, b, b*blockSize, block)
	}
	for j, i := range ancestors {
		dst[j] = int(i)
	}
	return nil
}
