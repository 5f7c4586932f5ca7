package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type sampler func(r *rand.Rand) float64

func between(low, high float64) sampler {
	return func(r *rand.Rand) float64 { return low + (high-low)*r.Float64() }
}

// sized is even in the exponent.
func sized(low, high float64) sampler {
	return func(r *rand.Rand) float64 {
		return math.Copysign(math.Exp2(between(math.Log2(math.Abs(low)), math.Log2(math.Abs(high)))(r)), low)
	}
}

func TestFunctionsAreWithinAFewUlps(t *testing.T) {
	const draws = 100 // from each range
	second := 0.0     // the other argument of a function of two
	with := func(first, other sampler) sampler {
		return func(r *rand.Rand) float64 { second = other(r); return first(r) }
	}
	of := func(f func(long) long) func(float64) long { return func(x float64) long { return f(exact(x)) } }
	otherSide := func(x float64) long { return new(big.Float).Sqrt(minus(exact(1), times(exact(x), exact(x)))) }
	hyperbolic := func(join func(a, b long) long, x float64) long {
		return over(join(exactExp(exact(x)), exactExp(exact(-x))), exact(2))
	}
	angles := []sampler{between(-7, 7), sized(1e-9, 1e15), func(r *rand.Rand) float64 { return float64(r.IntN(1000)+1) * math.Pi / 2 }}
	for _, c := range []struct {
		name   string
		ulps   float64
		got    func(float64) float64
		want   func(float64) long
		ranges []sampler
	}{
		// Half an ulp from the table, half from the last rounding, and a little from the series.
		{"exp", 1.1, ExpOf, of(exactExp), []sampler{between(-2, 2), between(-745, 709), between(-745, -705)}},
		{"log", 1, LogOf, of(exactLog), []sampler{between(0.5, 2), sized(1e-320, 1e308), sized(5e-324, 1e-308)}},
		{"log10", 0.51, Log10Of, of(func(x long) long { return over(exactLog(x), exactLog(exact(10))) }), []sampler{between(0.5, 2), sized(1e-320, 1e308)}},
		{"log1p", 1.5, Log1pOf, of(func(x long) long { return exactLog(plus(x, exact(1))) }), []sampler{between(-1, 2), sized(1e-20, 1e20), sized(-1e-20, -1)}},
		{"expm1", 1.5, Expm1Of, of(func(x long) long { return minus(exactExp(x), exact(1)) }), []sampler{between(-2, 2), between(-50, 709.7), sized(1e-20, 1)}},
		{"pow", 1, func(x float64) float64 { return PowOf(x, second) }, of(func(x long) long { return exactExp(times(exactLog(x), exact(second))) }),
			[]sampler{with(sized(1e-3, 1e7), between(-3, 3)), with(between(0.7, 1.42), between(-1900, 1900)), with(sized(1e-320, 1e300), between(0, 1))}},
		{"sin", 2, func(x float64) float64 { return SineOf(x, 0) }, of(exactSine), angles},
		{"cos", 2, func(x float64) float64 { return SineOf(x, 1) }, of(exactCosine), angles},
		{"tan", 3.5, TanOf, of(func(x long) long { return over(exactSine(x), exactCosine(x)) }), angles},
		{"atan2", 2.5, func(y float64) float64 { return Atan2Of(y, second) }, func(y float64) long { return exactAtan2(exact(y), exact(second)) },
			[]sampler{with(between(-3, 3), between(-3, 3)), with(sized(1e-20, 1e20), between(-1, 1)), with(between(1e307, huge), between(-8e307, 8e307))}},
		{"asin", 3, AsinOf, func(x float64) long { return exactAtan2(exact(x), otherSide(x)) }, []sampler{between(-1, 1), between(0.9999, 1), sized(1e-20, 1)}},
		{"acos", 3, AcosOf, func(x float64) long { return exactAtan2(otherSide(x), exact(x)) }, []sampler{between(-1, 1), between(0.9999, 1)}},
		{"sinh", 3, SinhOf, func(x float64) long { return hyperbolic(minus, x) }, []sampler{between(-3, 3), between(-710.4, 710.4), sized(1e-20, 1)}},
		{"cosh", 3, CoshOf, func(x float64) long { return hyperbolic(plus, x) }, []sampler{between(-3, 3), between(-710.4, 710.4)}},
		{"tanh", 3, TanhOf, func(x float64) long { return over(hyperbolic(minus, x), hyperbolic(plus, x)) }, []sampler{between(-3, 3), between(-50, 50), sized(1e-20, 1)}},
		{"lgamma", 6, LogGammaOf, exactLogGamma, []sampler{between(0, 3), between(2, 12), sized(1e-320, 1e305), between(0.999, 1.001), between(1.999, 2.001), between(-2, 0), between(-90, -20)}},
		{"normal CDF", 4, NormalCDFOf, exactCDF, []sampler{between(-3, 3), between(-38.4, 8)}},
		{"its log", 5, LogNormalCDFOf, exactLogCDF, []sampler{between(-3, 3), between(-40, 38), sized(-1, -1e150)}},
		{"normal quantile", 4, NormalQuantileOf, exactQuantile, []sampler{between(0, 1), sized(1e-5, 0.01), sized(1e-320, 1e-3), between(0.999, 1)}},
	} {
		r := rand.New(rand.NewPCG(3, 0))
		for k, draw := range c.ranges {
			worst, where := 0.0, 0.0
			for range draws {
				x := draw(r)
				got := c.got(x)
				ulp := math.Nextafter(math.Abs(got), math.Inf(1)) - math.Abs(got)
				if ulps := math.Abs(short(over(minus(c.want(x), exact(got)), exact(ulp)))); ulps > worst {
					worst, where = ulps, x
				}
			}
			t.Logf("%s, range %d: %.2f", c.name, k, worst)
			assert.Less(t, worst, c.ulps, "%s at %v", c.name, where)
		}
	}
}

