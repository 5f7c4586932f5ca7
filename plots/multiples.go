package plots

import "math"

// MaxMultiples is how many runs [Multiples] draws.
const MaxMultiples = 24

// Multiples draws the first state of each run in a small panel of its own, titled by the run's
// name. The panels have one time axis, and each its own scale.
func Multiples(runs ...Run) Figure {
	runs = runs[:min(len(runs), MaxMultiples)]
	columns := min((len(runs)+3)/4, 3)
	if len(runs) > 18 {
		columns = 4
	}
	figure, axis := Figure{Columns: columns, ShareX: true}, timeAxis(runs)
	low, high := math.Inf(1), math.Inf(-1)
	for _, run := range runs {
		for _, t := range run.Time {
			low, high = min(low, t), max(high, t)
		}
	}
	if margin := 0.015 * (high - low); axis.Min == 0 && axis.Max == 0 && margin > 0 && !axis.Log {
		axis.Min, axis.Max = low-margin, high+margin
	}
	for _, run := range runs {
		var chart Chart
		if name := run.Name; len(run.States) > 0 {
			run.Name = ""
			chart = stateChart(run.States[0].Name, []Run{run})
			chart.Title, chart.X = name, axis
		}
		figure.Panels = append(figure.Panels, chart)
	}
	if rows, _ := figure.grid(); columns > 1 {
		figure.Width, figure.Height = max(defaultWidth, 2.8*float64(columns)), 1.1+1.5*float64(rows)
	}
	return figure
}
