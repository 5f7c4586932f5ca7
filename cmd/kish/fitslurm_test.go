//go:build slurm

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/cmd/kish/internal/slurm"
	"github.com/kish-smc/kish/internal/testkit"
)

// These tests submit jobs: run them with `.ci/run slurm`. A job runs the program that
// submitted it, so that is a process here, and not the test.

// clusterFolder returns the path for a run, with all that a script could misread.
func clusterFolder(t *testing.T) string {
	require.NotEmpty(t, os.Getenv("SLURM_CONF"), "start the cluster with .ci/slurm")
	require.Equal(t, 10, slurm.MaxIndex(t.Context()), "not the cluster of .ci/slurm")
	return filepath.Join(t.TempDir(), `it's "50%j" $HOME`)
}

// outputOf returns the standard output of a program that must succeed.
func outputOf(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return string(out)
}

type submitted struct {
	Units []int  `json:"submitted"`
	Array string `json:"array_job"`
	Merge string `json:"merge_job"`
}

func submit(t *testing.T, args []string) (s submitted) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(outputOf(t, "kish", append(args, "--json")...)), &s))
	return s
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	require.Eventually(t, done, 4*time.Minute, 100*time.Millisecond, what)
}

func awaitEnd(t *testing.T, run, job string) {
	require.NoError(t, slurm.Wait(t.Context(), run, []slurm.Job{{ID: job}}, func() {}))
}

func jobLog(run, name string) string {
	text, _ := os.ReadFile(filepath.Join(run, "logs", name+".log")) // It may not be there yet.
	return string(text)
}

// assertWentOn checks that a unit was stopped so often, and each time began where it had saved.
func assertWentOn(t *testing.T, log string, stops int) {
	t.Helper()
	parts := strings.Split(log, "interrupted, and saved at ")
	require.Len(t, parts, stops+1, log)
	for _, part := range parts[1:] {
		saved, _, _ := strings.Cut(part, ";")
		assert.False(t, strings.HasPrefix(saved, "0 "), log)
		assert.Contains(t, part, "starts at "+saved, log)
	}
}

func TestOnSlurmEightChainsAreThoseOfTheLocalFit(t *testing.T) {
	run, dir := clusterFolder(t), t.TempDir()
	const flags = "--chains 8 --iterations 15000"
	args := fitNile(t, flags+" --slurm --checkpoint-every 50ms --sbatch partition=main --sbatch time=10", "--dir", run)
	first := submit(t, args)
	require.Equal(t, []int{1, 2, 3, 4, 5, 6, 7, 8}, first.Units)
	await(t, "two checkpoints", func() bool { units := unitsOf(t, run); return units[0].Done > 0 && units[1].Done > 0 })
	outputOf(t, "scancel", first.Array+"_2")
	outputOf(t, "scontrol", "requeue", first.Array+"_1")
	script := outputOf(t, "kish", append(args, "--dry-run")...)
	assert.Contains(t, script, "--array=2\n", "both tasks are stopping, and only one will come back")

	awaitEnd(t, run, first.Merge)
	assert.Contains(t, jobLog(run, "merge"), "has not finished unit 2")
	assert.NoFileExists(t, filepath.Join(run, "draws.csv"))
	assert.Equal(t, "stopped", unitsOf(t, run)[1].State)

	second := submit(t, append(args, "--out", filepath.Join(dir, "asked for.csv")))
	assert.Equal(t, []int{2}, second.Units)
	awaitEnd(t, run, second.Merge)
	assertWentOn(t, jobLog(run, "unit-1"), 1)
	assertWentOn(t, jobLog(run, "unit-2"), 1)

	local := succeed(t, "", fitNile(t, flags+" --json", "--out", filepath.Join(dir, "draws.csv"), "--plot", filepath.Join(dir, "fit.png"))...)
	assertNilePosterior(t, local, 10_000)
	assert.Equal(t, local, fileText(t, filepath.Join(run, "summary.json")))
	for _, name := range []string{"draws.csv", "fit.png"} {
		assert.True(t, fileText(t, filepath.Join(dir, name)) == fileText(t, filepath.Join(run, name)), "%s differs", name)
	}
	assert.True(t, fileText(t, filepath.Join(dir, "draws.csv")) == fileText(t, filepath.Join(dir, "asked for.csv")))
}

