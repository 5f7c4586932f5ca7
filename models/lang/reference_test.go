package lang_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/smctest"
	"github.com/kish-smc/kish/smc/smooth"
)

// One run's log-likelihood has a known spread, and a bias of half its variance.
func TestTextFormsMeetTheReferenceLogLikelihoods(t *testing.T) {
	for _, c := range []referenceCase{nile, nileGaps, dax, growth, track, bearings, flu} {
		m, rows := c.load(t)
		sd := testkit.Value(t, c.name, "loglik_sd_1e5")
		testkit.WithinSE(t, testkit.Value(t, c.name, "loglik")-sd*sd/2, filter(t, m, rows, 100_000).LogLikelihood(), sd, c.name)
	}
}

func TestTextFormsHaveTheParametersOfTheBuiltIns(t *testing.T) {
	describe := func(list []fit.Parameter) (lines []string) {
		for _, p := range list {
			lines = append(lines, fmt.Sprintf("%s = %.12g in %v ~ %v, discrete %v", p.Name, p.Value, p.Support, p.Prior, p.Discrete))
		}
		return lines
	}
	for name, want := range map[string][]fit.Parameter{
		"sv": models.DefaultSV().Parameters(), "cv": models.DefaultCV().Parameters(),
		"bearings": models.DefaultBearings().Parameters(), "sir": models.DefaultSIR().Parameters(),
	} {
		assert.Equal(t, describe(want), describe(compile(t, exampleText(t, name)).Parameters()), name)
	}
}

func TestBothFormsOfSIRMoveAlikeInContinuousTime(t *testing.T) {
	const n = 20_000
	b, text, fast := smc.NewBlock(1), make([]float64, 2*n), make([]models.Compartments, n)
	m := compile(t, exampleText(t, "sir"))
	m.Init(b, lang.Row{}, text)
	models.DefaultSIR().Init(b, models.Count{}, fast)
	for _, dt := range []float64{0.4, 2, 3.1} {
		m.Transition(b, lang.Row{DT: dt}, text)
		models.DefaultSIR().Transition(b, models.Count{DT: dt}, fast)
		require.NoError(t, b.Err())
		var s, i, squares []float64
		for j, c := range fast {
			s, i, squares = append(s, text[2*j]-c.S), append(i, text[2*j+1]-c.I), append(squares, text[2*j+1]*text[2*j+1]-c.I*c.I)
		}
		testkit.MeanIs(t, 0, s, "s")
		testkit.MeanIs(t, 0, i, "i")
		testkit.MeanIs(t, 0, squares, "i²")
	}
}

func TestNileForecastAndSmoothedLevels(t *testing.T) {
	const runs = 40
	m, rows := nile.load(t)
	got := map[string][]float64{}
	years := []int{0, 27, 60}
	for run := range uint64(runs) {
		f, err := smc.New(m, 4000, smc.WithSeed(run), smc.WithBootstrap())
		require.NoError(t, err)
		paths, err := smooth.Run(t.Context(), f, rows, smooth.Options{Paths: 300, Seed: run})
		require.NoError(t, err)
		require.Equal(t, smooth.Backward, paths.Method())
		for _, year := range years {
			key := fmt.Sprint(year)
			got[key] = append(got[key], paths.At(year).Summarize(nil)[0].Mean)
		}
		ahead, err := f.Forecast(t.Context(), make([]lang.Row, 10))
		require.NoError(t, err)
		last := ahead[9]
		for key, v := range map[string]float64{"mean": last.State[0].Mean, "state_sd": last.State[0].SD, "obs_sd": last.Measurement[0].SD} {
			got[key] = append(got[key], v)
		}
	}
	for _, key := range []string{"mean", "state_sd", "obs_sd"} {
		testkit.MeanIs(t, testkit.Value(t, "nile", "forecast", key), got[key], "forecast "+key)
	}
	exact := testkit.Column(t, "nile-exact.csv", "smoothed_mean")
	for _, year := range years {
		testkit.MeanIs(t, exact[year], got[fmt.Sprint(year)], "smoothed mean")
	}
}

func TestExamplesAreSoundModels(t *testing.T) {
	for _, name := range exampleNames {
		m := compile(t, exampleText(t, name))
		inputs := make([]lang.Row, 3)
		for i := range inputs {
			inputs[i] = lang.Row{Time: float64(i), DT: 1}
			if name == "bearings" {
				inputs[i].Values = []float64{math.NaN(), 30, 5 * float64(i)}
			}
		}
		_, rows, err := smc.Simulate(m, inputs, 1)
		require.NoError(t, err, name)
		assert.NoError(t, smctest.Check(m, rows, smctest.Options{Draws: 2000}), name)
	}
}

func TestAStepAllocatesNothing(t *testing.T) {
	for _, c := range []referenceCase{dax, track, flu} {
		m, rows := c.load(t)
		f := filter(t, m, rows[:10], 1000, smc.WithWorkers(1), smc.WithThreshold(1)) // the first resampling sizes its buffers
		rows = rows[9:]
		assert.Zero(t, testing.AllocsPerRun(3, func() { rows = rows[1:]; _, _ = f.Step(rows[0]) }), c.model)
	}
}

func TestWorkersDoNotChangeTheResult(t *testing.T) {
	m, rows := track.load(t)
	one, many := filter(t, m, rows[:10], 20_000, smc.WithWorkers(1)), filter(t, m, rows[:10], 20_000, smc.WithWorkers(5))
	assert.Equal(t, one.Particles(), many.Particles())
	assert.Equal(t, one.LogLikelihood(), many.LogLikelihood())
}
