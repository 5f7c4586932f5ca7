package lang_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
)

var missing = math.NaN()

func TestStartAndSubstepsKeepTheClock(t *testing.T) {
	m := compile(t, `
		start 2
		init { begun = time; elapsed = 0; ends = 0; steps = 0 }
		step {
			ends = 0
			repeat 4 { elapsed += dt; ends += time }
			steps = t
		}
		observe { y ~ normal(dt, 0) }`)
	rows := []lang.Row{{Time: 10, Values: []float64{2}}, {Time: 11, DT: 1, Values: []float64{1}}}
	assert.Equal(t, []float64{8, 2, 8.5 + 9 + 9.5 + 10, 0}, filter(t, m, rows[:1], 1).Particles())
	assert.Equal(t, []float64{8, 3, 10.25 + 10.5 + 10.75 + 11, 1}, filter(t, m, rows, 1).Particles())
	assert.True(t, m.UsesTime())
}

func TestEachColumnMayBeMissing(t *testing.T) {
	m := compile(t, "init { x = 1; z = 2 }\nobserve { x ~ normal(x, 2); z ~ normal(x + z, 3); loglik += -0.5 }")
	first, second := normal(4, 1, 2), normal(7, 3, 3)
	for want, values := range map[float64][]float64{first + second: {4, 7}, first: {4, missing}, second: {missing, 7}, 0: {missing, missing}} {
		assert.InDelta(t, want-0.5, filter(t, m, []lang.Row{{Values: values}}, 3).LogLikelihood(), 1e-12, values)
	}
	_, _, err := smc.Simulate(m, make([]lang.Row, 1), 1)
	assert.ErrorContains(t, err, "m.kish:2:51: observations cannot be drawn, since a loglik term is not a distribution")
}

func TestTheUntakenArmRaisesNoError(t *testing.T) {
	m := compile(t, `
		param off = 0
		init { x ~ normal(0, 1) }
		step { x ~ normal(if x > 0 then log(x) else sqrt(-x), if off then 1/off - inf else 1) }
		observe { y ~ normal(0, if x > 0 and log(x) < 9 then sqrt(x) else 1) }`)
	assert.Less(t, filter(t, m, lang.Rows([]float64{1, 2, 3}), 100).LogLikelihood(), 0.0)
}

func TestAnEpidemicThatHasDiedOutIsCertain(t *testing.T) {
	m, err := compile(t, exampleText(t, "seir")).With(map[string]float64{"i0": 0, "visitors": 0, "s0": 0, "births": 0})
	require.NoError(t, err)
	rows := lang.Rows([]float64{0, 0, 0})
	rows[2].DT = 0
	f := filter(t, m, rows, 50)
	assert.InDelta(t, 0, f.LogLikelihood(), 1e-12)
	_, err = f.Step(lang.Row{DT: 1, Values: []float64{1}})
	assert.ErrorIs(t, err, smc.ErrZeroWeights)
}

// The forward recursion over the two states gives the likelihood exactly.
func TestADiscreteModelMeetsItsExactLikelihood(t *testing.T) {
	m := compile(t, `
		init    { x ~ bernoulli(0.4) }
		step    { x ~ bernoulli(if x then 0.8 else 0.3) }
		observe { y ~ bernoulli(if x then 0.75 else 0.1) }`)
	likelihoods := make([]float64, 200)
	for run := range likelihoods {
		likelihoods[run] = math.Exp(filter(t, m, lang.Rows([]float64{0, 1, 0}), 200, smc.WithSeed(uint64(run))).LogLikelihood())
	}
	testkit.MeanIs(t, testkit.Value(t, "hmm", "likelihood"), likelihoods, "likelihood")
}

func TestTraitsAreInferred(t *testing.T) {
	m := compile(t, `
		param n = 10; param level0 = 1; param sd = 1; param pieces = 2
		init { count = n; level = level0; heading ~ uniform(-pi, pi) }
		step {
			repeat pieces { gone ~ binomial(count, 0.1); count -= gone }
			level ~ normal(level, sd)
			heading ~ wrapped_normal(heading, sd)
		}
		observe { seen ~ poisson(count); compass ~ wrapped_normal(heading, 1) }`)
	assert.Equal(t, []smc.Component{{Name: "count", Discrete: true}, {Name: "level"}, {Name: "heading", Angle: true}}, m.Components())
	assert.Equal(t, []smc.Component{{Name: "seen", Discrete: true}, {Name: "compass", Angle: true}}, m.Measured())
	var initial, discrete []bool
	for _, p := range m.Parameters() {
		initial, discrete = append(initial, p.Initial), append(discrete, p.Discrete)
	}
	assert.Equal(t, []bool{true, true, false, false}, initial)
	assert.Equal(t, []bool{true, false, false, true}, discrete)
	assert.False(t, m.UsesTime())
}

func TestABadColumnValueSpoilsOnlyItsParticle(t *testing.T) {
	m, b := compile(t, exampleText(t, "sv")), smc.NewBlock(1)
	x, logw, columns := make([]float64, 3), make([]float64, 3), [][]float64{nil, {0.5, 1.5, 0.9}, nil}
	row := lang.Row{Values: []float64{1}}
	m.InitColumns(b, row, x, columns)
	m.LogLikelihoodColumns(b, row, x, columns, logw)
	require.NoError(t, b.Err())
	assert.Equal(t, []bool{false, true, false}, []bool{math.IsNaN(logw[0]), math.IsNaN(logw[1]), math.IsNaN(logw[2])})
}
