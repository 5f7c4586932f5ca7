package plots

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/smc"
)

func smallRun() Run {
	return Run{
		Time: []float64{0, year, 2 * year, 3 * year, 4 * year}, TimeAxis: Axis{Dates: true}, Forecast: 2,
		ESS: []float64{200, 40, 160}, Resampled: []bool{false, true, false}, Particles: 200, Threshold: 0.5,
		States: []State{{Name: "level", Mean: []float64{1, 2, 3, 3, 3}, Q05: []float64{0, 1, 2, 1, 0}, Q95: []float64{2, 3, 4, 5, 6}, Data: []float64{1, 4, 3}}},
	}
}

func TestFilterPutsStatesAndESSOnOneAxis(t *testing.T) {
	figure := Filter(smallRun())
	texts := textsOf(t, figure)
	assert.Subset(t, texts, []string{"level", "data", "mean", "90% interval", "forecast", "threshold", "resampled", "50%", "1972"})
	assert.Len(t, slices.DeleteFunc(texts, func(s string) bool { return s != "1972" }), 1)

	picture := render(t, figure)
	states, ess := picture.page.rows[0][0], picture.page.rows[1][0]
	assert.Equal(t, states.x, ess.x)
	assert.Equal(t, states.frame.Min.X, ess.frame.Min.X)
	assert.True(t, picture.colored(0, 3.9*year, 5.5), "the forecast's band")
	assert.True(t, picture.colored(1, year, 0.2), "ESS as a share")
	assert.True(t, picture.colored(1, year, -0.05), "the resampling mark")
	assert.False(t, picture.colored(1, 2*year, -0.05))
}

func TestOverlaidRunsSharePanelsByName(t *testing.T) {
	a, b := smallRun(), smallRun()
	a.Name = "guided"
	b.States = append([]State{{Name: "slope", Mean: []float64{1}}}, b.States...)
	figure := Filter(a, b)
	assert.Len(t, figure.Panels, 3)
	assert.Subset(t, textsOf(t, figure), []string{"guided", "run 2", "level", "slope"})
}

func TestWideStatesAreCutShortOpenly(t *testing.T) {
	var run Run
	for k := range 30 {
		run.States = append(run.States, State{Name: fmt.Sprint("x", k), Mean: []float64{1, 2}})
	}
	assert.Contains(t, textsOf(t, Filter(run)), "The first 12 of 30 panels")
}

func TestALongArrayHasOnePanelAndOneKey(t *testing.T) {
	run := smallRun()
	run.States = slices.Repeat(run.States, 13)
	for k := range run.States {
		run.States[k].Name = fmt.Sprintf("S[%d]", k+1)
	}
	figure := States(run)
	assert.Len(t, figure.Panels, 1)
	assert.Len(t, slices.DeleteFunc(textsOf(t, figure), func(s string) bool { return s != "forecast" }), 1)
}

func TestOneCollapseShowsAmongManyRows(t *testing.T) {
	run := Run{Particles: 1000, ESS: make([]float64, 100_000)}
	for i := range run.ESS {
		run.ESS[i] = 1000 - 100*float64(i%6)
	}
	run.ESS[54_321] = 1
	picture := render(t, ESS(run))
	assert.True(t, picture.colored(0, 54_321, 0.01))
	assert.False(t, picture.colored(0, 50_000, 0.3))
}

func TestAnAngleBreaksWhereItWraps(t *testing.T) {
	picture := render(t, States(Run{States: []State{{Angle: true, Mean: []float64{2, 3.1, -3.1, -2}}}}))
	assert.True(t, picture.colored(0, 0.5, 2.55))
	assert.False(t, picture.colored(0, 1.5, 0))
}

func TestPIT(t *testing.T) {
	low, high := chanceRange(100, 0.1) // The 2.5% and 97.5% points of Binomial(100, 0.1) are 5 and 16.
	assert.InDeltaSlice(t, []float64{0.5, 1.6}, []float64{low, high}, 1e-12)

	histogram := PIT(smc.PITHistogram{0: 2, 4: 1, 9: 1}).Panels[0].Layers[1].(Histogram)
	_, density, _, err := histogram.bin()
	require.NoError(t, err)
	assert.InDeltaSlice(t, []float64{5, 0, 0, 0, 2.5, 0, 0, 0, 0, 2.5}, density, 1e-12)
	assert.Contains(t, textsOf(t, PIT(smc.PITHistogram{})), "density")
}
