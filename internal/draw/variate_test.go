package draw

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/kernel"
)

const draws = 200_000

// assertFits is Pearson's test on the cells (edge, next edge], at the level of four
// standard errors. Edges that would leave a cell under 10 expected draws are dropped.
func assertFits(t *testing.T, name string, edges []float64, cdf func(float64) float64, draw func(*kernel.Generator) float64) {
	t.Helper()
	var kept, expected []float64
	var below float64
	for _, edge := range edges {
		if through := draws * cdf(edge); through-below >= 10 && draws-through >= 10 {
			kept, expected, below = append(kept, edge), append(expected, through-below), through
		}
	}
	expected = append(expected, draws-below)
	var g kernel.Generator
	g.Seed(kernel.Key(1))
	counts := make([]float64, len(expected))
	for range draws {
		cell, _ := slices.BinarySearch(kept, draw(&g))
		counts[cell]++
	}
	var statistic float64
	for i, want := range expected {
		statistic += (counts[i] - want) * (counts[i] - want) / want
	}
	assert.Greater(t, distuv.ChiSquared{K: float64(len(kept))}.Survival(statistic), 1.0/16_000, name)
}

func wholeEdges(mean, sd float64) (edges []float64) {
	for z := -6.0; z < 12; z += 0.125 {
		edges = append(edges, max(math.Floor(mean+z*sd), 0))
	}
	return edges
}

func TestPoissonFits(t *testing.T) {
	for _, mean := range []float64{0.01, 0.7, 3, 10, 14.9, 15, 57.3, 1020, 1e5} {
		assertFits(t, fmt.Sprint(mean), wholeEdges(mean, math.Sqrt(mean)), distuv.Poisson{Lambda: mean}.CDF,
			func(g *kernel.Generator) float64 { return Poisson(g, mean) })
	}
}

func TestBinomialFits(t *testing.T) {
	for _, c := range [][2]float64{{1, 0.3}, {5, 0.9}, {29, 0.5}, {30, 0.5}, {763, 0.001}, {763, 0.03}, {763, 0.8}, {1024, 0.4}, {1e6, 3e-5}, {1e5, 0.6}} {
		d := distuv.Binomial{N: c[0], P: c[1]}
		assertFits(t, fmt.Sprint(c), wholeEdges(d.Mean(), d.StdDev()), d.CDF,
			func(g *kernel.Generator) float64 { return Binomial(g, d.N, d.P) })
	}
}

func TestHugeCountsReachTheirLimits(t *testing.T) {
	normal := distuv.Normal{Mu: 1e15, Sigma: math.Sqrt(1e15)}
	assertFits(t, "Poisson", wholeEdges(normal.Mu, normal.Sigma), normal.CDF,
		func(g *kernel.Generator) float64 { return Poisson(g, 1e15) })
	normal.Sigma = math.Sqrt(0.75e15)
	assertFits(t, "binomial", wholeEdges(normal.Mu, normal.Sigma), normal.CDF,
		func(g *kernel.Generator) float64 { return Binomial(g, 4e15, 0.25) })
	for _, mean := range []float64{4, 40} {
		assertFits(t, "rare successes", wholeEdges(mean, math.Sqrt(mean)), distuv.Poisson{Lambda: mean}.CDF,
			func(g *kernel.Generator) float64 { return Binomial(g, 1e15, mean/1e15) })
	}
}

func TestGammaFits(t *testing.T) {
	for _, shape := range []float64{0.02, 0.5, 1, 2.5, 300} {
		d := distuv.Gamma{Alpha: shape, Beta: 1}
		var edges []float64
		for z := -3.5; z <= 3.5; z += 0.25 {
			edges = append(edges, d.Quantile(distuv.UnitNormal.CDF(z)))
		}
		assertFits(t, fmt.Sprint(shape), edges, d.CDF, func(g *kernel.Generator) float64 { return Gamma(g, shape) })
	}
}

func TestEdgesOfTheParameters(t *testing.T) {
	g, nan, inf := new(kernel.Generator), math.NaN(), math.Inf(1)
	assert.Equal(t, []float64{0, 0, 0, 0, 7}, []float64{Gamma(g, 0), Poisson(g, 0), Binomial(g, 0, 0.5), Binomial(g, 7, 0), Binomial(g, 7, 1)})
	for _, bad := range []float64{-1, nan, inf} {
		assert.Equal(t, "NaN NaN NaN NaN", fmt.Sprint(Gamma(g, bad), Poisson(g, bad), Binomial(g, bad, 0.5), Binomial(g, 3, bad)))
	}
	assert.True(t, math.IsNaN(Binomial(g, 2.5, 0.5)))
	for range 100 {
		for _, got := range []float64{Gamma(g, 1e308), Poisson(g, 1e308), 2 * Binomial(g, 1e308, 0.5)} {
			assert.InEpsilon(t, 1e308, got, 1e-9)
		}
	}
}

func Example() {
	var g kernel.Generator
	g.Seed(kernel.Key(1))
	fmt.Println(Binomial(&g, 763, 0.25), Poisson(&g, 4), Gamma(&g, 2))
	// Output: 199 2 2.0272528754359316
}

func BenchmarkDraws(b *testing.B) {
	g, src := new(kernel.Generator), rand.NewPCG(1, 2)
	run := func(name string, mean float64, draw func() float64) {
		b.Run(fmt.Sprint(name, "/", mean), func(b *testing.B) {
			for b.Loop() {
				draw()
			}
		})
	}
	for _, mean := range []float64{0.3, 3, 14, 16, 200} {
		run("binomial", mean, func() float64 { return Binomial(g, 763, mean/763) })
		run("gonum binomial", mean, distuv.Binomial{N: 763, P: mean / 763, Src: src}.Rand)
		run("poisson", mean, func() float64 { return Poisson(g, mean) })
		run("gamma", mean, func() float64 { return Gamma(g, mean) })
	}
}
