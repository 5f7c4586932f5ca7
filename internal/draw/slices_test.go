package draw

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/kernel"
)

// A regime is one choice of parameters, and the distribution that its draws must have.
type regime struct {
	a, b  float64
	edges []float64
	cdf   func(float64) float64
}

type sliceSampler func(r *Room, g *kernel.Generator, dst, a, b []float64)

// assertMixedFit gives neighbouring lanes different regimes, and draws in place.
func assertMixedFit(t *testing.T, sample sliceSampler, regimes ...regime) {
	t.Helper()
	x, b := make([]float64, draws*len(regimes)), make([]float64, draws*len(regimes))
	for i := range x {
		x[i], b[i] = regimes[i%len(regimes)].a, regimes[i%len(regimes)].b
	}
	var g kernel.Generator
	g.Seed(kernel.Key(1))
	sample(new(Room), &g, x, x, b)
	require.True(t, kernel.AllFinite(x))
	for k, c := range regimes {
		i := k - len(regimes)
		assertFits(t, fmt.Sprint(c.a, c.b), c.edges, c.cdf, func(*kernel.Generator) float64 { i += len(regimes); return x[i] })
	}
}

func binomialRegime(n, p float64) regime {
	d := distuv.Binomial{N: n, P: p}
	c := regime{n, p, wholeEdges(d.Mean(), d.StdDev()), d.CDF}
	switch { // these limits are closer than gonum's incomplete beta function
	case n >= 1e12 && p < 1e-9:
		c.cdf = distuv.Poisson{Lambda: d.Mean()}.CDF
	case n >= 1e12:
		c.cdf = distuv.Normal{Mu: d.Mean() - 0.5, Sigma: d.StdDev()}.CDF
	}
	return c
}

func quantileEdges(quantile func(float64) float64) (edges []float64) {
	for z := -3.5; z <= 3.5; z += 0.25 {
		edges = append(edges, quantile(distuv.UnitNormal.CDF(z)))
	}
	return edges
}

func poissons(r *Room, g *kernel.Generator, dst, means, _ []float64) { r.Poissons(g, dst, means) }
func gammas(r *Room, g *kernel.Generator, dst, shapes, _ []float64)  { r.Gammas(g, dst, shapes) }

func TestMixedBinomialsFit(t *testing.T) {
	narrow := []regime{binomialRegime(1, 0.3), binomialRegime(5, 0.9), binomialRegime(31, 0.5), binomialRegime(763, 1e-4), binomialRegime(1e12, 4e-12)}
	wide := []regime{binomialRegime(32, 0.5), binomialRegime(763, 0.011), binomialRegime(763, 0.98), binomialRegime(1e5, 0.6), binomialRegime(1e12, 0.3), binomialRegime(1e12, 2e-11)}
	assertMixedFit(t, (*Room).Binomials, narrow...)
	assertMixedFit(t, (*Room).Binomials, slices.Concat(narrow, wide)...)
}

func TestMixedPoissonsFit(t *testing.T) {
	var regimes []regime
	for _, mean := range []float64{0.01, 0.7, 7.99, 8, 15, 1020, 1e5} {
		regimes = append(regimes, regime{mean, 0, wholeEdges(mean, math.Sqrt(mean)), distuv.Poisson{Lambda: mean}.CDF})
	}
	assertMixedFit(t, poissons, regimes...)
}

func TestMixedGammasAndBetasFit(t *testing.T) {
	var ofGamma, ofBeta []regime
	for _, c := range [][2]float64{{0.02, 3}, {0.43, 0.6}, {1, 1}, {2.5, 0.7}, {300, 40}} {
		gamma, beta := distuv.Gamma{Alpha: c[0], Beta: 1}, distuv.Beta{Alpha: c[0], Beta: c[1]}
		ofGamma = append(ofGamma, regime{c[0], 0, quantileEdges(gamma.Quantile), gamma.CDF})
		ofBeta = append(ofBeta, regime{c[0], c[1], quantileEdges(beta.Quantile), beta.CDF})
	}
	assertMixedFit(t, gammas, ofGamma...)
	assertMixedFit(t, (*Room).Betas, ofBeta...)
}

// thresholds returns, for each count from first on, the normal draw above which the count is
// larger. It sums the masses from each tail, and starts and ends where they are under 1e-250.
func thresholds(n, p float64) (first float64, z []float64) {
	mode, odds := math.Floor((n+1)*p), p/(1-p)
	masses := []float64{1}
	for first = mode; first > 0 && masses[len(masses)-1] > 1e-250; first-- {
		masses = append(masses, masses[len(masses)-1]*first/((n-first+1)*odds))
	}
	slices.Reverse(masses)
	for k := mode; k < n && masses[len(masses)-1] > 1e-250; k++ {
		masses = append(masses, masses[len(masses)-1]*(n-k)*odds/(k+1))
	}
	above := make([]float64, len(masses)+1)
	for k, mass := range slices.Backward(masses) {
		above[k] = above[k+1] + mass
	}
	below := 0.0
	for k, mass := range masses {
		below += mass
		z = append(z, math.Copysign(distuv.UnitNormal.Quantile(min(below, above[k+1])/above[0]), below-above[k+1]))
	}
	return first, z
}

