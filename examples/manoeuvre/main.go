// Manoeuvre tracks a target that switches between flying straight and turning. Given the
// modes it is linear, so Rao-Blackwellised particles sample only those. They are compared
// with a plain particle filter, and with the best Kalman filter that knows of no turns.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/kalman"
	"github.com/kish-smc/kish/smc/random"
)

const seconds, particles = 150, 300

func simulate(seed uint64) (scene plots.Scene, rows [][]float64) {
	r := random.New(seed)
	for s := plain.InitFunc(r, nil); len(rows) < seconds; s = plain.TransitionFunc(r, nil, s) {
		row := []float64{s.X + obsSD*r.Normal(), s.Y + obsSD*r.Normal()}
		rows = append(rows, row)
		scene.Truth.Add(s.X, s.Y)
		scene.Measurements.Add(row[0], row[1])
	}
	return scene, rows
}

// follow returns the filtered means of components k and k+1.
func follow[S any](model smc.Model[S, []float64], k int, rows [][]float64) (path plots.XY, err error) {
	filter, err := smc.New(model, particles, smc.WithBootstrap())
	if err != nil {
		return path, err
	}
	for _, row := range rows {
		if _, err := filter.Step(row); err != nil {
			return path, err
		}
		state := filter.Summarize(nil)
		path.Add(state[k].Mean, state[k+1].Mean)
	}
	return path, nil
}

// straight runs the Kalman filter with whichever level of noise is most likely.
func straight(rows [][]float64) (path plots.XY, err error) {
	best := kalman.Result{LogLikelihood: math.Inf(-1)}
	for sd := 0.5; sd < 12; sd *= 1.3 {
		result, err := kalman.Filter(context.Background(), kalman.Model{Initial: start, System: kalman.Constant(turning(0, sd))}, rows)
		if err != nil {
			return path, err
		}
		if result.LogLikelihood > best.LogLikelihood {
			best = result
		}
	}
	for _, state := range best.Filtered {
		path.Add(state.Mean[0], state.Mean[1])
	}
	return path, nil
}

var methods = []string{"measurements", "Kalman filter without turns", "plain particle filter", "Rao-Blackwellised"}

// compare returns each method's position RMSE, and the last one's picture.
func compare(seed uint64) (rmse []float64, scene plots.Scene, err error) {
	scene, rows := simulate(seed)
	linear, err1 := straight(rows)
	sampled, err2 := follow(plain, 0, rows)
	scene.Estimate, err = follow(marginal, 1, rows)
	if err := errors.Join(err1, err2, err); err != nil {
		return nil, scene, err
	}
	for _, path := range []plots.XY{scene.Measurements, linear, sampled, scene.Estimate} {
		distance := math.Hypot(floats.Distance(path.X, scene.Truth.X, 2), floats.Distance(path.Y, scene.Truth.Y, 2))
		rmse = append(rmse, distance/math.Sqrt(seconds))
	}
	return rmse, scene, nil
}

func main() {
	out := flag.String("o", "manoeuvre.png", "the picture to write: .png, .svg or .pdf")
	seed := flag.Uint64("seed", 1, "of the simulation")
	flag.Parse()

	rmse, scene, err := compare(*seed)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("position RMSE over %d s, with %d particles\n", seconds, particles)
	for i, method := range methods {
		fmt.Printf("  %-28s %6.1f m\n", method, rmse[i])
	}
	if err := plots.Track(scene).Save(*out); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote", *out)
}
