package resample_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/resample"
)

func Example() {
	ancestors := make([]int, 8)
	if err := resample.Systematic.Resample(ancestors, []float64{4, 0, 3, 1}, rand.NewPCG(1, 2)); err != nil {
		fmt.Println(err)
	}
	fmt.Println(ancestors)
	// Output: [0 0 0 0 2 2 2 3]
}

type constant uint64

func (c constant) Uint64() uint64 { return uint64(c) }

func children(t *testing.T, s resample.Scheme, n int, w []float64, src rand.Source) []float64 {
	ancestors, counts := make([]int, n), make([]float64, len(w))
	require.NoError(t, s.Resample(ancestors, w, src))
	for _, i := range ancestors {
		counts[i]++
	}
	return counts
}

// spread puts weights far apart among zeros, so that they fall in different blocks.
func spread(w []float64, gap int) []float64 {
	wide := make([]float64, gap*len(w))
	for i, v := range w {
		wide[gap*i+gap/2] = v
	}
	return wide
}

func TestEverySchemeIsUnbiased(t *testing.T) {
	w := []float64{.5, .3, .15, .05}
	for _, s := range resample.Schemes() {
		for _, c := range []struct{ n, gap int }{{4, 1}, {4, 700}, {1, 1}, {37, 700}} {
			src, wide, counts := rand.NewPCG(1, 2), spread(w, c.gap), make([][]float64, len(w))
			for range 1500 {
				got := children(t, s, c.n, wide, src)
				for i := range w {
					count := got[c.gap*i+c.gap/2]
					counts[i] = append(counts[i], count)
					if whole := math.Floor(float64(c.n) * w[i]); count < whole && (s == resample.Residual || s == resample.Systematic) {
						t.Fatalf("%v kept %v children of %v", s, count, whole)
					}
				}
			}
			for i := range w {
				testkit.MeanIs(t, float64(c.n)*w[i], counts[i], fmt.Sprint(s, c, " children of ", i))
			}
		}
	}
}

// The middle weight covers [0.7, 2.4) of four slots, and its count has a different variance
// under each scheme.
func TestEachSchemeHasItsOwnVariance(t *testing.T) {
	for s, want := range map[resample.Scheme]float64{
		resample.Systematic:  0.7 * 0.3,
		resample.Stratified:  0.3*0.7 + 0.4*0.6,
		resample.Multinomial: 4 * 0.425 * 0.575,
		resample.Residual:    2 * 0.35 * 0.65,
	} {
		for _, gap := range []int{1, 1024} {
			src, w, squares := rand.NewPCG(3, 4), spread([]float64{0.7, 1.7, 1.6}, gap), make([]float64, 3000)
			for i := range squares {
				squares[i] = math.Pow(children(t, s, 4, w, src)[gap+gap/2]-1.7, 2)
			}
			testkit.MeanIs(t, want, squares, fmt.Sprint(s, " variance, gap ", gap))
		}
	}
}

func TestRoundingNeverPicksAZeroWeight(t *testing.T) {
	tenths := append(slices.Repeat([]float64{0.1}, 10), 0)
	for _, s := range resample.Schemes() {
		for _, u := range []constant{0, math.MaxUint64} {
			assert.Zero(t, children(t, s, 11, tenths, u)[10], "%v: a trailing zero", s)
			assert.Equal(t, []float64{0, 2}, children(t, s, 2, []float64{0, 1}, u), "%v: a leading zero", s)
		}
	}
	assert.Positive(t, children(t, resample.Systematic, 11, tenths, constant(math.MaxUint64))[9])
}

func TestResidualKeepsEqualWeightsOnce(t *testing.T) {
	for _, n := range []int{49, 3000} {
		ones := slices.Repeat([]float64{1}, n)
		assert.Equal(t, ones, children(t, resample.Residual, n, slices.Repeat([]float64{1 / float64(n)}, n), rand.NewPCG(1, 1)))
	}
}

func TestWildWeights(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		w, n := make([]float64, 1+r.IntN(4000)), 1+r.IntN(4000)
		spreadOfLogs, zeros, total := math.Exp(2*r.NormFloat64()), r.Float64(), 0.0
		for i := range w {
			if i == len(w)/2 || r.Float64() > zeros {
				w[i] = math.Exp(max(min(spreadOfLogs*r.NormFloat64(), 600), -600))
			}
			total += w[i]
		}
		for _, s := range resample.Schemes() {
			slack := []float64{1, 2, math.Inf(1), math.Inf(1)}[s]
			for i, count := range children(t, s, n, w, r) {
				expected := w[i] / total * float64(n)
				if expected < 1e-14 && count > 0 || math.Abs(count-expected) > slack || s == resample.Residual && count < math.Floor(expected) {
					t.Fatalf("%v gave %v children to an expectation of %v", s, count, expected)
				}
			}
		}
	}
}

func TestBadWeightsAreRefused(t *testing.T) {
	dst, src := make([]int, 2), rand.NewPCG(1, 1)
	assert.ErrorIs(t, resample.Systematic.Resample(dst, []float64{0, 0}, src), ess.ErrZeroWeights)
	var bad *ess.WeightError
	require.ErrorAs(t, resample.Residual.Resample(dst, []float64{1, math.NaN()}, src), &bad)
	assert.Equal(t, 1, bad.Index)
	assert.ErrorContains(t, resample.Scheme(9).Resample(dst, []float64{1}, src), "stratified")
}
