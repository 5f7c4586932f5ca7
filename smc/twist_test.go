package smc_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// followed returns the log-likelihoods of filters of a model that follow the twist of another.
func followed[S, Y any](t testing.TB, anchor, model smc.Model[S, Y], rows []Y, particles, runs int) (logs []float64) {
	f := mustFilter(t, anchor, particles, smc.WithUnbiased())
	twist := f.Twist(rows)
	require.NotNil(t, twist)
	for seed := range uint64(runs) {
		require.NoError(t, f.Reset(model, seed))
		f.Follow(twist)
		mustRun(t, f, rows...)
		logs = append(logs, f.LogLikelihood())
	}
	return logs
}

func assertUnbiased(t *testing.T, exact float64, logs []float64) {
	t.Helper()
	ratios := make([]float64, len(logs))
	for i, v := range logs {
		ratios[i] = math.Exp(v - exact)
	}
	testkit.MeanIs(t, 1, ratios, "likelihood")
}

// The reference is from a grid. A plain filter of a hundred times the particles has a larger variance.
func TestATwistIsUnbiasedThroughACrash(t *testing.T) {
	logs := followed(t, models.SV{Mu: 0, Rho: 0.9, Sigma: 0.3}, models.DefaultSV(), data.DAX(), 64, 100)
	assertUnbiased(t, testkit.Value(t, "dax", "loglik"), logs)
	plain := math.Pow(testkit.Value(t, "dax", "loglik_sd_1e5"), 2) * 1e5 / 6400
	t.Logf("variance %.3f, against %.3f", stat.Variance(logs, nil), plain)
	assert.Less(t, stat.Variance(logs, nil), plain)
}

func TestATwistOfALinearModelIsExact(t *testing.T) {
	m, y := jumping(t)
	y[7] = gap
	for _, v := range followed(t, nileLevel, m, y, 3, 2) {
		assert.InDelta(t, solve(t, m, y).LogLikelihood, v, 1e-6)
	}
}

func textModel(t *testing.T, text string) *lang.Model {
	m, err := lang.Compile("m.kish", text)
	require.NoError(t, err)
	return m
}

// A trend in the log of a rate, with no noise: the likelihood is an integral over its two numbers.
func TestATwistOfSeveralNumbersMatchesAGrid(t *testing.T) {
	m := textModel(t, "input u\ninit { a ~ normal(0, 3); b ~ normal(0, 1) }\nstep { a += b }\nobserve { y ~ poisson(exp(a + u*b)) }")
	y, u := []float64{50, 0, gap, 140, 200, 310}, []float64{0, -20, 0, 1, 0.5, 1}
	const h = 0.002
	var total float64
	for a := 2.5; a < 5; a += h {
		for b := 0.0; b < 0.7; b += h {
			density := -a*a/18 - b*b/2 - math.Log(6*math.Pi)
			for i, count := range y {
				if rate := a + (float64(i)+u[i])*b; !math.IsNaN(count) {
					factorial, _ := math.Lgamma(count + 1)
					density += count*rate - math.Exp(rate) - factorial
				}
			}
			total += h * h * math.Exp(density)
		}
	}
	logs := followed(t, m, m, lang.Rows(y, u), 32, 200)
	assertUnbiased(t, math.Log(total), logs)
	assert.Less(t, stat.Variance(logs, nil), 0.1/32)
}

func TestWhatMayHaveSeveralModesGetsNoTwist(t *testing.T) {
	for _, text := range []string{
		"init { x ~ normal(0, 3) }\nstep { x ~ normal(x, 1) }\nobserve { y ~ normal(x^2, 1) }",
		"init { x ~ normal(0, 3) }\nstep { x ~ normal(x, 1) }\nobserve { y ~ cauchy(x, 1) }",
		"init { x ~ normal(0, 3) }\nstep { x ~ normal(3*sin(x), 1) }\nobserve { y ~ poisson(exp(x)) }",
		"init { x ~ normal(0, 3) }\nstep { x ~ student_t(3, x, 1) }\nobserve { y ~ poisson(exp(x)) }",
	} {
		assert.Nil(t, mustFilter(t, textModel(t, text), 10, smc.WithUnbiased()).Twist(lang.Rows([]float64{1, 4, 2})), text)
	}
	positive := smc.Funcs[float64, float64]{
		InitFunc:          func(*random.Stream, float64) float64 { return 1 },
		TransitionFunc:    func(r *random.Stream, _, x float64) float64 { return distuv.Gamma{Alpha: x, Beta: 1, Src: r}.Rand() }, // It panics at 0.
		LogLikelihoodFunc: func(y, x float64) float64 { return -(y - x) * (y - x) },
	}
	assert.Nil(t, mustFilter(t, positive, 10, smc.WithUnbiased()).Twist([]float64{1, 2}))
	assert.Nil(t, mustFilter(t, models.DefaultSV(), 10, smc.WithBootstrap()).Twist([]float64{1, 2}))
}

func BenchmarkTwist(b *testing.B) {
	for _, particles := range []int{32, 64, 128, 256} {
		b.Run(fmt.Sprint(particles), func(b *testing.B) {
			logs := followed(b, models.DefaultSV(), models.SV{Mu: -0.3, Rho: 0.97, Sigma: 0.19}, data.DAX(), particles, b.N)
			b.ReportMetric(stat.Variance(logs, nil), "variance")
		})
	}
}
