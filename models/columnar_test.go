package models_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/vec"
)

// columnsMatch gives one parameter at a time another value, as a column, and checks that the
// model then draws and scores as one built with that value does.
func columnsMatch[S, Y any](t *testing.T, model smc.Model[S, Y], y Y) {
	const n = 4000
	m := model.(fit.Columnar[S, Y])
	parameters := m.Parameters()
	for k, p := range parameters {
		if p.Discrete {
			continue
		}
		if !p.Fixed {
			assert.Positive(t, p.PriorDensity([]float64{p.Value})[0], "the prior of %s", p.Name)
			assert.Implements(t, (*fmt.Stringer)(nil), p.Prior)
		}
		values, columns := make([]float64, len(parameters)), make([][]float64, len(parameters))
		for j, q := range parameters {
			values[j] = q.Value
		}
		values[k] *= 0.6
		columns[k] = slices.Repeat(values[k:k+1], n)
		built, err := m.WithParameters(values)
		require.NoError(t, err)
		require.Equal(t, values[k], built.(fit.Columnar[S, Y]).Parameters()[k].Value)

		b, want, got := smc.NewBlock(uint64(k)), make([]S, n), make([]S, n)
		built.Init(b, y, want)
		m.InitColumns(b, y, got, columns)
		sameMoments(t, vec.Floats(want), vec.Floats(got), n, p.Name+" at the start")
		b.Reset(1)
		built.Transition(b, y, want)
		m.TransitionColumns(b, y, got, columns)
		sameMoments(t, vec.Floats(want), vec.Floats(got), n, p.Name+" after a move")

		plain, columnar := make([]float64, n), make([]float64, n)
		built.LogLikelihood(b, y, got, plain)
		m.LogLikelihoodColumns(b, y, got, columns, columnar)
		assert.InEpsilonSlice(t, plain, columnar, 1e-6, p.Name)
		require.NoError(t, b.Err())
	}
	_, err := m.WithParameters(nil)
	assert.ErrorContains(t, err, "was given 0 values")
}

// sameMoments compares the means and covariances of two samples of n states. With some 700
// comparisons in all, it allows five standard errors.
func sameMoments(t *testing.T, a, b []float64, n int, what string) {
	width := len(a) / n
	same := func(feature func(state []float64) float64) {
		gaps := make([]float64, n)
		for i := range gaps {
			gaps[i] = feature(a[i*width:]) - feature(b[i*width:])
		}
		mean, sd := stat.MeanStdDev(gaps, nil)
		testkit.WithinSE(t, 0, mean, 1.25*sd/math.Sqrt(float64(n)), what)
	}
	centre := make([]float64, width)
	for i, v := range a {
		centre[i%width] += v / float64(n)
	}
	for j := range width {
		same(func(x []float64) float64 { return x[j] })
		for k := range j + 1 {
			same(func(x []float64) float64 { return (x[j] - centre[j]) * (x[k] - centre[k]) })
		}
	}
}

func TestColumnsOfParametersActAsTheModelsOwn(t *testing.T) {
	cv := models.CV{Q: 3, ObsSD: 0.7, X0: 4, Y0: -5, VX0: 2, VY0: -3, PosSD: 1.5, VelSD: 0.5}
	columnsMatch(t, nileModel, 1100)
	columnsMatch(t, models.SV{Mu: -2, Rho: 0.7, Sigma: 0.5}, 1.5)
	columnsMatch(t, models.DefaultGrowth(), 3)
	columnsMatch(t, cv, models.Fix{DT: 1.7, X: 3, Y: -2})
	columnsMatch(t, models.Bearings(cv), models.Bearing{DT: 1.7, Angle: 3})
	columnsMatch(t, models.DefaultSIR(), models.Count{DT: 1.3, Y: 4})
}

func TestDefaultLocalLevelRecoversTheScales(t *testing.T) {
	// Changes of +2, −1, +2 have a mean square of 3, and lag-one products of −4 in 9.
	m, err := models.DefaultLocalLevel([]float64{math.NaN(), 10, 12, 11, 13})
	require.NoError(t, err)
	assert.Equal(t, models.LocalLevel{X0: 10, X0SD: 5.2, LevelSD: 0.577, ObsSD: 1.15}, m)
	_, err = models.DefaultLocalLevel([]float64{4, 4, 4, 4})
	assert.ErrorContains(t, err, "no scale")
}
