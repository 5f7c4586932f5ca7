package smc_test

import (
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// paretoModel has weights u^−y for uniform u, whose Pareto shape is exactly y.
var paretoModel = smc.Funcs[float64, float64]{
	InitFunc:          func(r *random.Stream, _ float64) float64 { return r.Float64() },
	TransitionFunc:    func(r *random.Stream, _, _ float64) float64 { return r.Float64() },
	LogLikelihoodFunc: func(y, u float64) float64 { return -y * math.Log(u) },
}

func ExampleFilter_ParetoK() {
	f, err := smc.New(paretoModel, 10_000)
	if err != nil {
		log.Fatal(err)
	}
	for _, y := range []float64{0.1, 1.5} {
		if _, err := f.Step(y); err != nil {
			log.Fatal(err)
		}
		tail, _ := f.ParetoK()
		fmt.Println("heavy tail:", tail.Heavy())
	}
	// Output:
	// heavy tail: false
	// heavy tail: true
}

func TestParetoKSeesTheWeightsBeforeResampling(t *testing.T) {
	const shape = 0.9
	f, err := smc.New(paretoModel, 10_000, smc.WithThreshold(1))
	require.NoError(t, err)
	tail, err := f.ParetoK()
	require.NoError(t, err)
	assert.Equal(t, ess.TailFlat, tail.Status)

	var estimates []float64
	for range 30 {
		_, err := f.Step(shape)
		require.NoError(t, err)
		tail, err = f.ParetoK()
		require.NoError(t, err)
		estimates = append(estimates, tail.K)
	}
	testkit.MeanIs(t, (300*shape+5)/310, estimates, "k, shrunk towards 0.5")
}
