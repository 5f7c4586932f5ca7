package ess_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/testkit"
)

func checkReference(t *testing.T, name string, logw []float64) ess.Diagnostics {
	d := must(ess.DiagnoseLogWeights(logw))
	assert.EqualValues(t, testkit.Value(t, name, "n"), d.N)
	want := map[string]float64{"ess": d.ESS, "max_weight": d.MaxShare, "log_mean_weight": d.LogMean}
	if name != "apistrat" {
		want["pareto_k"], want["psis_n_eff"], want["tail_length"] = d.Tail.K, d.SmoothedESS, float64(d.Tail.Len)
	}
	for key, got := range want {
		assert.InEpsilon(t, testkit.Value(t, name, key), got, 1e-8, key)
	}
	smoothed, _, err := ess.ParetoSmooth(nil, logw)
	require.NoError(t, err)
	assert.InEpsilon(t, d.SmoothedESS, must(ess.FromLogWeights(smoothed)), 1e-10)
	return d
}

func TestWeightFilesMatchLoo(t *testing.T) {
	for name, verdict := range map[string]string{"weights-light": "Healthy", "weights-moderate": "Usable with care", "weights-heavy": "Unreliable"} {
		t.Run(name, func(t *testing.T) {
			d := checkReference(t, name, testkit.Column(t, name+".csv", "logw"))
			assert.Contains(t, d.Verdict(), verdict)
			assert.Equal(t, verdict != "Unreliable", d.Reliable())
			assert.Equal(t, d.Reliable(), len(d.Warnings()) == 0)
		})
	}
}

func TestSurvey(t *testing.T) {
	logw := logOf(testkit.Column(t, "apistrat.csv", "pw")...)
	d := checkReference(t, "apistrat", logw)
	assert.Equal(t, ess.TailFlat, d.Tail.Status)
	assert.Empty(t, d.Warnings())
	mean := must(ess.MeanFromLogWeights(logw, testkit.Column(t, "apistrat.csv", "api00")))
	assert.InEpsilon(t, testkit.Value(t, "apistrat", "weighted_mean"), mean.Value, 1e-9)
}

func TestOpenBanditLog(t *testing.T) {
	logw := logOf(testkit.Column(t, "obd-men.csv", "target_prob")...)
	for i, p := range testkit.Column(t, "obd-men.csv", "behavior_prob") {
		logw[i] -= math.Log(p)
	}
	checkReference(t, "obd-men", logw)
	clicks := testkit.Column(t, "obd-men.csv", "click")
	assert.InEpsilon(t, testkit.Value(t, "obd-men", "snips"), must(ess.MeanFromLogWeights(logw, clicks)).Value, 1e-9)
	assert.InEpsilon(t, testkit.Value(t, "obd-men", "ips"), must(ess.IPSFromLogRatios(logw, clicks)).Value, 1e-9)
}

func TestTailLengthAndLimitFollowTheSampleSize(t *testing.T) {
	for _, c := range []struct {
		size, length int
		limit        float64
	}{{100, 20, 0.5}, {1000, 95, 0.666667}, {4000, 190, 0.7}} {
		tail := must(ess.FitTail(normals(1, c.size, 1)))
		assert.Equal(t, c.length, tail.Len)
		assert.InDelta(t, c.limit, tail.Limit, 1e-6)
	}
}