func TestOnSlurmMoreUnitsThanAnArrayHolds(t *testing.T) {
	run := clusterFolder(t)
	model := writeText(t, filepath.Join(t.TempDir(), "my model.kish"), succeed(t, "", "models", "local-level", "--source"))
	args := []string{"fit", model, testkit.Path(t, "nile.csv"), "--profile", "level_sd=10:90:9", "-n", "200", "--json"}
	assert.Equal(t, succeed(t, "", args...), outputOf(t, "kish", append(args, "--dir", run, "--slurm", "--wait")...))
	assert.Contains(t, jobLog(run, "unit-3"), "Finished units 3, 13.")
}

func TestOnSlurmARefusalIsPassedOn(t *testing.T) {
	run := clusterFolder(t)
	t.Setenv("SBATCH_PARTITION", "main") // It must not override the flag.
	_, stderr, status := runKish(t, "", fitNile(t, "--slurm --sbatch partition=absent", "--dir", run)...)
	assert.Equal(t, statusFailed, status)
	assert.Contains(t, stderr, "sbatch refused the job: sbatch: error: invalid partition specified: absent")
}

func TestOnSlurmWaitSeesThroughACancelledArray(t *testing.T) {
	run := clusterFolder(t)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "kish", fitNile(t, "--slurm --wait --sbatch hold --sbatch job-name=held", "--dir", run)...)
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	await(t, "the array and its merge", func() bool { return len(strings.Fields(outputOf(t, "squeue", "-h", "-n", "held", "-o", "%i"))) == 2 })
	assert.Contains(t, succeed(t, "", "status", run), "(JobHeldUser)")
	assert.Empty(t, submit(t, fitNile(t, "--slurm", "--dir", run)).Units)
	assert.Len(t, strings.Fields(outputOf(t, "squeue", "-h", "-o", "%i")), 2, "nothing is queued twice")
	outputOf(t, "scancel", "--name", "held")
	require.EqualError(t, cmd.Wait(), "exit status 1")
	assert.Contains(t, stderr.String(), "the jobs ended without finishing units 1-4")
}

// No checkpoint is due here, so what is saved is saved on Slurm's signals.
func TestOnSlurmATaskSavesWhenPreemptedOrOutOfTime(t *testing.T) {
	run := clusterFolder(t)
	args := slices.Clip(fitNile(t, "--chains 1 --warmup 0 --iterations 1e6 -n 3000 --proposal bootstrap --checkpoint-every 1h --slurm --sbatch cpus-per-task=3", "--dir", run))
	awaitStart := func(n int) {
		await(t, fmt.Sprint("start ", n), func() bool { return strings.Count(jobLog(run, "unit-1"), "with --workers 3.") == n })
	}
	first := submit(t, append(args, "--sbatch", "time=2"))
	awaitStart(1)
	time.Sleep(2 * time.Second) // for some work to lose
	outputOf(t, "sbatch", "--partition=urgent", "--cpus-per-task=4", "--output="+os.DevNull, "--wrap=true")
	awaitStart(2)
	outputOf(t, "scontrol", "update", "JobId="+first.Array+"_1", "TimeLimit=1")
	awaitStart(3)
	awaitStart(4) // Slurm warns a task that it has warned before.
	assertWentOn(t, jobLog(run, "unit-1"), 3)
	assert.Equal(t, 2, strings.Count(jobLog(run, "unit-1"), "asks to be requeued"))
	assert.Empty(t, jobLog(run, "merge"), "the merge waits")

	outputOf(t, "scancel", first.Array)
	awaitEnd(t, run, first.Merge)
	assert.Equal(t, "stopped", unitsOf(t, run)[0].State, "a cancelled task stays cancelled")
}

func TestOnSlurmAThrottleHoldsTasksBack(t *testing.T) {
	run := clusterFolder(t)
	jobs := submit(t, fitNile(t, "--chains 3 --iterations 1e6 --slurm --throttle 1", "--dir", run, "--sbatch", `job-name="a b" time=5`))
	await(t, "a task that is held back", func() bool { return strings.Contains(succeed(t, "", "status", run), "(JobArrayTaskLimit)") })
	assert.Equal(t, "a b|5:00\n", outputOf(t, "squeue", "-h", "-t", "running", "-j", jobs.Array, "-o", "%j|%l"))

	copied := filepath.Join(t.TempDir(), "copy")
	require.NoError(t, os.CopyFS(copied, os.DirFS(run)))
	assert.Empty(t, unitsOf(t, copied)[2].Job, "the jobs are those of the original")
	outputOf(t, "scancel", jobs.Merge, jobs.Array)
	awaitEnd(t, run, jobs.Array)
}
