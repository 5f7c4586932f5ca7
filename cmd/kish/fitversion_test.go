package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
)

// testdata/runs-v1 is never to be made again. Each folder is a fit with nileSettings whose first
// unit is finished and whose second stopped halfway; beside it is the JSON of merge --partial.
func TestVersion1RunFoldersGoOn(t *testing.T) {
	for method, stored := range map[string]struct {
		done []int
		key  string
	}{
		"pmmh":   {[]int{700, 151, 0}, "params.obs_sd.mean"},
		"pgibbs": {[]int{900, 401, 0}, "params.obs_sd.mean"},
		"smc2":   {[]int{101, 21, 0}, "params.obs_sd.mean"},
		"if2":    {[]int{37, 8, 0, 0}, "params.obs_sd.estimate"},
	} {
		t.Run(method, func(t *testing.T) {
			run, old := filepath.Join(t.TempDir(), "run"), filepath.Join("testdata", "runs-v1", method)
			require.NoError(t, os.CopyFS(run, os.DirFS(old)))
			for i, unit := range unitsOf(t, run) {
				assert.Equal(t, stored.done[i], unit.Done)
				assert.Equal(t, i == 0, unit.State == "finished")
			}
			want := numberAt(t, fileText(t, old+".json"), stored.key)
			assert.InEpsilon(t, want, numberAt(t, succeed(t, "", "merge", run, "--partial", "--json"), stored.key), 1e-12)
			filtered := succeed(t, "", "filter", "local-level", testkit.Path(t, "nile.csv"), "-n", "10", "--params", old+".json", "--json")
			assert.Equal(t, want, numberAt(t, filtered, "parameters.obs_sd.value"))

			succeed(t, "", "unit", run, "2")
			summary := succeed(t, "", "merge", run, "--partial", "--json")
			if method == "if2" { // The 95% region of two parameters is 3 deep.
				assert.InDelta(t, testkit.Value(t, "nile", "mle", "loglik"), numberAt(t, summary, "starts.1.loglik"), 3)
			} else {
				assertNilePosterior(t, summary, 10)
			}
		})
	}
}

func TestTheCommandThatMadeAVersion1FolderIsStillAccepted(t *testing.T) {
	run := filepath.Join(t.TempDir(), "run")
	require.NoError(t, os.CopyFS(run, os.DirFS(filepath.Join("testdata", "runs-v1", "pgibbs"))))
	succeed(t, "", fitNile(t, "--method pgibbs --chains 3 --warmup 200 --iterations 700 -n 16 --prepare", "--dir", run)...)
}

func TestAFolderKeepsTheDefaultsThatItBeganWith(t *testing.T) {
	enterStored(t)
	const command = "fit cv gps-all.csv --chains 1 --warmup 0 --iterations 5 -n 20 --dir run --json"
	commandLine(t, command+" --prepare")
	manifest := fileText(t, "run/run.json")
	here := numberAt(t, manifest, "settings.parameters.vx0.value")
	elsewhere := math.Nextafter(here, math.Inf(1)) // as a processor that fuses more products gives it
	require.Contains(t, manifest, fmt.Sprint(here))
	writeText(t, "run/run.json", strings.Replace(manifest, fmt.Sprint(here), fmt.Sprint(elsewhere), 1))
	assert.Equal(t, elsewhere, numberAt(t, commandLine(t, command), "fixed.vx0"))

	_, stderr, _ := runKish(t, "", strings.Fields(command+" -p vx0=1")...)
	assert.Contains(t, stderr, "holds another fit")
}