// Models use such results as numbers of trials.
func TestWholePowersAndTheirLogsAreExact(t *testing.T) {
	for base := int64(2); base < 3000; base++ {
		for k, power := 1.0, base; power < 1<<53/base; k++ {
			require.Equal(t, float64(power), PowOf(float64(base), k))
			if power *= base; k == 1 {
				require.Equal(t, float64(base), PowOf(float64(power), 0.5))
			}
		}
	}
	for k := range 23 {
		require.Equal(t, math.Pow10(k), PowOf(10, float64(k)))
		require.Equal(t, float64(k), Log10Of(math.Pow10(k)))
	}
	assert.Equal(t, []float64{0, 0, 0.5, 0}, []float64{LogGammaOf(1), LogGammaOf(2), NormalCDFOf(0), NormalQuantileOf(0.5)})
}

// 6381956970095103·2⁷⁹⁷ is the float64 nearest to a multiple of π/2 (Muller, Elementary Functions).
func TestHugeAnglesKeepTheirDigits(t *testing.T) {
	assert.InEpsilon(t, -4.6871659242546276e-19, SineOf(6381956970095103*0x1p797, 1), 1e-15)
	assert.InEpsilon(t, -0.8522008497671888, SineOf(1e22, 0), 1e-15)
	assert.InEpsilon(t, 0.8522008497671888, SineOf(-1e22, 0), 1e-15)
}

var edges = slices.Concat(specials, []float64{1, -1, 2, -2, 3, -3, 0.5, -0.5, 2.5, -7, math.Pi, -math.Pi, 3 * math.Pi, 0.1, -huge, -5e-324, 0.5 - 0x1p-54, 1<<52 + 1})

