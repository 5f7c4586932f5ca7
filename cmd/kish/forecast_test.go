package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
)

// With the drift in its state the model is linear and Gaussian, and its forecast is exact.
func TestAForecastCarriesTheUncertaintyOfTheParameters(t *testing.T) {
	t.Chdir(t.TempDir())
	const rest = "step { level ~ normal(level + drift, 1) }\nobserve { y ~ normal(level, 0.5) }\n"
	writeText(t, "fitted.kish", "param drift = 0 ~ normal(0, 1)\ninit { level ~ normal(10, 2) }\n"+rest)
	writeText(t, "exact.kish", "init { level ~ normal(10, 2); drift ~ normal(0, 1) }\n"+rest)
	writeText(t, "y.csv", "t,y\n0,9.4\n1,11.2\n2,10.8\n3,12.9\n4,13.1\n5,12.6\n6,14.8\n")
	const last = "forecast.29.obs.y."
	exact := commandLine(t, "filter exact.kish y.csv --forecast 30 --json")
	fitted := commandLine(t, "fit fitted.kish y.csv --forecast 30 --json --plot fan.svg --forecast-out ahead.csv")
	sd := numberAt(t, exact, last+"sd")
	draws := math.Min(numberAt(t, fitted, "params.drift.ess"), 1000)
	testkit.WithinSE(t, numberAt(t, exact, last+"mean"), numberAt(t, fitted, last+"mean"), sd/math.Sqrt(draws), "mean")
	testkit.WithinSE(t, sd, numberAt(t, fitted, last+"sd"), sd/math.Sqrt(2*draws), "sd")
	assert.Regexp(t, fmt.Sprintf(`\n36,.*,30,[^,]+,%v,`, numberAt(t, fitted, last+"sd")), fileText(t, "ahead.csv"))
	assert.Contains(t, fileText(t, "fan.svg"), "50% and 90% intervals")

	writeText(t, "fit.json", fitted)
	filtered := commandLine(t, "filter fitted.kish y.csv --params fit.json --forecast 30 --json")
	assert.Equal(t, numberAt(t, fitted, last+"q95"), numberAt(t, filtered, last+"q95"), "one command or two")
	for _, flags := range []string{"--draws 0", "-p drift=0.7"} {
		point := commandLine(t, "filter fitted.kish y.csv --params fit.json --forecast 30 --json %s", flags)
		assert.Less(t, numberAt(t, point, last+"sd"), sd/2, flags)
	}
}

func TestEachVersionOfAFitOpens(t *testing.T) {
	enterStored(t)
	for file, draws := range map[string]int{"fit-pmmh.json": 0, "fit-if2.json": 0, "fit-v2.json": 20} {
		var summary struct {
			Draws    int
			Warnings []string
		}
		require.NoError(t, json.Unmarshal([]byte(commandLine(t, "filter sv sv.csv -n 100 --params %s --json", file)), &summary))
		assert.Equal(t, draws, summary.Draws, file)
		assert.Equal(t, draws == 0, strings.Contains(strings.Join(summary.Warnings, " "), "leave out the uncertainty of the parameters"), file)
	}
}
