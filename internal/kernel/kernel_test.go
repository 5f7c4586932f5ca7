package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func Example() {
	x := []float64{0, 1, math.Inf(-1)}
	Exp(x, x)
	fmt.Println(x)
	// Output: [1 2.718281828459045 0]
}

var specials = []float64{
	0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, 0x1p-1022, math.MaxFloat64,
	-745.2, -745, -720, -350, 709.7, 709.8, 1e300, -1e300,
}

func sample(r *rand.Rand, n int, special bool) []float64 {
	x := make([]float64, n+3)[r.IntN(4):][:n] // at any alignment
	for i := range x {
		x[i] = 4 * r.NormFloat64()
		if special && r.IntN(6) == 0 {
			x[i] = specials[r.IntN(len(specials))]
		}
	}
	return x
}

// bitsOf treats all NaNs as one, since processors differ in the payload they keep.
func bitsOf(x []float64) []uint64 {
	bits := make([]uint64, len(x))
	for i, v := range x {
		if bits[i] = math.Float64bits(v); math.IsNaN(v) {
			bits[i] = 1
		}
	}
	return bits
}

func negative(x []float64) []float64 {
	for i, v := range x {
		x[i] = -math.Abs(v)
	}
	return x
}

func floatsOf[T int | int32 | uint64](x []T) (out []float64) {
	for _, v := range x {
		out = append(out, float64(v))
	}
	return out
}

// A trial runs a kernel on x, which it may change, and returns any other results.
type trial func(r *rand.Rand, x, y []float64) []float64

func inPlace(run func(x, y []float64)) trial {
	return func(_ *rand.Rand, x, y []float64) []float64 { run(x, y); return nil }
}

func mixTrial(width int, keep func(row, column int) bool) trial {
	return func(r *rand.Rand, x, z []float64) []float64 {
		a, l := sample(r, width*width, false), sample(r, width*width, false)
		for k := range a {
			if !keep(k/width, k%width) {
				a[k], l[k] = 0, 0
			}
		}
		var m Mixer
		m.Set(a, sample(r, width, false), l)
		m.Mix(x[:len(x)/width*width], z)
		return nil
	}
}

