package smc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

var (
	unitLevel = models.LocalLevel{X0SD: 1, LevelSD: 1, ObsSD: 1}
	nileLevel = models.LocalLevel{X0: 1000, X0SD: 500, LevelSD: 38.32884, ObsSD: 122.87799}
)

// filtered returns a filter that has taken the rows, and its reports.
func filtered[S, Y any](t *testing.T, model smc.Model[S, Y], n int, data []Y, options ...smc.Option) (*smc.Filter[S, Y], []smc.Report) {
	t.Helper()
	f, err := smc.New(model, n, options...)
	require.NoError(t, err)
	reports, err := f.Run(t.Context(), data)
	require.NoError(t, err)
	return f, reports
}

// expectOverSeeds checks the expectation of each estimate over independent runs.
func expectOverSeeds(t *testing.T, runs int, want []float64, estimates func(seed smc.Option) []float64) {
	t.Helper()
	draws := make([][]float64, len(want))
	for seed := range uint64(runs) {
		for k, v := range estimates(smc.WithSeed(seed)) {
			draws[k] = append(draws[k], v)
		}
	}
	for k := range want {
		testkit.MeanIs(t, want[k], draws[k], "estimate "+string(rune('A'+k)))
	}
}

// kidnapped stays at 0 and then jumps to 60, which the wandering model cannot follow.
var (
	kidnapped = slices.Concat(make([]float64, 40), slices.Repeat([]float64{60}, 40))
	wandering = models.LocalLevel{X0SD: 50, LevelSD: 0.05, ObsSD: 1}
)

func allExtras() []smc.Option {
	return []smc.Option{
		smc.WithGate(70), smc.WithRegularization(0.5), smc.WithInjection(smc.InjectionOptions{}),
		smc.WithKLD(smc.KLDOptions{BinWidths: []float64{0.1}}),
	}
}

func TestExtrasSurviveResetCopyAndWorkers(t *testing.T) {
	data := slices.Clone(kidnapped)
	data[44], data[45], data[46] = 1e4, 1e4, 1e4
	whole, want := filtered(t, wandering, 5000, data, append(allExtras(), smc.WithWorkers(1))...)
	require.True(t, want[46].Lost)
	require.True(t, slices.ContainsFunc(want, func(r smc.Report) bool { return r.Injected > 0 }))

	require.NoError(t, whole.Reset(wandering, 0))
	again, err := whole.Run(t.Context(), data)
	require.NoError(t, err)
	assert.Equal(t, want, again)

	for _, cut := range []int{46, 58} {
		first, _ := filtered(t, wandering, 5000, data[:cut], append(allExtras(), smc.WithWorkers(3))...)
		second, _ := filtered(t, unitLevel, 5000, nil, allExtras()...)
		require.NoError(t, second.CopyFrom(first))
		rest, err := second.Run(t.Context(), data[cut:])
		require.NoError(t, err)
		assert.Equal(t, want[cut:], rest)
		assert.Equal(t, 3, second.Gated())
	}
}

func TestExtrasDoNotAllocate(t *testing.T) {
	f, _ := filtered(t, wandering, 1000, kidnapped, allExtras()...)
	row := 0
	assert.Zero(t, testing.AllocsPerRun(len(kidnapped), func() {
		_, err := f.Step(kidnapped[row%len(kidnapped)])
		row++
		if err != nil {
			t.Error(err)
		}
	}))
}

func TestBadStagesAreRefused(t *testing.T) {
	for want, options := range map[string][]smc.Option{
		"gate: it is -1":     {smc.WithGate(-1)},
		"gate: it is NaN":    {smc.WithGate(math.NaN())},
		"the scale is -1":    {smc.WithRegularization(-1)},
		"BinWidths is []":    {smc.WithKLD(smc.KLDOptions{})},
		"BinWidths is [1 1]": {smc.WithKLD(smc.KLDOptions{BinWidths: []float64{1, 1}})},
		"confidence 99":      {smc.WithKLD(smc.KLDOptions{BinWidths: []float64{1}, Confidence: 99})},
		"MinParticles is 9":  {smc.WithKLD(smc.KLDOptions{BinWidths: []float64{1}, MinParticles: 9, MaxParticles: 8})},
		"Slow below Fast":    {smc.WithInjection(smc.InjectionOptions{Slow: 0.5})},
		"look-ahead":         {smc.WithInjection(smc.InjectionOptions{}), smc.WithLookAhead()},
	} {
		_, err := smc.New(unitLevel, 10, options...)
		assert.ErrorContains(t, err, want)
	}
	counter := smc.Funcs[int, float64]{
		InitFunc:          func(*random.Stream, float64) int { return 0 },
		TransitionFunc:    func(_ *random.Stream, _ float64, x int) int { return x + 1 },
		LogLikelihoodFunc: func(float64, int) float64 { return 0 },
	}
	_, err := smc.New(counter, 10, smc.WithGate(5))
	assert.ErrorIs(t, err, smc.ErrUnsupported)
	_, err = smc.New(counter, 10, smc.WithRegularization(1))
	assert.ErrorContains(t, err, "no continuous component")
}
