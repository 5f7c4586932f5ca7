package smc_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/kalman"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/smooth"
)

// solve returns the exact answer for a local level, which a filter of the Go model has to sample.
func solve(t *testing.T, m models.LocalLevel, y []float64) kalman.Result {
	var rows [][]float64
	for _, v := range y {
		rows = append(rows, []float64{v})
	}
	variance := func(sd float64) mat.Symmetric { return mat.NewSymDense(1, []float64{sd * sd}) }
	result, err := kalman.Smooth(t.Context(), kalman.Model{
		Initial: kalman.Gaussian{Mean: []float64{m.X0}, Covariance: variance(m.X0SD)},
		System:  kalman.Constant(kalman.System{Q: variance(m.LevelSD), R: variance(m.ObsSD)}),
	}, rows)
	require.NoError(t, err)
	return result
}

// jumping is a series whose level rises at once by fifty of the model's steps.
func jumping(t *testing.T) (models.LocalLevel, []float64) {
	m := models.LocalLevel{X0SD: 2, LevelSD: 0.3, ObsSD: 1}
	_, y, err := smc.Simulate(m, make([]float64, 50), 1)
	require.NoError(t, err)
	for i := 30; i < len(y); i++ {
		y[i] += 15
	}
	return m, y
}

func TestRescuesGiveTheExactAnswer(t *testing.T) {
	jumpy, jump := jumping(t)
	vague, slow := jumpy, models.LocalLevel{X0SD: 4, LevelSD: 0.001, ObsSD: 1}
	vague.X0SD = 1e6
	drift := make([]float64, 100)
	for i := range drift {
		drift[i] = float64(i) / 40
	}
	for name, c := range map[string]struct {
		model models.LocalLevel
		y     []float64
	}{"a jump": {jumpy, jump}, "a vague start": {vague, jump[:20]}, "a slow level": {slow, drift}} {
		t.Run(name, func(t *testing.T) {
			want, rows := solve(t, c.model, c.y), []int{len(c.y) * 3 / 5, len(c.y) - 1}
			estimates := make([][]float64, 5)
			for seed := range uint64(16) {
				f := mustFilter(t, c.model, 2000, smc.WithSeed(seed))
				paths, err := smooth.Run(t.Context(), f, c.y, smooth.Options{Seed: seed})
				require.NoError(t, err)
				require.Positive(t, f.Rescued())
				require.Equal(t, smc.Sound, f.Verdict().Cause)
				for k, row := range rows {
					s, exact := paths.Estimate(row).Summarize(nil)[0], want.Smoothed[row]
					z := (s.Mean - exact.Mean[0]) / exact.SD(0)
					require.Less(t, math.Abs(z), 4/math.Sqrt(14), "a run that is worth fewer draws is not reliable")
					estimates[2*k], estimates[2*k+1] = append(estimates[2*k], z), append(estimates[2*k+1], z*z+math.Pow(s.SD/exact.SD(0), 2)-1)
				}
				estimates[4] = append(estimates[4], math.Expm1(f.LogLikelihood()-want.LogLikelihood))
			}
			for k, what := range []string{"smoothed mean", "smoothed variance", "mean", "variance", "likelihood"} {
				testkit.MeanIs(t, 0, estimates[k], what)
			}

			plain, _ := filtered(t, c.model, 300, c.y, smc.WithBootstrap())
			assert.Zero(t, plain.Rescued())
			assert.NotEqual(t, smc.Sound, plain.Verdict().Cause)
		})
	}
}

func TestARescueIsTheSameWithAnyWorkersAndAcrossASave(t *testing.T) {
	m, y := jumping(t)
	whole, want := filtered(t, m, 5000, y, smc.WithWorkers(1))
	require.True(t, want[30].Rescued)
	for _, cut := range []int{1, 29, 31} {
		first, _ := filtered(t, m, 5000, y[:cut], smc.WithWorkers(3))
		var saved bytes.Buffer
		require.NoError(t, first.Save(&saved))
		second := mustFilter(t, m, 5000, smc.WithWorkers(2))
		require.NoError(t, second.Restore(&saved))
		rest, err := second.Run(t.Context(), y[cut:])
		require.NoError(t, err)
		assert.Equal(t, want[cut:], rest)
		assert.Equal(t, outcomeOf(whole), outcomeOf(second))
		assert.Equal(t, whole.LogLikelihoodSE(), second.LogLikelihoodSE())
	}
}

func TestAFilterForFittingRescuesNothing(t *testing.T) {
	m, y := jumping(t)
	f, _ := filtered(t, m, 500, y, smc.WithUnbiased())
	plain, _ := filtered(t, m, 500, y, smc.WithBootstrap())
	assert.Equal(t, plain.LogLikelihood(), f.LogLikelihood())
	assert.True(t, f.Unbiased())
	assert.False(t, mustFilter(t, m, 500).Unbiased())
}

// coin has a constant chance of heads, whose posterior is a beta distribution.
var coin = smc.Funcs[float64, float64]{
	InitFunc:          func(r *random.Stream, _ float64) float64 { return r.Float64() },
	TransitionFunc:    func(_ *random.Stream, _, p float64) float64 { return p },
	LogLikelihoodFunc: func(y, p float64) float64 { return math.Log(y*p + (1-y)*(1-p)) },
}

