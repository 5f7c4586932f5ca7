// Shifted-regression fits a straight line to curved data, and uses it where the inputs
// have moved. Weights make the line right where it will be used; they need the
// target's inputs, but none of its outputs.
//
//	go run ./examples/shifted-regression -o shifted-regression.png
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/ess/shift"
	"github.com/kish-smc/kish/plots"
)

var (
	source = distuv.Normal{Mu: 0.5, Sigma: 0.5}
	target = distuv.Normal{Mu: 0, Sigma: 0.3}
)

const noiseSD = 0.3

type sample struct{ x, y []float64 }

// draw returns n points of y = x³ − x + noise.
func draw(r *rand.Rand, inputs distuv.Normal, n int) (s sample) {
	for range n {
		x := inputs.Mu + inputs.Sigma*r.NormFloat64()
		s.x, s.y = append(s.x, x), append(s.y, x*x*x-x+noiseSD*r.NormFloat64())
	}
	return s
}

type line struct {
	name                  string
	intercept, slope, ess float64
}

func (l line) at(x float64) float64 { return l.intercept + l.slope*x }

func (l line) meanSquaredError(s sample) (mse float64) {
	for i, x := range s.x {
		miss := s.y[i] - l.at(x)
		mse += miss * miss / float64(len(s.x))
	}
	return mse
}

// fitLines fits by least squares: without weights, with the true ones, and with estimated ones.
func fitLines(ctx context.Context, train sample, targetInputs []float64) ([]line, error) {
	known, err := shift.FromLogDensities(nil, train.x, target.LogProb, source.LogProb)
	if err != nil {
		return nil, err
	}
	estimated, err := shift.Fit(ctx,
		[]shift.Column{{Name: "x", Numbers: train.x}},
		[]shift.Column{{Name: "x", Numbers: targetInputs}}, shift.Options{})
	if err != nil {
		return nil, err
	}
	lines := []line{{name: "no weights"}, {name: "true weights"}, {name: "estimated weights"}}
	for i, logw := range [][]float64{make([]float64, len(train.x)), known, estimated.LogWeights} {
		w, err := ess.NormalizeLogWeights(nil, logw)
		if err != nil {
			return nil, err
		}
		if lines[i].ess, err = ess.FromWeights(w); err != nil {
			return nil, err
		}
		for j := range w {
			w[j] *= float64(len(w)) // gonum reads weights as counts, and divides by their sum less 1
		}
		lines[i].intercept, lines[i].slope = stat.LinearRegression(train.x, train.y, w, false)
	}
	return lines, nil
}

func chart(train, test sample, lines []line) plots.Chart {
	c := plots.Chart{
		Title: "A line trained on the source, for use on the target",
		X:     plots.Axis{Label: "x", Min: -1, Max: 1.75},
		Y:     plots.Axis{Label: "y", Min: -1.5, Max: 2.5},
		Layers: []plots.Layer{
			plots.Points{Name: "source", X: train.x, Y: train.y, Color: plots.Palette(4), Size: 2},
			plots.Points{Name: "target", X: test.x, Y: test.y, Color: plots.Palette(5), Size: 2},
		},
	}
	for i, l := range lines {
		c.Layers = append(c.Layers, plots.Line{
			Name: l.name, X: []float64{c.X.Min, c.X.Max}, Y: []float64{l.at(c.X.Min), l.at(c.X.Max)},
			Color: plots.Palette([]int{1, 6, 0}[i]), Dashed: i == 1, Width: 1.6,
		})
	}
	return c
}

func main() {
	out := flag.String("o", "shifted-regression.png", "the picture to write")
	flag.Parse()

	r := rand.New(rand.NewPCG(1, 1))
	train, test := draw(r, source, 500), draw(r, target, 500)
	lines, err := fitLines(context.Background(), train, test.x)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%-18s %6s %5s  %s\n", "", "slope", "ESS", "mean squared error on the target")
	for _, l := range lines {
		fmt.Printf("%-18s %6.2f %5.0f  %.3f\n", l.name, l.slope, l.ess, l.meanSquaredError(test))
	}
	fmt.Printf("The noise alone gives %.3f.\n", noiseSD*noiseSD)
	if err := chart(train, test, lines).Save(*out); err != nil {
		log.Fatal(err)
	}
	fmt.Println("wrote", *out)
}
