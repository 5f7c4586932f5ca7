package main

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
)

// succeed runs the command, and returns its standard output.
func succeed(t testing.TB, stdin string, args ...string) string {
	t.Helper()
	stdout, stderr, status := runKish(t, stdin, args...)
	require.Zero(t, status, stderr)
	return stdout
}

func numberAt(t testing.TB, text, path string) float64 {
	t.Helper()
	v, err := jsonNumber(text, path)
	require.NoError(t, err)
	return v
}

func fileText(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func writeText(t testing.TB, path, text string) string {
	t.Helper()
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

// columnOf returns a column of numbers from a table that the command wrote.
func columnOf(t testing.TB, text, name string) []float64 {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	require.Contains(t, rows[0], name)
	values := make([]float64, len(rows)-1)
	for i, row := range rows[1:] {
		values[i], err = strconv.ParseFloat(row[slices.Index(rows[0], name)], 64)
		require.NoError(t, err)
	}
	return values
}

// paramFlags spells a case of reference.json as -p flags.
func paramFlags(t testing.TB, reference, names string) (flags []string) {
	for name := range strings.FieldsSeq(names) {
		flags = append(flags, "-p", fmt.Sprint(name, "=", testkit.Value(t, reference, "params", name)))
	}
	return flags
}

const localLevelParams = "x0 x0_sd level_sd obs_sd"

func TestFilterMatchesTheReferenceLogLikelihoods(t *testing.T) {
	const trackParams = "q obs_sd x0 y0 vx0 vy0 pos_sd vel_sd"
	for _, c := range []struct {
		name, model, params string
		particles           float64
	}{
		{"nile", "local-level", localLevelParams, 2e4},
		{"nile-gaps", "local-level", localLevelParams, 2e4},
		{"dax", "sv", "", 1e5},
		{"growth", "growth", "", 2e4},
		{"track", "cv", trackParams, 2e4},
		{"bearings", "bearings", trackParams, 2e4},
		{"flu", "sir", "substeps", 1e4},
		{"gps", "cv", trackParams, 1e5},
	} {
		t.Run(c.name, func(t *testing.T) {
			args := []string{"filter", c.model, testkit.Path(t, c.name+".csv"), "--json", "-n", fmt.Sprint(c.particles)}
			got := numberAt(t, succeed(t, "", append(args, paramFlags(t, c.name, c.params)...)...), "loglik")
			sd := testkit.Value(t, c.name, "loglik_sd_1e5") * math.Sqrt(1e5/c.particles)
			testkit.WithinSE(t, testkit.Value(t, c.name, "loglik")-sd*sd/2, got, sd, "loglik")
		})
	}
}

func TestFilterTableMatchesTheKalmanFilter(t *testing.T) {
	const runs = 40
	args := append([]string{"filter", "local-level", testkit.Path(t, "nile.csv"), "-n", "4000", "-o", "-", "--proposal", "bootstrap"}, paramFlags(t, "nile", localLevelParams)...)
	mean, sd := testkit.Column(t, "nile-exact.csv", "filtered_mean"), testkit.Column(t, "nile-exact.csv", "filtered_sd")
	const z95 = 1.6448536
	// Each column is mean + z·sd at every row, but for level_sd.
	zs := map[string]float64{"level_mean": 0, "level_q05": -z95, "level_q50": 0, "level_q95": z95, "level_sd": 1}
	rows := []int{0, 20, 99}
	draws := map[string][]float64{}
	for seed := range runs {
		table := succeed(t, "", append(args, "--seed", fmt.Sprint(seed))...)
		require.Equal(t, testkit.Column(t, "nile.csv", "year"), columnOf(t, table, "year"))
		for name := range zs {
			column := columnOf(t, table, name)
			for _, i := range rows {
				draws[fmt.Sprint(name, i)] = append(draws[fmt.Sprint(name, i)], column[i])
			}
		}
	}
	for name, z := range zs {
		for _, i := range rows {
			want := mean[i] + z*sd[i]
			if name == "level_sd" {
				want = sd[i]
			}
			testkit.MeanIs(t, want, draws[fmt.Sprint(name, i)], fmt.Sprint(name, " at row ", i))
		}
	}
}

func TestSummaryAgreesWithTheTable(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.csv")
	result := succeed(t, "", "filter", "growth", testkit.Path(t, "growth.csv"), "-n", "500", "-o", path, "--json")
	table := fileText(t, path)
	ess, resampled, means := columnOf(t, table, "ess"), columnOf(t, table, "resampled"), columnOf(t, table, "x_mean")
	want := map[string]float64{"ess.min": slices.Min(ess), "state.x.mean": means[99], "steps": 100, "particles": 500}
	for i, truth := range testkit.Column(t, "growth.csv", "true_x") {
		assert.Equal(t, ess[i] < 250, resampled[i] == 1)
		want["ess.mean"] += ess[i] / 100
		want["resamples"] += resampled[i]
		want["rmse.x"] += (means[i] - truth) * (means[i] - truth) / 100
	}
	want["rmse.x"] = math.Sqrt(want["rmse.x"])
	for _, increment := range columnOf(t, table, "loglik") {
		want["loglik"] += increment
	}
	for key, v := range want {
		assert.InEpsilon(t, v, numberAt(t, result, key), 1e-12, key)
	}
}

func TestReplicatesGiveTheMonteCarloError(t *testing.T) {
	const replicates, particles = 64, 2000
	args := []string{"filter", "local-level", testkit.Path(t, "nile.csv"), "--json", "-n", fmt.Sprint(particles), "--replicates", fmt.Sprint(replicates), "--proposal", "bootstrap"}
	result := succeed(t, "", append(args, paramFlags(t, "nile", localLevelParams)...)...)
	se := numberAt(t, result, "loglik_se")
	testkit.WithinSE(t, testkit.Value(t, "nile", "loglik"), numberAt(t, result, "loglik"), se, "loglik")
	// The log of an sd from n runs has a variance of about 1/2n, here and in the reference.
	want := testkit.Value(t, "nile", "loglik_sd_1e5") * math.Sqrt(1e5/particles/replicates)
	testkit.WithinSE(t, math.Log(want), math.Log(se), math.Sqrt(0.5/replicates+0.5/testkit.Value(t, "nile", "repeats_1e5")), "log of loglik_se")
}

func TestEverySpellingOfAFileGivesOneResult(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.csv")
	loglik := func(text, flags string) float64 {
		args := append([]string{"filter", "cv", writeText(t, path, text), "-n", "50", "--json"}, strings.Fields(flags)...)
		return numberAt(t, succeed(t, "", args...), "loglik")
	}
	want := loglik("t,x,y\n0,1,2\n2,1.5,\n3,2,3\n", "")
	for _, c := range [][2]string{
		{"Note, Y (m) ,TIME,X (m)\na,2,0,1\nb,NA,2,1.5\nc,3,3,2\n", ""},
		{"\"\",\"t\",\"x\",\"y\"\n\"1\",0,1,2\n\"2\",2,1.5,NA\n\"3\",3,2,3\n", ""},
		{"when;x;y\n30.01.2020;1;2\n01.02.2020;1,5;\n02.02.2020;2;3\n", ""},
		{"date,x,y\n20200130,1,2\n20200201,1.5,\n20200202,2,3\n", ""},
		{"date,x,y\n03/04/2020,1,2\n05/04/2020,1.5,\n06/04/2020,2,3\n", "--date-order dmy"},
		{"date,time,x,y\n2020-01-31,23:59:59,1,2\n2020-02-01,00:00:01,1.5,\n2020-02-01,00:00:02,2,3\n", ""},
		{"time,x,y\n10:00,1,2\n10:02,1.5,\n10:03,2,3\n", "--time-unit minutes"},
		{"time,x,y\n1700000000000000001,1,2\n1700000002000000001,1.5,\n1700000003000000001,2,3\n", "--time-unit ns"},
		{"t,x,y\n3,2,3\n2,1.5,\n0,1,2\n", "--reverse"},
		{"s,Ho\u0308he,b\n0,1,2\n2,1.5,\n3,2,3\n", "--time s --column x=h\u00f6he --column y=b"},
		{"0,1,2\n2,1.5,\n3,2,3\n", "--time 1 --column x=2 --column y=3"},
		{`{"t":0,"x":1,"y":2}` + "\n" + `{"t":2,"x":1.5}` + "\n" + `{"y":3,"x":2,"t":3}`, ""},
	} {
		assert.Equal(t, want, loglik(c[0], c[1]), c[0])
	}
}

func TestDoubtsAndBadCellsAreNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.csv")
	for _, c := range []struct{ flags, text, want string }{
		{"sv", "date,y\n03/04/2020,1\n04/04/2020,2\n", "give --date-order"},
		{"sv --on-error skip", "date,y\n03/04/2020,1\n04/04/2020,2\n", "give --date-order"},
		{"sv", "t,a,b\n1,2,3\n", "could be y: a, b; choose one with --column y=COLUMN"},
		{"sv", "Date,Open,Close\n2020-01-02,2,3\n", "or give --returns"},
		{"sv", "t,day,y\n1,2,3\n", "could be the time: t, day; choose one with --time"},
		{"sv", "t,y\n3,1\n2,1\n1,1\n", "falling time order; give --reverse"},
		{"sv --on-error skip", "t,y\n3,1\n2,1\n1,1\n", "give --reverse"},
		{"sv --reverse", "t,y\n1,1\n2,1\n", "leave out --reverse"},
		{"sv", "t,y\n1,1\n3,1\n2,1\n", "line 4: time runs backwards, to t 2"},
		{"sv", "t,y\n1,1\n2,oops\n3,1\n", `line 3, column y: "oops" is not a number`},
		{"sv --column y=z", "t,y\n1,1\n", "its columns are t, y"},
		{"sv --returns", "t,y\n1,1\n2,-1\n", "line 3: -1 is not a price"},
		{"cv", "t,x,y\n1700000000,1,1\n", "give --time-unit"},
		{"cv", "t,x,y\nInf,1,1\n1,1,1\n", `line 2, column t: "Inf" is not a time`},
		{"cv", "t,x,y\nnoon,1,1\ndusk,1,1\n", `line 2, column t: "noon" is not a time`},
		{"cv", "0,1,1\n", "give positions"},
		{"bearings", "bearing,sensor_x,sensor_y\n1,0,0\n1,,0\n", "line 3, column sensor_x: the input is missing"},
	} {
		_, stderr, status := runKish(t, "", slices.Concat([]string{"filter"}, strings.Fields(c.flags), []string{writeText(t, path, c.text), "-n", "10"})...)
		assert.Equal(t, statusFailed, status, c)
		assert.Contains(t, stderr, c.want)
	}
}

func TestUnsuitableDataGetsAWarning(t *testing.T) {
	for _, c := range []struct{ model, text, want string }{
		{"sv", "y\n" + strings.Repeat("101\n", 12), "give --returns"},
		{"sv", "y\n" + strings.Repeat("0.01\n-0.01\n", 6), "looks like fractions"},
		{"sv", "y\n" + strings.Repeat("1\n-1\n0\n", 4), "33.3% of the returns are exactly 0"},
		{"sv", "t,y\n1,1\n2,1\n4.5,1\n", "the rows are uneven"},
		{"sv", "t,y\n1,1\n2,1\n9,1\n", "has no row for t 3"},
		{"sv", "t,y\n1,\n2,\n", "every observation is missing"},
		{"cv", "year,x,y\n2020,1,1\n2020,1,1\n2020,1,1\n", "most rows have the same year"},
		{"cv", "time,x,y\n2020-01-01 00:00,,\n2020-01-02 00:00,,\n", "give --time-unit days"},
		{"bearings", "bearing,sensor_x,sensor_y\n170,0,0\n", "looks like degrees"},
	} {
		assert.Contains(t, succeed(t, c.text, "filter", c.model, "-", "-n", "10", "--json"), c.want)
	}
}

func TestAColumnWithoutValuesGetsAWarning(t *testing.T) {
	path := writeText(t, filepath.Join(t.TempDir(), "f.csv"), "t,x,y\n0,1,\n1,2,\n")
	assert.Contains(t, succeed(t, "", "filter", "cv", path, "-n", "10", "--json"), "column y has no value in the first 2 rows")
}

func FuzzFilterInput(f *testing.F) {
	for i, text := range []string{
		"t,y\n1,1\n2,\n3,-1\n", "Date;Close\n30.01.2020;1,5\n31.01.2020;1,6\n", "time,x,y,true_x\n10:00,1,2,1\n10:01,,2,3\n",
		"date,time,bearing,sensor_x,sensor_y\n2020-01-31,23:59,1,0,0\n", `{"day":20200131,"y":3}` + "\n", "1\n2\n",
	} {
		f.Add(text, uint8(i), uint8(0))
		f.Add(text, uint8(i), uint8(i))
	}
	commands := []string{"filter sv", "filter sv --returns", "filter cv", "filter bearings", "filter growth", "ess"}
	f.Fuzz(func(t *testing.T, text string, command, flags uint8) {
		args := append(strings.Fields(commands[int(command)%len(commands)]), "-", "-o", "-")
		for i, flag := range []string{"--json", "--format=jsonl", "--on-error=skip", "--reverse", "--time-unit=ms"} {
			if flags>>i&1 != 0 && (args[0] == "filter" || i < 2) {
				args = append(args, flag)
			}
		}
		if args[0] == "filter" {
			args = append(args, "-n", "3")
		}
		stdout, stderr, status := runKish(t, text, args...)
		require.NotContains(t, stderr, "%!")
		if status != statusDone || flags&2 != 0 {
			return
		}
		rows, err := csv.NewReader(strings.NewReader(stdout)).ReadAll()
		require.NoError(t, err)
		for _, cell := range slices.Concat(rows...) {
			if _, err := strconv.ParseFloat(cell, 64); err != nil && cell != "" {
				require.NotContains(t, "=+-@", cell[:1], "a formula")
			}
		}
	})
}