func TestAConstantKeepsItsVarietyAndItsBounds(t *testing.T) {
	const tosses = 600
	y := make([]float64, tosses)
	y[tosses/2] = 1
	var means []float64
	for seed := range uint64(16) {
		f, _ := filtered(t, coin, 1000, y, smc.WithSeed(seed))
		require.Equal(t, smc.Sound, f.Verdict().Cause)
		means = append(means, f.Summarize(nil)[0].Mean)
	}
	testkit.MeanIs(t, 2.0/(tosses+2), means, "the chance")

	f, _ := filtered(t, coin, 1000, y, smc.WithRegularization(3), smc.WithThreshold(1))
	assert.GreaterOrEqual(t, slices.Min(f.Particles()), 0.0)
	plain, _ := filtered(t, coin, 300, y, smc.WithBootstrap())
	assert.Equal(t, smc.Impoverished, plain.Verdict().Cause)
}

func TestOneRunKnowsTheErrorOfItsLikelihood(t *testing.T) {
	const runs = 300
	y := testkit.Column(t, "nile.csv", "flow")
	f, exact := mustFilter(t, nileLevel, 1000), solve(t, nileLevel, y).LogLikelihood
	var stated []float64
	squares := overSeeds(t, f, runs, func() float64 {
		mustRun(t, f, y...)
		stated = append(stated, math.Pow(f.LogLikelihoodSE(), 2))
		return math.Pow(f.LogLikelihood()-exact, 2)
	})
	se := math.Sqrt((stat.Variance(squares, nil) + stat.Variance(stated, nil)) / runs)
	testkit.WithinSE(t, stat.Mean(squares, nil), stat.Mean(stated, nil), se, "variance of the log-likelihood")
}

func TestParticlesThatAreAllEquallyWrongAreNotReliable(t *testing.T) {
	rare, err := lang.Compile("rare.kish", "init { x = 0 }\nstep { jumps ~ poisson(1e-9); x += 50*jumps }\nobserve { y ~ normal(x, 1) }")
	require.NoError(t, err)
	f, reports := filtered(t, rare, 1000, lang.Rows([]float64{0.3, -1, 50, 0}))
	assert.Equal(t, smc.Verdict{Cause: smc.Unexplained, Step: 2}, f.Verdict())
	for row, report := range reports {
		assert.Equal(t, row < 2, report.Reliable)
		assert.InDelta(t, 1000, report.ESS, 1e-6)
	}
}

// drifting replaces the transition of the model that it embeds, and so outdates its density.
type drifting struct{ models.LocalLevel }

func (m drifting) Transition(b *smc.Block, _ float64, x []float64) { b.Rand().AddNormal(x, 9) }

type alsoScored struct{ drifting }

func (alsoScored) TransitionLogDensity(*smc.Block, float64, []float64, []float64, []float64) {}

type labelled[T any] struct {
	*models.LocalLevel
	label T
}

type genericDrifting[T any] struct{ labelled[T] }

func (*genericDrifting[T]) Transition(*smc.Block, float64, []float64) {}

func TestAnEmbeddedDensityIsLostWithItsTransition(t *testing.T) {
	for _, model := range []any{drifting{unitWalk}, &drifting{unitWalk}, &genericDrifting[int]{labelled[int]{LocalLevel: &unitWalk}}} {
		_, err := smc.As[smc.Densities[float64, float64]](model)
		assert.ErrorContains(t, err, "replaces Transition", "%T", model)
		_, err = smc.As[smc.Observer[float64, float64]](model)
		assert.NoError(t, err, "%T", model)
	}
	for _, model := range []any{alsoScored{drifting{unitWalk}}, labelled[string]{&unitWalk, "a"}} {
		_, err := smc.As[smc.Densities[float64, float64]](model)
		assert.NoError(t, err, "%T", model)
	}
	_, err := smc.New(drifting{unitWalk}, 10, smc.WithProposal())
	assert.ErrorIs(t, err, smc.ErrUnsupported)
}

// Under a vague prior most particles expect astronomical counts, which no quadratic fits.
func TestCountsWithAVaguePriorAreRescued(t *testing.T) {
	const sd = 50
	counts := []float64{30, 36, 24, 41, 33, 29, 35, 31}
	m := smc.Funcs[float64, float64]{
		InitFunc:          func(r *random.Stream, _ float64) float64 { return sd * r.Normal() },
		TransitionFunc:    func(_ *random.Stream, _, x float64) float64 { return x },
		LogLikelihoodFunc: func(y, x float64) float64 { return y*x - math.Exp(min(x, 700)) },
	}
	// The prior is flat where it matters, so the rate is gamma(Σy, n).
	total, n := floats.Sum(counts), float64(len(counts))
	normaliser, _ := math.Lgamma(total)
	want := normaliser - total*math.Log(n) + distuv.Normal{Sigma: sd}.LogProb(math.Log(total/n))
	var means, ratios []float64
	for seed := range uint64(12) {
		f, _ := filtered(t, m, 2000, counts, smc.WithSeed(seed), smc.WithMaxParticles(2000))
		require.Equal(t, smc.Sound, f.Verdict().Cause)
		means, ratios = append(means, f.Summarize(nil)[0].Mean), append(ratios, math.Expm1(f.LogLikelihood()-want))
	}
	testkit.MeanIs(t, mathext.Digamma(total)-math.Log(n), means, "mean")
	testkit.MeanIs(t, 0, ratios, "likelihood")
}
