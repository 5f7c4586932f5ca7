package run_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/table"
)

// whiteNoise is a model under which the rows are independent and standard normal.
func whiteNoise(t *testing.T) *catalog.Model {
	return withDraws(t, "init { x = 0 }\nstep { x = x }\nobserve { y ~ normal(x, 1) }", nil)
}

func warnedBy(t *testing.T, m *catalog.Model, text string, o run.Options) (*run.Result, string) {
	var warnings strings.Builder
	o.Rows.Warn = func(_, format string, args ...any) { fmt.Fprintf(&warnings, format+"\n", args...) }
	result, err := run.Filter(t.Context(), m, tableOfText(t, text), o)
	require.NoError(t, err)
	return result, warnings.String()
}

func TestASurpriseIsSeenRightAfterACheckpoint(t *testing.T) {
	o := run.Options{Checkpoint: filepath.Join(t.TempDir(), "run.ckpt")}
	warnedBy(t, whiteNoise(t), "y\n1\n-1\n1\n", o)
	_, warnings := warnedBy(t, whiteNoise(t), "y\n1\n-1\n1\n50\n", o)
	assert.Contains(t, warnings, "as unlikely as one 50 standard deviations")
}

func TestKeysThatAreNotUTF8GoOn(t *testing.T) {
	const text = "site,t,y\nZ\xfc,1,0.1\nZ\xf6,1,0.2\nZ\xfc,2,0.3\nZ\xf6,2,0.4\n"
	o := run.Options{Checkpoint: filepath.Join(t.TempDir(), "run.ckpt"), Rows: series.Options{By: "site"}}
	warnedBy(t, whiteNoise(t), text, o)
	result, _ := warnedBy(t, whiteNoise(t), text+"Z\xfc,3,0.5\n", o)
	require.Len(t, result.Groups, 2)
	assert.Equal(t, `Z\xfc`, result.Groups[0].Group)
	assert.Equal(t, 5, result.ESS.Steps)
}

// Each series is too short to show it.
func TestSerialCorrelationIsPooledOverSeries(t *testing.T) {
	r, text := random.New(1), "site,t,y\n"
	for site := range 40 {
		for i, y := 0, r.Normal(); i < 15; i, y = i+1, 0.6*y+0.8*r.Normal() {
			text += fmt.Sprintf("s%d,%d,%v\n", site, i, y)
		}
	}
	_, warnings := warnedBy(t, whiteNoise(t), text, run.Options{Check: true, Rows: series.Options{By: "site"}})
	assert.Contains(t, warnings, "with a lag-1 correlation of 0.")
}

func TestDrawsThatARowRulesOutAreNamed(t *testing.T) {
	m := withDraws(t, "param top = 1\ninit { x ~ uniform(0, 1) }\nstep { x ~ uniform(0, 1) }\nobserve { y ~ uniform(0, top + x) }",
		map[string][]float64{"top": {1, 100, 100}})
	_, warnings := warnedBy(t, m, "y\n0.5\n5\n", run.Options{Settings: run.Settings{Particles: 500}})
	assert.Contains(t, warnings, "1 of the 3 draws of the parameters cannot explain")
}

func TestABearingIsAveragedOnTheCircle(t *testing.T) {
	const text = "param sd = 10\ninit { h = 358 }\nstep { z ~ normal(0, sd); h = mod(h + z, 360) }\nobserve { y ~ normal(0, 1) }"
	for _, draws := range []map[string][]float64{nil, {"sd": {10, 10, 10}}} {
		result, _ := warnedBy(t, withDraws(t, text, draws), "y\n0\n0\n", run.Options{})
		h := result.State[0]
		testkit.WithinSE(t, 358, h.Mean, 0.1, "mean")
		testkit.WithinSE(t, 10, h.SD, 0.07, "sd")
		testkit.WithinSE(t, 358+16.45, h.Quantiles[len(h.Quantiles)-1], 0.21, "95%")
	}
}

func TestSeveralColumnsNameASeries(t *testing.T) {
	const text = "t,store,item,y\n1,A,tea,1\n1,A,milk,1\n1,A/tea,x,1\n1,A,tea/x,1\n2,A,tea,1\n2,A,milk,1\n"
	result, _ := warnedBy(t, whiteNoise(t), text, run.Options{Rows: series.Options{By: "store, item"}})
	var groups []string
	for _, g := range result.Groups {
		groups = append(groups, fmt.Sprint(g.Group, " ", g.ESS.Steps))
	}
	assert.Equal(t, []string{"A/tea 2", "A/milk 2", `"A/tea"/x 1`, `A/"tea/x" 1`}, groups)
	assert.Equal(t, "store/item", result.Series.Rows.By())
}

func TestABadRowOfAStreamCostsNoLaggedRows(t *testing.T) {
	for by, text := range map[string]string{"": "t,y\n1,1\n2,1\n3,1\n4,1\n5,oops\n", "site": "site,t,y\na,1,1\nb,1,1\na,2,1\nb,2,1\na,3,oops\n"} {
		rows, err := table.FromBytes([]byte(text), "stream", table.Options{Live: true})
		require.NoError(t, err)
		var out strings.Builder
		_, err = run.Filter(t.Context(), whiteNoise(t), rows, run.Options{Smooth: &run.Smoothing{Lag: new(3)}, Out: run.Output{Writer: &out}, Rows: series.Options{By: by}})
		assert.ErrorContains(t, err, "oops")
		assert.Equal(t, 5, strings.Count(out.String(), "\n"), by)
	}
}

func TestASimulationStepsThroughAbsentRows(t *testing.T) {
	var out strings.Builder
	m := withDraws(t, "init { x = 0 }\nstep { x += 1 }\nobserve { y ~ normal(x, 1) }", nil)
	s, err := run.Simulate(t.Context(), m, run.Simulation{Inputs: tableOfText(t, "t\n0\n1\n2\n5\n"), Replicates: 2, Out: run.Output{Writer: &out}})
	require.NoError(t, err)
	assert.Equal(t, 4, s.Steps)
	assert.Equal(t, 5.0, s.State[0].Mean)
	assert.Equal(t, 9, strings.Count(out.String(), "\n"))
}

func TestReportsOfSolvedStatesAreSmoothed(t *testing.T) {
	for _, step := range []string{"x ~ normal(x, 1)", "s ~ uniform(1, 1.0001); x ~ normal(x, s)"} {
		m := withDraws(t, "version 2\ninit { x ~ normal(0, 1) }\nstep { "+step+" }\nobserve { y ~ normal(x, 1) }\nreport twice = 2*x", nil)
		for _, lag := range []*int{nil, new(1)} {
			var first []smc.Summary
			warnedBy(t, m, "y\n1\n2\n", run.Options{Smooth: &run.Smoothing{Lag: lag}, Each: func(e run.Estimate) {
				if first == nil {
					first = slices.Clone(e.State)
				}
			}})
			// The first state is normal, of mean 0.8 and variance 0.4.
			sd := 2 * math.Sqrt(0.4)
			testkit.WithinSE(t, 1.6, first[1].Mean, sd/100, "mean")
			testkit.WithinSE(t, sd, first[1].SD, sd/141, "sd")
		}
	}
}
