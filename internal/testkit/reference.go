// Package testkit gives tests the tables under data/, their reference values, comparisons
// within Monte Carlo error, and a way to run an example's main function.
package testkit

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path returns where a file is. For one that the project does not ship it looks in
// $KISH_EXTRA_DATA, and skips the test if that is not set.
func Path(t testing.TB, name string) string {
	t.Helper()
	if slices.Contains([]string{"obd-men.csv", "gps.csv", "robot"}, filepath.Clean(name)) {
		dir := os.Getenv("KISH_EXTRA_DATA")
		if dir == "" {
			t.Skipf("%s is not shipped; see data/README.md", name)
		}
		return filepath.Join(dir, name)
	}
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "data", name)
}

// Column returns one column of a table, with NaN for an empty cell.
func Column(t testing.TB, file, name string) []float64 {
	t.Helper()
	f, err := os.Open(Path(t, file))
	require.NoError(t, err)
	defer f.Close()
	rows, err := csv.NewReader(f).ReadAll()
	require.NoError(t, err)
	k := slices.Index(rows[0], name)
	require.GreaterOrEqual(t, k, 0, "%s has no column %s", file, name)
	values := make([]float64, len(rows)-1)
	for i, row := range rows[1:] {
		values[i] = math.NaN()
		if row[k] != "" {
			values[i], err = strconv.ParseFloat(row[k], 64)
			require.NoError(t, err)
		}
	}
	return values
}

// Value returns the number that keys lead to in reference.json, such as
// Value(t, "nile", "forecast", "mean").
func Value(t testing.TB, keys ...string) float64 {
	t.Helper()
	text, err := os.ReadFile(Path(t, "reference.json"))
	require.NoError(t, err)
	var node any
	require.NoError(t, json.Unmarshal(text, &node))
	for _, key := range keys {
		object, _ := node.(map[string]any)
		node = object[key]
	}
	value, ok := node.(float64)
	require.True(t, ok, "reference.json has no number at %v", keys)
	return value
}

// WithinSE fails the test unless got is within four standard errors of want, which
// a correct estimate misses about once in 16,000 times. NaN fails.
func WithinSE(t testing.TB, want, got, se float64, what string) {
	t.Helper()
	if !(math.Abs(got-want) <= 4*se) {
		t.Errorf("%s = %.8g, want %.8g ± %.3g", what, got, want, 4*se)
	}
}

// MeanIs checks, by [WithinSE], that independent draws have the expectation want.
func MeanIs(t testing.TB, want float64, draws []float64, what string) {
	t.Helper()
	var mean, squares float64
	n := float64(len(draws))
	for _, v := range draws {
		mean += v / n
	}
	for _, v := range draws {
		squares += (v - mean) * (v - mean)
	}
	// The floor allows for rounding when the draws are all equal.
	WithinSE(t, want, mean, math.Sqrt(squares/(n-1)/n)+1e-13*math.Abs(want), what)
}
