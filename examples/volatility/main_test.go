package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/plots"
)

func TestAShockHalvesInTheDaysPrinted(t *testing.T) {
	text := testkit.Draws(t, main, "-days", "300", "-warmup", "200", "-iterations", "20")
	assert.Regexp(t, `(?s)fitting 300 returns.*sigma +\d\.\d{3} ± .*warning:`, text)
	rho, days := testkit.Number(t, text, "\nrho"), testkit.Number(t, text, "halves in")
	require.Greater(t, days, 2.0, "or rounding would hide a wrong figure")
	// A shock is rho^k of itself after k days. Both figures are rounded.
	assert.Greater(t, math.Pow(rho+0.0005, days-0.5), 0.5)
	assert.Less(t, math.Pow(rho-0.0005, days+0.5), 0.5)
}

func TestTheBandIsTwiceTheFilteredVolatility(t *testing.T) {
	chart, err := drawVolatility(models.DefaultSV(), data.DAX())
	require.NoError(t, err)
	band, last := chart.Layers[0].(plots.Band), len(data.DAX())-1
	// The log variance is close to normal, so the volatility is lognormal. At least a tenth
	// of the 10,000 particles are effective.
	mean, sd := testkit.Value(t, "dax", "last_filtered_mean", "logvar")/2, testkit.Value(t, "dax", "last_filtered_sd", "logvar")/2
	want := 2 * math.Exp(mean+sd*sd/2)
	testkit.WithinSE(t, want, band.High[last], want*sd/math.Sqrt(1000), "top of the band")
	assert.Equal(t, -band.High[last], band.Low[last])
}
