package smc_test

import (
	"context"
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

func likelihoodIs[S, Y any](t *testing.T, logWant float64, f *smc.Filter[S, Y], seeds int, what string, rows ...Y) {
	t.Helper()
	testkit.MeanIs(t, 1, overSeeds(t, f, seeds, func() float64 {
		mustRun(t, f, rows...)
		return math.Exp(f.LogLikelihood() - logWant)
	}), what+": likelihood ratio")
}

func TestFirstAndMissingRows(t *testing.T) {
	f := mustFilter(t, unitWalk, 1000)
	likelihoodIs(t, -1.515512, f, 200, "no move before the first row", 1)
	likelihoodIs(t, -3.096546, f, 200, "a missing row", 1, gap, 1)
	likelihoodIs(t, -1.634911, f, 200, "a missing first row", gap, 1)
	likelihoodIs(t, -1.515512, mustFilter(t, models.CV{ObsSD: 1, PosSD: 1}, 1000), 200, "a partly missing row", models.Fix{X: 1, Y: gap})
	assert.Zero(t, mustRun(t, f, gap).LogLikelihood)
}

// twoStates is the hidden Markov model of reference.json, whose 8 paths can be listed.
var twoStates = smc.Funcs[bool, int]{
	InitFunc: func(r *random.Stream, _ int) bool { return r.Float64() < 0.4 },
	TransitionFunc: func(r *random.Stream, _ int, x bool) bool {
		return r.Float64() < map[bool]float64{false: 0.3, true: 0.8}[x]
	},
	LogLikelihoodFunc: func(y int, x bool) float64 {
		return math.Log(map[bool][2]float64{false: {0.9, 0.1}, true: {0.25, 0.75}}[x][y])
	},
}

func TestTheLikelihoodIsUnbiasedEvenWithThreeParticles(t *testing.T) {
	for _, scheme := range resample.Schemes() {
		for _, threshold := range []float64{0, 0.5, 0.8, 1} {
			f := mustFilter(t, twoStates, 3, smc.WithThreshold(threshold), smc.WithResampler(scheme), smc.WithBlockSize(2), smc.WithWorkers(1))
			likelihoodIs(t, testkit.Value(t, "hmm", "loglik"), f, 5000, fmt.Sprint(scheme, " at ", threshold), 0, 1, 0)
		}
	}
}

func TestEachPredictAddsItsVariance(t *testing.T) {
	const n = 50_000
	f := mustFilter(t, models.LocalLevel{LevelSD: 2, ObsSD: 1}, n)
	for k := 1.0; k <= 5; k++ {
		require.NoError(t, f.Predict(1e9))
		sd := f.Summarize(nil)[0].SD
		testkit.WithinSE(t, 4*k, sd*sd, 4*k*math.Sqrt(2.0/n), "variance")
	}
	assert.Zero(t, f.LogLikelihood())
}

func TestUpdatesNeverMove(t *testing.T) {
	f := mustFilter(t, unitWalk, 1000, smc.WithThreshold(1))
	testkit.MeanIs(t, 1, overSeeds(t, f, 200, func() float64 {
		for _, y := range []float64{1, 2} {
			report, err := f.Update(y)
			require.NoError(t, err)
			require.Zero(t, report.Step)
		}
		// Two views of one N(0, 1) state have covariance [[2, 1], [1, 2]].
		return math.Exp(f.LogLikelihood()+1) * 2 * math.Pi * math.Sqrt(3)
	}), "likelihood ratio")
}

func TestTheOptimalProposalLeavesEqualWeights(t *testing.T) {
	report := mustRun(t, mustFilter(t, unitWalk, 100, smc.WithProposal()), 1)
	assert.InDelta(t, -1.515512, report.LogLikelihood, 1e-6)
	assert.Equal(t, 100.0, report.ESS)
	adapted := mustFilter(t, unitWalk, 100, smc.WithProposal(), smc.WithLookAhead(), smc.WithThreshold(1))
	assert.InDelta(t, 100, mustRun(t, adapted, 1, 3, -2).ESS, 1e-9)
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	refused := func(m smc.Model[float64, float64], particles int, options ...smc.Option) error {
		_, err := smc.New(m, particles, options...)
		return err
	}
	assert.ErrorContains(t, refused(unitWalk, 0), "number of particles")
	assert.ErrorContains(t, refused(unitWalk, smc.MaxParticles+1), "number of particles")
	assert.ErrorContains(t, refused(models.LocalLevel{}, 1), "obs_sd")
	assert.ErrorContains(t, refused(models.SV{Rho: 1}, 1), "rho")
	assert.ErrorIs(t, refused(smc.Funcs[float64, float64]{}, 1), smc.ErrInvalidModel)
	assert.ErrorIs(t, refused(nil, 1), smc.ErrInvalidModel)
	assert.ErrorContains(t, refused(unitWalk, 1, smc.WithThreshold(gap)), "threshold")
	assert.ErrorContains(t, refused(unitWalk, 1, smc.WithResampler(nil)), "systematic")
	assert.ErrorContains(t, refused(unitWalk, 1, smc.WithWorkers(-1)), "workers")
	assert.ErrorContains(t, refused(models.DefaultSV(), 1, smc.WithProposal()), "ProposeInit")
	assert.ErrorIs(t, refused(models.DefaultSV(), 1, smc.WithLookAhead()), smc.ErrUnsupported)
	assert.Equal(t, 1.0, mustRun(t, mustFilter(t, unitWalk, 1), 1).ESS)
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	reports, err := mustFilter(t, unitWalk, 10).Run(ctx, []float64{1})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Empty(t, reports)
}
