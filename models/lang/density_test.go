package lang_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/smooth"
)

func withStep(t *testing.T, init, step string) *lang.Model {
	return compile(t, "init { "+init+" }\nstep { "+step+" }\nobserve { y ~ normal(a, 1) }")
}

func normal(x, mean, sd float64) float64 { return distuv.Normal{Mu: mean, Sigma: sd}.LogProb(x) }

func TestDerivedDensities(t *testing.T) {
	const one, two = "a ~ normal(0, 1)", "a ~ normal(0, 1); b ~ normal(0, 1)"
	lognormal := func(x, mean, sd float64) float64 { return distuv.LogNormal{Mu: mean, Sigma: sd}.LogProb(x) }
	binomial := func(k, n, p float64) float64 { return distuv.Binomial{N: n, P: p}.LogProb(k) }
	for _, c := range []struct {
		init, step string
		from, to   []float64
		want       float64
	}{
		{one, "a ~ gamma(3, a)", []float64{2}, []float64{5}, distuv.Gamma{Alpha: 3, Beta: 2}.LogProb(5)},
		{one, "z ~ normal(1, 2); a = a/2 - 3*z", []float64{2}, []float64{5}, normal(5, -2, 6)},
		{one, "z ~ student_t(4, 0, 1); a += z/a", []float64{-2}, []float64{1}, distuv.StudentsT{Nu: 4, Mu: -2, Sigma: 0.5}.LogProb(1)},
		{one, "z ~ normal(1, 2); a = a*exp(z)", []float64{3}, []float64{5}, lognormal(5, 1+math.Log(3), 2)},
		{one, "z ~ normal(1, 2); a = a*exp(z)/2", []float64{-3}, []float64{-5}, lognormal(5, 1+math.Log(1.5), 2)},
		{one, "z ~ normal(1, 2); a = a*exp(z)", []float64{-3}, []float64{5}, math.Inf(-1)},
		{one, "z ~ normal(1, 2); a = a*exp(z)", []float64{0}, []float64{0}, 0},
		{one, "z ~ normal(0, 0.1); a = wrap(a + z)", []float64{3.1}, []float64{-3.1}, normal(2*math.Pi-6.2, 0, 0.1)},
		{one, "unused ~ normal(0, 1); a ~ normal(a, 2)", []float64{2}, []float64{5}, normal(5, 2, 2)},
		{one, "repeat 3 { a += 1 }; a ~ normal(a, 2)", []float64{2}, []float64{4}, normal(4, 5, 2)},
		{one, "a ~ normal(a, 0)", []float64{2}, []float64{2}, 0},
		{one, "a ~ normal(a, 0)", []float64{2}, []float64{3}, math.Inf(-1)},
		{two, "b ~ normal(b, 1); a ~ normal(a + b, 2)", []float64{1, 2}, []float64{7, 4}, normal(4, 2, 1) + normal(7, 5, 2)},
		{two, "a ~ normal(a + b, 2); b ~ normal(b, 1)", []float64{1, 2}, []float64{7, 4}, normal(4, 2, 1) + normal(7, 3, 2)},
		{two, "v ~ normal(0, 1); w ~ normal(0, 2); b += v; a += v/2 + w", []float64{1, 2}, []float64{7, 5}, normal(3, 0, 1) + normal(4.5, 0, 2)},
		{"a = 2.3", "k ~ poisson(2); a += k", []float64{2.3}, []float64{5.3}, distuv.Poisson{Lambda: 2}.LogProb(3)},
		{
			"a = 4; b = 10", "sick ~ binomial(b, 0.3); well ~ binomial(a, 0.2); b -= sick; a += sick - well",
			[]float64{4, 10}, []float64{6, 7}, binomial(3, 10, 0.3) + binomial(1, 4, 0.2),
		},
	} {
		m := withStep(t, c.init, c.step)
		_, err := smc.As[smc.Densities[float64, lang.Row]](m)
		require.NoError(t, err, c.step)
		b, got := thirdRow(), []float64{0}
		m.TransitionLogDensity(b, lang.Row{}, c.from, c.to, got)
		require.NoError(t, b.Err(), c.step)
		if got[0] != c.want {
			assert.InDelta(t, c.want, got[0], 1e-12, c.step)
		}
	}
}

