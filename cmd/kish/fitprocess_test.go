//go:build unix

package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func workDone(t testing.TB, dir string) (done int) {
	for _, unit := range unitsOf(t, dir) {
		require.NotEqual(t, "damaged", unit.State)
		done += unit.Done
	}
	return done
}

// fitSurvives sends each signal to a process of its own, at a random moment soon after that
// process's first save, and then lets one finish. Saving at every step makes it likely that
// a signal comes in the middle of a save.
func fitSurvives(t *testing.T, flags string, signals ...os.Signal) {
	run := filepath.Join(t.TempDir(), "run")
	want := succeed(t, "", fitNile(t, flags+" --out -")...)
	args := fitNile(t, flags, "--dir", run)
	succeed(t, "", append(args, "--prepare")...)
	moments := rand.New(rand.NewPCG(1, 1))
	landed := 0
	for _, signal := range signals {
		before := workDone(t, run)
		cmd := exec.CommandContext(t.Context(), "kish", append(args, "--checkpoint-every", "0s")...)
		require.NoError(t, cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		seen := before
		for ; seen == before && len(ended) == 0; seen = workDone(t, run) {
			time.Sleep(2 * time.Millisecond)
		}
		time.Sleep(time.Duration(moments.IntN(5000)) * time.Microsecond)
		_ = cmd.Process.Signal(signal) // On a busy machine it may have finished.
		if <-ended != nil {
			landed++
		}
		require.GreaterOrEqual(t, workDone(t, run), seen, "saved work was lost")
	}
	t.Logf("%d of %d signals stopped a fit", landed, len(signals))
	assert.Positive(t, landed)
	assert.True(t, want == succeed(t, "", append(args, "--out", "-")...), "the draws differ")
	left, err := filepath.Glob(filepath.Join(run, "units", "*", "*.tmp"))
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestASignalledFitGoesOn(t *testing.T) {
	fitSurvives(t, "--chains 2 --warmup 20 --iterations 300 -n 32", os.Kill, syscall.SIGTERM, os.Kill, os.Interrupt, os.Kill)
}

func TestAnInterruptKeepsTheDrawsSoFar(t *testing.T) {
	dir := t.TempDir()
	run, draws := filepath.Join(dir, "run"), filepath.Join(dir, "draws.csv")
	const endless = "--chains 1 --warmup 0 --iterations 1e6 -n 32"
	succeed(t, "", fitNile(t, endless+" --prepare", "--dir", run)...)
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "kish", fitNile(t, endless+" --checkpoint-every 5ms --json", "--dir", run, "--out", draws)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool { return workDone(t, run) > 0 }, time.Minute, 5*time.Millisecond)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.EqualError(t, cmd.Wait(), "exit status 1")

	assert.Contains(t, stderr.String(), "interrupted, so this is the result so far; the same command goes on")
	assert.Contains(t, stdout.String(), `"complete": false`)
	assert.Len(t, columnOf(t, fileText(t, draws), "draw"), workDone(t, run), "the checkpoint holds every draw")
	assert.NoFileExists(t, filepath.Join(run, "summary.json"))
}

// signalled runs kish until the fit in a folder has done more than some work, and returns its messages.
func signalled(t *testing.T, run string, work int, signal os.Signal, args ...string) string {
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "kish", append(args, "--checkpoint-every", "5ms")...)
	cmd.Stderr = &stderr
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool { return workDone(t, run) > work }, time.Minute, 5*time.Millisecond)
	require.NoError(t, cmd.Process.Signal(signal))
	require.EqualError(t, cmd.Wait(), "exit status 1")
	return stderr.String()
}

func TestAnInterruptLeavesChainsOfOneLength(t *testing.T) {
	dir := t.TempDir()
	run, draws := filepath.Join(dir, "run"), filepath.Join(dir, "draws.csv")
	args := slices.Clip(fitNile(t, "--chains 2 --warmup 0 -n 32 --workers 1", "--dir", run))
	succeed(t, "", append(args, "--iterations", "30")...)
	assert.Contains(t, signalled(t, run, 60, os.Interrupt, append(args, "--iterations", "1e6", "--out", draws)...), "the chains differ in length")

	chains, lengths := columnOf(t, fileText(t, draws), "chain"), map[float64]int{}
	for _, chain := range chains {
		lengths[chain]++
	}
	assert.Len(t, chains, lengths[1]*len(lengths), "%v", lengths)
	assert.GreaterOrEqual(t, len(chains), 60)
	assert.Len(t, columnOf(t, fileText(t, filepath.Join(dir, "draws.partial.csv")), "draw"), workDone(t, run), "no draw is lost")
}

func TestOnlyATaskThatIsOutOfTimeAsksToBeRequeued(t *testing.T) {
	dir := t.TempDir()
	run, asked := filepath.Join(dir, "run"), filepath.Join(dir, "asked")
	succeed(t, "", fitNile(t, "--chains 1 --warmup 0 --iterations 1e6 -n 32 --prepare", "--dir", run)...)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "scontrol"), []byte("#!/bin/sh\necho \"$@\" > \"$ASKED\"\n"), 0o755))
	for name, value := range map[string]string{
		"PATH": dir + ":" + os.Getenv("PATH"), "ASKED": asked, "SLURM_JOB_ID": "7", "SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": "1",
	} {
		t.Setenv(name, value)
	}
	signalled(t, run, 0, syscall.SIGTERM, "unit", run, "1")
	assert.NoFileExists(t, asked)
	assert.Contains(t, signalled(t, run, workDone(t, run), syscall.SIGUSR1, "unit", run, "1"), "interrupted, and saved at")
	assert.Equal(t, "requeue 7_1\n", fileText(t, asked))
}
