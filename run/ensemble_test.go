package run_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

const driftText = `param drift = 0.3
param noise = 1 in (0, inf)
init { x ~ normal(10, 2) }
step { x ~ normal(x + drift, 0.5) }
observe { y ~ normal(x, noise) }`

var driftData = []float64{9.1, 10.9, 10.2, 12.4, 11.8, 13.5, 13.1, 14.9}

// withDraws compiles a text, and gives it draws and their means.
func withDraws(t *testing.T, text string, draws map[string][]float64) *catalog.Model {
	compiled, err := lang.Compile("m.kish", text)
	require.NoError(t, err)
	m := catalog.New("m.kish", compiled)
	for name, column := range draws {
		require.NoError(t, m.Set(name, stat.Mean(column, nil), catalog.FromFile))
		require.NoError(t, m.SetDraws(name, column))
	}
	return m
}

// driftModel has draws that are skewed and correlated.
func driftModel(t *testing.T, n int) *catalog.Model {
	draws := map[string][]float64{}
	for i := range n {
		u := float64(i*7%n) / float64(n)
		draws["drift"], draws["noise"] = append(draws["drift"], 1.5*u*u), append(draws["noise"], 0.6+u+0.1*float64(i%3))
	}
	return withDraws(t, driftText, draws)
}

