package ess_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
)

// must unwraps a result that the test has no reason to doubt.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func logOf(w ...float64) []float64 { return must(ess.Log(nil, w)) }

func normals(seed uint64, n int, sd float64) []float64 {
	r := rand.New(rand.NewPCG(seed, 0))
	x := make([]float64, n)
	for i := range x {
		x[i] = sd * r.NormFloat64()
	}
	return x
}

func accumulate(t *testing.T, logw []float64) *ess.Accumulator {
	var a ess.Accumulator
	for _, v := range logw {
		require.NoError(t, a.AddLogWeight(v))
	}
	return &a
}

func TestEveryRouteToTheESS(t *testing.T) {
	for name, c := range map[string]struct {
		logw []float64
		want float64
	}{
		"underflow":     {[]float64{-1000, -1001}, 1.648054},
		"overflow":      {[]float64{999, 1000}, 1.648054},
		"a zero weight": {[]float64{0, zero, 0}, 2},
		"a zero first":  {[]float64{zero, -1000, -1001}, 1.648054},
		"lopsided":      {logOf(.9, .1), 1.219512},
		"one giant":     {[]float64{0, 800, 0, 0}, 1},
		"widest spread": {[]float64{-1.7e308, 1.7e308}, 1},
		"one weight":    {[]float64{-3}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			assert.InDelta(t, c.want, must(ess.FromLogWeights(c.logw)), 1e-6)
			assert.InDelta(t, c.want, must(ess.FromWeights(must(ess.NormalizeLogWeights(nil, c.logw)))), 1e-6)
			assert.InDelta(t, c.want, must(ess.DiagnoseLogWeights(c.logw)).ESS, 1e-6)
			assert.InDelta(t, c.want, accumulate(t, c.logw).ESS(), 1e-6)
		})
	}
}

func TestScaleDoesNotMatter(t *testing.T) {
	for _, scale := range []float64{5e-324, 1e-200, 1, 5e307} {
		w := []float64{scale, 3 * scale}
		assert.InDelta(t, 1.6, must(ess.FromWeights(w)), 1e-12)
		assert.InDelta(t, 1.6, must(ess.FromLogWeights(logOf(w...))), 1e-12)
	}
	assert.InDelta(t, 0.731059, must(ess.NormalizeLogWeights(nil, []float64{-1000, -1001}))[0], 1e-6)
}

func TestEqualWeightsGiveExactlyN(t *testing.T) {
	for n := 1; n <= 100; n++ {
		assert.Equal(t, float64(n), must(ess.FromWeights(slices.Repeat([]float64{1 / float64(n)}, n))))
	}
}

func TestBadWeightsAreRefusedEverywhere(t *testing.T) {
	ones := func(logw []float64) []float64 { return slices.Repeat([]float64{1}, len(logw)) }
	for name, call := range map[string]func([]float64) error{
		"FromLogWeights":      func(l []float64) error { _, err := ess.FromLogWeights(l); return err },
		"NormalizeLogWeights": func(l []float64) error { _, err := ess.NormalizeLogWeights(nil, l); return err },
		"DiagnoseLogWeights":  func(l []float64) error { _, err := ess.DiagnoseLogWeights(l); return err },
		"FitTail":             func(l []float64) error { _, err := ess.FitTail(l); return err },
		"Smooth":              func(l []float64) error { _, _, err := ess.ParetoSmooth(nil, l); return err },
		"Clip":                func(l []float64) error { _, err := ess.Clip(nil, l, 0); return err },
		"Temper":              func(l []float64) error { _, err := ess.Temper(nil, nil, l, 1); return err },
		"TopShares":           func(l []float64) error { _, err := ess.TopSharesFromLogWeights(l, 1); return err },
		"Mean":                func(l []float64) error { _, err := ess.MeanFromLogWeights(l, ones(l)); return err },
		"IPSFromLogRatios":    func(l []float64) error { _, err := ess.IPSFromLogRatios(l, ones(l)); return err },
	} {
		assert.ErrorIs(t, call(nil), ess.ErrZeroWeights, name)
		assert.ErrorIs(t, call([]float64{zero, zero}), ess.ErrZeroWeights, name)
		for _, bad := range []float64{math.NaN(), math.Inf(1)} {
			for i := range 3 {
				logw := []float64{0, 1, 2}
				logw[i] = bad
				var where *ess.WeightError
				require.ErrorAs(t, call(logw), &where, name)
				assert.Equal(t, i, where.Index, name)
			}
		}
	}
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1)} {
		_, err := ess.FromWeights([]float64{1, bad})
		assert.ErrorContains(t, err, "entry 1")
		_, err = ess.Log(nil, []float64{1, bad})
		assert.ErrorContains(t, err, "entry 1")
	}
	_, err := ess.FromWeights([]float64{0, 0})
	assert.ErrorIs(t, err, ess.ErrZeroWeights)
}

func TestAccumulatorsPoolTheirSums(t *testing.T) {
	a := accumulate(t, logOf(.5, 1))
	a.Merge(*accumulate(t, logOf(1, 2.5)))
	assert.InDelta(t, 0.735294, a.Fraction(), 1e-6) // the mean of the two fractions is 0.872414
	assert.InDelta(t, -1.566219, accumulate(t, []float64{-1, -3}).LogMean(), 1e-6)

	logw := append([]float64{zero, zero}, normals(1, 30, 3)...)
	whole := must(ess.DiagnoseLogWeights(logw))
	for cut := range len(logw) + 1 {
		a := accumulate(t, logw[:cut])
		a.Merge(*accumulate(t, logw[cut:]))
		assert.Equal(t, len(logw), a.Len())
		assert.InDelta(t, whole.ESS, a.ESS(), 1e-12)
		assert.InDelta(t, whole.LogMean, a.LogMean(), 1e-12)
	}
}

func TestAccumulatorEdges(t *testing.T) {
	var a ess.Accumulator
	assert.Equal(t, []float64{0, 0, zero}, []float64{a.ESS(), a.Fraction(), a.LogMean()})
	assert.Error(t, a.AddLogWeight(math.NaN()))
	assert.Error(t, a.AddLogWeight(math.Inf(1)))
	assert.Zero(t, a)
	assert.Zero(t, testing.AllocsPerRun(10, func() { _ = a.AddLogWeight(1) }))
}

func TestTopShares(t *testing.T) {
	w := make([]float64, 100)
	for i := range w {
		w[i] = float64(i*37%100 + 1) // 1 to 100, shuffled
	}
	shares := must(ess.TopSharesFromLogWeights(logOf(w...), 1, 0.07, 1e-9, 0.015))
	assert.InDeltaSlice(t, []float64{1, 679.0 / 5050, 100.0 / 5050, 199.0 / 5050}, shares, 1e-12)
	assert.InDelta(t, 100.0/5050, must(ess.DiagnoseLogWeights(logOf(w...))).TopShare, 1e-12)
	_, err := ess.TopSharesFromLogWeights([]float64{0}, 0)
	assert.ErrorContains(t, err, "(0, 1]")
}

func TestClip(t *testing.T) {
	assert.Equal(t, []float64{zero, 0, 1}, must(ess.Clip(nil, []float64{zero, 0, 5}, 1)))
	_, err := ess.Clip(nil, []float64{0}, math.NaN())
	assert.Error(t, err)
}

func BenchmarkDiagnose(b *testing.B) {
	logw := normals(1, 1e6, 1)
	for b.Loop() {
		must(ess.DiagnoseLogWeights(logw))
	}
}
