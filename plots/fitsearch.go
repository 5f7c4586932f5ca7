package plots

import (
	"slices"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/fit"
)

// searchFigure draws the path that each start took, in log-likelihood and in the parameters.
// Paths that end together and level have found one maximum.
func searchFigure(r *fit.Result) Figure {
	figure, estimates := estimatesFigure(r, maxEstimates)
	figure.Panels = []Chart{searchChart(r, "log-likelihood", func(s fit.Search) []float64 { return s.PathLogLikelihood })}
	for k, e := range estimates {
		chart := searchChart(r, e.Name, func(s fit.Search) []float64 {
			path := make([]float64, len(s.Path))
			for pass, values := range s.Path {
				path[pass] = values[k]
			}
			return path
		})
		chart.Layers = append(chart.Layers, HLine{Name: "estimate", Y: e.Value})
		figure.Panels = append(figure.Panels, chart)
	}
	if r.Profile != nil {
		figure.Panels = append(figure.Panels, profileChart(r.Profile))
	}
	return figure
}

func searchChart(r *fit.Result, label string, pathOf func(fit.Search) []float64) Chart {
	chart := Chart{X: Axis{Label: "iteration"}, Y: Axis{Label: label}}
	var all, late []float64
	for _, s := range r.Searches {
		path := pathOf(s)
		chart.Layers = append(chart.Layers, Line{Name: unitName("start", s.Index, len(r.Searches)), Y: path, Color: Palette(s.Index)})
		for pass, v := range path {
			if !num.Finite(v) {
				continue
			}
			if all = append(all, v); pass >= len(path)/4 {
				late = append(late, v)
			}
		}
	}
	if len(late) == 0 || slices.Min(late) == slices.Max(late) {
		return chart
	}
	// The first passes from a far start would flatten the rest, so they may leave the chart.
	width := slices.Max(late) - slices.Min(late)
	chart.Y.Min = max(slices.Min(late)-2*width, slices.Min(all)-width/10)
	chart.Y.Max = min(slices.Max(late)+2*width, slices.Max(all)+width/10)
	return chart
}

// profileChart draws each point with two standard errors, the curve through them, and the 95% interval.
func profileChart(p *fit.Profile) Chart {
	var x, y, low, high, smooth []float64
	for _, point := range p.Points {
		x, y, smooth = append(x, point.Value), append(y, point.LogLikelihood), append(smooth, point.Smoothed)
		low = append(low, point.LogLikelihood-2*point.LogLikelihoodSE)
		high = append(high, point.LogLikelihood+2*point.LogLikelihoodSE)
	}
	return Chart{X: Axis{Label: p.Name}, Y: Axis{Label: "profile log-likelihood"}, Layers: []Layer{
		Line{X: x, Y: smooth, Color: dataColor},
		ErrorBars{X: x, Low: low, High: high, Color: inkColor},
		Points{X: x, Y: y, Color: inkColor},
		HLine{Y: p.Cutoff, Color: Palette(1)},
		VLine{Name: "95% interval", X: p.Interval.Lower, Color: Palette(1)},
		VLine{X: p.Interval.Upper, Color: Palette(1)},
	}}
}
