//go:build long && unix

package main

import (
	"os"
	"slices"
	"testing"
)

func TestEveryMethodSurvivesTwentyKills(t *testing.T) {
	for method, flags := range map[string]string{
		"pmmh":   "--warmup 100 --iterations 1000",
		"pgibbs": "--warmup 100 --iterations 1000",
		"smc2":   "--warmup 20 --iterations 100",
		"if2":    "-n 500 --profile obs_sd=100:140:3",
	} {
		t.Run(method, func(t *testing.T) {
			fitSurvives(t, "--method "+method+" "+flags, slices.Repeat([]os.Signal{os.Kill}, 20)...)
		})
	}
}