func tableOfText(t *testing.T, text string) *table.Reader {
	path := filepath.Join(t.TempDir(), "data.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	rows, err := table.Open(path, table.Options{Growing: true})
	require.NoError(t, err)
	t.Cleanup(func() { rows.Close() })
	return rows
}

func columnText(y []float64) string {
	text := "t,y\n"
	for i, v := range y {
		text += strings.Replace(fmt.Sprintf("%d,%v\n", i, v), "NaN", "", 1)
	}
	return text
}

// estimates runs a filter, and keeps what it finds of each row.
func estimates(t *testing.T, m *catalog.Model, text string, o run.Options) (rows []run.Estimate, _ *run.Result) {
	t.Helper()
	o.Each = func(e run.Estimate) {
		e.Checks, e.State = slices.Clone(e.Checks), slices.Clone(e.State)
		for k := range e.State {
			e.State[k].Quantiles = slices.Clone(e.State[k].Quantiles)
		}
		rows = append(rows, e)
	}
	result, err := run.Filter(t.Context(), m, tableOfText(t, text), o)
	require.NoError(t, err)
	return rows, result
}

type mixture []distuv.Normal

// kalmanMixture returns the distribution of x at a row, or of its measurement, given the data y.
func kalmanMixture(m *catalog.Model, y []float64, row int, measured bool) (mix mixture) {
	for i, drift := range m.Draws()[0] {
		r := math.Pow(m.Draws()[1][i], 2)
		means, variances := make([]float64, max(len(y), row+1)), make([]float64, max(len(y), row+1))
		for k, mean, variance := 0, 10.0, 4.0; k < len(means); k, mean, variance = k+1, mean+drift, variance+0.25 {
			if k < len(y) && !math.IsNaN(y[k]) {
				gain := variance / (variance + r)
				mean, variance = mean+gain*(y[k]-mean), (1-gain)*variance
			}
			means[k], variances[k] = mean, variance
		}
		for k := len(means) - 2; k >= row; k-- {
			gain := variances[k] / (variances[k] + 0.25)
			means[k] += gain * (means[k+1] - means[k] - drift)
			variances[k] += gain * gain * (variances[k+1] - variances[k] - 0.25)
		}
		if measured {
			variances[row] += r
		}
		mix = append(mix, distuv.Normal{Mu: means[row], Sigma: math.Sqrt(variances[row])})
	}
	return mix
}

func (mix mixture) moments() (mean, sd float64) {
	var square float64
	for _, d := range mix {
		mean, square = mean+d.Mu/float64(len(mix)), square+(d.Mu*d.Mu+d.Sigma*d.Sigma)/float64(len(mix))
	}
	return mean, math.Sqrt(square - mean*mean)
}

func (mix mixture) cdf(x float64) (p float64) {
	for _, d := range mix {
		p += d.CDF(x) / float64(len(mix))
	}
	return p
}

func (mix mixture) assertIs(t *testing.T, s smc.Summary, levels ...float64) {
	t.Helper()
	mean, sd := mix.moments()
	assert.InDelta(t, mean, s.Mean, 1e-9)
	assert.InDelta(t, sd, s.SD, 1e-9)
	// Of the 2,000 points behind a quantile, each member's count below it is rounded up or down.
	for k, level := range levels {
		testkit.WithinSE(t, level, mix.cdf(s.Quantiles[k]), 0.5*math.Sqrt(float64(len(mix)))/2000, "level of a quantile")
	}
}

func TestDrawsGiveTheExactMixtureOfKalmanFilters(t *testing.T) {
	m, y := driftModel(t, 50), driftData
	rows, result := estimates(t, m, columnText(y), run.Options{Forecast: 12, Check: true})
	require.Equal(t, 50, result.Draws)
	for i, e := range rows {
		kalmanMixture(m, y[:i+1], i, false).assertIs(t, e.State[0], 0.05, 0.5, 0.95)
		predicted := kalmanMixture(m, y[:i], i, true)
		mean, sd := predicted.moments()
		assert.InDelta(t, predicted.cdf(y[i]), e.Checks[0].PIT, 1e-9)
		assert.InDelta(t, (y[i]-mean)/sd, e.Checks[0].Z, 1e-9)
	}
	for k, f := range result.Forecast {
		kalmanMixture(m, y, len(y)+k, false).assertIs(t, f.State[0], 0.05, 0.5, 0.95)
		kalmanMixture(m, y, len(y)+k, true).assertIs(t, f.Measurement[0], 0.05, 0.5, 0.95)
		kalmanMixture(m, y, len(y)+k, true).assertIs(t, f.Inner.Measurement[0], 0.25, 0.75)
	}

	_, point := estimates(t, m, columnText(y), run.Options{Forecast: 12, Draws: run.NoDraws})
	assert.Zero(t, point.Draws)
	assert.Equal(t, point.LogLikelihood, result.LogLikelihood)
	assert.Less(t, point.Forecast[11].State[0].SD, result.Forecast[11].State[0].SD/2)
}

func TestDrawsGiveTheExactMixtureOfKalmanSmoothers(t *testing.T) {
	m, y := driftModel(t, 50), slices.Clone(driftData)
	y[4] = 500
	text := columnText(y)
	y[4] = math.NaN() // as the gate has it
	for lag, smoothing := range map[int]*run.Smoothing{len(y): {}, 2: {Lag: new(2)}} {
		rows, result := estimates(t, m, text, run.Options{Smooth: smoothing, Forecast: 1, Settings: run.Settings{Gate: 5}})
		require.Len(t, rows, len(y))
		for i, e := range rows {
			kalmanMixture(m, y[:min(i+lag+1, len(y))], i, false).assertIs(t, e.State[0], 0.05, 0.5, 0.95)
		}
		kalmanMixture(m, y, len(y), false).assertIs(t, result.Forecast[0].State[0])
	}
}

func TestThinnedDrawsAndParticlesEstimateThatMixture(t *testing.T) {
	m, got := driftModel(t, 300), map[string][]float64{}
	smoothed, ahead := kalmanMixture(m, driftData, 2, false), kalmanMixture(m, driftData, len(driftData)+4, true)
	for seed := range uint64(30) {
		o := run.Options{Settings: run.Settings{Seed: seed, Particles: 1000, Proposal: run.Bootstrap}, Draws: 20, Forecast: 5, Smooth: &run.Smoothing{}}
		rows, result := estimates(t, m, columnText(driftData), o)
		for name, s := range map[string]smc.Summary{"smoothed": rows[2].State[0], "ahead": result.Forecast[4].Measurement[0]} {
			got[name+" mean"], got[name+" square"] = append(got[name+" mean"], s.Mean), append(got[name+" square"], s.Mean*s.Mean+s.SD*s.SD)
		}
	}
	for name, mix := range map[string]mixture{"smoothed": smoothed, "ahead": ahead} {
		mean, sd := mix.moments()
		testkit.MeanIs(t, mean, got[name+" mean"], name+" mean")
		testkit.MeanIs(t, mean*mean+sd*sd, got[name+" square"], name+" mean square")
	}
}

func TestAnglesMixOnTheCircle(t *testing.T) {
	m := withDraws(t, "param a = 0\ninit { x ~ wrapped_normal(a, 0.1) }\nstep { x ~ wrapped_normal(a, 0.1) }\nobserve { y ~ normal(0, 1) }",
		map[string][]float64{"a": {3, -2.9}})
	_, result := estimates(t, m, columnText([]float64{0}), run.Options{})
	s, half, se := result.State[0], math.Pi-2.95, 0.1/math.Sqrt(20_000)
	testkit.WithinSE(t, half-2.9-2*half, s.Mean, se, "mean")
	testkit.WithinSE(t, math.Sqrt(0.01-2*math.Log(math.Cos(half))), s.SD, se, "sd")
	assert.InDelta(t, s.Mean, s.Quantiles[0], 0.5)
	assert.InDelta(t, s.Mean, s.Quantiles[2], 0.5)
}

func TestTheTiesOfACountAreSplitOnce(t *testing.T) {
	m := withDraws(t, "param rate = 1\ninit { x = 0 }\nstep { x = x }\nobserve { y ~ poisson(rate + x) }",
		map[string][]float64{"rate": {0.1, 0.2, 0.4, 0.9}})
	zero := (math.Exp(-0.1) + math.Exp(-0.2) + math.Exp(-0.4) + math.Exp(-0.9)) / 4
	rows, _ := estimates(t, m, columnText(make([]float64, 200)), run.Options{Check: true, Settings: run.Settings{Particles: 1000}})
	var pits, squares []float64
	for _, e := range rows {
		pit := e.Checks[0].PIT
		pits, squares = append(pits, pit), append(squares, (pit-zero/2)*(pit-zero/2))
	}
	testkit.MeanIs(t, zero/2, pits, "PIT of a zero")
	testkit.MeanIs(t, zero*zero/12, squares, "its variance")
}

func TestEachSeriesAveragesOverTheDraws(t *testing.T) {
	m, text := driftModel(t, 10), "site,t,y\n"
	data := map[string][]float64{"a": driftData[:3], "b": driftData[3:], "c": driftData[1:5]}
	for _, key := range []string{"a", "b", "c"} {
		for i, y := range data[key] {
			text += fmt.Sprintf("%s,%d,%v\n", key, i, y)
		}
	}
	_, result := estimates(t, m, text, run.Options{Rows: series.Options{By: "site"}, Forecast: 1, Settings: run.Settings{Workers: 1}})
	require.Len(t, result.Groups, 3)
	for _, g := range result.Groups {
		kalmanMixture(m, data[g.Group], len(data[g.Group]), true).assertIs(t, g.Forecast[0].Measurement[0], 0.05, 0.5, 0.95)
	}
}

func TestACheckpointHoldsEveryDraw(t *testing.T) {
	m := driftModel(t, 30)
	o := run.Options{Settings: run.Settings{Particles: 200, Proposal: run.Bootstrap, Workers: 1}, Draws: 7, Forecast: 2, Check: true}
	want, whole := estimates(t, m, columnText(driftData), o)
	o.Checkpoint, o.Workers = filepath.Join(t.TempDir(), "run.ckpt"), 3
	first, _ := estimates(t, m, columnText(driftData[:5]), o)

	refusal := func(m *catalog.Model, draws int) error {
		o := o
		o.Draws = draws
		_, err := run.Filter(t.Context(), m, tableOfText(t, columnText(driftData)), o)
		return err
	}
	other := m.Clone()
	require.NoError(t, other.SetDraws("noise", slices.Repeat([]float64{1}, 30)))
	assert.ErrorContains(t, refusal(other, 0), "needs the same --params")
	assert.ErrorContains(t, refusal(m, 8), "made with --draws 7")
	assert.ErrorContains(t, refusal(m, run.NoDraws), "made with --draws 7")

	o.Draws = 0
	rest, resumed := estimates(t, m, columnText(driftData), o)
	assert.Equal(t, want, append(first, rest...))
	assert.Equal(t, fmt.Sprint(whole.Forecast), fmt.Sprint(resumed.Forecast)) // Their rows hold NaN.
}

func TestADrawThatTheModelRefusesIsNamed(t *testing.T) {
	m := withDraws(t, driftText, map[string][]float64{"noise": {3, -1}})
	_, err := run.Filter(t.Context(), m, tableOfText(t, columnText(driftData)), run.Options{})
	assert.ErrorContains(t, err, "at draw 2 of the parameters (noise=-1)")
}

func TestDrawsThatCannotExplainARowSpoilTheVerdict(t *testing.T) {
	m := withDraws(t, "param top = 1\ninit { x ~ uniform(0, 1) }\nstep { x ~ uniform(0, 1) }\nobserve { y ~ uniform(0, top + x) }",
		map[string][]float64{"top": {1, 1, 100}})
	_, result := estimates(t, m, columnText([]float64{0.5, 5}), run.Options{Settings: run.Settings{Particles: 500}})
	assert.Equal(t, 3, result.Verdict.From)
	assert.Contains(t, result.Verdict.Why, "2 of the 3 draws")
}

func TestReplicatesTakeTheDrawsAndPairUpAcrossScenarios(t *testing.T) {
	const n = 600
	m := driftModel(t, 50)
	s, err := run.Simulate(t.Context(), m, run.Simulation{Steps: 9, Replicates: n, Out: run.Output{Writer: new(strings.Builder)}})
	require.NoError(t, err)
	mean, sd := kalmanMixture(m, nil, 8, true).moments()
	testkit.WithinSE(t, mean, s.Measurement[0].Mean, sd/math.Sqrt(n), "mean")
	testkit.WithinSE(t, sd, s.Measurement[0].SD, sd/math.Sqrt(2*n), "sd")

	dosed := withDraws(t, "param effect = 1\ninput dose\ninit { x ~ normal(0, 1) }\nstep { x ~ normal(x + effect*dose, 1) }\nobserve { y ~ normal(x, 1) }",
		map[string][]float64{"effect": {1, 2, 6}})
	lasts := func(inputs string) (y []float64) {
		var out strings.Builder
		_, err := run.Simulate(t.Context(), dosed, run.Simulation{Replicates: 3, Inputs: tableOfText(t, inputs), Out: run.Output{Writer: &out}})
		require.NoError(t, err)
		lines := strings.Split(out.String(), "\n")
		require.Equal(t, "replicate,t,y,dose,true_x", lines[0])
		y = make([]float64, 3)
		for i := range y {
			_, err := fmt.Sscanf(lines[3*i+3], fmt.Sprintf("%d,2,%%g,", i+1), &y[i])
			require.NoError(t, err)
		}
		return y
	}
	gains := lasts("t,dose\n0,0\n1,4\n2,6\n")
	for i, untreated := range lasts("t,dose\n0,0\n1,0\n2,0\n") {
		gains[i] -= untreated
	}
	slices.Sort(gains)
	assert.InDeltaSlice(t, []float64{10, 20, 60}, gains, 1e-9)
}
