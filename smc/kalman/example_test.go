package kalman_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/kalman"
	"github.com/kish-smc/kish/smc/random"
)

// A random walk, measured with noise, with one row missing.
func Example() {
	one := mat.NewSymDense(1, []float64{1})
	model := kalman.Model{
		Initial: kalman.Gaussian{Mean: []float64{0}, Covariance: one},
		System:  kalman.Constant(kalman.System{Q: one, R: one}),
	}
	result, err := kalman.Smooth(context.Background(), model, [][]float64{{1}, {math.NaN()}, {1}})
	if err != nil {
		log.Fatal(err)
	}
	forecast, err := kalman.Forecast(model, result, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("log-likelihood %.4f\n", result.LogLikelihood)
	fmt.Printf("missing state %.3f ± %.3f\n", result.Smoothed[1].Mean[0], result.Smoothed[1].SD(0))
	fmt.Printf("next measurement %.3f ± %.3f\n", forecast[0].Measurement.Mean[0], forecast[0].Measurement.SD(0))
	// Output:
	// log-likelihood -3.0965
	// missing state 0.714 ± 0.926
	// next measurement 0.857 ± 1.648
}

// A level that mostly creeps and now and then jumps. Particles sample only whether it jumped.
func ExampleRaoBlackwell() {
	variance := func(v float64) mat.Symmetric { return mat.NewSymDense(1, []float64{v}) }
	systems := []kalman.System{{Q: variance(0.01), R: variance(1)}, {Q: variance(100), R: variance(1)}}
	model := kalman.RaoBlackwell[float64]{
		Sampled: []smc.Component{{Name: "jumped", Discrete: true}},
		Linear:  []string{"level"},
		InitFunc: func(*random.Stream, float64, []float64) kalman.Gaussian {
			return kalman.Gaussian{Mean: []float64{0}, Covariance: variance(1)}
		},
		TransitionFunc: func(r *random.Stream, _ float64, u []float64) {
			if u[0] = 0; r.Float64() < 0.05 {
				u[0] = 1
			}
		},
		SystemFunc:      func(_ float64, u []float64) kalman.System { return systems[int(u[0])] },
		MeasurementFunc: func(y float64) []float64 { return []float64{y} },
	}
	filter, err := smc.New(model, 500)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := filter.Run(context.Background(), []float64{0.3, -0.5, 0.1, 12.1}); err != nil {
		log.Fatal(err)
	}
	level, err := model.Estimate(filter.Particles(), filter.Weights(nil))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("P(jumped) %.2f, level %.1f ± %.1f\n", filter.Summarize(nil)[0].Mean, level.Mean[0], level.SD(0))
	// Output: P(jumped) 1.00, level 12.0 ± 1.0
}

func ExampleStepper() {
	level, err := kalman.NewStepper(kalman.Gaussian{Mean: []float64{0}, Covariance: mat.NewDiagDense(1, []float64{1e14})})
	if err != nil {
		log.Fatal(err)
	}
	gauge := kalman.System{R: mat.NewDiagDense(1, []float64{4})}
	for _, y := range []float64{9, 10, 11, 14} {
		if _, err := level.Update(gauge, []float64{y}); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Printf("%.6f ± %.6f\n", level.State().Mean[0], level.State().SD(0))
	// Output: 11.000000 ± 1.000000
}