// Found by fuzzing: such draws rounded to an end of the support, where the density is infinite.
func TestDrawsWithSmallShapesHaveFiniteDensities(t *testing.T) {
	for _, step := range []string{"a ~ gamma(0.001, 1)", "a ~ beta(0.001, 0.001)", "a ~ beta(1e300, 0.5)"} {
		m, b := withStep(t, "a = 0", step), thirdRow()
		from, to, got := make([]float64, 100), make([]float64, 100), make([]float64, 100)
		m.Transition(b, lang.Row{}, to)
		m.TransitionLogDensity(b, lang.Row{}, from, to, got)
		require.NoError(t, b.Err(), step)
		assert.Less(t, math.Abs(floats.Sum(got)), math.Inf(1), step)
	}
}

func TestTheDensitiesOfCVAreThoseOfTheBuiltIn(t *testing.T) {
	text, builtIn := compile(t, exampleText(t, "cv")), models.DefaultCV()
	b, got, want := thirdRow(), []float64{0}, []float64{0}
	text.TransitionLogDensity(b, lang.Row{DT: 1.7}, []float64{1, 2, 0.5, -1}, []float64{2, 0.1, 0.7, -1.4}, got)
	builtIn.TransitionLogDensity(b, models.Fix{DT: 1.7}, []models.Kinematics{{X: 1, Y: 2, VX: 0.5, VY: -1}}, []models.Kinematics{{X: 2, Y: 0.1, VX: 0.7, VY: -1.4}}, want)
	assert.InDelta(t, want[0], got[0], 1e-11)
	text.InitLogDensity(b, lang.Row{}, []float64{1, 2, 0.5, -1}, got)
	builtIn.InitLogDensity(b, models.Fix{}, []models.Kinematics{{X: 1, Y: 2, VX: 0.5, VY: -1}}, want)
	assert.InDelta(t, want[0], got[0], 1e-11)
	assert.NoError(t, b.Err())
}

func TestAMissingDensityHasItsReason(t *testing.T) {
	const two = "a ~ normal(0, 1); b ~ normal(0, 1)"
	for step, want := range map[string]string{
		"a ~ normal(a, 1)":                                       "m.kish:1:1: step has no density, since step never changes b",
		"b ~ normal(b, 1); a += b":                               "m.kish:2:26: step has no density, since a has no noise of its own",
		"z ~ normal(0, 1); a += z; b += z/2":                     "b has no noise of its own",
		"z ~ normal(0, 1); a += 2*z; b += z":                     "b shares the draw z with another component",
		"b ~ normal(b, 1); a = b":                                "has no noise of its own",
		"b ~ normal(b, 1); z ~ normal(0, 1); a = z*z":            "a depends on more than one draw, or on one draw twice",
		"b ~ normal(b, 1); s ~ gamma(2, 2); a ~ normal(a, s)":    "a depends on more than one draw",
		"b ~ normal(b, 1); z ~ normal(a, 1); a = abs(z)":         "a is a function of the draw z whose density is not known",
		"b ~ normal(b, 1); k ~ poisson(2); a += k":               "a is a function of the draw k whose density is not known",
		"b ~ normal(b, 1); repeat 4 { a ~ normal(a, sqrt(dt)) }": "a depends on draws through substeps",
	} {
		_, err := smc.As[smc.Densities[float64, lang.Row]](withStep(t, two, step))
		assert.ErrorIs(t, err, smc.ErrUnsupported, step)
		assert.ErrorContains(t, err, want, step)
	}
}

func TestBackwardPathsStandStillAtARepeatedTime(t *testing.T) {
	m, rows := track.load(t)
	rows = rows[:6]
	rows[3].DT, rows[3].Values = 0, rows[2].Values
	f, err := smc.New(m, 500, smc.WithBootstrap())
	require.NoError(t, err)
	paths, err := smooth.Run(t.Context(), f, rows, smooth.Options{Method: smooth.Backward})
	require.NoError(t, err)
	for i := range paths.Len() {
		path := paths.Path(nil, i)
		require.Equal(t, path[2*4:3*4], path[3*4:4*4])
	}
}
