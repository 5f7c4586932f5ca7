//go:build unix

package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests run the command as a process. TestMain has put it on the PATH.

// endsAsOneRunWould sends each signal to a run of its own, at a random moment soon after
// that run's first save, and then lets one finish.
func endsAsOneRunWould(t *testing.T, rows string, signals ...os.Signal) {
	survives(t, newResumable(t, "sv -n 300"), succeed(t, "", "simulate", "sv", "--steps", rows), signals...)
}

func survives(t *testing.T, r resumable, text string, signals ...os.Signal) {
	summary, table := r.unbroken(t, text)
	moments := rand.New(rand.NewPCG(1, 1))
	landed := 0
	for _, signal := range signals {
		before, _ := os.ReadFile(r.checkpoint) // At first there is none.
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), "kish", r.args("--checkpoint-every", "2ms")...)
		cmd.Stderr = &stderr
		require.NoError(t, cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		for now := before; string(now) == string(before) && len(ended) == 0; now, _ = os.ReadFile(r.checkpoint) {
			time.Sleep(200 * time.Microsecond)
		}
		time.Sleep(time.Duration(moments.IntN(6000)) * time.Microsecond)
		_ = cmd.Process.Signal(signal) // On a busy machine it may have finished.
		if <-ended == nil {
			continue
		}
		if landed++; signal == os.Kill {
			require.Equal(t, -1, cmd.ProcessState.ExitCode(), stderr.String())
		} else if cmd.ProcessState.ExitCode() != -1 { // The signal can come as the process ends.
			require.Contains(t, stderr.String(), "the same command goes on from")
		}
	}
	t.Logf("%d of %d signals stopped a run", landed, len(signals))
	assert.Positive(t, landed)
	assert.Equal(t, summary, succeed(t, "", r.args()...))
	assert.True(t, table == fileText(t, r.table), "the tables differ")
	left, err := os.ReadDir(r.folder)
	require.NoError(t, err)
	assert.Len(t, left, 3, "only the data, the checkpoint and the table")
}

func TestASignalledRunGoesOn(t *testing.T) {
	endsAsOneRunWould(t, "12000", os.Kill, syscall.SIGTERM, os.Kill, os.Interrupt, os.Kill)
}

func TestASignalledPanelGoesOn(t *testing.T) {
	lines, _ := sites(2000, 1500, 2000)
	survives(t, newResumable(t, unitLevel+"--by site --proposal bootstrap -n 2000"), siteTable(interleave(lines)), syscall.SIGTERM, os.Kill, os.Interrupt)
}

// inShell runs a script in a folder, and returns all its output.
func inShell(t *testing.T, folder, script string) (output string, status int) {
	cmd := exec.CommandContext(t.Context(), "sh", "-c", script)
	cmd.Dir = folder
	text, _ := cmd.CombinedOutput() // The status tells.
	return string(text), cmd.ProcessState.ExitCode()
}

func TestHeadEndsAnEndlessPipelineQuietly(t *testing.T) {
	output, _ := inShell(t, t.TempDir(), `kish simulate growth --steps 2e9 | (kish filter growth - -n 2000 -o -; echo "status $?" >&2) | head -n 2 >/dev/null`)
	assert.Equal(t, "status 0\n", output)
}

func TestStandardOutputCannotBeTheInput(t *testing.T) {
	folder := t.TempDir()
	data := writeText(t, filepath.Join(folder, "data.csv"), "y\n1\n")
	output, status := inShell(t, folder, "kish filter sv data.csv -o - >>data.csv")
	assert.Equal(t, statusUsage, status)
	assert.Contains(t, output, "data.csv is an input")
	assert.Equal(t, "y\n1\n", fileText(t, data))
}

// A limit on the size of files fails a write half way, as a full disk does.
func TestAFailedWriteLeavesTheOldFileWhole(t *testing.T) {
	folder := t.TempDir()
	_, status := inShell(t, folder, `kish simulate sv --steps 500 -o data.csv && head -n 5 data.csv >start.csv &&
		kish filter sv start.csv -n 2000 --checkpoint run.ckpt -o out.csv && kish filter sv start.csv -n 10 --plot old.svg`)
	require.Zero(t, status)
	contents := func() (files []string) {
		paths, err := filepath.Glob(filepath.Join(folder, "*"))
		require.NoError(t, err)
		for _, path := range paths {
			files = append(files, path, fileText(t, path))
		}
		return files
	}
	before := contents()
	for _, flags := range []string{"-o out.csv", "--plot old.svg", "--checkpoint run.ckpt", "--checkpoint run.ckpt -o out.csv"} {
		output, status := inShell(t, folder, "ulimit -f 16; kish filter sv data.csv -n 2000 "+flags)
		assert.Equal(t, statusFailed, status, flags)
		assert.Regexp(t, `cannot write \S+: file too large`, output)
		assert.Equal(t, before, contents(), flags)
	}
}

func TestTooManyParticlesAreRefusedUnderAMemoryLimit(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("ulimit -v binds only on Linux")
	}
	if _, status := inShell(t, "", "ulimit -v 4000000; kish --version"); status != 0 {
		t.Skip("this build, perhaps for the race detector, cannot start under the limit")
	}
	for particles, want := range map[string]string{"1e12": "give a whole number from 1 to", "1e9": "give a smaller -n", "6e7": "give a smaller -n"} {
		output, _ := inShell(t, "", "ulimit -v 4000000; echo 1 | kish filter sv - -n "+particles)
		assert.Contains(t, output, want)
	}
}

// streaming starts a stream into out.csv, and returns once it has taken two rows.
func streaming(t *testing.T, folder, out string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "kish", "filter", "sv", "-", "-n", "20", "--on-error=skip", "-o", filepath.Join(folder, out))
	in, err := cmd.StdinPipe()
	require.NoError(t, err)
	warnings, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	_, err = in.Write([]byte("t,y\n1,1\n2,oops\n"))
	require.NoError(t, err)
	_, err = warnings.Read(make([]byte, 1))
	require.NoError(t, err)
	return cmd
}

func TestAHangUpKeepsAStreamsRows(t *testing.T) {
	if signal.Ignored(syscall.SIGHUP) {
		t.Skip("under nohup, the command ignores it too")
	}
	folder := t.TempDir()
	cmd := streaming(t, folder, "out.csv")
	require.NoError(t, cmd.Process.Signal(syscall.SIGHUP))
	_ = cmd.Process.Signal(syscall.SIGHUP) // It may have ended.
	require.NoError(t, cmd.Wait())
	assert.Equal(t, []float64{1, 2}, columnOf(t, fileText(t, filepath.Join(folder, "out.csv")), "t"))
}

func TestKilledRunsDoNotPileUpFiles(t *testing.T) {
	folder := t.TempDir()
	live := streaming(t, folder, "live.csv")
	for _, out := range []string{"monday.csv", "tuesday.csv"} {
		killed := streaming(t, folder, out)
		require.NoError(t, killed.Process.Kill())
		require.Error(t, killed.Wait())
	}
	_, status := inShell(t, folder, "kish simulate sv -o new.csv")
	require.Zero(t, status)
	require.NoError(t, live.Process.Signal(syscall.SIGTERM))
	require.NoError(t, live.Wait())
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, left, 2, "only live.csv and new.csv")
}
