package models_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
)

var nileModel = models.LocalLevel{X0: 1000, X0SD: 500, LevelSD: 38.32884, ObsSD: 122.87799}

func trackCase(t testing.TB) (models.CV, []models.Fix) {
	p := func(name string) float64 { return testkit.Value(t, "track", "params", name) }
	times, x, y := testkit.Column(t, "track.csv", "t"), testkit.Column(t, "track.csv", "x"), testkit.Column(t, "track.csv", "y")
	fixes := make([]models.Fix, len(times))
	for i := range fixes {
		fixes[i] = models.Fix{DT: times[i] - times[max(i-1, 0)], X: x[i], Y: y[i]}
	}
	return models.CV{Q: p("q"), ObsSD: p("obs_sd"), X0: p("x0"), Y0: p("y0"), VX0: p("vx0"), VY0: p("vy0"), PosSD: p("pos_sd"), VelSD: p("vel_sd")}, fixes
}

// replicateLogLikelihood runs independent filters.
func replicateLogLikelihood[S, Y any](t *testing.T, m smc.Model[S, Y], rows []Y, particles, runs int, options ...smc.Option) []float64 {
	t.Helper()
	f, err := smc.New(m, particles, options...)
	require.NoError(t, err)
	logs := make([]float64, runs)
	for run := range logs {
		require.NoError(t, f.Reset(m, uint64(run)))
		_, err := f.Run(t.Context(), rows)
		require.NoError(t, err)
		logs[run] = f.LogLikelihood()
	}
	return logs
}

// meetsReference allows for the known spread of a run, and the bias of half its variance.
func meetsReference[S, Y any](t *testing.T, name string, m smc.Model[S, Y], rows []Y) {
	sd := testkit.Value(t, name, "loglik_sd_1e5")
	got := replicateLogLikelihood(t, m, rows, 100_000, 1)[0]
	testkit.WithinSE(t, testkit.Value(t, name, "loglik")-sd*sd/2, got, sd, name+" log-likelihood")
}

func TestReferenceLogLikelihoods(t *testing.T) {
	meetsReference(t, "nile", nileModel, testkit.Column(t, "nile.csv", "flow"))
	meetsReference(t, "nile-gaps", nileModel, testkit.Column(t, "nile-gaps.csv", "flow"))
	meetsReference(t, "dax", models.DefaultSV(), testkit.Column(t, "dax.csv", "return"))
	cv, fixes := trackCase(t)
	meetsReference(t, "track", cv, fixes)
}

func TestNileFilteredMomentsAtEveryYear(t *testing.T) {
	const runs = 100
	flow := testkit.Column(t, "nile.csv", "flow")
	means, sds := make([][]float64, len(flow)), make([][]float64, len(flow))
	var summaries []smc.Summary
	for run := range uint64(runs) {
		f, err := smc.New(nileModel, 10_000, smc.WithSeed(run))
		require.NoError(t, err)
		for year, y := range flow {
			_, err := f.Step(y)
			require.NoError(t, err)
			summaries = f.Summarize(summaries)
			means[year], sds[year] = append(means[year], summaries[0].Mean), append(sds[year], summaries[0].SD)
		}
	}
	mean, sd := testkit.Column(t, "nile-exact.csv", "filtered_mean"), testkit.Column(t, "nile-exact.csv", "filtered_sd")
	for year := range flow {
		testkit.MeanIs(t, mean[year], means[year], "filtered mean")
		testkit.MeanIs(t, sd[year], sds[year], "filtered sd")
	}
}

func TestGuidedAndAuxiliaryFiltersAreUnbiased(t *testing.T) {
	cv, fixes := trackCase(t)
	for name, options := range map[string][]smc.Option{
		"guided":        {smc.WithProposal()},
		"auxiliary":     {smc.WithLookAhead()},
		"fully adapted": {smc.WithProposal(), smc.WithLookAhead(), smc.WithThreshold(1)},
	} {
		for data, logs := range map[string][]float64{
			"nile-gaps": replicateLogLikelihood(t, nileModel, testkit.Column(t, "nile-gaps.csv", "flow"), 500, 400, options...),
			"track":     replicateLogLikelihood(t, cv, fixes, 8000, 40, options...),
		} {
			exact := testkit.Value(t, data, "loglik")
			for i := range logs {
				logs[i] = math.Exp(logs[i] - exact)
			}
			testkit.MeanIs(t, 1, logs, name+" likelihood ratio on "+data)
		}
	}
}
