package plots

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// ESS draws the effective sample size over time, with the threshold, and a mark at
// the foot for each row that triggered resampling, and a dot on each that was rescued.
// Over 4,000 rows, it draws the range
// and mean of short windows.
func ESS(runs ...Run) Figure { return essChart(runs).figure() }

func essChart(runs []Run) Chart {
	chart := Chart{X: timeAxis(runs), Y: Axis{Label: "ESS", Max: math.Inf(1)}}
	asShare := !slices.ContainsFunc(runs, func(r Run) bool { return r.Particles <= 0 })
	if asShare {
		chart.Y = Axis{Label: "ESS / particles", Percent: true, Min: -0.07, Max: 1.03}
	}
	var guides []Layer
	for i, run := range runs {
		ess, threshold := run.ESS, run.Threshold*float64(run.Particles)
		if asShare {
			ess, threshold = make([]float64, len(ess)), run.Threshold
			for t, v := range run.ESS {
				ess[t] = v / float64(run.Particles)
			}
		}
		line := Line{Name: run.label(i, len(runs), ""), X: run.times(len(ess)), Y: ess, Color: Palette(i)}
		chart.Layers = slices.Concat(run.doubts(), chart.Layers, windowed(line))
		rescued := Points{Name: "rescued", Color: Palette(3), Size: 5}
		for row, t := range line.X[:min(len(line.X), len(run.Rescued))] {
			if run.Rescued[row] {
				rescued.X, rescued.Y = append(rescued.X, t), append(rescued.Y, ess[row])
			}
		}
		if len(rescued.X) > 0 {
			guides = append(guides, rescued)
		}
		if threshold > 0 {
			guides = append(guides, HLine{Name: "threshold", Y: threshold})
		}
		if rug := run.resamplings(); len(rug.X) > 0 {
			if len(runs) > 1 {
				rug.Name, rug.Color = "resampled ("+run.label(i, len(runs), "")+")", Palette(i)
			}
			guides = append(guides, rug)
		}
	}
	chart.Layers = append(chart.Layers, guides...)
	return chart
}

// windowed turns a long sawtooth, which would be drawn as a solid block, into its
// range and its mean over short windows.
func windowed(l Line) []Layer {
	if len(l.Y) <= crowd || len(l.X) != len(l.Y) {
		return []Layer{l}
	}
	size := len(l.Y) / 400
	band := Band{Name: fmt.Sprintf("range and mean of %d rows", size), Color: l.Color}
	mean := Line{Name: l.Name, Color: l.Color}
	for start := 0; start < len(l.Y); start += size {
		end := min(start+size, len(l.Y))
		values := slices.DeleteFunc(slices.Clone(l.Y[start:end]), math.IsNaN)
		if len(values) == 0 {
			values = []float64{math.NaN()}
		}
		low, high := slices.Min(values), slices.Max(values)
		band.X, band.Low, band.High = append(band.X, l.X[start], l.X[end-1]), append(band.Low, low, low), append(band.High, high, high)
		mean.X, mean.Y = append(mean.X, l.X[(start+end)/2]), append(mean.Y, stat.Mean(values, nil))
	}
	// The lower edge gets a line, so that a collapse of one row stands out.
	return []Layer{band, Line{X: band.X, Y: band.Low, Color: l.Color, Width: 0.4}, mean}
}

func (r Run) resamplings() Rug {
	rug := Rug{Name: "resampled", Color: Palette(1)}
	for row, t := range r.times(len(r.Resampled)) {
		if r.Resampled[row] {
			rug.X = append(rug.X, t)
		}
	}
	return rug
}
