package dist_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/smc/random"
)

func Example() {
	poisson := dist.Find("poisson")
	fmt.Printf("%.4f %v\n", poisson.LogDensity(2, dist.Args{3}), poisson.LogDensity(0, dist.Args{0}))
	fmt.Println(poisson.Complaint(0, dist.Args{-1}))
	// Output:
	// -1.4959 0
	// the mean of poisson is -1, but must be finite and not negative
}

// someArgs returns good arguments, spread over a few orders of magnitude.
func someArgs(f *dist.Family, r *rand.Rand) (a dist.Args) {
	for k, p := range f.Params {
		switch {
		case p.Range.Whole:
			a[k] = math.Ceil(math.Exp(6 * r.Float64()))
		case p.Range.High == 1:
			a[k] = r.Float64()
		case p.Range.Low < 0:
			a[k] = 3 * r.NormFloat64()
		default:
			a[k] = math.Exp(4*r.Float64() - 1)
		}
	}
	switch f.Name {
	case "uniform":
		slices.Sort(a[:2])
	case "lognormal", "wrapped_normal":
		a[1] /= 5
	}
	return a
}

// gonumLogDensity builds from gonum's distributions those that it lacks.
func gonumLogDensity(name string, x float64, a dist.Args) float64 {
	switch name {
	case "halfnormal":
		return math.Ln2 + distuv.Normal{Sigma: a[0]}.LogProb(x)
	case "wrapped_normal":
		var sum float64
		for k := -40.0; k <= 40; k++ {
			sum += distuv.Normal{Mu: a[0], Sigma: a[1]}.Prob(x + 2*math.Pi*k)
		}
		return math.Log(sum)
	case "rounded_normal":
		normal := distuv.Normal{Mu: a[0], Sigma: a[1]}
		if x == 0 {
			return math.Log(normal.CDF(0.5))
		}
		return math.Log(normal.CDF(x+0.5) - normal.CDF(x-0.5))
	case "beta_binomial": // Bayes' rule, at any probability
		return distuv.Binomial{N: a[0], P: 0.5}.LogProb(x) + distuv.Beta{Alpha: a[1], Beta: a[2]}.LogProb(0.5) -
			distuv.Beta{Alpha: a[1] + x, Beta: a[2] + a[0] - x}.LogProb(0.5)
	case "neg_binomial_2": // Bayes' rule for a Poisson count with a gamma mean, at any mean m
		m, rate := a[0], a[1]/a[0]
		return distuv.Poisson{Lambda: m}.LogProb(x) + distuv.Gamma{Alpha: a[1], Beta: rate}.LogProb(m) -
			distuv.Gamma{Alpha: a[1] + x, Beta: rate + 1}.LogProb(m)
	}
	return map[string]distuv.LogProber{
		"normal":      distuv.Normal{Mu: a[0], Sigma: a[1]},
		"lognormal":   distuv.LogNormal{Mu: a[0], Sigma: a[1]},
		"student_t":   distuv.StudentsT{Nu: a[0], Mu: a[1], Sigma: a[2]},
		"laplace":     distuv.Laplace{Mu: a[0], Scale: a[1]},
		"cauchy":      distuv.StudentsT{Nu: 1, Mu: a[0], Sigma: a[1]},
		"uniform":     distuv.Uniform{Min: a[0], Max: a[1]},
		"exponential": distuv.Exponential{Rate: a[0]},
		"gamma":       distuv.Gamma{Alpha: a[0], Beta: a[1]},
		"inv_gamma":   distuv.InverseGamma{Alpha: a[0], Beta: a[1]},
		"beta":        distuv.Beta{Alpha: a[0], Beta: a[1]},
		"bernoulli":   distuv.Bernoulli{P: a[0]},
		"binomial":    distuv.Binomial{N: a[0], P: a[1]},
		"poisson":     distuv.Poisson{Lambda: a[0]},
	}[name].LogProb(x)
}

func eachFamily(t *testing.T, test func(t *testing.T, f *dist.Family, r *rand.Rand, s *random.Stream)) {
	for k, f := range dist.Families {
		t.Run(f.Name, func(t *testing.T) { test(t, f, rand.New(rand.NewPCG(1, uint64(k))), random.New(2, uint64(k))) })
	}
}

// operands holds a once for all particles, or once for each, by the bits of shape.
func operands(a dist.Args, arity, shape, n int) (o dist.Operands) {
	for k := range arity {
		if o[k].Scalar = a[k]; shape>>k&1 == 1 {
			o[k] = op.Operand{Vector: slices.Repeat(a[k:k+1], n)}
		}
	}
	return o
}