var elementwise = map[string]trial{
	"add":         inPlace(func(x, y []float64) { Add(x, x, y) }),
	"sub":         inPlace(func(x, y []float64) { Sub(x, x, y) }),
	"mul":         inPlace(func(x, y []float64) { Mul(x, x, y) }),
	"div":         inPlace(func(x, y []float64) { Div(x, x, y) }),
	"sqrt":        inPlace(Sqrt),
	"exp":         inPlace(Exp),
	"log":         inPlace(Log),
	"logPositive": inPlace(func(x, y []float64) { Mul(y, y, y); Log(x, y) }),
	"log1p":       inPlace(Log1p),
	"log10":       inPlace(Log10),
	"expm1":       inPlace(Expm1),
	"pow":         inPlace(func(x, y []float64) { Pow(x, x, y) }),
	"powWhole":    inPlace(func(x, y []float64) { Affine(y, y, 1, 0x1.8p52); Affine(y, y, 1, -0x1.8p52); Pow(x, x, y) }),
	"sine":        inPlace(func(x, y []float64) { Sine(x, x, 0); Sine(y, y, 1) }),
	"tan":         inPlace(Tan),
	"atan2":       inPlace(func(x, y []float64) { Atan2(x, x, y) }),
	"inverse":     inPlace(func(x, y []float64) { Asin(x, x); Acos(y, y) }),
	"hyperbolic":  inPlace(func(x, y []float64) { Sinh(x, x); Cosh(y, y) }),
	"tanh":        inPlace(Tanh),
	"normalBelow": inPlace(func(x, y []float64) { NormalBelow(x, x, y, y) }),
	"student":     inPlace(func(x, y []float64) { Abs(y, y); StudentLogDensity(x, x, y) }),
	"uniform":     inPlace(func(x, y []float64) { UniformLogDensity(x, x, y, x); Between(y, y, x, y) }),
	"gamma":       inPlace(func(x, y []float64) { Abs(y, y); GammaLogDensity(x, x, y, y) }),
	"beta":        inPlace(func(x, y []float64) { Abs(y, y); NormalCDF(x, x); BetaLogDensity(x, x, y, x) }),
	"counts": func(r *rand.Rand, x, y []float64) []float64 {
		k, n, masses := make([]float64, len(x)), make([]float64, len(x)), make([]float64, 2*len(x))
		for i := range k {
			k[i], n[i] = float64(r.IntN(20)), float64(r.IntN(1<<r.IntN(20)))
		}
		NormalCDF(x, x)
		Abs(y, y)
		BinomialLogMass(x, k, n, x)
		PoissonLogMass(masses[:len(x)], k, y)
		NegativeBinomialLogMass(masses[len(x):], k, y, n)
		BetaBinomialLogMass(k, k, n, y, y)
		return append(masses, k...)
	},
	"draws":       inPlace(func(x, y []float64) { Inside(x, x, y, 1); Bernoulli(y, x, y) }),
	"spline":      inPlace(func(x, y []float64) { PeriodicSpline(x, x, x, y); NearestCount(y, y) }),
	"wrap":        inPlace(Wrap),
	"mod":         inPlace(func(x, y []float64) { Mod(x, x, y) }),
	"logGamma":    inPlace(func(x, y []float64) { LogGamma(x, x); Mul(y, y, y); LogGamma(y, y) }),
	"normalCDF":   inPlace(func(x, y []float64) { NormalCDF(x, x); LogNormalCDF(y, y) }),
	"quantile":    inPlace(func(x, y []float64) { NormalCDF(x, x); NormalQuantile(x, x); NormalQuantile(y, y) }),
	"wrapped":     inPlace(func(x, y []float64) { Wrap(x, x); WrappedExcess(x, x, y) }),
	"below":       func(_ *rand.Rand, x, _ []float64) []float64 { return floatsOf(Below(make([]int, len(x)), x, 0.5)) },
	"fill":        inPlace(func(x, _ []float64) { Fill(x, 0.3) }),
	"affine":      inPlace(func(x, y []float64) { Affine(x, y, 0.3, -1.7) }),
	"combine":     inPlace(func(x, y []float64) { Combine(x, x, y, 0.3, -1.7, 2.1) }),
	"parabola":    inPlace(func(x, y []float64) { Parabola(x, y, 0.3, 1.7, -2.1) }),
	"addParabola": inPlace(func(x, y []float64) { AddParabola(x, y, 0.3, 1.7, -2.1) }),
	"decay":       inPlace(func(x, y []float64) { Decay(x, y, -0.3, -0.5, 2.1) }),
	"weights":     inPlace(func(x, y []float64) { Weights(x, negative(y), x) }),
	"column2":     inPlace(func(x, y []float64) { Column(x[:len(x)/2], y, 2, len(x)%2) }),
	"column4":     inPlace(func(x, y []float64) { Column(x[:len(x)/4], y, 4, len(x)%4) }),
	"paraboloid":  inPlace(func(x, y []float64) { w := 2 + len(x)%5; Paraboloid(x[:len(x)/w], y, w, 0.3, -1, 1.7, -2.1) }),
	"mix2":        mixTrial(2, func(_, _ int) bool { return true }),
	"mixPairs":    mixTrial(4, func(row, column int) bool { return (row^column)&1 == 0 }),
	"mixAll":      mixTrial(4, func(_, _ int) bool { return true }),
	"rebase": func(_ *rand.Rand, x, y []float64) []float64 {
		sum, squares := Rebase(x, nil, negative(y), 0.5, nil, nil)
		return []float64{sum, squares}
	},
	"rebaseAndKeep": func(_ *rand.Rand, x, y []float64) []float64 {
		kept := make([]float64, len(x))
		sum, squares := Rebase(x, kept, negative(y), 0.5, nil, nil)
		ScaleWeights(y, kept, 0.3)
		return append(kept, sum, squares)
	},
	"sum": func(_ *rand.Rand, x, _ []float64) []float64 {
		sum, signed := Sum(x)
		return []float64{sum, map[bool]float64{true: 1}[signed]}
	},
	"sift": func(_ *rand.Rand, x, y []float64) (out []float64) {
		inside, below := Sift(new([Chunk]uint16), x, y, -0.5, 1)
		for _, i := range inside {
			out = append(out, float64(i))
		}
		return append(out, below)
	},
	"moments": func(_ *rand.Rand, x, y []float64) []float64 {
		first, second := Moments(x, y, 0.5)
		return []float64{first, second}
	},
}

