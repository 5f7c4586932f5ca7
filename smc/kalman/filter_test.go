package kalman_test

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc/kalman"
)

var missing = math.NaN()

func diagonal(values ...float64) *mat.DiagDense { return mat.NewDiagDense(len(values), values) }

func walk(mean, initial, q, r float64) kalman.Model {
	return kalman.Model{
		Initial: kalman.Gaussian{Mean: []float64{mean}, Covariance: diagonal(initial)},
		System:  kalman.Constant(kalman.System{Q: diagonal(q), R: diagonal(r)}),
	}
}

func rowsOf(columns ...[]float64) [][]float64 {
	rows := make([][]float64, len(columns[0]))
	for i := range rows {
		for _, column := range columns {
			rows[i] = append(rows[i], column[i])
		}
	}
	return rows
}

func smooth(t *testing.T, model kalman.Model, rows [][]float64) kalman.Result {
	t.Helper()
	result, err := kalman.Smooth(t.Context(), model, rows)
	require.NoError(t, err)
	return result
}

func TestNile(t *testing.T) {
	for _, name := range []string{"nile", "nile-gaps"} {
		value := func(keys ...string) float64 { return testkit.Value(t, append([]string{name}, keys...)...) }
		variance := func(key string) float64 { return value("params", key) * value("params", key) }
		model := walk(value("params", "x0"), variance("x0_sd"), variance("level_sd"), variance("obs_sd"))
		result := smooth(t, model, rowsOf(testkit.Column(t, name+".csv", "flow")))
		assert.InDelta(t, value("loglik"), result.LogLikelihood, 1e-6)

		forecast, err := kalman.Forecast(model, result, 10)
		require.NoError(t, err)
		assert.InDelta(t, value("forecast", "mean"), forecast[9].Measurement.Mean[0], 1e-6)
		assert.InDelta(t, value("forecast", "state_sd"), forecast[9].State.SD(0), 1e-6)
		assert.InDelta(t, value("forecast", "obs_sd"), forecast[9].Measurement.SD(0), 1e-6)

		if name == "nile" {
			for kind, states := range map[string][]kalman.Gaussian{"filtered": result.Filtered, "smoothed": result.Smoothed} {
				sds := testkit.Column(t, "nile-exact.csv", kind+"_sd")
				for year, mean := range testkit.Column(t, "nile-exact.csv", kind+"_mean") {
					assert.InEpsilon(t, mean, states[year].Mean[0], 1e-7)
					assert.InEpsilon(t, sds[year], states[year].SD(0), 1e-7)
				}
			}
		}
	}
}

// constantVelocity is the cv model of a reference case, with state (x, y, vx, vy).
func constantVelocity(t *testing.T, name string, times []float64) kalman.Model {
	param := func(key string) float64 { return testkit.Value(t, name, "params", key) }
	q, r, p, v := param("q"), param("obs_sd"), param("pos_sd"), param("vel_sd")
	return kalman.Model{
		Initial: kalman.Gaussian{Mean: []float64{param("x0"), param("y0"), param("vx0"), param("vy0")}, Covariance: diagonal(p*p, p*p, v*v, v*v)},
		System: func(step int) kalman.System {
			dt := times[step] - times[max(step-1, 0)]
			a, b, c := q*dt*dt*dt/3, q*dt*dt/2, q*dt
			return kalman.System{
				F: mat.NewDense(4, 4, []float64{1, 0, dt, 0, 0, 1, 0, dt, 0, 0, 1, 0, 0, 0, 0, 1}),
				Q: mat.NewSymDense(4, []float64{a, 0, b, 0, 0, a, 0, b, b, 0, c, 0, 0, b, 0, c}),
				H: mat.NewDense(2, 4, []float64{1, 0, 0, 0, 0, 1, 0, 0}),
				R: diagonal(r*r, r*r),
			}
		},
	}
}