// weighEveryWay returns the log density, or NaN for a refusal, from each mix of scalars and vectors.
func weighEveryWay(t *testing.T, f *dist.Family, x float64, a dist.Args) (values []float64) {
	const n = 19
	dst, spare := make([]float64, n), make([]float64, n)
	for shape := range 2 << len(f.Params) {
		bad := f.WeighBlock(dst, spare, operands(dist.Args{x}, 1, shape, n)[0], operands(a, len(f.Params), shape>>1, n))
		require.Equal(t, bad == 0, math.IsNaN(dst[0]))
		values = append(values, dst[0], dst[n-1])
	}
	return values
}

func TestDensitiesAgreeWithGonum(t *testing.T) {
	eachFamily(t, func(t *testing.T, f *dist.Family, r *rand.Rand, s *random.Stream) {
		for range 100 {
			a := someArgs(f, r)
			x := f.Draw(s, a)
			want := gonumLogDensity(f.Name, x, a)
			for _, got := range append(weighEveryWay(t, f, x, a), f.LogDensity(x, a)) {
				require.InDelta(t, want, got, 1e-10*(1+math.Abs(want)), "at %v with %v", x, a)
			}
		}
	})
}

// mass adds up or integrates the density over (low, high].
func mass(f *dist.Family, a dist.Args, low, high float64) (sum float64) {
	density := func(x float64) float64 { return math.Exp(f.LogDensity(x, a)) }
	if !f.Discrete {
		return quad.Fixed(density, low, high, 60, nil, 0)
	}
	for k := low + 1; k <= high; k++ {
		sum += density(k)
	}
	return sum
}

// The share of draws in a bin is binomial about the density's mass there. Five standard
// errors allow for the 1,000 or so bins, whose edges come from a separate sample.
func TestDrawsAgreeWithDensities(t *testing.T) {
	const n = 20_000
	eachFamily(t, func(t *testing.T, f *dist.Family, r *rand.Rand, s *random.Stream) {
		for shape := range 8 {
			a := someArgs(f, r)
			pilot, draws := make([]float64, 400), make([]float64, n)
			for _, dst := range [][]float64{pilot, draws} {
				require.Equal(t, -1, f.DrawBlock(s, dst, make([]float64, len(dst)), operands(a, len(f.Params), shape, len(dst))))
			}
			slices.Sort(pilot)
			low := pilot[20]
			if f.Discrete {
				low = -1
			}
			for k := 60; k < len(pilot); k += 40 {
				high, count := pilot[k], 0.0
				for _, x := range draws {
					if x > low && x <= high {
						count++
					}
				}
				p := mass(f, a, low, high)
				require.InDelta(t, p, count/n, 5*math.Sqrt(max(p*(1-p), 0)/n)+1e-12, "(%v, %v] with %v", low, high, a)
				low = high
			}
		}
	})
}

func TestQuantilesAgreeWithDensities(t *testing.T) {
	eachFamily(t, func(t *testing.T, f *dist.Family, r *rand.Rand, _ *random.Stream) {
		if f.Discrete {
			return
		}
		for range 20 {
			a, p := someArgs(f, r), 0.1+0.7*r.Float64()
			if f.Name == "wrapped_normal" {
				a[1] += 0.3 // or the bin can span a gap that the quadrature cannot resolve
			}
			assert.InDelta(t, 0.05, mass(f, a, f.Quantile(p, a), f.Quantile(p+0.05, a)), 1e-5, "%v with %v", p, a)
			assert.Less(t, f.Quantile(0, a), f.Quantile(0.01, a))
			assert.Greater(t, f.Quantile(1, a), f.Quantile(0.9, a))
		}
	})
}

