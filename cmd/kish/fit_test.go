package main

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/testkit"
)

// The model and priors for which reference.json has the Nile's exact posterior.
const nileSettings = "-p x0=1000 -p x0_sd=500 --prior level_sd=uniform(0,150) --prior obs_sd=uniform(0,300) "

// fitNile returns the arguments of a fit with those settings and some more.
type unitStatus struct {
	State string
	Done  int
	Job   string
}

func fitNile(t testing.TB, flags string, more ...string) []string {
	return slices.Concat([]string{"fit", "local-level", testkit.Path(t, "nile.csv")}, strings.Fields(nileSettings+flags), more)
}

func unitsOf(t testing.TB, dir string) []unitStatus {
	var status struct{ Units []unitStatus }
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "", "status", dir, "--json")), &status))
	return status.Units
}

func assertNilePosterior(t *testing.T, summary string, leastESS float64) {
	t.Helper()
	for _, name := range []string{"level_sd", "obs_sd"} {
		mean, sd := testkit.Value(t, "nile", "posterior", "mean", name), testkit.Value(t, "nile", "posterior", "sd", name)
		ess := numberAt(t, summary, "params."+name+".ess")
		require.Greater(t, ess, leastESS)
		// Five standard errors, since the ESS is itself an estimate.
		assert.InDelta(t, mean, numberAt(t, summary, "params."+name+".mean"), 5*sd/math.Sqrt(ess), name)
		assert.InDelta(t, sd, numberAt(t, summary, "params."+name+".sd"), 5*sd/math.Sqrt(ess), name)
	}
}

func TestFitGivesTheExactPosteriorAndItsDraws(t *testing.T) {
	dir := t.TempDir()
	draws := filepath.Join(dir, "draws.csv")
	summary := succeed(t, "", fitNile(t, "--chains 2 --iterations 800 --warmup 400 --json", "--out", draws)...)
	assertNilePosterior(t, summary, 100)

	text := fileText(t, draws)
	assert.True(t, strings.HasPrefix(text, "chain,draw,level_sd,obs_sd\n1,1,"))
	assert.Equal(t, []float64{800, 1}, columnOf(t, text, "draw")[799:801])
	assert.Equal(t, []float64{1, 2}, columnOf(t, text, "chain")[799:801])
	mean := numberAt(t, summary, "params.obs_sd.mean")
	assert.InEpsilon(t, mean, stat.Mean(columnOf(t, text, "obs_sd"), nil), 1e-12)

	params := writeText(t, filepath.Join(dir, "fit.json"), summary)
	for _, command := range [][]string{{"filter"}, {"filter", "--forecast", "2"}, {"smooth"}} {
		used := succeed(t, "", append(command, "local-level", testkit.Path(t, "nile.csv"), "-n", "100", "--params", params, "--json")...)
		assert.Equal(t, mean, numberAt(t, used, "parameters.obs_sd.value"), command)
		assert.Equal(t, 1000.0, numberAt(t, used, "parameters.x0.value"), "fixed parameters go along")
	}
}

// Each method, small enough to run often. They have three units.
var tinyFits = map[string]string{
	"pmmh":   "--chains 3 --warmup 20 -n 32 ",
	"pgibbs": "--chains 3 --warmup 20 -n 4 --method pgibbs ",
	"smc2":   "--chains 3 --warmup 0 -n 16 --method smc2 ",
	"if2":    "--chains 1 --profile obs_sd=100:140:2 -n 32 --replicates 2 ",
}

func TestUnitsAndMergeGiveWhatOneProcessGives(t *testing.T) {
	for method, flags := range tinyFits {
		t.Run(method, func(t *testing.T) {
			dir := t.TempDir()
			run, file := filepath.Join(dir, "run"), func(name string) string { return filepath.Join(dir, name) }
			want := succeed(t, "", fitNile(t, flags+"--iterations 12 --workers 3 --json", "--out", file("a.csv"), "--plot", file("a.svg"))...)

			if method != "smc2" { // First a shorter fit, which is then extended.
				succeed(t, "", fitNile(t, flags+"--iterations 5 --prepare", "--dir", run)...)
				succeed(t, "", "unit", run, "1", "3")
			}
			succeed(t, "", fitNile(t, flags+"--iterations 12 --prepare", "--dir", run)...)
			require.NoError(t, os.Rename(run, file("moved")))
			for _, unit := range []string{"3", "1", "2"} {
				succeed(t, "", "unit", file("moved"), unit, "--workers", "1")
			}
			assert.Equal(t, want, succeed(t, "", "merge", file("moved"), "--json", "--out", file("b.csv"), "--plot", file("b.svg")))
			assert.Equal(t, want, fileText(t, file("moved/summary.json")))
			assert.Equal(t, fileText(t, file("a.csv")), fileText(t, file("b.csv")))
			assert.True(t, fileText(t, file("a.svg")) == fileText(t, file("b.svg")), "the plots differ")
		})
	}
}

// signalling is a standard error that tells when something is written.
type signalling struct {
	once  sync.Once
	first chan string
}

func (s *signalling) Write(p []byte) (int, error) {
	s.once.Do(func() { s.first <- string(p) })
	return len(p), nil
}

func TestAClaimedUnitIsLeftToItsProcess(t *testing.T) {
	run := filepath.Join(t.TempDir(), "run")
	args := fitNile(t, tinyFits["pmmh"]+"--iterations 10", "--dir", run)
	succeed(t, "", append(args, "--prepare")...)
	claim, err := rundir.Folder(run).Claim(2)
	require.NoError(t, err)

	_, stderr, status := runKish(t, "", "unit", run, "2")
	assert.Equal(t, statusFailed, status)
	assert.Contains(t, stderr, "unit 2: another process is working on it")

	said, ended := &signalling{first: make(chan string, 1)}, make(chan int)
	go func() { ended <- ui.Run(t.Context(), commands, args, nil, &strings.Builder{}, said) }()
	assert.Equal(t, "Waiting for another process to finish unit 2.\n", <-said.first)
	units := unitsOf(t, run)
	assert.Equal(t, []string{"finished", "running", "finished"}, []string{units[0].State, units[1].State, units[2].State})
	assert.Zero(t, units[1].Done)

	claim.Release()
	assert.Equal(t, statusDone, <-ended)
	assert.FileExists(t, filepath.Join(run, rundir.DrawsFile))
}