func TestIrregularTimesAndPartlyMissingRows(t *testing.T) {
	column := func(name string) []float64 { return testkit.Column(t, "track.csv", name) }
	result := smooth(t, constantVelocity(t, "track", column("t")), rowsOf(column("x"), column("y")))
	assert.InDelta(t, testkit.Value(t, "track", "loglik"), result.LogLikelihood, 1e-6)
	for k, name := range []string{"x", "y", "vx", "vy"} {
		assert.InDelta(t, testkit.Value(t, "track", "last_filtered_mean", name), result.Filtered[99].Mean[k], 1e-6)
		assert.InDelta(t, testkit.Value(t, "track", "last_filtered_sd", name), result.Filtered[99].SD(k), 1e-6)
	}
	var squares float64
	for i, truth := range rowsOf(column("true_x"), column("true_y")) {
		distance := math.Hypot(result.Smoothed[i].Mean[0]-truth[0], result.Smoothed[i].Mean[1]-truth[1])
		squares += distance * distance
	}
	assert.InDelta(t, testkit.Value(t, "track", "rmse_smoothed"), math.Sqrt(squares/100), 1e-6)
}

func TestUnitModel(t *testing.T) {
	unit := walk(0, 1, 1, 1)
	assert.InDelta(t, -1.515512, smooth(t, unit, [][]float64{{1}}).LogLikelihood, 1e-6, "no move before the first row")
	assert.InDelta(t, -3.096546, smooth(t, unit, [][]float64{{1}, {missing}, {1}}).LogLikelihood, 1e-6)
	assert.InDelta(t, -1.634911, smooth(t, unit, [][]float64{nil, {1}}).LogLikelihood, 1e-6)
	result := smooth(t, unit, [][]float64{{1}, {2}})
	assert.InDelta(t, 0.5, result.Filtered[0].Mean[0], 1e-12)
	assert.InDelta(t, 0.8, result.Smoothed[0].Mean[0], 1e-12)

	forecast, err := kalman.Forecast(unit, smooth(t, unit, nil), 2)
	require.NoError(t, err)
	assert.InDelta(t, 1, forecast[0].State.SD(0), 1e-12, "with no rows, the first forecast is the initial state")
	assert.InDelta(t, math.Sqrt(3), forecast[1].Measurement.SD(0), 1e-12)
}

// Two rows of a lopsided model are one joint Gaussian, which gonum can condition directly.
func TestAgainstTheJointDistribution(t *testing.T) {
	const n, m = 3, 2
	r := rand.New(rand.NewPCG(1, 2))
	vector := func(size int) []float64 {
		v := make([]float64, size)
		for i := range v {
			v[i] = r.NormFloat64()
		}
		return v
	}
	matrix := func(rows, columns int) *mat.Dense { return mat.NewDense(rows, columns, vector(rows*columns)) }
	square := func(root mat.Matrix) *mat.SymDense {
		var s mat.SymDense
		s.SymOuterK(1, root)
		return &s
	}
	mean, p, q, noise := vector(n), matrix(n, n), matrix(n, n), matrix(m, m)
	s := kalman.System{F: matrix(n, n), B: vector(n), Q: square(q), H: matrix(m, n), D: vector(m), R: square(noise)}

	// Each variable is a matrix times (1, standard normals).
	const size = 2*n + 2*m
	variable := func(a mat.Matrix, parent *mat.Dense, offset []float64, root *mat.Dense, at int) *mat.Dense {
		v := mat.NewDense(len(offset), 1+size, nil)
		v.SetCol(0, offset)
		v.Slice(0, len(offset), 1+at, 1+at+len(offset)).(*mat.Dense).Copy(root)
		if parent != nil {
			var inherited mat.Dense
			inherited.Mul(a, parent)
			v.Add(v, &inherited)
		}
		return v
	}
	x0 := variable(nil, nil, mean, p, 0)
	x1 := variable(s.F, x0, s.B, q, n)
	var states, measurements, all mat.Dense
	states.Stack(x0, x1)
	measurements.Stack(variable(s.H, x0, s.D, noise, 2*n), variable(s.H, x1, s.D, noise, 2*n+m))
	all.Stack(&states, &measurements)
	joint, ok := distmv.NewNormal(mat.Col(nil, 0, &all), square(all.Slice(0, size, 1, 1+size)), nil)
	require.True(t, ok)
	seen, values := []int{2*n + 1, 2*n + 2, 2*n + 3}, []float64{0.7, -1.2, 2.5}
	marginal, _ := joint.MarginalNormal(seen, nil)
	posterior, _ := joint.ConditionNormal(seen, values, nil)
	var covariance mat.SymDense
	posterior.CovarianceMatrix(&covariance)

	model := kalman.Model{Initial: kalman.Gaussian{Mean: mean, Covariance: square(p)}, System: kalman.Constant(s)}
	result := smooth(t, model, [][]float64{{missing, 0.7}, {-1.2, 2.5}})
	assert.InDelta(t, marginal.LogProb(values), result.LogLikelihood, 1e-9)
	for step, got := range result.Smoothed {
		assert.InDeltaSlice(t, posterior.Mean(nil)[step*n:(step+1)*n], got.Mean, 1e-9)
		assert.True(t, mat.EqualApprox(covariance.SliceSym(step*n, (step+1)*n), got.Covariance, 1e-9))
	}
}