func TestSpecialCasesAreThoseOfPackageMath(t *testing.T) {
	same := func(name string, want, got float64, args ...float64) {
		if math.IsNaN(want) || math.IsInf(want, 0) || want == 0 || name == "mod" || name == "wrap" || name == "round" {
			assert.Equal(t, bitsOf([]float64{want}), bitsOf([]float64{got}), "%s%v is %v, not %v", name, args, got, want)
		} else {
			assert.InEpsilon(t, want, got, 1e-12, "%s%v", name, args)
		}
	}
	for _, x := range edges {
		same("log1p", math.Log1p(x), Log1pOf(x), x)
		same("expm1", math.Expm1(x), Expm1Of(x), x)
		same("asin", math.Asin(x), AsinOf(x), x)
		same("acos", math.Acos(x), AcosOf(x), x)
		same("tanh", math.Tanh(x), TanhOf(x), x)
		if !(math.Abs(x) > 700) || math.Abs(x) > 711 { // package math overflows early
			same("sinh", math.Sinh(x), SinhOf(x), x)
			same("cosh", math.Cosh(x), CoshOf(x), x)
		}
		same("round", math.Round(x), stepRound(x), x)
		same("normal CDF", math.Erfc(-x/math.Sqrt2)/2, NormalCDFOf(x), x)
		if turn := math.Remainder(x, 2*math.Pi); turn != -math.Pi {
			same("wrap", turn, WrapOf(x), x)
		}
		if math.Abs(x) == 5e-324 { // package math is wrong there on some processors
			continue
		}
		lgamma, _ := math.Lgamma(x)
		same("lgamma", lgamma, LogGammaOf(x), x)
		same("log10", math.Log10(x), Log10Of(x), x)
		if !(math.Abs(x) > 3) || math.IsInf(x, 0) {
			same("sin", math.Sin(x), SineOf(x, 0), x)
			same("cos", math.Cos(x), SineOf(x, 1), x)
			same("tan", math.Tan(x), TanOf(x), x)
		}
		for _, y := range edges {
			if want := math.Pow(x, y); !(math.Abs(want) < tiny && want != 0) {
				same("pow", want, PowOf(x, y), x, y)
			}
			if x/y != 0 || x == 0 || y > 0 { // it loses the sign of a quotient that underflows
				same("atan2", math.Atan2(x, y), Atan2Of(x, y), x, y)
			}
			same("mod", modExtreme(x, y), ModOf(x, y), x, y)
		}
	}
	inf, nan := math.Inf(1), math.NaN()
	x := []float64{0, 1, -0.1, 1.1, nan}
	NormalQuantile(x, x)
	assert.Equal(t, bitsOf([]float64{-inf, inf, nan, nan, nan}), bitsOf(x))
	x = []float64{-inf, inf, nan}
	LogNormalCDF(x, x)
	assert.Equal(t, bitsOf([]float64{-inf, 0, nan}), bitsOf(x))
}

func TestModIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 0))
	for range 20_000 {
		b := between(-3, 3)(r)
		a := math.Nextafter(b*math.Round(sized(1, 1e17)(r)), []float64{-huge, huge}[r.IntN(2)])
		require.Equal(t, modExtreme(a, b), ModOf(a, b))
	}
}

func TestWrappedExcessSumsEveryTurn(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 0))
	for range 2000 {
		distance, sd, sum := between(-math.Pi, math.Pi)(r), sized(0.1, 30)(r), new(big.Float)
		for k := -60.0; k <= 60; k++ {
			sum = plus(sum, exact(math.Exp(-2*math.Pi*k*(math.Pi*k+distance)/(sd*sd))))
		}
		require.InDelta(t, math.Log(short(sum)), WrappedExcessOf(distance, sd), 1e-13, "%v, %v", distance, sd)
	}
}

func TestStepsGiveTheSameBitsOnEveryPath(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 0))
	for trial := range 3000 {
		n := 1 + r.IntN(3*Padding)
		step := Step{Opcode: Opcode(trial % opcodes), Dst: r.Int32N(4), Args: [4]int32{r.Int32N(4), r.Int32N(4), r.Int32N(4), r.Int32N(4)}}
		start := Registers{Memory: make([]float64, 12*Padding), Stride: 3 * Padding}
		for k := range int32(4) {
			start.Scalars = append(start.Scalars, edges[r.IntN(len(edges))])
			for i := range n {
				if start.Vector(k, n)[i] = r.NormFloat64(); r.IntN(1+trial%7*n/3) == 0 {
					start.Vector(k, n)[i] = edges[r.IntN(len(edges))]
				}
			}
		}
		var want []uint64
		for _, path := range Paths() {
			restore, registers := Use(path), start
			registers.Memory = slices.Clone(start.Memory)
			registers.Run([]Step{step, step}, n)
			var got []uint64
			for k := range int32(4) {
				got = append(got, bitsOf(registers.Vector(k, n))...)
			}
			if restore(); path == Portable {
				want = got
			}
			require.True(t, slices.Equal(want, got), "%+v on %v", step, path)
		}
	}
}

func TestSplitAndJoinMoveColumns(t *testing.T) {
	for _, path := range Paths() {
		restore := Use(path)
		for n := 1; n < 40; n++ {
			width := 4 + n%5
			rows, copied, c := sample(rand.New(rand.NewPCG(9, 0)), n*width, false), make([]float64, n*width), make([]float64, 4*n)
			Split4(c[:n], c[n:], c[2*n:], c[3*n:], rows[width-4:], width)
			Join4(copied[width-4:], c[:n], c[n:], c[2*n:], c[3*n:], width)
			for i, v := range rows {
				if k := i%width - (width - 4); k < 0 {
					require.Zero(t, copied[i])
				} else {
					require.Equal(t, [2]float64{v, v}, [2]float64{c[k*n+i/width], copied[i]})
				}
			}
		}
		restore()
	}
}
