package fit_test

import (
	"fmt"
	"math"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// offset has normal rows about its mean, and counts the particles that it weighs.
type offset struct {
	mean, sd float64
	weighed  *atomic.Int64
}

func (offset) Init(*smc.Block, float64, []float64)       {}
func (offset) Transition(*smc.Block, float64, []float64) {}
func (m offset) LogLikelihood(_ *smc.Block, y float64, _, out []float64) {
	m.weighed.Add(int64(len(out)))
	for i := range out {
		out[i] = -(y-m.mean)*(y-m.mean)/(2*m.sd*m.sd) - math.Log(m.sd)
	}
}

// offsets has series k about a mean of k, with a shared sd of 0.5.
func offsets(series int, weighed *atomic.Int64) scalarProblem {
	problem := scalarProblem{
		Parameters: []fit.Parameter{
			{Name: "mean", Value: 1, Box: fit.Interval{Lower: -5, Upper: 15}, PerSeries: true},
			{Name: "sd", Value: 2, Box: fit.Interval{Lower: 0.1, Upper: 5}},
		},
		Build: func(v []float64) (smc.Model[float64, float64], error) { return offset{v[0], v[1], weighed}, nil },
	}
	for k := range series {
		mean := float64(k)
		problem.Series = append(problem.Series, fit.Series[float64]{Name: fmt.Sprint("s", k), Data: []float64{mean - 0.5, mean + 0.5, mean + 0.5, mean - 0.5}})
	}
	return problem
}

func TestIF2FindsEachSeriesOwnValue(t *testing.T) {
	result, err := fit.Run(t.Context(), offsets(4, new(atomic.Int64)), fit.Options{Method: fit.IF2, Chains: 1, Particles: 200, Iterations: 50, Replicates: 2})
	require.NoError(t, err)
	for k := range 4 {
		e, ok := result.Estimate(fmt.Sprintf("mean[s%d]", k))
		require.True(t, ok)
		assert.InDelta(t, k, e.Value, 0.25, "the estimate's own standard error")
	}
	assert.InDelta(t, 16*(math.Ln2-0.5), result.LogLikelihood, 1)
	assert.Empty(t, result.Warnings)
}

func TestIF2CostsInProportionToTheSeries(t *testing.T) {
	cost := func(series int) float64 {
		var weighed atomic.Int64
		problem := offsets(series, &weighed)
		problem.Filter = []smc.Option{smc.WithBootstrap()}
		_, err := fit.Run(t.Context(), problem, fit.Options{Method: fit.IF2, Chains: 1, Particles: 20, Iterations: 1, Replicates: 2})
		require.NoError(t, err)
		return float64(weighed.Load())
	}
	assert.InDelta(t, 4, cost(12)/cost(3), 1)
}

// The shared level makes up for whatever value is held, so the profile is flat.
func TestAProfileHoldsOneSeriesOwnValue(t *testing.T) {
	problem := textProblem(t, "param mean = 1 in (-5, 5) ~ normal(0, 3)\nparam level = 0 in (-3, 3) ~ normal(0, 3)\ninit { x ~ uniform(0, 1e-9) }\nobserve { y ~ laplace(level + mean + x, 1) }", []float64{0})
	row := func(y float64) lang.Row { return lang.Row{Values: []float64{y}} }
	problem.Data, problem.Parameters[0].PerSeries, problem.Parameters[0].Box = nil, true, fit.Interval{Lower: -5, Upper: 5}
	problem.Series = []fit.Series[lang.Row]{{Name: "a", Data: []lang.Row{row(-1), row(-1)}}, {Name: "b", Data: []lang.Row{row(1), row(1)}}}
	options := fit.Options{Method: fit.IF2, Chains: 1, Workers: 1, Particles: 100, Iterations: 60, Replicates: 2, Profile: "mean[b]", ProfileValues: []float64{0, 2}}
	result, err := fit.Run(t.Context(), problem, options)
	require.NoError(t, err)
	for _, p := range result.Profile.Points {
		assert.InDelta(t, -4*math.Ln2, p.LogLikelihood, 0.5, "at %v", p.Value)
	}
}
