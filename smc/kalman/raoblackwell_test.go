package kalman_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/kalman"
	"github.com/kish-smc/kish/smc/random"
)

// A switching model whose two modes differ in every matrix.
var (
	modes = []kalman.System{
		{F: mat.NewDense(2, 2, []float64{1, 1, 0, 0.9}), Q: diagonal(0.1, 0.05), R: diagonal(0.5, 1)},
		{F: mat.NewDense(2, 2, []float64{0.7, 0.2, -0.3, 1}), B: []float64{1, -0.5}, Q: diagonal(1, 0.4),
			H: mat.NewDense(2, 2, []float64{1, 0.5, 0, 2}), D: []float64{0.2, 0}, R: mat.NewSymDense(2, []float64{1, 0.3, 0.3, 2})},
	}
	starts = []kalman.Gaussian{
		{Mean: []float64{0, 1}, Covariance: diagonal(1, 0.5)},
		{Mean: []float64{1, 0}, Covariance: diagonal(2, 0.3)},
	}
	startsInOne  = 0.3
	movesToOne   = []float64{0.2, 0.6}
	switchedRows = [][]float64{{0.4, 1.1}, {2.3, missing}, {3, -1.5}, {missing, missing}, {2.2, -3}, {1.5, -2.4}}
)

func switching() kalman.RaoBlackwell[[]float64] {
	draw := func(r *random.Stream, p float64) float64 { return math.Floor(r.Float64() + p) }
	return kalman.RaoBlackwell[[]float64]{
		Sampled: []smc.Component{{Name: "mode", Discrete: true}},
		Linear:  []string{"a", "b"},
		InitFunc: func(r *random.Stream, _, u []float64) kalman.Gaussian {
			u[0] = draw(r, startsInOne)
			return starts[int(u[0])]
		},
		TransitionFunc:    func(r *random.Stream, _, u []float64) { u[0] = draw(r, movesToOne[int(u[0])]) },
		SystemFunc:        func(_, u []float64) kalman.System { return modes[int(u[0])] },
		MeasurementFunc:   func(y []float64) []float64 { return y },
		LogLikelihoodFunc: func(_, u []float64) float64 { return -0.3 * u[0] },
	}
}

// moments are those of the last state, each times the likelihood.
func moments(likelihood float64, x kalman.Gaussian) [4]float64 {
	a, b := x.Mean[0], x.Mean[1]
	return [4]float64{likelihood, likelihood * a, likelihood * (x.Covariance.At(0, 0) + a*a), likelihood * (x.Covariance.At(0, 1) + a*b)}
}

func enumerate(t *testing.T) (sum [4]float64) {
	for path := range 1 << len(switchedRows) {
		mode := func(step int) int { return path >> step & 1 }
		result, err := kalman.Filter(t.Context(), kalman.Model{
			Initial: starts[mode(0)],
			System:  func(step int) kalman.System { return modes[mode(step)] },
		}, switchedRows)
		require.NoError(t, err)
		weight, p := math.Exp(result.LogLikelihood), startsInOne
		for step := range switchedRows {
			weight *= []float64{1 - p, p * math.Exp(-0.3)}[mode(step)]
			p = movesToOne[mode(step)]
		}
		for k, v := range moments(weight, result.Filtered[len(switchedRows)-1]) {
			sum[k] += v
		}
	}
	return sum
}

func TestRaoBlackwellIsUnbiased(t *testing.T) {
	exact, model := enumerate(t), switching()
	for _, threshold := range []float64{0, 0.5, 1} {
		filter, err := smc.New(model, 16, smc.WithThreshold(threshold))
		require.NoError(t, err)
		var ratios [4][]float64
		for seed := range uint64(1000) {
			require.NoError(t, filter.Reset(model, seed))
			_, err := filter.Run(t.Context(), switchedRows)
			require.NoError(t, err)
			estimate, err := model.Estimate(filter.Particles(), filter.Weights(nil))
			require.NoError(t, err)
			for k, v := range moments(math.Exp(filter.LogLikelihood()), estimate) {
				ratios[k] = append(ratios[k], v/exact[k])
			}
		}
		for k, what := range []string{"likelihood", "mean", "second moment", "cross moment"} {
			testkit.MeanIs(t, 1, ratios[k], what+" ratio")
		}
	}
}

func TestRaoBlackwellWithOneModeIsExact(t *testing.T) {
	model := switching()
	model.Sampled, model.LogLikelihoodFunc = nil, nil
	model.InitFunc = func(*random.Stream, []float64, []float64) kalman.Gaussian { return starts[1] }
	model.TransitionFunc = func(*random.Stream, []float64, []float64) {}
	model.SystemFunc = func(_, _ []float64) kalman.System { return modes[1] }
	exact := smooth(t, kalman.Model{Initial: starts[1], System: kalman.Constant(modes[1])}, switchedRows)

	filter, err := smc.New(model, 3)
	require.NoError(t, err)
	_, err = filter.Run(t.Context(), switchedRows)
	require.NoError(t, err)
	assert.InDelta(t, exact.LogLikelihood, filter.LogLikelihood(), 1e-12)
	summary := filter.Summarize(nil)[1]
	assert.Equal(t, "b_mean", summary.Name)
	assert.InDelta(t, exact.Filtered[5].Mean[1], summary.Mean, 1e-12)
}

func TestRaoBlackwellGivesTheSameBitsWithAnyWorkers(t *testing.T) {
	run := func(workers int) []float64 {
		filter, err := smc.New(switching(), 300, smc.WithWorkers(workers), smc.WithBlockSize(16))
		require.NoError(t, err)
		_, err = filter.Run(t.Context(), switchedRows)
		require.NoError(t, err)
		return filter.Particles()
	}
	assert.Equal(t, run(1), run(7))
}

func TestRaoBlackwellRefusals(t *testing.T) {
	_, err := smc.New(kalman.RaoBlackwell[float64]{Linear: []string{"x"}}, 10)
	assert.ErrorIs(t, err, smc.ErrInvalidModel)

	model := switching()
	filter, err := smc.New(model, 10)
	require.NoError(t, err)
	_, err = filter.Step(switchedRows[0])
	require.NoError(t, err)
	before := filter.Snapshot().Particles
	_, err = filter.Update([]float64{1, 2, 3})
	assert.ErrorContains(t, err, "the row has 3 values")
	assert.Equal(t, before, filter.Particles(), "a failed measurement is not absorbed")

	_, err = model.Estimate(before, []float64{1})
	assert.ErrorContains(t, err, "width 7")
}

func BenchmarkRaoBlackwell(b *testing.B) {
	filter, err := smc.New(switching(), 1000, smc.WithWorkers(1))
	require.NoError(b, err)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := filter.Step(switchedRows[0]); err != nil {
			b.Fatal(err)
		}
	}
}
