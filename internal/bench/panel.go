package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/smc/random"
)

// levelRows returns noise, which is as much work for a Kalman filter as any data.
func levelRows(n int) []record {
	rows, r := make([]record, n), random.New(1)
	for i := range rows {
		rows[i].values = []float64{math.Round(1e3*r.Normal()) / 1e3}
	}
	return rows
}

// panelCommand deals the rows out to so many series in turn, which is the dearest order. It returns
// a source of commands that filter them, and their exact log-likelihood. The model is solved
// exactly, so that the cost of a series is not hidden by that of its particles.
func panelCommand(rows []record, count int) (_ func() *exec.Cmd, logLikelihood float64, _ error) {
	cache, err := cacheDir()
	if err != nil {
		return nil, 0, err
	}
	kish, err := buildKish(false)
	if err != nil {
		return nil, 0, err
	}
	text, means, variances := bytes.NewBufferString("id,t,y\n"), make([]float64, count), make([]float64, count)
	for i, row := range rows {
		k := i % count
		fmt.Fprintf(text, "s%d,%d,%v\n", k, i/count, row.values[0])
		predicted, miss := variances[k]+1, row.values[0]-means[k]
		logLikelihood -= (math.Log(2*math.Pi*(predicted+1)) + miss*miss/(predicted+1)) / 2
		means[k], variances[k] = means[k]+miss*predicted/(predicted+1), predicted/(predicted+1)
	}
	path := filepath.Join(cache, fmt.Sprintf("panel-%d-%d.csv", count, len(rows)))
	args := []string{"filter", "local-level", path, "--json", "-px0=0", "-px0_sd=1", "-plevel_sd=1", "-pobs_sd=1"}
	if count > 1 {
		args = append(args, "--by=id")
	}
	return func() *exec.Cmd {
		process := exec.Command(kish, args...)
		process.Stderr = os.Stderr
		return process
	}, logLikelihood, store.WriteFile(path, text.Bytes())
}

// panel times the whole of `kish filter --by`. Its answer is the error of the log-likelihood.
func panel(c contestant, rows []record) (run, error) {
	command, want, err := panelCommand(rows, c.Series)
	return func(uint64) (float64, error) {
		output, err := command().Output()
		if err != nil {
			return 0, err
		}
		var summary struct{ Loglik float64 }
		err = json.Unmarshal(output, &summary)
		return summary.Loglik - want, err
	}, err
}

const panelMemory = "memory of many series"

// printPanelMemory shows which of the series and their rows the memory follows.
func printPanelMemory() error {
	fmt.Println("\n| series | rows of each | peak memory, MB |\n|--:|--:|--:|")
	for _, size := range [][2]int{{1000, 500}, {1000, 2000}, {4000, 500}} {
		command, _, err := panelCommand(levelRows(size[0]*size[1]), size[0])
		if err != nil {
			return err
		}
		peak, err := peakMemory(command())
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %.0f |\n", words.Count(size[0]), words.Count(size[1]), peak/1e3)
	}
	return nil
}

// peakMemory runs a process, and returns its peak resident size in kB. It asks Linux while the
// process waits to print, since the count at its exit includes its parent's.
func peakMemory(process *exec.Cmd) (kB float64, _ error) {
	output, err := process.StdoutPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		return 0, err
	}
	defer func() { _, _ = output.Close(), process.Wait() }()
	if _, err := output.Read(make([]byte, 1)); err != nil {
		return 0, err
	}
	status, err := os.ReadFile(fmt.Sprint("/proc/", process.Process.Pid, "/status"))
	if err == nil {
		_, rest, _ := bytes.Cut(status, []byte("VmHWM:"))
		_, err = fmt.Sscan(string(rest), &kB)
	}
	return kB, err
}