// These are undefined for NaN, or take no floats.
var ordinary = map[string]trial{
	"max":    func(_ *rand.Rand, x, _ []float64) []float64 { return []float64{Max(x)} },
	"addMax": func(_ *rand.Rand, x, y []float64) []float64 { return []float64{AddMax(x, y)} },
	"ancestors": func(_ *rand.Rand, x, _ []float64) []float64 {
		Mul(x, x, x)
		q := make([]uint64, len(x))
		sum := Quantize(q, x, 1<<16)
		slots := make([]int32, sum>>20+2)
		Mark(slots, q, 12345, 20, 7)
		RunningMax(slots)
		return append(floatsOf(slots), floatsOf(append(q, sum))...)
	},
	"gather": func(r *rand.Rand, x, _ []float64) (out []float64) {
		for width := 1; width <= 5; width++ {
			from, src, dst := make([]int32, len(x)), make([]uint64, 9*width), make([]uint64, len(x)*width)
			for i := range from {
				from[i] = r.Int32N(9)
			}
			for i := range src {
				src[i] = uint64(i)
			}
			Gather(dst, src, from, width)
			out = append(out, floatsOf(dst)...)
		}
		return out
	},
	"draws": func(r *rand.Rand, x, _ []float64) (out []float64) {
		var g Generator
		g.Seed(r.Uint64())
		for range 5 {
			out = append(out, g.Normals(len(x))...)
			out = append(out, g.Uniforms(len(x))...)
			out = append(out, g.Normal(), g.Uniform())
		}
		return append(out, g.Normals(Chunk)...)
	},
}

func TestEveryPathGivesTheSameBits(t *testing.T) {
	check := func(name string, run trial, special bool) {
		for n := range 140 {
			var want []uint64
			for _, path := range Paths() {
				r := rand.New(rand.NewPCG(1, uint64(n)))
				x, y := sample(r, n+1, special), sample(r, n, special)
				restore := Use(path)
				got := bitsOf(slices.Concat(run(r, x[:n], y), x, y)) // x[n] shows an overrun
				restore()
				if path == Portable {
					want = got
				}
				require.Equal(t, want, got, "%s on %v, length %d", name, path, n)
			}
		}
	}
	for name, run := range elementwise {
		check(name, run, false)
		check(name, run, true)
	}
	for name, run := range ordinary {
		check(name, run, false)
	}
}

func TestMixIsTheMatrixProduct(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for _, width := range []int{2, 4} {
		a, b, l := sample(r, width*width, false), sample(r, width, false), sample(r, width*width, false)
		x, z := sample(r, 11*width, false), sample(r, 11*width, false)
		want := make([]float64, len(x))
		for i := range want {
			row, first := i%width, i-i%width
			want[i] = b[row]
			for k := range width {
				want[i] += a[row*width+k]*x[first+k] + l[row*width+k]*z[first+k]
			}
		}
		var m Mixer
		m.Set(a, b, l)
		m.Mix(x, z)
		require.InDeltaSlice(t, want, x, 1e-12)
	}
}
