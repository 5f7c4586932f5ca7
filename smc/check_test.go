package smc_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

func TestCheckMatchesTheKalmanPrediction(t *testing.T) {
	// After y = 1 the next row is N(0.5, 2.5); the first is N(0, 2).
	for rows, prediction := range []distuv.Normal{{Mu: 0, Sigma: math.Sqrt2}, {Mu: 0.5, Sigma: math.Sqrt(2.5)}} {
		want := []float64{prediction.Mu, prediction.Sigma, (2 - prediction.Mu) / prediction.Sigma, prediction.CDF(2)}
		expectOverSeeds(t, 50, want, func(seed smc.Option) []float64 {
			f, _ := filtered(t, unitLevel, 2000, []float64{1}[:rows], seed)
			c, err := f.Check(nil, 2)
			require.NoError(t, err)
			return []float64{c[0].Mean, c[0].SD, c[0].Z, c[0].PIT}
		})
	}
}

func pitsOf[S, Y any](t *testing.T, truth, model smc.Model[S, Y]) (h smc.PITHistogram) {
	_, data, err := smc.Simulate(truth, make([]Y, 600), 1)
	require.NoError(t, err)
	f, _ := filtered(t, model, 300, nil)
	for _, y := range data {
		checks, err := f.Check(nil, y)
		require.NoError(t, err)
		h.Add(checks[0].PIT)
		_, err = f.Step(y)
		require.NoError(t, err)
	}
	require.Equal(t, len(data), h.Count())
	return h
}

type compassRow struct {
	Bearing float64 `kish:"bearing,angle"`
}

// stateless has independent measurements.
func stateless[Y any](draw func(r *random.Stream) Y) smc.Model[float64, Y] {
	return smc.Funcs[float64, Y]{
		InitFunc:          func(*random.Stream, Y) float64 { return 0 },
		TransitionFunc:    func(*random.Stream, Y, float64) float64 { return 0 },
		LogLikelihoodFunc: func(Y, float64) float64 { return 0 },
		ObserveFunc:       func(r *random.Stream, _ Y, _ float64) Y { return draw(r) },
	}
}

var (
	rareCounts = stateless(func(r *random.Stream) int { return int(r.Poisson(0.01)) })
	dueWest    = stateless(func(r *random.Stream) compassRow {
		return compassRow{math.Remainder(math.Pi+0.02*r.Normal(), 2*math.Pi)}
	})
)

func TestPITsAreUniformUnderTheRightModel(t *testing.T) {
	for _, h := range []smc.PITHistogram{pitsOf(t, unitLevel, unitLevel), pitsOf(t, rareCounts, rareCounts), pitsOf(t, dueWest, dueWest)} {
		assert.Greater(t, h.PValue(), 1.0/16_000, "%v", h)
	}
}

func TestPITHistogramNamesTheMisfit(t *testing.T) {
	normal := func(mean, sd float64) smc.Model[float64, float64] {
		return stateless(func(r *random.Stream) float64 { return mean + sd*r.Normal() })
	}
	for _, c := range []struct {
		want     string
		mean, sd float64
	}{{"too narrow", 0, 0.6}, {"too wide", 0, 1.6}, {"too low", -0.5, 1}, {"too low", -9, 1}, {"too high", 0.5, 1}} {
		h := pitsOf(t, normal(0, 1), normal(c.mean, c.sd))
		assert.Contains(t, h.Diagnosis(), c.want)
	}
	flat := smc.PITHistogram{13, 7, 10, 10, 10, 10, 10, 10, 5, 15}
	assert.InDelta(t, distuv.ChiSquared{K: 9}.Survival(6.8), flat.PValue(), 1e-12)
	assert.Empty(t, flat.Diagnosis())
	assert.True(t, math.IsNaN(new(smc.PITHistogram).PValue()))
}