// No sample could show an error this small. A count that is right or in doubt on both sides of
// every threshold is the exact quantile, out to normal draws rarer than 1e-40.
func TestWideCountsAreExactQuantiles(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	var sure, all int
	for trial := range 1500 {
		p := []float64{r.Float64(), math.Exp(-25 * r.Float64()), 1 - math.Exp(-9*r.Float64())}[trial%3]
		n := math.Ceil(walkBelow * math.Exp(8*math.Pow(r.Float64(), 3)) / (p * (1 - p)))
		first, edges := thresholds(n, p)
		check := func(z float64) {
			if !(math.Abs(z) < 13.5) {
				return
			}
			k, _ := slices.BinarySearch(edges, z)
			got := kernel.BinomialOfNormal(n, p, kernel.BinomialVarianceOf(n, p), z)
			if all++; got >= 0 {
				sure++
			} else if trial%10 == 0 {
				got = search(n, p, z)
			}
			if got >= 0 && got != first+float64(k) {
				t.Fatalf("binomial(%v, %v) at %v is %v, not %v", n, p, z, got, first+float64(k))
			}
		}
		for _, edge := range edges {
			check(edge - 1e-10)
			check(edge + 1e-10)
			check(edge + r.NormFloat64())
		}
	}
	assert.Greater(t, sure, all/4)
}

func TestEdgesAmongOrdinaryLanes(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	for name, c := range map[string]struct {
		sample sliceSampler
		cases  [][3]float64 // the parameters, and the draw
	}{
		"binomial": {(*Room).Binomials, [][3]float64{
			{0, 0.3, 0}, {7, 0, 0}, {7, 1, 7}, {1e12, 0, 0}, {1e12, 1, 1e12}, {0, 1, 0}, {-1, 0.5, nan}, {2.5, 0.5, nan}, {1e6 + 0.5, 0.5, nan},
			{nan, 0.5, nan}, {inf, 0.5, nan}, {inf, 0, nan}, {9, -0.1, nan}, {9, 1.1, nan}, {9, nan, nan}, {0, 2, nan}, {-900, 2, nan},
		}},
		"poisson": {poissons, [][3]float64{{0, 0, 0}, {1e300, 0, 1e300}, {-1, 0, nan}, {-1e-300, 0, nan}, {nan, 0, nan}, {inf, 0, nan}}},
		"gamma":   {gammas, [][3]float64{{0, 0, 0}, {-0.1, 0, nan}, {-1, 0, nan}, {nan, 0, nan}, {inf, 0, nan}}},
		"beta":    {(*Room).Betas, [][3]float64{{0, 2, 0}, {2, 0, 1}, {0, 0, nan}, {-1, 2, nan}, {2, nan, nan}, {2, inf, nan}}},
	} {
		for _, edge := range c.cases {
			for _, ordinary := range []float64{3, 300} {
				a, b, x := slices.Repeat([]float64{ordinary}, 75), slices.Repeat([]float64{0.4}, 75), make([]float64, 75)
				a[9], b[9], a[74], b[74] = edge[0], edge[1], edge[0], edge[1]
				c.sample(new(Room), new(kernel.Generator), x, a, b)
				assert.Equal(t, fmt.Sprint(edge[2], edge[2]), fmt.Sprint(x[9], x[74]), "%s%v", name, edge)
				assert.True(t, kernel.AllFinite(x[:9]) && kernel.AllFinite(x[10:74]), "%s%v", name, edge)
			}
		}
	}
}

func TestSlicesHaveTheSameBitsOnEveryPath(t *testing.T) {
	r, room := rand.New(rand.NewPCG(2, 0)), new(Room)
	for trial := range 120 {
		n, p := make([]float64, 1+r.IntN(1200)), make([]float64, 1200)
		for i := range n {
			n[i], p[i] = math.Floor(math.Exp(float64(trial%12)*r.Float64())), math.Pow(r.Float64(), 3)
		}
		var want []float64
		for _, path := range kernel.Paths() {
			restore, g := kernel.Use(path), new(kernel.Generator)
			var got []float64
			for _, sample := range []sliceSampler{(*Room).Binomials, poissons, gammas, (*Room).Betas} {
				x := make([]float64, len(n))
				sample(room, g, x, n, p)
				got = append(got, x...)
			}
			if restore(); path == kernel.Portable {
				want = got
			}
			require.True(t, slices.Equal(want, got), "trial %d on %v", trial, path)
		}
	}
}

func BenchmarkSlices(b *testing.B) {
	room, g, x := new(Room), new(kernel.Generator), make([]float64, 1024)
	for _, mean := range []float64{0.05, 0.5, 5, 10, 30, 200} {
		trials, p, means := slices.Repeat([]float64{2000}, len(x)), slices.Repeat([]float64{mean / 2000}, len(x)), slices.Repeat([]float64{mean}, len(x))
		run := func(name string, sample sliceSampler, a []float64) {
			b.Run(fmt.Sprint(name, "/", mean), func(b *testing.B) {
				for b.Loop() {
					sample(room, g, x, a, p)
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(x)), "ns/draw")
			})
		}
		run("binomial", (*Room).Binomials, trials)
		run("poisson", poissons, means)
		run("gamma", gammas, means)
	}
}

func TestABlockOfCertainCountsIsExact(t *testing.T) {
	counts, minusZero := make([]float64, 4), math.Copysign(0, -1)
	new(Room).Binomials(new(kernel.Generator), counts, []float64{5, 1e12, 0, 7}, []float64{0, 1, 0.3, minusZero})
	assert.Equal(t, "[0 1e+12 0 0]", fmt.Sprint(counts))
}
