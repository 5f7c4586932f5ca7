//go:build long

package lang_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/smooth"
)

const replicates = 40

func TestTextFormsMeetTheReferenceStates(t *testing.T) {
	for _, c := range []referenceCase{nile, nileGaps, dax, growth, track, bearings, flu} {
		m, rows := c.load(t)
		means, sds := make([][]float64, m.Width()), make([][]float64, m.Width())
		for seed := range uint64(replicates) {
			for k, s := range filter(t, m, rows, 20_000, smc.WithSeed(seed)).Summarize(nil)[:m.Width()] {
				means[k], sds[k] = append(means[k], s.Mean), append(sds[k], s.SD)
			}
		}
		for k, component := range m.Components()[:m.Width()] {
			for key, got := range map[string][]float64{"last_filtered_mean": means[k], "last_filtered_sd": sds[k]} {
				mean, sd := stat.MeanStdDev(got, nil)
				variance := sd * sd / replicates
				if c.name == bearings.name { // Its reference is itself from 12 million particles.
					variance += sd * sd * 20_000 / 12e6
				}
				testkit.WithinSE(t, testkit.Value(t, c.name, key, component.Name), mean, math.Sqrt(variance), c.name+" "+key+" "+component.Name)
			}
		}
	}
}

// Noise in an estimate inflates its RMSE, so the runs are averaged first. Their spread gives the error.
func TestTextFormsMeetTheReferenceRMSEs(t *testing.T) {
	for _, c := range []struct {
		referenceCase
		truths []string
	}{{growth, []string{"true_x"}}, {track, []string{"true_x", "true_y"}}} {
		m, rows := c.load(t)
		var truth []float64
		for _, name := range c.truths {
			truth = append(truth, testkit.Column(t, c.name+".csv", name)...)
		}
		rmse := func(means []float64) float64 { return floats.Distance(means, truth, 2) / math.Sqrt(float64(len(rows))) }
		averages := map[string][]float64{"rmse_filtered": make([]float64, len(truth)), "rmse_smoothed": make([]float64, len(truth))}
		each := map[string][]float64{}
		for seed := range uint64(replicates) {
			filtered, smoothed := meanPaths(t, m, rows, seed)
			for key, means := range map[string][]float64{"rmse_filtered": filtered, "rmse_smoothed": smoothed} {
				floats.AddScaled(averages[key], 1.0/replicates, means[:len(truth)])
				each[key] = append(each[key], rmse(means[:len(truth)]))
			}
		}
		for key, average := range averages {
			const rounding = 1e-7 // of the reference, which is all the error of a model that is solved exactly
			se := math.Hypot(stat.StdErr(stat.StdDev(each[key], nil), replicates), rounding)
			testkit.WithinSE(t, testkit.Value(t, c.name, key), rmse(average), se, c.name+" "+key)
		}
	}
}

// meanPaths returns the mean at every row, one component after another.
func meanPaths(t *testing.T, m *lang.Model, rows []lang.Row, seed uint64) (filtered, smoothed []float64) {
	f, err := smc.New(m, 20_000, smc.WithSeed(seed))
	require.NoError(t, err)
	history, err := smooth.NewHistory(f, smooth.Options{Method: smooth.Backward, Paths: 500, Seed: seed})
	require.NoError(t, err)
	filtered, smoothed = make([]float64, m.Width()*len(rows)), make([]float64, m.Width()*len(rows))
	store := func(dst []float64, row int, state []smc.Summary) {
		for k, s := range state {
			dst[k*len(rows)+row] = s.Mean
		}
	}
	for i, row := range rows {
		_, err = history.Step(row)
		require.NoError(t, err)
		store(filtered, i, f.Summarize(nil))
	}
	paths, err := history.Paths(t.Context())
	require.NoError(t, err)
	for i := range rows {
		store(smoothed, i, paths.At(i).Summarize(nil))
	}
	return filtered, smoothed
}

func nileProblem(t *testing.T) fit.Problem[float64, lang.Row] {
	problem, err := fit.NewProblem(nile.load(t))
	require.NoError(t, err)
	for name, text := range map[string]string{"level_sd": "uniform(0, 150)", "obs_sd": "uniform(0, 300)"} {
		prior, err := lang.ParsePrior(text)
		require.NoError(t, err)
		require.NoError(t, problem.SetPrior(name, prior))
	}
	return problem
}

func TestTheTextNileMeetsTheExactPosterior(t *testing.T) {
	for _, options := range []fit.Options{{Method: fit.PMMH}, {Method: fit.ParticleGibbs}, {Method: fit.SMC2, Chains: 16, Iterations: 400}} {
		result, err := fit.Run(t.Context(), nileProblem(t), options)
		require.NoError(t, err)
		for _, e := range result.Estimates {
			what := options.Method.String() + " " + e.Name
			t.Logf("%s = %.2f ± %.2f, sd %.2f", what, e.Value, e.MCSE, e.SD)
			testkit.WithinSE(t, testkit.Value(t, "nile", "posterior", "mean", e.Name), e.Value, e.MCSE, what)
			// For a kurtosis up to 5, the sd has no larger a standard error than the mean.
			testkit.WithinSE(t, testkit.Value(t, "nile", "posterior", "sd", e.Name), e.SD, e.MCSE, what+" sd")
		}
		if options.Method == fit.SMC2 {
			t.Logf("log evidence = %.3f ± %.3f", result.LogEvidence, result.LogEvidenceSE)
			testkit.WithinSE(t, testkit.Value(t, "nile", "posterior", "log_evidence"), result.LogEvidence, result.LogEvidenceSE, "log evidence")
		}
	}
}

// These likelihoods are exact, so the search should reach their tops.
func TestIF2FindsTheReferenceMaximaOfTextForms(t *testing.T) {
	for _, c := range []referenceCase{nile, nileGaps, track} {
		problem, err := fit.NewProblem(c.load(t))
		require.NoError(t, err)
		result, err := fit.Run(t.Context(), problem, fit.Options{Method: fit.IF2})
		require.NoError(t, err)
		best := testkit.Value(t, c.name, "mle", "loglik")
		t.Logf("%s: %.2f ± %.2f, against %.2f", c.name, result.LogLikelihood, result.LogLikelihoodSE, best)
		assert.InDelta(t, best, result.LogLikelihood, 1e-4, c.name)
	}
}
