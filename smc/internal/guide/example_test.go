package guide_test

import (
	"fmt"
	"slices"

	"github.com/kish-smc/kish/smc/internal/guide"
	"github.com/kish-smc/kish/smc/random"
)

// A standard normal state is measured as 30, with an sd of 1. The exact posterior is normal(15, √½).
func Example() {
	const n = 512
	g, logw, spare := guide.New(1, []bool{false}), make([]float64, n), make([]float64, n)
	for whole := false; !whole; whole = g.Improve() {
		x, logLikelihood := make([]float64, n), make([]float64, n)
		random.New(1).FillNormal(x, 0, 1)
		g.Steer(0, nil, [][]float64{x}, logw, spare)
		for i, v := range x {
			logLikelihood[i] = -(30 - v) * (30 - v) / 2
		}
		g.Fit(0, guide.Sample{After: [][]float64{slices.Clone(x)}, Noise: [][]float64{x}, LogLikelihood: logLikelihood, Read: []int{0}})
	}
	noise := []float64{0, 1}
	g.Steer(0, nil, [][]float64{noise}, logw[:2], spare[:2])
	fmt.Printf("mean %.1f, sd %.2f\n", noise[0], noise[1]-noise[0])
	// Output: mean 15.0, sd 0.71
}
