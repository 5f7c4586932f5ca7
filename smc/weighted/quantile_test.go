package weighted

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/summary"
)

var shapes = []string{"normal", "ties", "constant", "outliers", "spread", "sorted", "tiny", "zero weights"}

// cloud has whole weights, whose sums are exact.
func cloud(shape string, n int) (x, w []float64) {
	r := rand.New(rand.NewPCG(1, uint64(n)))
	x, w = make([]float64, n), make([]float64, n)
	for i := range x {
		x[i], w[i] = r.NormFloat64(), float64(1+r.IntN(9))
		switch shape {
		case "ties":
			x[i] = math.Round(x[i])
		case "constant":
			x[i] = 3
		case "outliers":
			if r.IntN(50) == 0 {
				x[i] = []float64{-inf, inf, 1e308, -1e308, 1e30}[r.IntN(5)]
			}
		case "spread":
			x[i] = math.Exp(100 * x[i])
		case "sorted":
			x[i] = float64(i)
		case "tiny":
			x[i] *= 1e-320
		case "zero weights":
			if i > 0 && x[i] < 2 {
				w[i] = 0
			}
		}
	}
	return x, w
}

func bySorting(x, w []float64, levels ...float64) (quantiles []float64) {
	type point struct{ x, w float64 }
	var points []point
	var total float64
	for i := range x {
		weight := 1.0
		if w != nil {
			weight = w[i]
		}
		if weight > 0 {
			points, total = append(points, point{x[i], weight}), total+weight
		}
	}
	slices.SortFunc(points, func(a, b point) int { return cmp.Compare(a.x, b.x) })
	for _, level := range levels {
		i, cumulative := 0, points[0].w
		for ; cumulative < level*total; i++ {
			cumulative += points[i+1].w
		}
		quantiles = append(quantiles, points[i].x)
	}
	return quantiles
}

func TestQuantilesMatchSorting(t *testing.T) {
	levels := []float64{0.5, 1, 0, 0.5, 1.0 / 1024}
	for k := range 64 {
		levels = append(levels, float64(k)/64)
	}
	for _, shape := range shapes {
		for _, n := range []int{1, 2, 3, 47, 48, 64, 1000, 10_000} {
			x, w := cloud(shape, n)
			require.Equal(t, bySorting(x, w, levels...), Quantiles(nil, x, w, levels...), "%s, %d", shape, n)
			require.Equal(t, bySorting(x, nil, levels...), Quantiles(nil, x, nil, levels...), "%s, %d", shape, n)
			original, _ := cloud(shape, n)
			require.Equal(t, original, x)
		}
	}
}

func TestQuantilesIgnoreRoundingInTheSums(t *testing.T) {
	for n := 20; n <= 2000; n += 20 {
		x, _ := cloud("sorted", n)
		w := slices.Repeat([]float64{1 / float64(n)}, n)
		want := []float64{x[n/20-1], x[n/2-1], x[n-n/20-1], x[n-1]}
		require.Equal(t, want, Quantiles(nil, x, w, 0.05, 0.5, 0.95, 1))
	}
	assert.Equal(t, []float64{1, 3}, Quantiles(nil, []float64{1, 2, 3}, []float64{1e-200, 1, 1e-200}, 0, 1))
}

func TestUndefinedQuantiles(t *testing.T) {
	assert.Equal(t, "[NaN 1 NaN NaN]", fmt.Sprint(Quantiles(nil, []float64{1, 2}, nil, -0.1, 0.5, 95, nan)))
	assert.Equal(t, "[NaN]", fmt.Sprint(Quantiles(nil, []float64{1, nan, 2}, nil, 0.1)))
}

func BenchmarkQuantiles(b *testing.B) {
	run := func(name string, n int, f func(x, w []float64), shape string) {
		b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
			x, w := cloud(shape, n)
			b.ReportAllocs()
			for b.Loop() {
				f(x, w)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/particle")
		})
	}
	dst := make([]float64, 3)
	for _, n := range []int{1000, 100_000} {
		for _, shape := range shapes {
			run(shape, n, func(x, w []float64) { Quantiles(dst, x, w, 0.05, 0.5, 0.95) }, shape)
		}
		run("by sorting", n, func(x, w []float64) { bySorting(x, w, 0.05, 0.5, 0.95) }, "normal")
		run("moments", n, func(x, w []float64) { MeanVariance(x, w) }, "normal")
	}
}

func TestBracketsNeverChangeAQuantile(t *testing.T) {
	r, levels := rand.New(rand.NewPCG(2, 0)), []float64{0.05, 0.5, 0.95, 0, 1}
	for _, shape := range shapes {
		for trial := range 60 {
			x, w := cloud(shape, 1+r.IntN(3000))
			if trial%4 == 0 {
				w = nil
			} else if trial%15 == 1 {
				x[0] = math.NaN()
			}
			levels := levels[:3+trial%20/9]
			want := Quantiles(nil, x, w, levels...)
			var brackets []summary.Bracket
			for k, level := range levels { // wide, narrow, just the value, or beside it
				reach := []float64{1, 0.02, 0, -0.01}[r.IntN(2+trial%3)]
				ends := Quantiles(nil, x, w, max(level-reach, 0), min(level+math.Abs(reach)*r.Float64(), 1))
				if brackets = append(brackets, summary.Bracket{Low: ends[0], High: ends[1]}); math.IsNaN(want[k]) {
					brackets[k] = summary.Bracket{Low: -2, High: 2}
				}
			}
			require.Equal(t, fmt.Sprint(want), fmt.Sprint(summary.Check(w, len(x)).QuantilesNear(nil, x, levels, brackets)), "%s, trial %d", shape, trial)
		}
	}
}
