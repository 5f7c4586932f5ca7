package lang_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/kalman"
	"github.com/kish-smc/kish/smc/smooth"
)

func diagonal(v ...float64) mat.Symmetric { return mat.NewDiagDense(len(v), v) }

func square(v ...float64) mat.Matrix {
	n := int(math.Sqrt(float64(len(v))))
	return mat.NewDense(n, n, v)
}

func across(v ...float64) mat.Matrix { return mat.NewDense(1, len(v), v) }

var (
	measurements = []float64{1, 2.5, math.NaN(), 40, 38, 41, -3}
	covariate    = []float64{0.5, -1, 2, 0, 3, 1, -2}
)

// linearSpellings are linear models as people write them, each with its matrices.
var linearSpellings = map[string]struct {
	text    string
	initial kalman.Gaussian
	system  func(u float64) kalman.System
}{
	"a vague start": {
		"init { x ~ normal(0, 1e7) }\nstep { x ~ normal(0.9*x + u, 0.01) }\nobserve { y ~ normal(x, 0.5) }",
		kalman.Gaussian{Mean: []float64{0}, Covariance: diagonal(1e14)},
		func(u float64) kalman.System {
			return kalman.System{F: square(0.9), B: []float64{u}, Q: diagonal(1e-4), R: diagonal(0.25)}
		},
	},
	"constants with inputs as coefficients": {
		"init { a ~ normal(1, 2); b ~ normal(0, 3) }\nobserve { fit = a + b*u; y ~ normal(fit/2, 1 + u^2) }",
		kalman.Gaussian{Mean: []float64{1, 0}, Covariance: diagonal(4, 9)},
		func(u float64) kalman.System {
			return kalman.System{H: across(0.5, u/2), R: diagonal((1 + u*u) * (1 + u*u))}
		},
	},
	"temporaries and shifted copies": {
		"init { a ~ normal(0, 1); b = a }\nstep { e ~ normal(0, 1); next = 0.5*a - 0.3*b + 2*e; b = a; a = next }\nobserve { y ~ normal(a - b + u, 1) }",
		kalman.Gaussian{Mean: []float64{0, 0}, Covariance: mat.NewSymDense(2, []float64{1, 1, 1, 1})},
		func(u float64) kalman.System {
			return kalman.System{F: square(0.5, -0.3, 1, 0), Q: diagonal(4, 0), H: across(1, -1), D: []float64{u}, R: diagonal(1)}
		},
	},
	"one noise for two components, and a choice by an input": {
		"init { x ~ normal(0, 1); v = 2 }\nstep { push ~ normal(0, 1); x += v + push/2; v += push }\nobserve { y ~ normal(if u > 0 then x else v, 1) }",
		kalman.Gaussian{Mean: []float64{0, 2}, Covariance: diagonal(1, 0)},
		func(u float64) kalman.System {
			s := kalman.System{F: square(1, 1, 0, 1), Q: mat.NewSymDense(2, []float64{0.25, 0.5, 0.5, 1}), H: across(0, 1), R: diagonal(1)}
			if u > 0 {
				s.H = across(1, 0)
			}
			return s
		},
	},
	"substeps": {
		"init { x ~ normal(0, 1) }\nstep { repeat 3 { x ~ normal(x/2 + u, 1) } }\nobserve { y ~ normal(x, 1) }",
		kalman.Gaussian{Mean: []float64{0}, Covariance: diagonal(1)},
		func(u float64) kalman.System {
			return kalman.System{F: square(0.125), B: []float64{1.75 * u}, Q: diagonal(1 + 0.25 + 0.0625), R: diagonal(1)}
		},
	},
}

func asRows(y []float64) (rows [][]float64) {
	for _, v := range y {
		rows = append(rows, []float64{v})
	}
	return rows
}

func assertExact(t *testing.T, want kalman.Gaussian, got []smc.Summary) {
	t.Helper()
	for k, mean := range want.Mean {
		assert.InDelta(t, mean, got[k].Mean, 1e-7, "mean of %s", got[k].Name)
		assert.InDelta(t, want.SD(k), got[k].SD, 1e-7, "sd of %s", got[k].Name)
	}
}

