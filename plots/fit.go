package plots

import (
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/smc/fit"
)

// Fit draws what to look at first, for up to 12 parameters. For Markov chains that is their
// traces, which should overlap, beside [Marginals]. For SMC², whose draws have no order, it is
// the marginals; for IF2, the path of each start and any profile.
func Fit(r *fit.Result) Figure {
	switch traits := r.Method.Traits(); {
	case traits.Maximizes:
		return searchFigure(r)
	case !traits.Markov:
		return Marginals(r)
	}
	figure, estimates := estimatesFigure(r, maxEstimates)
	for _, e := range estimates {
		figure.Panels = append(figure.Panels, traceChart(r, e), marginalChart(r, e))
	}
	return figure
}

// As many parameters as can be read on one page.
const (
	maxEstimates = 12
	maxPairs     = 6
)

// estimatesFigure returns the first estimates, and an empty figure that says so if some are left out.
func estimatesFigure(r *fit.Result, limit int) (Figure, []fit.Estimate) {
	if len(r.Estimates) <= limit {
		return Figure{Columns: 2}, r.Estimates
	}
	return Figure{Columns: 2, Title: fmt.Sprintf("The first %d of %d parameters", limit, len(r.Estimates))}, r.Estimates[:limit]
}

// unitName keeps a chain or start out of the legend when there are more than colours.
func unitName(kind string, index, units int) string {
	if units > len(palette) {
		return ""
	}
	return fmt.Sprintf("%s %d", kind, index+1)
}

// traceChart draws each chain's draws in order. Chains that have mixed overlap, and none
// drifts or sticks.
func traceChart(r *fit.Result, e fit.Estimate) Chart {
	chart := Chart{X: Axis{Label: "draw"}, Y: Axis{Label: e.Name}}
	if !math.IsNaN(e.RHat) {
		chart.Title = fmt.Sprintf("R-hat %.3f, bulk ESS %.0f", e.RHat, e.BulkESS)
	}
	for c, draws := range r.Draws(e.Name) {
		index := r.Chains[c].Index
		chart.Layers = append(chart.Layers, Line{
			Name: unitName("chain", index, len(r.Chains)), X: count(len(draws) + 1)[1:], Y: draws, Color: Palette(index), Width: 0.4,
		})
	}
	return chart
}

// Marginals draws the posterior of up to 12 parameters, each with its prior. Where the
// two look alike, the data have said little.
func Marginals(r *fit.Result) Figure {
	figure, estimates := estimatesFigure(r, maxEstimates)
	for _, e := range estimates {
		figure.Panels = append(figure.Panels, marginalChart(r, e))
	}
	return figure
}

func marginalChart(r *fit.Result, e fit.Estimate) Chart {
	chart := Chart{X: Axis{Label: e.Name}, Y: Axis{Label: "density"}}
	draws := slices.Concat(r.Draws(e.Name)...)
	if len(draws) == 0 {
		return chart
	}
	// A few far draws would squeeze the rest into one bar.
	slices.Sort(draws)
	trim := len(draws) / 1000
	low, high := draws[trim], draws[len(draws)-1-trim]
	chart.Layers = []Layer{Histogram{Name: "posterior", Values: draws, Color: Palette(0)}}
	if low == high {
		return chart
	}
	chart.Layers[0] = Histogram{Name: "posterior", Values: draws, Min: low, Max: high, Color: Palette(0)}
	k := slices.IndexFunc(r.Parameters, func(p fit.Parameter) bool { return p.Name == e.Name })
	if k >= 0 && r.Parameters[k].Prior != nil {
		const points = 200
		x := make([]float64, points)
		for i := range x {
			x[i] = low + (high-low)*(float64(i)+0.5)/points
		}
		chart.Layers = append(chart.Layers, Line{Name: "prior", X: x, Y: r.Parameters[k].PriorDensity(x), Color: Palette(1)})
	}
	return chart
}

// Pairs draws the draws of each parameter against each other's, for up to 6, with
// [Marginals] on the diagonal. A ridge shows parameters that the data cannot tell apart.
func Pairs(r *fit.Result) Figure {
	figure, estimates := estimatesFigure(r, maxPairs)
	figure.Columns, figure.ShareX = len(estimates), true
	if len(estimates) > 1 { // Panels are about square, since each has a y axis but few have an x axis.
		figure.Width = max(defaultWidth, 1.9*float64(len(estimates)))
		figure.Height = figure.Width - 0.5*float64(len(estimates)-1)
	}
	draws := make([][]float64, len(estimates))
	for k, e := range estimates {
		draws[k] = evenSample(slices.Concat(r.Draws(e.Name)...), 2000)
	}
	for row, y := range estimates {
		for column, x := range estimates {
			var chart Chart
			switch {
			case column == row:
				chart = marginalChart(r, x)
			case column < row:
				chart = Chart{X: Axis{Label: x.Name}, Y: Axis{Label: y.Name}, Layers: []Layer{
					Points{X: draws[column], Y: draws[row], Color: translucent(Palette(0), 0.5)},
				}}
			}
			figure.Panels = append(figure.Panels, chart)
		}
	}
	return figure
}

// evenSample returns at most n evenly spaced values.
func evenSample(values []float64, n int) []float64 {
	sample := make([]float64, min(n, len(values)))
	for i := range sample {
		sample[i] = values[i*len(values)/len(sample)]
	}
	return sample
}
