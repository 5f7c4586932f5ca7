package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// lastRelease is the commit that the contestant "release" is built from.
const lastRelease = "ded2062"

func build(dir string, command ...string) error {
	process := exec.Command(command[0], command[1:]...)
	process.Dir = dir
	if output, err := process.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
	}
	return nil
}

// buildKish builds the command as it is in the checkout, or in the last release.
func buildKish(released bool) (path string, err error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	if !released {
		path = filepath.Join(cache, "kish")
		return path, build(".", "go", "build", "-o", path, "./cmd/kish")
	}
	path = filepath.Join(cache, "kish-"+lastRelease)
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	source, err := os.MkdirTemp("", "kish-release")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(source)
	if err := build(".", "git", "archive", "-o", filepath.Join(source, "all.tar"), lastRelease); err != nil {
		return "", err
	}
	if err := build(source, "tar", "-xf", "all.tar"); err != nil {
		return "", err
	}
	return path, build(source, "go", "build", "-o", path, "./cmd/kish")
}

// command times the whole of a kish command, from starting the process to its exit.
func command(c contestant, cache string) (run, error) {
	kish, err := buildKish(c.Program == "release")
	w := workloads[c.Model]
	line := strings.Fields(c.Command)
	for k, word := range line {
		line[k] = strings.NewReplacer("TEXT", w.text, "OUT", filepath.Join(cache, "out.csv")).Replace(word)
	}
	line = append(line, w.data, "--json", "--threshold=0.5", fmt.Sprint("--particles=", c.Particles), fmt.Sprint("--workers=", c.Workers))
	if c.Replicates > 1 {
		line = append(line, fmt.Sprint("--replicates=", c.Replicates))
	}
	for name, value := range w.parameters {
		line = append(line, fmt.Sprint("--param=", name, "=", value))
	}
	return func(seed uint64) (float64, error) {
		return logLikelihoodOf(exec.Command(kish, append(line, fmt.Sprint("--seed=", seed))...))
	}, err
}

// inC times peers/seir.c.
func inC(c contestant, cache string, records []record) (run, error) {
	path := filepath.Join(cache, "seir")
	err := build(".", "gcc", "-O3", "-march=native", peersDir+"seir.c", "-lm", "-o", path)
	var counts strings.Builder
	for _, r := range records {
		fmt.Fprintln(&counts, r.values[0])
	}
	return func(seed uint64) (float64, error) {
		process := exec.Command(path, fmt.Sprint(c.Particles), fmt.Sprint(seed))
		process.Stdin = strings.NewReader(counts.String())
		return logLikelihoodOf(process)
	}, err
}

func logLikelihoodOf(process *exec.Cmd) (float64, error) {
	var summary struct{ Loglik float64 }
	err := readJSON(process, &summary)
	return summary.Loglik, err
}

// readJSON runs a process, and decodes what it prints.
func readJSON(process *exec.Cmd, into any) error {
	var complaints strings.Builder
	process.Stderr = &complaints
	output, err := process.Output()
	if err != nil {
		return fmt.Errorf("%v: %w\n%s", process, err, &complaints)
	}
	return json.Unmarshal(output, into)
}