func TestVaguePriorAndPreciseSensor(t *testing.T) {
	result := smooth(t, walk(0, 1e14, 0, 1e-6), [][]float64{nil, {3}, {3}, {3}, {3}})
	assert.InEpsilon(t, 1e-3, result.Filtered[1].SD(0), 1e-9)
	assert.InEpsilon(t, 5e-4, result.Smoothed[0].SD(0), 1e-9)
}

func TestSmoothingAStateThatIsPartlyKnown(t *testing.T) {
	model := kalman.Model{
		Initial: kalman.Gaussian{Mean: []float64{0, 5}, Covariance: diagonal(1, 0)},
		System:  kalman.Constant(kalman.System{Q: diagonal(1, 0), H: mat.NewDense(1, 2, []float64{1, 1}), R: diagonal(1)}),
	}
	assert.InDeltaSlice(t, []float64{0.8, 5}, smooth(t, model, [][]float64{{6}, {7}}).Smoothed[0].Mean, 1e-12)
}

func TestRefusals(t *testing.T) {
	with := func(s kalman.System) kalman.Model {
		return kalman.Model{Initial: walk(0, 1, 1, 1).Initial, System: kalman.Constant(s)}
	}
	one := diagonal(1)
	for message, c := range map[string]struct {
		model kalman.Model
		row   []float64
	}{
		"needs Initial.Mean and System":      {kalman.Model{}, nil},
		"initial covariance is not a":        {walk(0, -1, 1, 1), nil},
		"step 1: Q is not a covariance":      {walk(0, 1, -1e-20, 1), nil},
		"step 0: R is not a covariance":      {walk(0, 1, 1, missing), nil},
		"F is 2×2, but must be 1×1":          {with(kalman.System{F: diagonal(1, 1), R: one}), nil},
		"D has 2 values, but must have 1":    {with(kalman.System{D: []float64{1, 2}, R: one}), nil},
		"step 1: a mean or covariance is no": {with(kalman.System{F: diagonal(1e200), R: one}), nil},
		"step 1: the row has 2 values":       {walk(0, 1, 1, 1), []float64{1, 2}},
		"step 1: value 0 of the row is inf":  {walk(0, 1, 1, 1), []float64{math.Inf(1)}},
	} {
		_, err := kalman.Smooth(t.Context(), c.model, [][]float64{{1}, c.row})
		assert.ErrorContains(t, err, message)
	}
	_, err := kalman.Filter(t.Context(), walk(0, 0, 0, 0), [][]float64{{1}})
	assert.ErrorIs(t, err, kalman.ErrSingular)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = kalman.Filter(ctx, walk(0, 1, 1, 1), [][]float64{{1}})
	assert.ErrorIs(t, err, context.Canceled)
}
