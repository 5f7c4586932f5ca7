package models_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
)

// scoreOne returns the log-likelihood of a row for one state.
func scoreOne[S, Y any](model smc.Model[S, Y], y Y, x S) float64 {
	out := []float64{math.NaN()}
	model.LogLikelihood(smc.NewBlock(1), y, []S{x}, out)
	return out[0]
}

func logNormal(residual, sd float64) float64 { return distuv.Normal{Sigma: sd}.LogProb(residual) }

func TestBearingsReference(t *testing.T) {
	value := func(keys ...string) float64 { return testkit.Value(t, append([]string{"bearings"}, keys...)...) }
	column := func(name string) []float64 { return testkit.Column(t, "bearings.csv", name) }
	p := func(name string) float64 { return value("params", name) }
	model := models.Bearings{Q: p("q"), ObsSD: p("obs_sd"), X0: p("x0"), Y0: p("y0"), VX0: p("vx0"), VY0: p("vy0"), PosSD: p("pos_sd"), VelSD: p("vel_sd")}
	times, angles, sensorX, sensorY := column("t"), column("bearing"), column("sensor_x"), column("sensor_y")
	trueX, trueY := column("true_x"), column("true_y")

	const runs = 12
	results := map[string][]float64{}
	add := func(key string, v float64) { results[key] = append(results[key], v) }
	for seed := range uint64(runs) {
		filter, err := smc.New(model, 20_000, smc.WithSeed(seed), smc.WithBootstrap()) // as the reference was made
		require.NoError(t, err)
		var state []smc.Summary
		var squares float64
		for i, time := range times {
			_, err := filter.Step(models.Bearing{DT: time - times[max(i-1, 0)], Angle: angles[i], SensorX: sensorX[i], SensorY: sensorY[i]})
			require.NoError(t, err)
			state = filter.Summarize(state)
			distance := math.Hypot(state[0].Mean-trueX[i], state[1].Mean-trueY[i])
			squares += distance * distance
		}
		add("likelihood", math.Exp(filter.LogLikelihood()-value("loglik")))
		add("rmse", math.Sqrt(squares/float64(len(times))))
		for _, s := range state {
			add("mean "+s.Name, s.Mean)
			add("sd "+s.Name, s.SD)
		}
	}
	// The reference is itself an estimate, with a standard error.
	check := func(key string, want, wantSE float64) {
		mean, sd := stat.MeanStdDev(results[key], nil)
		testkit.WithinSE(t, want, mean, math.Hypot(sd/math.Sqrt(runs), wantSE), key)
	}
	check("likelihood", 1, value("loglik_se"))
	check("rmse", value("rmse_filtered"), 0)
	for _, name := range []string{"x", "y", "vx", "vy"} {
		check("mean "+name, value("last_filtered_mean", name), value("last_filtered_mean_se", name))
		check("sd "+name, value("last_filtered_sd", name), 0)
	}
}

func TestBearingResidualWraps(t *testing.T) {
	model := models.DefaultBearings()
	target := models.Kinematics{X: 3 + 10*math.Cos(-3.1), Y: -2 + 10*math.Sin(-3.1)}
	for _, turns := range []float64{0, -1, 5} {
		row := models.Bearing{Angle: 3.1 + 2*math.Pi*turns, SensorX: 3, SensorY: -2}
		assert.InDelta(t, logNormal(6.2-2*math.Pi, 0.02), scoreOne(model, row, target), 1e-9)
	}
	assert.Zero(t, scoreOne(model, models.Bearing{Angle: math.NaN()}, target))
}

func TestBearingsObservesAcrossPi(t *testing.T) {
	model := models.Bearings{ObsSD: 0.1, X0: -10, Y0: 4}
	rows := make([]models.Bearing, 2000)
	for i := range rows {
		rows[i].SensorY = 4
	}
	_, rows, err := smc.Simulate(model, rows, 1)
	require.NoError(t, err)
	var squares []float64
	for _, row := range rows {
		require.LessOrEqual(t, math.Abs(row.Angle), math.Pi)
		residual := math.Pi - math.Abs(row.Angle)
		squares = append(squares, residual*residual)
	}
	testkit.MeanIs(t, 0.01, squares, "variance of a bearing")
}
