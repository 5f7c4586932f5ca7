package lang_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
)

func weigh(t *testing.T, m *lang.Model, values ...float64) float64 {
	t.Helper()
	b, out := smc.NewBlock(1), make([]float64, 1)
	m.LogLikelihood(b, lang.Row{Values: values}, make([]float64, m.Width()), out)
	require.NoError(t, b.Err())
	return out[0]
}

func TestCompoundDensities(t *testing.T) {
	nan, unit, stay := math.NaN(), distuv.UnitNormal, math.Exp(-1.5)
	const three = "a, b, c ~ multi_normal([1, 2, 3], [[4, 1, 2], [1, 3, 0], [2, 0, 5]])"
	for _, c := range []struct {
		observe string
		values  []float64
		want    float64
	}{
		{"y ~ rounded_normal(100, 10)", []float64{190}, math.Log(unit.CDF(-8.95) - unit.CDF(-9.05))},
		{"y ~ rounded_normal(100, 10)", []float64{420}, math.Log(unit.CDF(-31.95) - unit.CDF(-32.05))},
		{"y ~ rounded_normal(100.5, 1)", []float64{0}, -5005.524208694205}, // −5000 − ln(100·√(2π)) + ln(1 − 1e-4 + 3e-8)
		{"y ~ floored(normal(0, 1), 0.01)", []float64{2}, math.Log(unit.Prob(2) + 0.01)},
		{"y ~ floored(poisson(0), 1e-18)", []float64{2}, math.Log(1e-18)},
		{"y ~ floored(normal(0, 1), 0.01)", []float64{nan}, 0},
		{"y ~ mixture(3, normal(0, 1), 1, normal(1, 10))", []float64{2}, math.Log(0.75*unit.Prob(2) + 0.025*unit.Prob(0.1))},
		{"y ~ mixture(1, poisson(0), 4, truncated(poisson(2), 1, inf))", []float64{3}, math.Log(0.8 * 8 / 6 / math.Expm1(2))},
		{"y ~ truncated(normal(1, 2), 21, 23)", []float64{22}, math.Log(unit.Prob(10.5) / 2 / (unit.CDF(-10) - unit.CDF(-11)))},
		{"y ~ truncated(normal(1, 2), 0, 3)", []float64{4}, math.Inf(-1)},
		{"y ~ categorical([1, 2, 5])", []float64{3}, math.Log(5.0 / 8)},
		{"y ~ gamma_noise(0.5, 2)", []float64{3}, distuv.Gamma{Alpha: 8, Beta: 4}.LogProb(3)},
		{"y[1..3] ~ multinomial(6, [1, 2, 5])", []float64{1, 2, 3}, math.Log(60 * 1 * 4 * 125 / math.Pow(8, 6))},
		{"y[1..3] ~ multinomial(6, [1, 2, 5])", []float64{nan, 2, nan}, distuv.Binomial{N: 6, P: 0.25}.LogProb(2)},
		{"y[1..3] ~ multinomial(6, [1, 2, 5])", []float64{5, 2, 3}, math.Inf(-1)},
		{"a, b ~ exits(4, 0.5, 1, 2)", []float64{1, 2}, math.Log(12 * stay * (1 - stay) * (1 - stay) * (1 - stay) * 4 / 27)},
		{"a, b ~ exits(4, 0.5, 0, 0)", []float64{0, 0}, 0},
		// The determinant is 43, and the deviations (1, −2, 0) give 4·16 + 15 + 4·5 over that.
		{three, []float64{2, 0, 3}, -(3*math.Log(2*math.Pi) + math.Log(43) + 99.0/43) / 2},
		{three, []float64{nan, 0, 4}, logNormal(0, 2, 3) + logNormal(4, 3, 5)},
	} {
		got := weigh(t, compile2(t, "observe { "+c.observe+" }"), c.values...)
		assert.True(t, got == c.want || math.Abs(got-c.want) < 1e-10*(1+math.Abs(c.want)), "%s at %v: %v, not %v", c.observe, c.values, got, c.want)
	}
}

const manyDraws = 4000

func observations(t *testing.T, m *lang.Model) [][]float64 {
	b, out := smc.NewBlock(1), make([]float64, manyDraws*len(m.Measured()))
	m.Observe(b, lang.Row{}, make([]float64, manyDraws*m.Width()), out)
	require.NoError(t, b.Err())
	return slices.Collect(slices.Chunk(out, manyDraws))
}

