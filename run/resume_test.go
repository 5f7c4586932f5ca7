package run_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc/random"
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
