package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/smctest"
)

func TestTheFilterBeatsTheFixesAndFindsTheHeading(t *testing.T) {
	text := testkit.Draws(t, main)
	require.Less(t, testkit.Number(t, text, "the filter"), testkit.Number(t, text, "the fixes"))
	// 200 squared distances, each with an sd as large as its mean.
	testkit.WithinSE(t, 3*math.Sqrt2, testkit.Number(t, text, "the fixes"), 3*math.Sqrt2/2/math.Sqrt(200), "RMSE of the fixes")
	sd := testkit.Number(t, text, "an sd of")
	testkit.WithinSE(t, 0, testkit.Number(t, text, "off by"), sd, "heading")
	require.Less(t, sd, math.Pi/math.Sqrt(3)/4, "the heading starts uniform, with an sd of π/√3")
}

func TestRover(t *testing.T) {
	model := rover(0.05, 3)
	_, rows, err := smc.Simulate(model, slalom(5), 1)
	require.NoError(t, err)
	require.NoError(t, smctest.Check(model, rows, smctest.Options{}))
}

func TestFittingFindsTheGPSNoise(t *testing.T) {
	_, rows, err := smc.Simulate(rover(0.05, 3), slalom(30), 1)
	require.NoError(t, err)
	problem := fit.Problem[pose, row]{
		Parameters: []fit.Parameter{{Name: "gps_sd", Value: 5, Prior: distuv.Uniform{Min: 1, Max: 10}}},
		Build:      func(v []float64) (smc.Model[pose, row], error) { return rover(0.05, v[0]), nil },
		Data:       rows,
	}
	result, err := fit.Run(t.Context(), problem, fit.Options{Chains: 1, Warmup: 100, Iterations: 200, Particles: 500})
	require.NoError(t, err)
	// An sd estimated from n residuals has a standard error of sd/√(2n).
	testkit.WithinSE(t, 3, result.Estimates[0].Value, 3/math.Sqrt(2*60), "gps_sd")
}