// Each density must add up to 1, and have the mean of the draws.
func TestCompoundsDrawAsTheyWeigh(t *testing.T) {
	for _, law := range []string{
		"categorical([1, 2, 5])", "mixture(3, normal(2, 1), 1, normal(9, 2))", "floored(poisson(3), 0)",
		"truncated(normal(-9, 1.5), 1, 20)", "truncated(normal(3, 2), 1, 4)", "truncated(student_t(3, 1, 2), 2, 9)", "truncated(laplace(5, 2), 1, 6)",
		"truncated(cauchy(5, 2), 1, 7)", "truncated(lognormal(1, 1), 2, 9)", "truncated(exponential(0.5), 1, 3)", "truncated(gamma(3, 0.5), 1, 5)",
		"truncated(beta(2, 3), 0.25, 1)", "truncated(poisson(2), 1, inf)", "truncated(binomial(20, 0.3), 2.5, 7)", "truncated(neg_binomial_2(6, 2), 0, 4)",
	} {
		m := compile2(t, "observe { y ~ "+law+" }")
		width, from := 1.0/128, -4+1.0/256
		if m.Measured()[0].Discrete {
			width, from = 1, 0
		}
		var mass, mean float64
		for y := from; y < 24; y += width {
			p := width * math.Exp(weigh(t, m, y))
			mass, mean = mass+p, mean+p*y
		}
		assert.InDelta(t, 1, mass, 2e-4, law)
		got, sd := stat.MeanStdDev(observations(t, m)[0], nil)
		assert.InDelta(t, mean, got, 4*sd/math.Sqrt(manyDraws), law)
	}
}

func TestJointDrawsHaveTheirCovariance(t *testing.T) {
	leave := 1 - math.Exp(-1.5)
	for law, want := range map[string][3]float64{
		"multi_normal([1, 2], [[4, -3], [-3, 9]])": {1, 2, -3},
		"multi_normal([1, 2], [[1, 3], [3, 9]])":   {1, 2, 3},
		"multinomial(10, [1, 3])":                  {2.5, 7.5, -10 * 3.0 / 16},
		"exits(10, 0.5, 1, 2)":                     {10 * leave / 3, 20 * leave / 3, -10 * leave * leave * 2 / 9},
	} {
		columns := observations(t, compile2(t, "observe { a, b ~ "+law+" }"))
		products := make([]float64, manyDraws)
		for i := range products {
			products[i] = (columns[0][i] - want[0]) * (columns[1][i] - want[1])
		}
		for k, column := range append(columns, products) {
			got, sd := stat.MeanStdDev(column, nil)
			assert.InDelta(t, want[k], got, 4*sd/math.Sqrt(manyDraws), law)
		}
	}
}

func TestAMultivariateNormalStaysExact(t *testing.T) {
	m := compile2(t, "data c[2, 2] = [[4, 1], [1, 3]]\ninit { x[1..2] ~ multi_normal([0, 0], c) }\nobserve { y[1..2] ~ multi_normal(x, c) }")
	f, err := smc.New(m, 10)
	require.NoError(t, err)
	_, err = f.Step(lang.Row{Values: []float64{1, -2}})
	require.NoError(t, err)
	assert.InDelta(t, logNormal(1, 0, 8)+logNormal(-2, 0.25, 5.5), f.LogLikelihood(), 1e-12)
}

func TestBadArgumentsOfBlocksAndJointLawsAreRefused(t *testing.T) {
	for _, step := range []string{
		"step { a, b ~ multinomial(10, [p + 1, p + 1]); x = a }",
		"step { a, b ~ multinomial(10, [p, p]); x = a }",
		"step { a, b ~ multi_normal([0, 0], [[1, p/2], [0, 1]]); x = a + b }",
		"step every 2*p { x += dt }",
	} {
		f, err := smc.New(compile2(t, "param p = -1\ninit { x = 0 }\n"+step), 4, smc.WithBootstrap())
		for i := 0; i < 2 && err == nil; i++ {
			_, err = f.Step(lang.Row{DT: 1, Values: []float64{0}})
		}
		assert.Error(t, err, step)
	}
}
