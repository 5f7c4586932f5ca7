package shift_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/ess/shift"
	"github.com/kish-smc/kish/internal/testkit"
)

type sample = []shift.Column

func normal(r *rand.Rand, name string, n int, mean, sd float64) shift.Column {
	c := shift.Column{Name: name, Numbers: make([]float64, n)}
	for i := range c.Numbers {
		c.Numbers[i] = mean + sd*r.NormFloat64()
	}
	return c
}

// letters has so many rows of "a", then of "b", and so on.
func letters(counts ...int) shift.Column {
	c := shift.Column{Name: "letter"}
	for k, n := range counts {
		c.Categories = append(c.Categories, slices.Repeat([]string{string(rune('a' + k))}, n)...)
	}
	return c
}

func numbers(x ...float64) sample { return sample{{Name: "x", Numbers: x}} }

func fit(t *testing.T, source, target sample, options shift.Options) *shift.Result {
	r, err := shift.Fit(t.Context(), source, target, options)
	require.NoError(t, err)
	return r
}

func TestFromLogDensities(t *testing.T) {
	logw, err := shift.FromLogDensities(nil, []float64{-1, 3}, distuv.Normal{Mu: 2, Sigma: 1}.LogProb, distuv.UnitNormal.LogProb)
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{-4, 4}, logw, 1e-12) // μx − μ²/2

	logw, err = shift.FromLogDensities(nil, []float64{3}, distuv.UnitUniform.LogProb, distuv.UnitNormal.LogProb)
	require.NoError(t, err)
	assert.True(t, math.IsInf(logw[0], -1))
	_, err = shift.FromLogDensities(nil, []float64{0.5, 3}, distuv.UnitNormal.LogProb, distuv.UnitUniform.LogProb)
	assert.ErrorContains(t, err, "point 1 has a source log density of -Inf")
	_, err = shift.FromLogDensities(nil, []float64{-1}, math.Log, math.Abs)
	assert.ErrorContains(t, err, "target log density of NaN")
}

func TestCategoriesGetTheRatioOfTheirShares(t *testing.T) {
	r := fit(t, sample{letters(600, 300, 100)}, sample{letters(100, 150, 250)}, shift.Options{Penalty: 1e-6})
	for row, want := range map[int]float64{0: .2 / .6, 600: 1, 900: .5 / .1} {
		assert.InDelta(t, want, math.Exp(r.LogWeights[row]), 1e-6)
	}
	for _, b := range r.Balance {
		assert.InDelta(t, 0, b.After, 1e-6)
	}
	assert.Empty(t, r.Warnings())
}

// By symmetry the two coefficients are −c and c, and the gradient in c must vanish.
func TestPenaltyHasItsStatedScale(t *testing.T) {
	const penalty = 3
	r := fit(t, sample{letters(30, 10)}, sample{letters(10, 30)}, shift.Options{Penalty: penalty})
	c := (r.LogWeights[39] - r.LogWeights[0]) / 2
	assert.InDelta(t, 30-40/(1+math.Exp(-c)), penalty*c, 1e-8)
}

// Between two normal populations the log ratio is exactly quadratic.
func TestRecoversTheRatioOfTwoNormals(t *testing.T) {
	const n, rho = 3000, 0.4
	probes := [][2]float64{{0, 0}, {1, 1}, {1, -1}, {-1, 0.5}}
	logRatio := func(p [2]float64) float64 {
		x, y := p[0], p[1]
		return distuv.Normal{Mu: 0.5, Sigma: 0.7}.LogProb(x) + distuv.Normal{Mu: rho * x, Sigma: 0.8}.LogProb(y) -
			distuv.UnitNormal.LogProb(x) - distuv.UnitNormal.LogProb(y)
	}
	r := rand.New(rand.NewPCG(1, 1))
	got := make([][]float64, len(probes))
	for range 20 {
		source := sample{normal(r, "x", n, 0, 1), normal(r, "y", n, 0, 1)}
		target := sample{normal(r, "y", n/2, 0, 0.8), normal(r, "x", n/2, 0.5, 0.7)}
		for i, x := range target[1].Numbers {
			target[0].Numbers[i] += rho * x
		}
		for i, p := range probes {
			source[0].Numbers[i], source[1].Numbers[i] = p[0], p[1]
		}
		result := fit(t, source, target, shift.Options{Penalty: 0.01})
		require.True(t, result.Reliable(), result.Warnings())
		for i := range probes {
			got[i] = append(got[i], result.LogWeights[i])
		}
	}
	for i, p := range probes {
		testkit.MeanIs(t, logRatio(p), got[i], fmt.Sprint("log weight at ", p))
	}
}

