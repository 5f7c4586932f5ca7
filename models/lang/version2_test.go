package lang_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
)

func compile2(t testing.TB, fragment string) *lang.Model {
	t.Helper()
	return compile(t, "version 2\n"+completed(fragment))
}

// shown returns the components of one particle after the rows.
func shown(t *testing.T, m *lang.Model, rows ...lang.Row) string {
	t.Helper()
	var parts []string
	for _, s := range filter(t, m, rows, 1).Summarize(nil) {
		parts = append(parts, fmt.Sprintf("%s=%.10g", s.Name, s.Mean))
	}
	return strings.Join(parts, " ")
}

// sameMeaning has texts, and their components after rows at times 1 and 3, worked out by hand.
var sameMeaning = [][2]string{
	{"index i = 3\ninit { x = 0; a[i] = i^2 }\nstep { a[i] = sum(k in 1..i: a[k]); x = sum(a)/size(i) }", "x=6.666666667 a[1]=1 a[2]=5 a[3]=14"},
	{"init { x = 0; a[1..3] = [5, 7, 11] }\nstep { for k in 2..3 { a[k] += a[k - 1] } }", "x=0 a[1]=5 a[2]=12 a[3]=23"},
	{"index i = 0..2\ninit { x = 0; a[i] = i + 1 }\nstep { a[i] = if i == 0 then a[2] else a[i - 1] }", "x=0 a[0]=3 a[1]=1 a[2]=2"},
	{"data m[2, 3] = [[1, 2, 3], [4, 5, 6]]\nparam w[3] = [1, 10, 100]\ninit { x = sum(k in 1..3: m[2, k]*w[k]) }", "x=654"},
	{"data m[a in 2, b in 2] = 10*a + b\ninit { x = 2; c[a in 1..1, b in 1..2] = m[b, a] }\nstep { x = m[x, t] }", "x=21 c[1,1]=11 c[1,2]=21"},
	{"fn f(a, b) = a - 2*b + g\nlet g = x*time\ninit { let h = 4; x = h }\nstep { x = f(f(1, 1), x) }", "x=15"},
	{"init { x = 1; v = 0 }\nstep { if x > 2 { v = 1 } else if x > 0 { v = 2; x = 5; if x == 5 { v += 10 } } else { v = 3 } }", "x=5 v=12"},
	{"init { x = 0 }\nstep { if x > 0 { k ~ binomial(-1, 2) } else { k = 7 }; x = k }", "x=7"},
	{"init { x = 0; n = 0; counter c }\nstart 1\nstep every 0.6 { x += time; n += 1; c += dt }", "x=7.5 n=6 c=2"},
	{"init { x = 0; n[1..3] = [3, 2, 1] }\nstep { repeat 2 { push n = n[1] + n[3] }; x = 100*n[2] + n[3] }", "x=403 n[1]=6"},
	{"covariate u\ninit { x = u; v = 0 }\nstep every 0.5 { v += u }\nreport r = x + u*time", "x=15 v=82.5 r=90"},
	{"init { x = 0 }\nstep { x = 10*lag(y) + lag(y, 2, 7) }\nreport r = lag(y)", "x=47 r=4"},
	{"init { x = sum(k in 1..6: periodic_spline(0.37, k, 6)); v = periodic_spline(2.25, 2, 4); w = periodic_spline(0.3, 1, 1) }", "x=1 v=0.6666666667 w=1"},
	{"param data = 2\ninit { x = 0; every = data; let = 1 }\nstep { every += let }", "x=0 every=3 let=1"},
}

func TestWhatVersion2Means(t *testing.T) {
	knots := []float64{0, 10, 2, 20, 2.5, 30, 3.5, 20}
	for _, c := range sameMeaning {
		rows := []lang.Row{{Time: 1, Values: []float64{4}, Covariates: knots}, {Time: 3, DT: 2, Values: []float64{5}, Covariates: knots}}
		assert.Equal(t, c[1], shown(t, compile2(t, c[0]), rows...), c[0])
	}
}

