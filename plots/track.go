package plots

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kish-smc/kish/resample"
)

// XY is a series of positions in the plane.
type XY struct {
	X, Y []float64
}

// Add appends a position.
func (p *XY) Add(x, y float64) { p.X, p.Y = append(p.X, x), append(p.Y, y) }

// Scene is a view from above of a target and of what is known about it. Any part may be empty.
type Scene struct {
	Name string // tells it apart in [Tracks]

	Truth        XY
	Measurements XY
	Estimate     XY
	Forecast     XY // the estimate's path from now on
	Sensor       XY // the path of a sensor that moves
	Landmarks    XY

	Cloud   XY        // particles
	Weights []float64 // of the cloud; nil means equal
}

// Track draws a scene on equal axes, and marks where the path starts. Of the cloud it
// shows up to 1,500 particles, chosen by weight, so that their density is the filter's belief.
func Track(scene Scene) Figure {
	return Figure{Panels: []Chart{scene.chart(nil)}, Height: 4.8}
}

const cloudSize = 1500

func (s Scene) parts() []XY {
	return []XY{s.Measurements, s.Sensor, s.Landmarks, s.Cloud, s.Truth, s.Estimate, s.Forecast, s.start()}
}

// start returns the first position of the estimate, or else of the truth.
func (s Scene) start() XY {
	for _, path := range []XY{s.Estimate, s.Truth} {
		for i := range min(len(path.X), len(path.Y)) {
			if !math.IsNaN(path.X[i] + path.Y[i]) {
				return XY{path.X[i : i+1], path.Y[i : i+1]}
			}
		}
	}
	return XY{}
}

// chart draws the parts that have positions, and those marked in keep, which lets the
// frames of an animation have one legend.
func (s Scene) chart(keep []bool) Chart {
	chart := Chart{X: Axis{Label: "x"}, Y: Axis{Label: "y"}, EqualAxes: true}
	layers := []Layer{ // in the order of parts
		Points{Name: "measurements", X: s.Measurements.X, Y: s.Measurements.Y, Color: dataColor},
		Line{Name: "sensor", X: s.Sensor.X, Y: s.Sensor.Y, Color: Palette(2), Dashed: true},
		Points{Name: "landmarks", X: s.Landmarks.X, Y: s.Landmarks.Y, Color: Palette(2), Size: 6},
		cloud{s.Cloud, s.Weights},
		Line{Name: "truth", X: s.Truth.X, Y: s.Truth.Y, Color: inkColor, Width: 0.8},
		Line{Name: "estimate", X: s.Estimate.X, Y: s.Estimate.Y, Color: Palette(0), Width: 1.1},
		Line{Name: "forecast", X: s.Forecast.X, Y: s.Forecast.Y, Color: Palette(0), Width: 1.1, Dashed: true},
		Points{Name: "start", X: s.start().X, Y: s.start().Y, Color: inkColor, Size: 7},
	}
	for i, part := range s.parts() {
		if len(part.X) > 0 || len(part.Y) > 0 || keep != nil && keep[i] {
			chart.Layers = append(chart.Layers, layers[i])
		}
	}
	return chart
}

// cloud is the layer of weighted particles.
type cloud struct {
	XY
	weights []float64
}

func (c cloud) mark(turn *turns) (mark, error) {
	shown, err := c.sample()
	if err != nil {
		return mark{}, err
	}
	m, err := Points{Name: "particles", X: shown.X, Y: shown.Y, Color: translucent(Palette(1), 0.35), Size: 2}.mark(turn)
	m.key.color.A = math.MaxUint8
	return m, err
}

// sample resamples the cloud to a size that can be drawn.
func (c cloud) sample() (XY, error) {
	if len(c.X) != len(c.Y) || c.weights != nil && len(c.weights) != len(c.X) {
		return XY{}, fmt.Errorf("the cloud has %d x, %d y and %d weights", len(c.X), len(c.Y), len(c.weights))
	}
	if len(c.X) == 0 {
		return XY{}, nil
	}
	weights := c.weights
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(c.X))
	}
	chosen := make([]int, min(len(c.X), cloudSize))
	if err := resample.Systematic.Resample(chosen, weights, rand.NewPCG(0, 0)); err != nil {
		return XY{}, fmt.Errorf("the cloud's weights: %w", err)
	}
	var shown XY
	for _, i := range chosen {
		shown.Add(c.X[i], c.Y[i])
	}
	return shown, nil
}