func TestLinearTermsGiveLinearLogWeights(t *testing.T) {
	r := fit(t, numbers(0, 1, 2, 3, 7), numbers(2, 3, 3, 4), shift.Options{Linear: true})
	assert.InDelta(t, 7*(r.LogWeights[1]-r.LogWeights[0]), r.LogWeights[4]-r.LogWeights[0], 1e-12)
	assert.Greater(t, r.LogWeights[1], r.LogWeights[0])
}

func TestUnitsAndConstantColumnsDoNotMatter(t *testing.T) {
	want := fit(t, numbers(0, 1, 2, 3, 7), numbers(2, 3, 3, 4), shift.Options{Linear: true})
	source := append(numbers(1e9, 1e9+1, 1e9+2, 1e9+3, 1e9+7), shift.Column{Name: "c", Numbers: slices.Repeat([]float64{0.1}, 5)}, letters(5))
	target := append(numbers(1e9+2, 1e9+3, 1e9+3, 1e9+4), shift.Column{Name: "c", Numbers: slices.Repeat([]float64{0.1}, 4)}, letters(4))
	got := fit(t, source, target, shift.Options{Linear: true})
	assert.InDeltaSlice(t, want.LogWeights, got.LogWeights, 1e-6)
	assert.Equal(t, []float64{0, 0}, []float64{got.Balance[1].After, got.Balance[2].After})
}

func TestMissingIsBalancedLikeACategory(t *testing.T) {
	nan := math.NaN()
	r := fit(t, numbers(1, 2, 1, 2, nan), numbers(1, 2, nan, nan), shift.Options{Penalty: 1e-6})
	assert.Equal(t, "x missing", r.Balance[1].Label())
	assert.InDelta(t, 0.5, r.Balance[1].Weighted.Mean, 1e-5)
	assert.InDelta(t, 1.5, r.Balance[0].Weighted.Mean, 1e-5)
}

func TestCompareByHand(t *testing.T) {
	balance, err := shift.Compare(numbers(0, 2), numbers(1, 7), []float64{0, math.Log(3)})
	require.NoError(t, err)
	b := balance[0]
	assert.InDeltaSlice(t,
		[]float64{1, 1, 1.5, math.Sqrt(.75), 4, 3, -3 / math.Sqrt(5), -2.5 / math.Sqrt(5), .5},
		[]float64{b.Source.Mean, b.Source.SD, b.Weighted.Mean, b.Weighted.SD, b.Target.Mean, b.Target.SD, b.Before, b.After, b.Outside}, 1e-12)
	_, err = shift.Compare(numbers(0, 2), numbers(1, 7), []float64{0})
	assert.ErrorContains(t, err, "1 weights for 2")
}

func TestNoOverlapIsReported(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	// Two parallel lines, whose columns overlap one at a time.
	line := func(offset float64) sample {
		x, y := normal(r, "x", 500, 0, 1), normal(r, "y", 500, offset, 0.01)
		for i, v := range x.Numbers {
			y.Numbers[i] += v
		}
		return sample{x, y}
	}
	for name, c := range map[string]struct {
		source, target sample
		want           string
	}{
		"far apart":        {sample{normal(r, "x", 500, 0, 1)}, sample{normal(r, "x", 500, 20, 1)}, `column "x"`},
		"a wider target":   {sample{normal(r, "x", 500, 0, 1)}, sample{normal(r, "x", 500, 0, 5)}, `column "x"`},
		"other categories": {sample{letters(500)}, sample{letters(0, 500)}, `"letter = b"`},
		"two constants":    {numbers(1, 1, 1), numbers(2, 2), `column "x"`},
		"all missing":      {numbers(math.NaN(), math.NaN()), numbers(1, 2), `column "x"`},
		"only jointly":     {line(0), line(0.3), "taken together"},
	} {
		t.Run(name, func(t *testing.T) {
			result := fit(t, c.source, c.target, shift.Options{})
			assert.False(t, result.Overlap)
			assert.False(t, result.Reliable())
			assert.Contains(t, result.Verdict(), "do not overlap")
			assert.Contains(t, strings.Join(result.Warnings(), "\n"), c.want)
		})
	}
}

func TestOnePopulationOverlapsItself(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20 {
		var source, target sample
		for _, name := range strings.Fields("a b c d e f g h") {
			source, target = append(source, normal(r, name, 200, 0, 1)), append(target, normal(r, name, 200, 0, 1))
		}
		result := fit(t, source, target, shift.Options{})
		assert.True(t, result.Overlap)
		assert.Greater(t, result.Diagnostics.Fraction, 0.5)
	}
}

