package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kish-smc/kish/internal/kernel"
)

// printInstructions counts the arm64 instructions of filters under qemu, whose times mean nothing.
func printInstructions() error {
	cache, err := cacheDir()
	if err != nil {
		return err
	}
	program, plugin := filepath.Join(cache, "bench-arm64"), filepath.Join(cache, "count.so")
	if err := build(".", "env", "GOARCH=arm64", "go", "build", "-o", program, "./internal/bench"); err != nil {
		return err
	} else if err := build(".", "gcc", "-O2", "-shared", "-fPIC", peersDir+"count.c", "-o", plugin); err != nil {
		return err
	}
	fmt.Println("| text model | NEON | portable Go | ratio |\n|---|--:|--:|--:|")
	for _, c := range []contestant{entry("text", "sv", 2048, 1), entry("text", "cv", 2048, 1), entry("text", "bearings", 2048, 1), entry("text", "seir", 256, 1)} {
		var counts [2]float64
		for k, path := range []kernel.Path{kernel.NEON, kernel.Portable} {
			c.Kernels = path
			if counts[k], err = instructions(c, plugin, program); err != nil {
				return err
			}
		}
		fmt.Printf("| %s | %.0f | %.0f | %.1f |\n", c.Model, counts[0], counts[1], counts[1]/counts[0])
	}
	return nil
}

// instructions returns what a second filter adds to a process's count, for each particle and row.
func instructions(c contestant, plugin, program string) (float64, error) {
	rows, err := workloads[c.Model].records()
	if err != nil {
		return 0, err
	}
	description, _ := json.Marshal(c)
	var totals [2]float64
	for k := range totals {
		process := exec.Command("qemu-aarch64", "-plugin", plugin, program, "-serve", string(description))
		process.Stdin, process.Stderr = strings.NewReader(strings.Repeat("0\n", k+1)), os.Stderr
		output, err := process.Output()
		if err != nil {
			return 0, err
		}
		var ns, logLikelihood float64
		answers, count, _ := strings.Cut(string(output), "instructions")
		if _, err := fmt.Sscan(count+answers, &totals[k], &ns, &logLikelihood); err != nil {
			return 0, fmt.Errorf("qemu printed %q: %w", output, err)
		} else if err := workloads[c.Model].check(logLikelihood, c.Particles); err != nil {
			return 0, fmt.Errorf("%+v %w", c, err)
		}
	}
	return (totals[1] - totals[0]) / float64(c.Particles*len(rows)), nil
}
