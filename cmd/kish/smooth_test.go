package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/testkit"
)

// overSeeds runs a command with --json many times, and returns how to get each run's value of a key.
func overSeeds(t *testing.T, runs int, args []string) func(path string) []float64 {
	summaries := make([]string, runs)
	for seed := range summaries {
		summaries[seed] = succeed(t, "", slices.Concat(args, []string{"--seed", fmt.Sprint(seed)})...)
	}
	return func(path string) (values []float64) {
		for _, summary := range summaries {
			values = append(values, numberAt(t, summary, path))
		}
		return values
	}
}

func onTheNile(t *testing.T, command string, flags ...string) []string {
	return slices.Concat([]string{command, "local-level", testkit.Path(t, "nile.csv")}, paramFlags(t, "nile", localLevelParams), flags)
}

func TestSmoothTableMatchesTheKalmanSmoother(t *testing.T) {
	mean, sd := testkit.Column(t, "nile-exact.csv", "smoothed_mean"), testkit.Column(t, "nile-exact.csv", "smoothed_sd")
	rows := []int{0, 1, 27, 50, 98, 99} // The filter is furthest from the smoother at 27.
	for _, method := range []string{"--paths=500", "--lag=20", "--method=ancestral"} {
		means, variances := map[int][]float64{}, map[int][]float64{}
		for seed := range 24 {
			table := succeed(t, "", onTheNile(t, "smooth", method, "--proposal=bootstrap", "-n", "3000", "-o", "-", "--seed", fmt.Sprint(seed))...)
			gotMean, gotSD := columnOf(t, table, "level_mean"), columnOf(t, table, "level_sd")
			for _, i := range rows {
				means[i] = append(means[i], gotMean[i])
				variances[i] = append(variances[i], gotSD[i]*gotSD[i]+(gotMean[i]-mean[i])*(gotMean[i]-mean[i]))
			}
		}
		for _, i := range rows {
			testkit.MeanIs(t, mean[i], means[i], fmt.Sprint(method, " mean at row ", i))
			testkit.MeanIs(t, sd[i]*sd[i], variances[i], fmt.Sprint(method, " variance at row ", i))
		}
	}
}

func TestALagOfZeroIsTheFilter(t *testing.T) {
	filtered := succeed(t, "", onTheNile(t, "filter", "-n", "100", "-o", "-")...)
	smoothed := succeed(t, "", onTheNile(t, "smooth", "-n", "100", "-o", "-", "--lag", "0")...)
	for _, name := range []string{"year", "ess", "loglik", "level_mean", "level_sd"} {
		assert.InEpsilonSlice(t, columnOf(t, filtered, name), columnOf(t, smoothed, name), 1e-9, name)
	}
}

func TestALagAnswersAStreamThatManyRowsLate(t *testing.T) {
	c := converse(t, "smooth", "sv", "-", "--lag", "2", "-o", "-", "-n", "50")
	assert.Regexp(t, `^10,`, c.ask(t, "t,y\n10,1\n11,-1\n12,1\n", 2))
	assert.Regexp(t, `^11,`, c.ask(t, "13,1\n", 1))
	c.in.Close()
	for _, want := range []string{"12,", "13,"} {
		assert.True(t, c.lines.Scan() && strings.HasPrefix(c.lines.Text(), want), want)
	}
	assert.Zero(t, <-c.status)
}

func TestForecastMatchesTheReference(t *testing.T) {
	draws := overSeeds(t, 24, onTheNile(t, "filter", "--forecast", "10", "--json", "--proposal=bootstrap", "-n", "3000"))
	want := func(key string) float64 { return testkit.Value(t, "nile", "forecast", key) }
	const z95 = 1.6448536
	for path, value := range map[string]float64{
		"state.level.mean": want("mean"), "state.level.sd": want("state_sd"), "state.level.q05": want("mean") - z95*want("state_sd"),
		"obs.y.mean": want("mean"), "obs.y.sd": want("obs_sd"), "obs.y.q95": want("mean") + z95*want("obs_sd"),
	} {
		testkit.MeanIs(t, value, draws("forecast.9."+path), path)
	}
}

func TestAGatedRowIsAMissingRow(t *testing.T) {
	track := func(fix string, flags ...string) string {
		return succeed(t, "t,x,y\n0,0,0\n1,1,1\n2,"+fix+"\n3,3,3\n", append([]string{"filter", "cv", "-", "-o", "-", "-n", "500"}, flags...)...)
	}
	gated, missing := track("900,2", "--gate", "5"), track(",")
	assert.Equal(t, []float64{0, 0, 1, 0}, columnOf(t, gated, "gated"))
	for _, name := range []string{"x_mean", "y_sd", "loglik"} {
		assert.Equal(t, columnOf(t, missing, name), columnOf(t, gated, name), name)
	}
	assert.Greater(t, columnOf(t, track("900,2"), "x_mean")[2], 400.0, "without a gate the track follows it")
}
