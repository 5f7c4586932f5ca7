package random_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc/random"
)

var _ rand.Source = (*random.Stream)(nil)

func ExampleStream_Autoregress() {
	x := make([]float64, 1_000_000)
	stream := random.New(1)
	stream.FillNormal(x, 10, 1)
	stream.Autoregress(x, 0.5, 2, 0.1) // around 0.5·x + 2
	var sum float64
	for _, v := range x {
		sum += v
	}
	fmt.Printf("%.2f\n", sum/float64(len(x)))
	// Output: 7.00
}

// Each particle has its own number of susceptibles, and its own chance of infection.
func ExampleStream_FillBinomial() {
	susceptible, chance := []float64{1e12, 763, 763, 0, -1}, []float64{0.25, 1, 0, 0.5, 0.5}
	infected := make([]float64, len(susceptible))
	random.New(1).FillBinomial(infected, susceptible, chance)
	fmt.Printf("%.3g\n", infected)
	// Output: [2.5e+11 763 0 0 NaN]
}

func repeat(n int, draw func(i int) float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = draw(i)
	}
	return x
}

func TestMoments(t *testing.T) {
	const n = 100_003
	s := random.New(2)
	uniform, normal := make([]float64, n), make([]float64, n)
	s.FillUniform(uniform)
	s.FillNormal(normal, 3, 2)
	s.AddNormal(normal, 1)
	for _, c := range []struct {
		name           string
		x              []float64
		mean, variance float64
	}{
		{"FillUniform", uniform, 0.5, 1.0 / 12},
		{"AddNormal", normal, 3, 5},
		{"Float64", repeat(n, func(int) float64 { return s.Float64() }), 0.5, 1.0 / 12},
		{"Normal", repeat(n, func(int) float64 { return s.Normal() }), 0, 1},
		{"Exponential", repeat(n, func(int) float64 { return s.Exponential() }), 1, 1},
		{"IntN", repeat(n, func(int) float64 { return float64(s.IntN(7)) }), 3, 4},
		{"first of each stream", repeat(n, func(i int) float64 { s.Seed(2, uint64(i)); return s.Normal() }), 0, 1},
	} {
		testkit.MeanIs(t, c.mean, c.x, c.name+" mean")
		for lag, want := range map[int]float64{0: c.variance, 1: 0, 8: 0} {
			products := repeat(n-lag, func(i int) float64 { return (c.x[i] - c.mean) * (c.x[i+lag] - c.mean) })
			testkit.MeanIs(t, want, products, fmt.Sprint(c.name, " covariance at lag ", lag))
		}
	}
}

func TestSeedRestartsAndPathsDiffer(t *testing.T) {
	s := random.New(3, 1, 2)
	first := s.Normal()
	s.Seed(3, 1, 2)
	assert.Equal(t, first, s.Normal())
	for _, other := range []*random.Stream{random.New(3, 2, 1), random.New(3, 1), random.New(3, 1, 2, 0), random.New(1, 3, 2)} {
		assert.NotEqual(t, first, other.Normal())
	}
}

func TestLinearGaussianHasItsMeanAndCovariance(t *testing.T) {
	const rows = 20_001
	s := random.New(4)
	for width := 1; width <= 5; width++ {
		draw := func(int) float64 { return s.Normal() }
		a, b, l, start := repeat(width*width, draw), repeat(width, draw), repeat(width*width, draw), repeat(width, draw)
		x := repeat(rows*width, func(i int) float64 { return start[i%width] })
		s.LinearGaussian(x, a, b, l)
		last, mean, covariance := width-1, b[width-1], 0.0
		for k := range width {
			mean += a[last*width+k] * start[k]
			covariance += l[last*width+k] * l[k]
		}
		testkit.MeanIs(t, mean, repeat(rows, func(i int) float64 { return x[i*width+last] }), "mean")
		testkit.MeanIs(t, covariance, repeat(rows, func(i int) float64 { return (x[i*width+last] - mean) * x[i*width] }), "covariance")
	}
	assert.Panics(t, func() {
		s.LinearGaussian(make([]float64, 3), make([]float64, 4), make([]float64, 2), make([]float64, 4))
	})
}

func TestZeroSDIsAPointMass(t *testing.T) {
	x := []float64{1, math.Pi}
	random.New(5).AddNormal(x, 0)
	assert.Equal(t, []float64{1, math.Pi}, x)
}