func TestErrorsOfVersion2(t *testing.T) {
	for fragment, want := range map[string]string{
		"index i = 2\ninit { x = 0; a[i] = 1 }\nstep { a[i] = a[i + 1] }": "4:15: there is no a[3] in a[1..2]",
		"init { x = 0; a[1..2] = 1 }\nstep { a[3] = 1 }":                  "3:8: there is no a[3] in a[1..2]",
		"init { x = 0; a[1..2] = 1 }\nstep { x = a }":                     "3:12: a is an array, a[1..2]; give it a subscript",
		"param p[2] = 1\nstep { x = p(1) }":                               "p is an array, whose subscripts go in square brackets",
		"step { x = x[1] }":                                               "x is not an array",
		"param p[3] = [1, 2]":                                             "2:14: this list has 2 values, but its subscript has 3",
		"index i = 2\nstep { x = i }":                                     "nothing here runs over the index i",
		"index i = 2\nparam p[i] = 1\nstep { v[i] = sum(p[i]) }":          "nothing to sum; an index that is already running needs another name",
		"step { v[x] = 1 }":                                               "the subscript of what is set must be known before the model runs",
		"fn f(a) = f(a)\nstep { x = f(1) }":                               "2:4: f is defined in terms of itself",
		"index i = size(i)":                                               "i is defined in terms of itself",
		"fn f(a) = a\nstep { x = f(1, 2) }":                               "f takes 1 argument, not 2",
		"fn exp(a) = a":                                                   "the function exp is built in",
		"let g = v\nstep { v = 1; x = g }":                                "a declaration sees the state but no temporary",
		"step { if x { v = 1 }; x = v }":                                  "it is first set inside a block",
		"init { x ~ normal(0, 1); if x { v = 1 } }":                       "set v before the if too, or in both arms",
		"observe { if x { y ~ normal(0, 1) } }":                           "a column is weighed at every row",
		"step { a, b ~ exits(1, dt, 2) }":                                 "needs a rate for each name on the left",
		"step { a, b ~ normal(0, 1) }":                                    "normal gives one value",
		"step { a, b ~ multi_normal([0, 0], [[1, 0.5], [0.2, 1]]) }":      "a covariance must be symmetric",
		"step { x = lag(x) }":                                             "lag needs an observed column",
		"step { x = y }":                                                  "lag(y) is its value at the row before",
		"step { counter c }":                                              "a counter is declared in init",
		"step { push x = 1 }":                                             "push needs the bare name of an array",
		"step every 0 { x += 1 }":                                         "the length of a substep is 0",
		"step { x ~ mixture(1, normal(0, 1), 1, poisson(1)) }":            "cannot join counts with continuous values",
		"data c[2]": "2:6: the data c has no values; give them with --data c=FILE",
		"step { x ~ categorical([1, -1 - x^2]) }":            "the sum of the weights of categorical is NaN",
		"step { x ~ exits(3, dt, -1 - x^2) }":                "no rate or time may be negative",
		"step { x ~ truncated(normal(x, 1), 2, 1) }":         "the mass between the ends of truncated is 0",
		"observe { y ~ floored(normal(0, -1 - x^2), 1e-9) }": "2:33: the sd of normal is -",
		"covariate u\nstep { x += u }":                       "the row has no covariates, and the model needs u",

		"param p[1e9, 1e9] = 1":                                         "p is too large",
		"step { v[1..1e9] = 1 }":                                        "more than 500,000 operations",
		"step { x = lag(y, 1e9) }":                                      "more than 10000 numbers",
		"step { for a in 1e4 { for b in 1e4 { x += 1 } } }":             "more than 500,000 operations",
		"step { v[1..500] ~ multi_normal(0, 1) }":                       "more than 500,000 operations",
		"step { if x { }" + strings.Repeat(" else if x { }", 200) + "}": "nested more than 100 deep",
	} {
		assert.ErrorContains(t, failure(t, "version 2\n"+completed(fragment), lang.Rows([]float64{1, 1})), want, fragment)
	}
	doubling := "fn f0(a) = a\nstep { x = f60(x) }\n"
	for k := range 60 {
		doubling += fmt.Sprintf("fn f%d(a) = f%d(a) + f%[2]d(2*a)\n", k+1, k)
	}
	assert.ErrorContains(t, failure(t, "version 2\n"+completed(doubling), nil), "more than 500,000 operations")
	for _, fragment := range []string{"index i = 2", "step { x[1] = 1 }", "step { every 1 { x += 1 } }", "step { x = lag(y) }", "step { x ~ gamma_noise(1, 1) }"} {
		assert.ErrorContains(t, failure(t, completed(fragment), nil), "start the file with: version 2", fragment)
	}
}

func TestSizesAndDataCompileAgain(t *testing.T) {
	m := compile2(t, "param n = 2\nparam w[n] = 1\ndata d[2] = 1\ninit { x = sum(w)*d[2] }")
	m, err := m.With(map[string]float64{"n": 3, "w[3]": 10})
	require.NoError(t, err)
	m, err = m.WithData("d", []float64{0, 2})
	require.NoError(t, err)
	assert.Equal(t, "x=24", shown(t, m, lang.Row{}))
	_, err = m.WithData("d", []float64{1})
	assert.ErrorContains(t, err, "d has 2 elements, but is given 1")
	other, err := m.WithParameters([]float64{4, 1, 1, 1})
	require.NoError(t, err)
	assert.ErrorContains(t, other.(*lang.Model).Validate(), "n sets a size")
}

