package lang_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/weighted"
)

func TestTheQuantilesOfAReportAreThoseOfItsValues(t *testing.T) {
	const text = `version 2
param up = 3
param down = -2
init { x ~ normal(0, 1); z ~ normal(1, 2); k ~ poisson(4); u ~ uniform(0, 9); turn = wrap(u) }
observe { y ~ normal(x + z, 2) }
report r = `
	levels := []float64{0.05, 0.5, 0.9}
	for report, risesWith := range map[string]int{
		"exp(x/2)": 0, "up*exp(z) - 1": 1, "inv_logit(down + z/up)": 1, "k*2": 2, "x": 0,
		"exp(down*x)": -1, "1 - x": -1, "up/exp(x)": -1, "x/down": -1, "x + z": -1, "x*x": -1, "abs(x)": -1, "2*turn": -1, "exp(up)": -1,
	} {
		m := compile(t, text+report)
		k := len(m.Components()) - 1
		assert.Equal(t, risesWith, m.RisesWith(k), report)
		f := filter(t, m, lang.Rows([]float64{1}), 3000)
		snapshot := f.Snapshot()
		want := weighted.Quantiles(nil, snapshot.Column(nil, k), snapshot.Weights, levels...)
		for _, got := range [][]smc.Summary{f.Summarize(nil, levels...), snapshot.Summarize(nil, levels...)} {
			assert.InDeltaSlice(t, want, got[k].Quantiles, 1e-12, report)
		}
	}
}

func TestARisingReportOfAnExactModelIsExact(t *testing.T) {
	m := compile(t, "version 2\ninit { x ~ normal(1, 3) }\nobserve { y ~ normal(x, 1) }\nreport r = exp(x)")
	f, err := smc.New(m, 10)
	require.NoError(t, err)
	_, err = f.Step(lang.Row{})
	require.NoError(t, err)
	for _, got := range [][]smc.Summary{f.Summarize(nil, 0.5), f.Snapshot().Summarize(nil, 0.5)} {
		assert.InEpsilon(t, math.Exp(5.5), got[1].Mean, 1e-12)
		assert.InEpsilon(t, math.Exp(5.5)*math.Sqrt(math.Expm1(9)), got[1].SD, 1e-12)
		assert.InEpsilon(t, math.E, got[1].Quantiles[0], 1e-12)
	}
}

func TestAReportedAngleIsAveragedOnTheCircle(t *testing.T) {
	const text = `version 2
init { vx = -5; vy ~ normal(0, 0.05); z ~ normal(pi, 0.01); a = wrap(z) }
observe { y ~ normal(vy, 1) }
report r = `
	for report, turn := range map[string]float64{"atan2(vy, vx)": 2 * math.Pi, "a": 2 * math.Pi, "mod(vy, 360)": 360} {
		summaries := filter(t, compile(t, text+report), []lang.Row{{}}, 100).Summarize(nil)
		got, want := summaries[len(summaries)-1], map[bool]float64{true: math.Pi}[turn < 7]
		assert.InDelta(t, 0, math.Remainder(got.Mean-want, turn), 4*0.05/10, report)
	}
}

type squaredReport struct{ *lang.Model }

func (m squaredReport) Column(dst, x []float64, k int) {
	for i, v := range x {
		dst[i] = []float64{v, v * v}[k]
	}
}

func TestAReplacedColumnHasItsOwnQuantiles(t *testing.T) {
	m := compile(t, "version 2\ninit { x ~ normal(0, 1) }\nobserve { y ~ normal(x, 1) }\nreport r = 2*x")
	f, err := smc.New(squaredReport{m}, 100)
	require.NoError(t, err)
	_, err = f.Step(lang.Row{})
	require.NoError(t, err)
	assert.Positive(t, f.Summarize(nil, 0.05)[1].Quantiles[0])
}
