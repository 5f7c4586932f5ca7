package main

import (
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/plots"
)

func figure(all []trials, rows int) plots.Figure {
	// compare draws a curve of theory, and the simulated means with two standard errors.
	compare := func(name string, index int, theory func(float64) float64, field func(trials) []float64) []plots.Layer {
		color := plots.Palette(index)
		line, points, bars := plots.Line{Color: color}, plots.Points{Name: name, Color: color, Size: 4}, plots.ErrorBars{Color: color}
		for i := range 101 {
			mu := all[len(all)-1].mu * float64(i) / 100
			line.X, line.Y = append(line.X, mu), append(line.Y, theory(mu))
		}
		for _, t := range all {
			mean, sd := stat.MeanStdDev(field(t), nil)
			margin := 2 * stat.StdErr(sd, float64(len(field(t))))
			points.X, points.Y = append(points.X, t.mu), append(points.Y, mean)
			bars.Low, bars.High = append(bars.Low, mean-margin), append(bars.High, mean+margin)
		}
		bars.X = points.X
		return []plots.Layer{line, bars, points}
	}
	constant := func(v float64) func(float64) float64 { return func(float64) float64 { return v } }
	shift := plots.Axis{Label: "μ"}
	return plots.Figure{
		Title:   fmt.Sprintf("N(0,1) reweighted to N(μ,1): theory (lines) and samples of %d (points)", rows),
		Columns: 2,
		Panels: []plots.Chart{{
			Title: "ESS ÷ n", X: shift, Y: plots.Axis{Log: true, Percent: true},
			Layers: compare("", 0, theoryFraction, func(t trials) []float64 { return t.fraction }),
		}, {
			Title: "Weight on the heaviest 1%", X: shift, Y: plots.Axis{Max: 0.4, Percent: true},
			Layers: compare("", 0, theoryTopShare, func(t trials) []float64 { return t.topShare }),
		}, {
			Title: "Variance of the mean ÷ (σ²/ESS)", X: shift,
			Layers: append(
				compare("independent values", 0, constant(1), func(t trials) []float64 { return t.coinError }),
				compare("x itself", 1, theoryInflation, func(t trials) []float64 { return t.xError })...),
		}, {
			Title: "Coverage of the 95% Hoeffding bound", X: shift, Y: plots.Axis{Percent: true},
			Layers: compare("", 0, constant(0.95), func(t trials) []float64 { return t.covered }),
		}},
	}
}