func TestLesserFaultsAreNamed(t *testing.T) {
	r := fit(t, sample{letters(500, 500)}, sample{letters(490, 490, 20)}, shift.Options{})
	assert.True(t, r.Overlap)
	assert.Contains(t, r.Warnings()[0], `no overlap for "letter = c"`)

	r = fit(t, sample{letters(800, 200)}, sample{letters(200, 800)}, shift.Options{Penalty: 1e6})
	assert.False(t, r.Reliable())
	assert.Contains(t, r.Warnings()[0], "out of balance")
}

func TestTheCommonestCategoriesGetTheTerms(t *testing.T) {
	rare := slices.Repeat([]int{1}, 120)
	r := fit(t, sample{letters(append(rare, 300, 100)...)}, sample{letters(append(rare, 100, 300)...)}, shift.Options{Penalty: 1e-6})
	assert.InDelta(t, 3, math.Exp(r.LogWeights[519]), 1e-5)
}

// With 500 source rows, the limit is 10% and an allowance of 1%.
func TestOverlapEndsAtItsStatedLimit(t *testing.T) {
	for below, want := range map[int]bool{10: true, 12: false} {
		source := slices.Repeat([]float64{0, 1}, 250)
		target := append(slices.Repeat([]float64{-0.001}, below), slices.Repeat([]float64{1}, 100-below)...)
		r := fit(t, numbers(source...), numbers(target...), shift.Options{Linear: true})
		assert.InDelta(t, float64(below)/100, r.Uncovered, 1e-12)
		assert.Equal(t, want, r.Overlap)
	}
}

func TestRefusals(t *testing.T) {
	good := numbers(1, 2)
	var wide sample
	for k := range 21 {
		wide = append(wide, letters(slices.Repeat([]int{1}, 150)...))
		wide[k].Name = fmt.Sprint(k)
	}
	for want, pair := range map[string][2]sample{
		"source has no columns":    {nil, good},
		"at least 2 rows":          {good, numbers(1)},
		`target has no column "x"`: {good, {letters(2)}},
		"target has 2 columns":     {good, append(numbers(1, 2), letters(2))},
		"two columns called":       {append(numbers(1, 2), good...), good},
		`has 3 rows, but "x"`:      {append(numbers(1, 2), letters(3)), good},
		"+Inf at index 1":          {good, numbers(1, math.Inf(1))},
		"categories in the other":  {good, {{Name: "x", Categories: []string{"1", "2"}}}},
		"both numbers and":         {{{Numbers: []float64{1}, Categories: []string{"1"}}}, good},
		"2101 terms":               {wide, wide},
	} {
		_, err := shift.Fit(t.Context(), pair[0], pair[1], shift.Options{})
		assert.ErrorContains(t, err, want)
	}
	_, err := shift.Fit(t.Context(), good, good, shift.Options{Penalty: -1})
	assert.ErrorContains(t, err, "penalty")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = shift.Fit(ctx, good, good, shift.Options{})
	assert.ErrorIs(t, err, context.Canceled)
}

func BenchmarkFit(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 1))
	var source, target sample
	for _, name := range strings.Fields("a b c d e f g h i j") {
		source, target = append(source, normal(r, name, 50_000, 0, 1)), append(target, normal(r, name, 50_000, 0.2, 0.9))
	}
	for b.Loop() {
		_, err := shift.Fit(b.Context(), source, target, shift.Options{})
		require.NoError(b, err)
	}
}

func TestConvergesOnSkewedAndSeparableSamples(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for trial := range 100 {
		var source, target sample
		rows, gap, skew := []int{2, 10, 300}, 10*r.Float64(), 5*r.Float64()
		n, m := rows[r.IntN(3)], rows[r.IntN(3)]
		for _, name := range []string{"a", "b", "c"} {
			source, target = append(source, normal(r, name, n, 0, skew)), append(target, normal(r, name, m, gap, 1))
		}
		for _, c := range []shift.Column{source[0], target[0]} {
			for i, v := range c.Numbers {
				c.Numbers[i] = math.Exp(v)
			}
		}
		result, err := shift.Fit(t.Context(), source, target, shift.Options{Penalty: []float64{1e-4, 1, 1e9}[trial%3]})
		require.NoError(t, err, "trial %d", trial)
		require.InDelta(t, 0, result.Diagnostics.LogMean, 1e-9)
	}
}
