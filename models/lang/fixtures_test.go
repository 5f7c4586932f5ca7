package lang_test

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
)

func compile(t testing.TB, text string) *lang.Model {
	t.Helper()
	m, err := lang.Compile("m.kish", text)
	require.NoError(t, err)
	return m
}

func exampleText(t testing.TB, name string) string {
	t.Helper()
	text, err := fs.ReadFile(lang.Examples(), name+".kish")
	require.NoError(t, err)
	return string(text)
}

var exampleNames = []string{"local-level", "sv", "growth", "cv", "bearings", "sir", "sv-t", "ricker", "seir"}

var laterNames = []string{"measles", "cholera", "blowflies", "structural", "seir-age", "nowcast", "sv-leverage"}

// A referenceCase is an entry of data/reference.json.
type referenceCase struct {
	name, model, time string
	columns           []string
	params            []string // those that differ from the defaults
}

var (
	levelParams = []string{"x0", "x0_sd", "level_sd", "obs_sd"}
	planeParams = []string{"q", "obs_sd", "x0", "y0", "vx0", "vy0", "pos_sd", "vel_sd"}

	nile     = referenceCase{"nile", "local-level", "year", []string{"flow"}, levelParams}
	nileGaps = referenceCase{"nile-gaps", "local-level", "year", []string{"flow"}, levelParams}
	dax      = referenceCase{"dax", "sv", "day", []string{"return"}, nil}
	growth   = referenceCase{"growth", "growth", "t", []string{"y"}, nil}
	track    = referenceCase{"track", "cv", "t", []string{"x", "y"}, planeParams}
	bearings = referenceCase{"bearings", "bearings", "t", []string{"bearing", "sensor_x", "sensor_y"}, planeParams}
	flu      = referenceCase{"flu", "sir", "day", []string{"in_bed"}, []string{"substeps"}}
)

func (c referenceCase) load(t testing.TB) (*lang.Model, []lang.Row) {
	t.Helper()
	values := map[string]float64{}
	for _, name := range c.params {
		values[name] = testkit.Value(t, c.name, "params", name)
	}
	m, err := compile(t, exampleText(t, c.model)).With(values)
	require.NoError(t, err)
	var columns [][]float64
	for _, name := range c.columns {
		columns = append(columns, testkit.Column(t, c.name+".csv", name))
	}
	rows, times := lang.Rows(columns...), testkit.Column(t, c.name+".csv", c.time)
	for i := range rows {
		rows[i].Time, rows[i].DT = times[i], times[i]-times[max(i-1, 0)]
	}
	return m, rows
}

// filter samples the whole state, so that the model's own draws and densities are what is tested.
func filter(t testing.TB, m *lang.Model, rows []lang.Row, particles int, options ...smc.Option) *smc.Filter[float64, lang.Row] {
	t.Helper()
	f, err := smc.New(m, particles, append(options, smc.WithBootstrap())...)
	require.NoError(t, err)
	_, err = f.Run(t.Context(), rows)
	require.NoError(t, err)
	return f
}

// failure returns the first error from compiling a model or running it.
func failure(t testing.TB, text string, rows []lang.Row) error {
	m, err := lang.Compile("m.kish", text)
	if err != nil {
		return err
	}
	f, err := smc.New(m, 20)
	if err != nil {
		return err
	}
	_, err = f.Run(t.Context(), rows)
	return err
}
