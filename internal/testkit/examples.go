package testkit

import (
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/smc/kalman"
)

// Output calls main with the arguments, and returns what it printed. It borrows the
// process's arguments, flags and standard output, so tests that use it cannot be parallel.
func Output(main func(), args ...string) (string, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer r.Close()
	oldArgs, oldFlags, oldStdout := os.Args, flag.CommandLine, os.Stdout
	defer func() { os.Args, flag.CommandLine, os.Stdout = oldArgs, oldFlags, oldStdout }()
	os.Args, flag.CommandLine, os.Stdout = append([]string{"example"}, args...), flag.NewFlagSet("example", flag.PanicOnError), w
	var text []byte
	var reader sync.WaitGroup
	reader.Go(func() { text, err = io.ReadAll(r) })
	main()
	w.Close()
	reader.Wait()
	return string(text), err
}

// Draws runs main with -o set to a scratch file, and further arguments. It checks that the
// file was written, and returns what main printed.
func Draws(t *testing.T, main func(), args ...string) string {
	t.Helper()
	picture := filepath.Join(t.TempDir(), "picture.svg")
	text, err := Output(main, append([]string{"-o", picture}, args...)...)
	require.NoError(t, err)
	require.FileExists(t, picture)
	return text
}

// FiltersTheNile checks that main ends with the last level and the log-likelihood of a local
// level model with standard deviations of 500, 38 and 123, as exactly as its particles allow.
func FiltersTheNile(t *testing.T, main func(), particles float64) {
	t.Helper()
	variance := func(sd float64) mat.Symmetric { return mat.NewSymDense(1, []float64{sd * sd}) }
	var rows [][]float64
	for _, flow := range data.Nile() {
		rows = append(rows, []float64{flow})
	}
	exact, err := kalman.Filter(t.Context(), kalman.Model{
		Initial: kalman.Gaussian{Mean: []float64{1000}, Covariance: variance(500)},
		System:  kalman.Constant(kalman.System{Q: variance(38), R: variance(123)}),
	}, rows)
	require.NoError(t, err)

	text, err := Output(main)
	require.NoError(t, err)
	last := exact.Filtered[len(rows)-1]
	// At least a quarter of the particles are effective, and the level is printed rounded.
	WithinSE(t, last.Mean[0], Number(t, text, "1970  level"), math.Hypot(last.SD(0)/math.Sqrt(particles/4), 0.3), "level")
	WithinSE(t, exact.LogLikelihood, Number(t, text, "log-likelihood"),
		Value(t, "nile", "loglik_sd_1e5")*math.Sqrt(1e5/particles), "log-likelihood")
}

// Number returns the number that follows the last place where text has the label.
func Number(t *testing.T, text, label string) (v float64) {
	t.Helper()
	require.Contains(t, text, label)
	_, err := fmt.Sscan(text[strings.LastIndex(text, label)+len(label):], &v)
	require.NoError(t, err)
	return v
}
