//go:build long

package fit_test

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc/fit"
)

// gridLogLikelihood filters the stochastic-volatility model on a grid of states. The rule's
// error falls as exp(−2π²σ²/h²), so a spacing h of 0.7σ leaves only rounding.
func gridLogLikelihood(m models.SV, returns []float64) (sum float64) {
	h := 0.7 * m.Sigma
	states := span(int(14/h), -7, 7)
	h = states[1] - states[0]
	predicted, precisions, moves := make([]float64, len(states)), make([]float64, len(states)), make([][]float64, len(states))
	for i, to := range states {
		predicted[i] = h * distuv.Normal{Mu: m.Mu, Sigma: m.Sigma / math.Sqrt(1-m.Rho*m.Rho)}.Prob(to)
		precisions[i] = math.Exp(-to)
		for _, from := range states {
			// The floor keeps products clear of subnormal numbers, which are slow.
			moves[i] = append(moves[i], max(h*distuv.Normal{Mu: m.Mu + m.Rho*(from-m.Mu), Sigma: m.Sigma}.Prob(to), 1e-100))
		}
	}
	weighed := make([]float64, len(states))
	for _, y := range returns {
		for i, x := range states {
			weighed[i] = predicted[i] * math.Exp(max(-(x+y*y*precisions[i])/2, -200)) / math.Sqrt(2*math.Pi)
		}
		total := floats.Sum(weighed)
		sum += math.Log(total)
		for i := range states {
			predicted[i] = floats.Dot(moves[i], weighed) / total
		}
	}
	return sum
}

func TestGridMeetsTheReference(t *testing.T) {
	assert.InDelta(t, testkit.Value(t, "dax", "loglik"), gridLogLikelihood(models.DefaultSV(), data.DAX()), 1e-4)
}

func TestIF2WithDefaultsFindsTheDAXsMaximum(t *testing.T) {
	text, err := os.ReadFile("../../models/lang/examples/sv.kish")
	require.NoError(t, err)
	problem := textProblem(t, string(text), data.DAX())
	result := run(t, problem, fit.Options{Method: fit.IF2, Chains: 1})
	e := result.Estimates
	exact := gridLogLikelihood(models.SV{Mu: e[0].Value, Rho: e[1].Value, Sigma: e[2].Value}, data.DAX())
	assert.InDelta(t, testkit.Value(t, "dax", "mle", "loglik"), exact, 1)
	assert.Less(t, result.LogLikelihoodSE, 0.3)
	t.Logf("%.2f ± %.2f, where the exact value is %.2f; %v", result.LogLikelihood, result.LogLikelihoodSE, exact, result.Warnings)
}