func TestARowKeepsItsCovariatesWhenSaved(t *testing.T) {
	for _, row := range []lang.Row{{Time: 1, DT: 2, Values: []float64{3}}, {Time: 1, Values: []float64{3}, Covariates: []float64{4, 5}}} {
		saved, err := row.MarshalBinary()
		require.NoError(t, err)
		var read lang.Row
		require.NoError(t, read.UnmarshalBinary(saved))
		assert.Equal(t, row, read)
	}
}

func TestReportsCostNeitherDensitiesNorExactness(t *testing.T) {
	m := compile2(t, "step { x ~ normal(x, 1) }\nreport level = exp(x/4) + time")
	_, err := smc.As[smc.Densities[float64, lang.Row]](m)
	require.NoError(t, err)
	const n = 20_000
	f, err := smc.New(m, n)
	require.NoError(t, err)
	_, err = f.Run(t.Context(), lang.Rows([]float64{1, 2}))
	require.NoError(t, err)
	assert.Equal(t, smc.Solved, f.Inference())
	// The state is normal, of mean 1.4 and variance 0.6.
	level := f.Summarize(nil)[1]
	assert.InDelta(t, 1+math.Exp(1.4/4+0.6/32), level.Mean, 4*level.SD/math.Sqrt(n))
}

func logNormal(x, mean, variance float64) float64 {
	return -((x-mean)*(x-mean)/variance + math.Log(2*math.Pi*variance)) / 2
}

func TestLagIntegratesOutAGapAndForecasts(t *testing.T) {
	m := compile2(t, "init { x = 0 }\nobserve { y ~ normal(0.8*lag(y), 2) }")
	rows := lang.Rows([]float64{1, math.NaN(), 3})
	want := logNormal(1, 0, 4) + logNormal(3, 0.64, 4*1.64)
	exact, err := smc.New(m, 10)
	require.NoError(t, err)
	_, err = exact.Run(t.Context(), rows)
	require.NoError(t, err)
	assert.InDelta(t, want, exact.LogLikelihood(), 1e-12)
	const n = 20_000
	plain := filter(t, m, rows, n)
	assert.InDelta(t, want, plain.LogLikelihood(), 4*0.7/math.Sqrt(n), "the weights vary by 70%%")
	for _, f := range []*smc.Filter[float64, lang.Row]{exact, plain} {
		ahead, err := f.Forecast(t.Context(), make([]lang.Row, 2))
		require.NoError(t, err)
		y, sd := ahead[1].Measurement[0], 2*math.Sqrt(1.64)
		assert.InDelta(t, 0.64*3, y.Mean, 4*sd*1.25/math.Sqrt(n))
		assert.InDelta(t, sd, y.SD, 4*sd*1.25/math.Sqrt(2*n))
	}
}

func TestASimulationReadsItsOwnObservations(t *testing.T) {
	m := compile2(t, "init { x = 0 }\nstep { x = lag(y) }\nobserve { y ~ poisson(5 + x/2) }")
	states, data, err := smc.Simulate(m, make([]lang.Row, 20), 1)
	require.NoError(t, err)
	for k := 1; k < len(data); k++ {
		assert.Equal(t, data[k-1].Values[0], states[k*m.Width()])
	}
}

func TestDensitiesOfBlocksLagsAndCompounds(t *testing.T) {
	for _, c := range []struct {
		step     string
		from, to []float64
		want     float64
	}{
		{"if x > 0 { x ~ normal(x, 2) }", []float64{1}, []float64{4}, logNormal(4, 1, 4)},
		{"if x > 0 { x ~ normal(x, 2) }", []float64{-1}, []float64{-1}, 0},
		{"if x > 0 { x ~ normal(x, 2) }", []float64{-1}, []float64{4}, math.Inf(-1)},
		{"x ~ normal(x + lag(y), 2)", []float64{1, 5}, []float64{4, 7}, logNormal(4, 6, 4)},
		{"x ~ categorical([1, x, 5])", []float64{2}, []float64{2}, math.Log(0.25)},
		{"x ~ truncated(normal(x, 2), x, inf)", []float64{1}, []float64{4}, logNormal(4, 1, 4) + math.Ln2},
	} {
		m, b, out := compile2(t, "step { "+c.step+" }"), smc.NewBlock(1), make([]float64, 1)
		b.Reset(1)
		m.TransitionLogDensity(b, lang.Row{Values: []float64{7}}, c.from, c.to, out)
		require.NoError(t, b.Err(), c.step)
		assert.InDelta(t, math.Exp(c.want), math.Exp(out[0]), 1e-14, c.step)
	}
}