func TestTailsThatCannotBeFitted(t *testing.T) {
	equal := func(n int, more ...float64) []float64 { return append(make([]float64, n), more...) }
	for name, c := range map[string]struct {
		logw     []float64
		status   string
		reliable bool
		warning  string
	}{
		"twenty weights":          {normals(1, 20, 0.1), "too-short", true, "too few"},
		"one weight":              {equal(1), "too-short", true, "too few"},
		"a short, lopsided set":   {equal(9, 50), "too-short", false, "one weight dominates"},
		"mostly zeros":            {append(slices.Repeat([]float64{zero}, 990), equal(10)...), "too-short", false, "there are 10"},
		"equal":                   {equal(1000), "flat", true, ""},
		"equal but for rounding":  {normals(1, 1000, 1e-15), "flat", true, ""},
		"two levels":              {equal(990, slices.Repeat([]float64{1}, 10)...), "tied", true, "tied"},
		"a giant among equals":    {equal(999, 20), "dominated", false, "dwarf the rest"},
		"three giants that tie":   {equal(997, 7, 7, 7), "dominated", false, "overlap the target poorly"},
		"a giant that underflows": {append(normals(1, 999, 1), 800), "dominated", false, "dwarf the rest"},
		"giants that underflow":   {append(normals(1, 999, 1), 800, 801), "dominated", false, "dwarf the rest"},
		"a giant on a light tail": {append(normals(1, 99999, 0.1), 15), "dominated", false, "dwarf the rest"},
	} {
		t.Run(name, func(t *testing.T) {
			d := must(ess.DiagnoseLogWeights(c.logw))
			assert.Equal(t, c.status, d.Tail.Status.String())
			assert.False(t, math.Abs(d.Tail.K) < math.Inf(1), "k = %v looks like an estimate", d.Tail.K)
			assert.Equal(t, c.reliable, d.Reliable())
			assert.Contains(t, strings.Join(d.Warnings(), "\n"), c.warning)
			assert.Equal(t, c.warning == "", len(d.Warnings()) == 0)
			smoothed, _, err := ess.ParetoSmooth(nil, c.logw)
			require.NoError(t, err)
			assert.Equal(t, c.logw, smoothed)
		})
	}
}

func TestZerosStayOutOfTheTail(t *testing.T) {
	positive := normals(1, 200, 1)
	logw := append(slices.Repeat([]float64{zero}, 10_000), positive...)
	assert.Equal(t, must(ess.FitTail(positive)), must(ess.FitTail(logw)))
}

func TestSmoothChangesOnlyTheTailAndKeepsItsOrder(t *testing.T) {
	logw := testkit.Column(t, "weights-light.csv", "logw") // k is under 1/3, where some peers do not smooth
	smoothed := slices.Clone(logw)
	_, tail, err := ess.ParetoSmooth(smoothed, smoothed)
	require.NoError(t, err)
	sorted, sortedSmoothed := slices.Sorted(slices.Values(logw)), slices.Sorted(slices.Values(smoothed))
	for i, v := range logw {
		rank, _ := slices.BinarySearch(sorted, v)
		require.Equal(t, sortedSmoothed[rank], smoothed[i])
		if rank < len(logw)-1 { // the largest may be cut back to itself
			require.Equal(t, rank < len(logw)-tail.Len, v == smoothed[i])
		}
	}
	assert.LessOrEqual(t, slices.Max(smoothed), slices.Max(logw))
}

func TestTailIgnoresACommonShift(t *testing.T) {
	logw := normals(1, 500, 1)
	want := must(ess.DiagnoseLogWeights(logw))
	for i := range logw {
		logw[i] -= 5000
	}
	got := must(ess.DiagnoseLogWeights(logw))
	assert.InDelta(t, want.Tail.K, got.Tail.K, 1e-9)
	assert.InDelta(t, want.SmoothedESS, got.SmoothedESS, 1e-6)
}

// N(0,1) reweighted to N(2,1) has ESS/n → e⁻⁴, but a sample rarely holds the weights that say so.
func TestSampleESSFlattersHeavyTails(t *testing.T) {
	var fractions []float64
	var mean, meanK float64
	for seed := range uint64(100) {
		d := must(ess.DiagnoseLogWeights(normals(seed, 10_000, 2)))
		fractions = append(fractions, d.Fraction)
		mean += d.Fraction / 100
		meanK += d.Tail.K / 100
	}
	testkit.MeanIs(t, 0.032, fractions, "ESS/n")
	assert.Greater(t, mean, math.Exp(-4)+4*0.013/10)
	assert.Greater(t, meanK, 0.5)
}

func TestALowFractionIsWarnedOf(t *testing.T) {
	for fraction, warnings := range map[float64]int{0.09: 1, 0.11: 0} {
		d := ess.Diagnostics{N: 1000, ESS: 1000 * fraction, Fraction: fraction, Tail: ess.Tail{Status: ess.TailFlat}}
		assert.Len(t, d.Warnings(), warnings)
	}
}