func TestGatedRowsAreExactlyMissingRows(t *testing.T) {
	wild := testkit.Column(t, "nile.csv", "flow")
	missing := slices.Clone(wild)
	for _, row := range []int{0, 30, 60} {
		wild[row], missing[row] = 9000, math.NaN()
	}
	_, ungated := filtered(t, nileLevel, 2000, wild, smc.WithBootstrap())
	require.Less(t, ungated[30].ESS, 3.0)

	f, got := filtered(t, nileLevel, 2000, wild, smc.WithGate(5))
	g, _ := filtered(t, nileLevel, 2000, missing)
	assert.Equal(t, 3, f.Gated())
	assert.Equal(t, g.Particles(), f.Particles())
	assert.InDelta(t, g.LogLikelihood(), f.LogLikelihood(), 1e-9)
	for row, report := range got {
		assert.Equal(t, wild[row] == 9000, report.Gated)
		assert.False(t, report.Lost)
	}
}

func TestGateOpensWhenTheTrackIsLost(t *testing.T) {
	nan := math.NaN()
	for _, options := range [][]smc.Option{{smc.WithGate(5)}, {smc.WithGate(5), smc.WithProposal()}} {
		data := slices.Concat([]float64{0, 30, 30, 0, math.Inf(1), 30, nan, 30}, slices.Repeat([]float64{30}, 20), []float64{0})
		f, reports := filtered(t, unitLevel, 500, data, options...)
		for row, report := range reports {
			assert.Equal(t, slices.Contains([]int{1, 2, 4, 5, 7, 28}, row), report.Gated, "row %d", row)
			assert.Equal(t, row == 7, report.Lost, "row %d", row)
		}
		assert.InDelta(t, 30, f.Summarize(nil)[0].Mean, 1)
	}
}

func TestGateOnUpdateDoesNotMove(t *testing.T) {
	f, _ := filtered(t, models.DefaultCV(), 500, []models.Fix{{}}, smc.WithGate(5))
	before := slices.Clone(f.Particles())
	report, err := f.Update(models.Fix{DT: 1e3, X: math.NaN(), Y: 50})
	require.NoError(t, err)
	assert.True(t, report.Gated)
	assert.Equal(t, before, f.Particles())
}

func TestGateKnowsAnglesAndCounts(t *testing.T) {
	_, reports := filtered(t, dueWest, 100, []compassRow{{3.13}, {-3.13}, {2.9}}, smc.WithGate(5))
	assert.Equal(t, []bool{false, false, true}, []bool{reports[0].Gated, reports[1].Gated, reports[2].Gated})
	_, reports = filtered(t, rareCounts, 100, []int{1, 20}, smc.WithGate(5))
	assert.Equal(t, []bool{false, true}, []bool{reports[0].Gated, reports[1].Gated})
}

func TestGateTellsATurnFromAWildFix(t *testing.T) {
	m, err := lang.Compile("track.kish", "init { x ~ normal(0, 5); v ~ normal(0, 5) }\nstep { v ~ normal(v, 8); x += v }\nobserve { y ~ normal(x, 2) }")
	require.NoError(t, err)
	y := make([]float64, 30)
	for i := range y {
		y[i] = 70 * float64(max(i-20, 0))
	}
	y[10] = 70 // as far from its prediction as the first fix after the turn
	f, reports := filtered(t, m, 10, lang.Rows(y), smc.WithGate(5))
	assert.True(t, reports[10].Gated)
	assert.Equal(t, 1, f.Gated())

	require.NoError(t, f.Reset(m, 0))
	for _, row := range lang.Rows(y) {
		_, err := f.Step(row)
		require.NoError(t, err)
	}
	assert.Equal(t, 1+3, f.Gated(), "a step alone cannot see the next row")
}

func TestSerialCorrelationIsFoundAtItsRate(t *testing.T) {
	const series = 2000
	r := random.New(1)
	var alarms float64
	for range series {
		var s smc.Serial
		for range 100 {
			s.Add(r.Float64())
		}
		if s.PValue() < 0.05 {
			alarms++
		}
	}
	assert.Less(t, alarms/series, 0.05+4*math.Sqrt(0.05*0.95/series))

	var seasonal smc.Serial
	for i := range 200 {
		seasonal.Add((r.Float64() + float64(i%7/6)) / 2)
	}
	assert.Contains(t, seasonal.Diagnosis(), "lag-7")
}
