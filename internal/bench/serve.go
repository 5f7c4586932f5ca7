package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/kish-smc/kish/internal/kernel"
)

// A run is one whole filter. It returns the log-likelihood.
type run func(seed uint64) (float64, error)

// serveTurns is the Go side of the exchange in peers/common.py.
func serveTurns(description string, turns io.Reader, answers io.Writer) error {
	var c contestant
	if err := json.Unmarshal([]byte(description), &c); err != nil {
		return err
	}
	defer kernel.Use(c.Kernels)()
	rows, err := workloads[c.Model].records()
	if err != nil {
		return err
	}
	filter, err := prepare(c, rows)
	if err != nil {
		return err
	}
	for seed := uint64(0); ; {
		var seconds, logLikelihood float64
		if _, err := fmt.Fscanln(turns, &seconds); err != nil {
			return nil // the arena has closed
		}
		best, spent, runs := math.Inf(1), 0.0, 0.0
		for ; runs == 0 || spent < seconds || c.Crowded && runs < 10; runs++ {
			seed++
			start := time.Now()
			if logLikelihood, err = filter(seed); err != nil {
				return err
			}
			took := time.Since(start).Seconds()
			best, spent = min(best, took), spent+took
		}
		if c.Crowded {
			best = spent / runs // the best run would be one that the other process missed
		}
		fmt.Fprintln(answers, best*1e9/float64(c.Particles*len(rows)*max(c.Replicates, c.Elements, 1)), logLikelihood)
	}
}
