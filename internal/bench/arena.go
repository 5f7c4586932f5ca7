package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/kish-smc/kish/internal/kernel"
)

// An arena keeps the contestants' processes, and their best times in ns per particle and row.
type arena struct {
	cache   string
	players []*player
	best    map[contestant]float64
}

type player struct {
	contestant
	process *exec.Cmd
	turns   io.WriteCloser
	answers *bufio.Reader
	spent   time.Duration // in rounds
}

func newArena() (*arena, error) {
	if _, err := os.Stat(peersDir); err != nil {
		return nil, errors.New("run this from the root of the checkout")
	}
	cache, err := cacheDir()
	return &arena{cache: cache, best: map[contestant]float64{}}, err
}

func cacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "kish-peers")
	return cache, os.MkdirAll(cache, 0o755)
}

func (a *arena) close() {
	for _, p := range a.players {
		p.turns.Close()
		_ = p.process.Wait() // a failure has already shown as a missing answer
	}
}

func pinned(cores string, command ...string) *exec.Cmd {
	process := exec.Command("taskset", append([]string{"-c", cores}, command...)...)
	process.Stderr = os.Stderr
	return process
}

// enter starts a contestant, and gives it a first turn, in which it may build or compile.
func (a *arena) enter(c contestant) (err error) {
	if _, ok := a.best[c]; ok {
		return nil
	}
	p := &player{contestant: c}
	if p.process, err = a.command(c); err != nil {
		return err
	}
	if p.turns, err = p.process.StdinPipe(); err != nil {
		return err
	}
	answers, err := p.process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := p.process.Start(); err != nil {
		return err
	}
	p.answers, a.players = bufio.NewReader(answers), append(a.players, p)
	a.best[c], err = p.play(0)
	return err
}

func (a *arena) command(c contestant) (*exec.Cmd, error) {
	cores, threads := fmt.Sprintf("0-%d", c.Cores-1), strconv.Itoa(c.Workers)
	if c.Program != "tuned" && c.Program != "plain" {
		self, err := os.Executable()
		description, _ := json.Marshal(c)
		return pinned(cores, self, "-serve", string(description)), err
	}
	python, err := pythonWith(a.cache, "numba")
	if err != nil {
		return nil, err
	}
	process := pinned(cores, python, filepath.Join(peersDir, "numba_"+c.Program+".py"), c.Model, strconv.Itoa(c.Particles), threads)
	process.Env = append(os.Environ(), "NUMBA_NUM_THREADS="+threads, "OMP_NUM_THREADS="+threads, "OPENBLAS_NUM_THREADS=1",
		"PYTHONDONTWRITEBYTECODE=1", "PYTHONNOUSERSITE=1", "NUMBA_CACHE_DIR="+filepath.Join(a.cache, "compiled"),
		"MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=4000000000") // or NumPy faults in fresh pages at every run
	if c.Kernels == kernel.AVX2 {
		process.Env = append(process.Env, "NUMBA_CPU_NAME=znver3", "NUMBA_CPU_FEATURES=+avx2,+fma,+bmi,+bmi2")
	}
	return process, nil
}

// pythonWith returns an interpreter that has a package, which it installs the first time.
func pythonWith(cache, name string) (string, error) {
	environment := filepath.Join(cache, name)
	python := filepath.Join(environment, "bin", "python")
	if _, err := os.Stat(python); err != nil {
		output, err := exec.Command("micromamba", "create", "-q", "-y", "-p", environment, "--override-channels", "-c", "conda-forge", "python=3.12", name).CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("installing %s with micromamba: %w\n%s", name, err, output)
		}
	}
	return python, nil
}

// round gives a turn to each player that has not used up its allowance.
func (a *arena) round(turn, allowance time.Duration) error {
	for _, p := range a.players {
		if p.spent > allowance {
			continue
		}
		start := time.Now()
		ns, err := p.play(turn)
		if err != nil {
			return err
		}
		a.best[p.contestant], p.spent = min(a.best[p.contestant], ns), p.spent+time.Since(start)
	}
	return nil
}

// play gives one turn, and checks that the contestant got the right answer.
func (p *player) play(turn time.Duration) (ns float64, err error) {
	if p.Crowded {
		hog := pinned(strconv.Itoa(p.Cores-1), "sha256sum", "/dev/zero")
		if err := hog.Start(); err != nil {
			return 0, err
		}
		defer func() { _, _ = hog.Process.Kill(), hog.Wait() }()
	}
	time.Sleep(20 * time.Millisecond) // the last player's threads may still be spinning
	fmt.Fprintln(p.turns, turn.Seconds())
	var logLikelihood float64
	if _, err := fmt.Fscanln(p.answers, &ns, &logLikelihood); err != nil {
		return 0, fmt.Errorf("%+v gave no answer: %w", p.contestant, err)
	}
	if err := workloads[p.Model].check(logLikelihood, p.Particles); err != nil && p.Program != "floor" {
		return 0, fmt.Errorf("%+v %w", p.contestant, err)
	}
	return ns, nil
}