func TestLinearModelsAreSolved(t *testing.T) {
	for name, c := range linearSpellings {
		t.Run(name, func(t *testing.T) {
			inputs := append(covariate[:len(covariate):len(covariate)], 1, -1)
			model := kalman.Model{Initial: c.initial, System: func(step int) kalman.System { return c.system(inputs[step]) }}
			want, err := kalman.Smooth(t.Context(), model, asRows(measurements))
			require.NoError(t, err)
			m, rows := compile(t, "input u\n"+c.text), lang.Rows(measurements, covariate)
			f, err := smc.New(m, 100)
			require.NoError(t, err)
			require.Equal(t, smc.Solved, f.Inference())
			history, err := smooth.NewHistory(f, smooth.Options{})
			require.NoError(t, err)
			for i, row := range rows {
				report, err := history.Step(row)
				require.NoError(t, err)
				assert.InDelta(t, want.Increments[i], report.LogLikelihood, 1e-7)
				assert.Equal(t, 100.0, report.ESS)
				assertExact(t, want.Filtered[i], f.Summarize(nil))
			}
			assert.Zero(t, f.LogLikelihoodSE())
			paths, err := history.Paths(t.Context())
			require.NoError(t, err)
			for i := range rows {
				assertExact(t, want.Smoothed[i], paths.Estimate(i).Summarize(nil))
			}

			ahead, err := kalman.Forecast(model, want, 2)
			require.NoError(t, err)
			future := lang.Rows([]float64{7, math.NaN()}, inputs[len(rows):])
			forecasts, err := f.Forecast(t.Context(), future)
			require.NoError(t, err)
			assertExact(t, ahead[1].State, forecasts[1].State)
			assertExact(t, ahead[1].Measurement, forecasts[1].Measurement)
			checks, err := f.Check(nil, future[0])
			require.NoError(t, err)
			assert.InDelta(t, (7-ahead[0].Measurement.Mean[0])/ahead[0].Measurement.SD(0), checks[0].Z, 1e-7)
		})
	}
}

func TestAFixedLagOfALinearModelIsExact(t *testing.T) {
	const lag = 2
	c := linearSpellings["temporaries and shifted copies"]
	f, err := smc.New(compile(t, "input u\n"+c.text), 10)
	require.NoError(t, err)
	s, err := smooth.NewFixedLag(f, lag, smooth.Options{})
	require.NoError(t, err)
	for i, row := range lang.Rows(measurements, covariate) {
		_, err := s.Step(row)
		require.NoError(t, err)
		want, err := kalman.Smooth(t.Context(), kalman.Model{Initial: c.initial, System: func(step int) kalman.System { return c.system(covariate[step]) }},
			asRows(measurements[:i+1]))
		require.NoError(t, err)
		assertExact(t, want.Smoothed[max(i-lag, 0)], s.Estimate(max(i-lag, 0)).Summarize(nil))
	}
}

