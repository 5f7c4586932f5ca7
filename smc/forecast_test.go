package smc_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
)

func TestForecastMatchesTheKalmanFilter(t *testing.T) {
	for _, name := range []string{"nile", "nile-gaps"} {
		exact := func(key string) float64 { return testkit.Value(t, name, "forecast", key) }
		flow, mean, z := testkit.Column(t, name+".csv", "flow"), exact("mean"), distuv.UnitNormal.Quantile(0.95)
		want := []float64{mean, exact("state_sd"), mean - z*exact("state_sd"), mean, exact("obs_sd"), mean + z*exact("obs_sd")}
		expectOverSeeds(t, 30, want, func(seed smc.Option) []float64 {
			f, _ := filtered(t, nileLevel, 5000, flow, seed)
			forecasts, err := f.Forecast(t.Context(), make([]float64, int(exact("steps"))), 0.05, 0.95)
			require.NoError(t, err)
			last := forecasts[len(forecasts)-1]
			require.Equal(t, 109, last.Step)
			state, y := last.State[0], last.Measurement[0]
			return []float64{state.Mean, state.SD, state.Quantiles[0], y.Mean, y.SD, y.Quantiles[1]}
		})
	}
}

func TestForecastUsesTheInputsOfItsRows(t *testing.T) {
	model := models.CV{Q: 0.3, ObsSD: 2, VX0: 1, VY0: -3, PosSD: 1, VelSD: 0.5}
	variance := 1 + 0.25*25 + 0.3*125/3 // of a position after 5 time units
	expectOverSeeds(t, 30, []float64{5, -15, math.Sqrt(variance), math.Sqrt(variance + 4)}, func(seed smc.Option) []float64 {
		f, _ := filtered(t, model, 3000, nil, seed)
		forecasts, err := f.Forecast(t.Context(), []models.Fix{{}, {DT: 1}, {DT: 4, X: 1e6}})
		require.NoError(t, err)
		last := forecasts[2]
		return []float64{last.Measurement[0].Mean, last.Measurement[1].Mean, last.State[0].SD, last.Measurement[1].SD}
	})
}

func TestForecastsAndChecksChangeNothing(t *testing.T) {
	flow := testkit.Column(t, "nile.csv", "flow")[:30]
	_, want := filtered(t, nileLevel, 300, flow)
	f, _ := filtered(t, nileLevel, 300, nil)
	for row, y := range flow {
		_, err := f.Forecast(t.Context(), make([]float64, 2))
		require.NoError(t, err)
		_, err = f.Check(nil, y)
		require.NoError(t, err)
		got, err := f.Step(y)
		require.NoError(t, err)
		require.Equal(t, want[row], got)
	}
}

func TestForecastWithoutAnObserver(t *testing.T) {
	f, _ := filtered(t, tally{}, 10, []float64{0})
	forecasts, err := f.Forecast(t.Context(), []float64{0})
	require.NoError(t, err)
	assert.Len(t, forecasts[0].State, 2)
	assert.Nil(t, forecasts[0].Measurement)
	_, err = f.Check(nil, 0)
	assert.ErrorIs(t, err, smc.ErrUnsupported)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = f.Forecast(ctx, []float64{0})
	assert.ErrorIs(t, err, context.Canceled)
}

func ExampleFilter_Forecast() {
	f, err := smc.New(models.LocalLevel{X0SD: 1, LevelSD: 1, ObsSD: 1}, 200_000)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := f.Run(context.Background(), []float64{1, 2}); err != nil {
		log.Fatal(err)
	}
	forecasts, err := f.Forecast(context.Background(), make([]float64, 2))
	if err != nil {
		log.Fatal(err)
	}
	for _, next := range forecasts {
		y := next.Measurement[0]
		fmt.Printf("row %d: %.1f ± %.1f\n", next.Step, y.Mean, y.SD)
	}
	// Output:
	// row 2: 1.4 ± 1.6
	// row 3: 1.4 ± 1.9
}

func ExampleWithGate() {
	f, err := smc.New(models.LocalLevel{X0SD: 1, LevelSD: 1, ObsSD: 1}, 1000, smc.WithGate(5))
	if err != nil {
		log.Fatal(err)
	}
	for _, y := range []float64{0.4, 70, 1.1} {
		report, err := f.Step(y)
		fmt.Println(y, report.Gated, err)
	}
	// Output:
	// 0.4 false <nil>
	// 70 true <nil>
	// 1.1 false <nil>
}