func TestPointMasses(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for _, c := range []struct {
		name string
		args dist.Args
		at   float64
	}{
		{"normal", dist.Args{3, 0}, 3}, {"wrapped_normal", dist.Args{7, 0}, 7 - 2*math.Pi},
		{"halfnormal", dist.Args{0}, 0}, {"lognormal", dist.Args{0, 0}, 1}, {"lognormal", dist.Args{-inf, 1}, 0},
		{"student_t", dist.Args{4, 3, 0}, 3}, {"laplace", dist.Args{3, 0}, 3}, {"cauchy", dist.Args{3, 0}, 3},
		{"uniform", dist.Args{3, 3}, 3}, {"exponential", dist.Args{inf}, 0}, {"gamma", dist.Args{0, 2}, 0},
		{"gamma", dist.Args{2, inf}, 0}, {"beta", dist.Args{0, 2}, 0}, {"beta", dist.Args{2, 0}, 1},
		{"bernoulli", dist.Args{0}, 0}, {"bernoulli", dist.Args{1}, 1}, {"binomial", dist.Args{0, 0.3}, 0},
		{"binomial", dist.Args{0, nan}, 0}, {"binomial", dist.Args{5, 0}, 0}, {"binomial", dist.Args{5, 1}, 5},
		{"poisson", dist.Args{0}, 0}, {"neg_binomial_2", dist.Args{0, 3}, 0}, {"neg_binomial_2", dist.Args{0, 0}, 0},
	} {
		f := dist.Find(c.name)
		for shape := range 1 << len(f.Params) {
			draws := make([]float64, 9)
			require.Equal(t, -1, f.DrawBlock(random.New(1), draws, make([]float64, 9), operands(c.args, len(f.Params), shape, 9)), c)
			assert.InDeltaSlice(t, slices.Repeat([]float64{c.at}, 9), draws, 1e-15, c)
		}
		assert.Equal(t, []float64{0}, slices.Compact(weighEveryWay(t, f, c.at, c.args)), c)
		assert.Equal(t, []float64{-inf}, slices.Compact(weighEveryWay(t, f, c.at+1, c.args)), c)
	}
}

func TestBadArgumentsAreFoundOnEveryPath(t *testing.T) {
	eachFamily(t, func(t *testing.T, f *dist.Family, r *rand.Rand, s *random.Stream) {
		for k, p := range f.Params {
			for _, v := range []float64{math.NaN(), -0.5, -30, 1.5} {
				a := someArgs(f, r)
				x := f.Draw(s, a)
				if a[k] = v; p.Range.Holds(v) {
					continue
				}
				assert.Equal(t, k, f.Bad(a))
				for _, got := range append(weighEveryWay(t, f, x, a), weighEveryWay(t, f, 0, a)...) {
					require.True(t, math.IsNaN(got), "%v gave %v", a, got)
				}
				for shape := range 1 << len(f.Params) {
					assert.Zero(t, f.DrawBlock(s, make([]float64, 9), make([]float64, 9), operands(a, len(f.Params), shape, 9)), a)
				}
			}
		}
	})
}

func TestLimitsLoseNoDigits(t *testing.T) {
	poisson, normal := distuv.Poisson{Lambda: 4}.LogProb(7), distuv.Normal{Mu: 1, Sigma: 2}.LogProb(7)
	for _, c := range []struct {
		name string
		args dist.Args
		want float64
	}{
		{"neg_binomial_2", dist.Args{4, 1e15}, poisson},
		{"neg_binomial_2", dist.Args{4, math.Inf(1)}, poisson},
		{"binomial", dist.Args{4e14, 1e-14}, poisson},
		{"student_t", dist.Args{1e15, 1, 2}, normal},
	} {
		for _, got := range weighEveryWay(t, dist.Find(c.name), 7, c.args) {
			assert.InDelta(t, c.want, got, 1e-11, c)
		}
	}
}

func TestOutsideTheSupportIsRuledOutOnEveryPath(t *testing.T) {
	eachFamily(t, func(t *testing.T, f *dist.Family, r *rand.Rand, _ *random.Stream) {
		if a := someArgs(f, r); f.Discrete || f.Quantile(0, a) == 0 {
			assert.Equal(t, []float64{math.Inf(-1)}, slices.Compact(weighEveryWay(t, f, -1, a)))
		}
	})
	assert.Equal(t, []float64{math.Inf(-1)}, slices.Compact(weighEveryWay(t, dist.Find("binomial"), 4, dist.Args{3, 0.5})))
}

func TestOverflowOnlyRulesAParticleOut(t *testing.T) {
	assert.Equal(t, []float64{math.Inf(-1)}, slices.Compact(weighEveryWay(t, dist.Find("poisson"), 3, dist.Args{math.Inf(1)})))
}

// The location, or else the last argument, differs between particles, as it does in most models.
func BenchmarkBlock(b *testing.B) {
	const n = 1024
	dst, spare, s := make([]float64, n), make([]float64, n), random.New(1)
	for _, f := range dist.Families {
		a, varies := someArgs(f, rand.New(rand.NewPCG(1, 2))), len(f.Params)-1
		if f.Params[0].Name == "mean" || f.Shifts || f == dist.LogNormal {
			varies = max(varies-1, 0)
		}
		x, args := op.Operand{Scalar: f.Draw(s, a)}, operands(a, len(f.Params), 1<<varies, n)
		for task, run := range map[string]func(){
			"draw": func() { f.DrawBlock(s, dst, spare, args) }, "weigh": func() { f.WeighBlock(dst, spare, x, args) },
		} {
			b.Run(f.Name+"/"+task, func(b *testing.B) {
				for b.Loop() {
					run()
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/particle")
			})
		}
	}
}