// Given the path of the switch the model is linear, so all 2⁶ paths give the exact answer.
func TestALinearPartIsIntegratedOut(t *testing.T) {
	m := compile(t, `
init { x ~ normal(0, 100); v ~ normal(0, 1); wild ~ bernoulli(0.3) }
step { wild ~ bernoulli(if wild then 0.6 else 0.2); x += v; v ~ normal(v, if wild then 2 else 0.1) }
observe { y ~ normal(x, if wild then 3 else 0.5) }`)
	y := []float64{10, 10.4, 16, math.NaN(), 19, 21}
	var total float64
	moments := make([]float64, 4) // of x and x² at the last row, and smoothed at the second
	for path := range 1 << len(y) {
		wild := func(step int) int { return path >> step & 1 }
		result, err := kalman.Smooth(t.Context(), kalman.Model{
			Initial: kalman.Gaussian{Mean: []float64{0, 0}, Covariance: diagonal(1e4, 1)},
			System: func(step int) kalman.System {
				return kalman.System{F: square(1, 1, 0, 1), Q: diagonal(0, []float64{0.01, 4}[wild(step)]), H: across(1, 0), R: diagonal([]float64{0.25, 9}[wild(step)])}
			},
		}, asRows(y))
		require.NoError(t, err)
		weight, p := math.Exp(result.LogLikelihood), 0.3
		for step := range y {
			weight, p = weight*[]float64{1 - p, p}[wild(step)], []float64{0.2, 0.6}[wild(step)]
		}
		total += weight
		for k, g := range []kalman.Gaussian{result.Filtered[len(y)-1], result.Smoothed[1]} {
			moments[2*k] += weight * g.Mean[0]
			moments[2*k+1] += weight * (g.Mean[0]*g.Mean[0] + g.SD(0)*g.SD(0))
		}
	}
	got := make([][]float64, 5)
	for seed := range uint64(40) {
		f, err := smc.New(m, 1000, smc.WithSeed(seed))
		require.NoError(t, err)
		require.Equal(t, smc.Marginalized, f.Inference())
		paths, err := smooth.Run(t.Context(), f, lang.Rows(y), smooth.Options{Seed: seed})
		require.NoError(t, err)
		for k, s := range []smc.Summary{f.Summarize(nil)[0], paths.Estimate(1).Summarize(nil)[0]} {
			got[2*k], got[2*k+1] = append(got[2*k], s.Mean), append(got[2*k+1], s.Mean*s.Mean+s.SD*s.SD)
		}
		got[4] = append(got[4], math.Exp(f.LogLikelihood())/total)
	}
	for k, name := range []string{"mean", "square", "smoothed mean", "smoothed square"} {
		testkit.MeanIs(t, moments[k]/total, got[k], name)
	}
	testkit.MeanIs(t, 1, got[4], "likelihood")
}

func TestWhatIsNotLinearIsSampled(t *testing.T) {
	for text, want := range map[string][]bool{
		"init { a ~ normal(0, 1); b ~ normal(0, 1) }\nobserve { y ~ normal(a^2 + b, 1) }":                                {false, true},
		"init { a ~ normal(0, 1); b ~ normal(0, 1) }\nobserve { y ~ normal(b, exp(a)) }":                                 {false, true},
		"init { a ~ normal(0, 1); b ~ normal(0, 1) }\nobserve { y ~ poisson(exp(a + b)) }":                               {false, false},
		"init { a ~ uniform(0, 1); b ~ normal(0, 1) }\nstep { b ~ normal(a*b, 1) }\nobserve { y ~ normal(b, 1) }":        {false, true},
		"init { a ~ normal(0, 1); b ~ normal(0, 1) }\nstep { a = max(a + b, 0) }\nobserve { y ~ normal(a, 1) }":          {false, false},
		"init { a ~ normal(0, 1); b ~ normal(0, 1) }\nstep { b ~ student_t(3, b, 1) }\nobserve { y ~ normal(a + b, 1) }": {true, false},
	} {
		treatments, _ := compile(t, text).Treatments()
		for k, treatment := range treatments {
			assert.Equal(t, want[k], treatment.Exact, "%s in %s", treatment.Name, text)
			assert.Equal(t, want[k], treatment.Why == "", "%s in %s", treatment.Name, text)
		}
	}
}

func TestAnAngleKeptInRangeIsSummarisedAsOne(t *testing.T) {
	for _, keep := range []string{"mod(h + z, 2*pi)", "atan2(sin(h + z - pi), cos(h + z - pi))"} {
		m := compile(t, "init { h = 0 }\nstep { z ~ normal(0, 0.1); h = "+keep+" }\nobserve { y ~ normal(0, 1) }")
		h := filter(t, m, lang.Rows([]float64{0, 0}), 10_000).Summarize(nil)[0]
		testkit.WithinSE(t, 0, math.Sin(h.Mean), 0.1/100, keep)
		testkit.WithinSE(t, 0.1, h.SD, 0.1/math.Sqrt(2*10_000), keep)
	}
}
