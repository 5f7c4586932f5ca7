package plots

import (
	"fmt"
	"image/color"
	"math"
	"slices"
)

// maxStates is as many panels as can be read on one page.
const maxStates = 12

// States draws each state's mean and credible bands over its data, for up to 12 states.
// Forecasts are dashed, and follow a vertical line. If there are more, the elements of each array,
// such as S[1] and S[2], share a panel.
func States(runs ...Run) Figure {
	figure := Figure{ShareX: true}
	var names []string
	seen := map[string]bool{}
	for _, run := range runs {
		for _, state := range run.States {
			if !seen[state.Name] {
				seen[state.Name] = true
				names = append(names, state.Name)
			}
		}
	}
	arrays := map[string][]State{}
	if len(names) > maxStates && len(runs) == 1 {
		names, arrays = gatherArrays(runs[0].States)
	}
	for _, name := range names[:min(len(names), maxStates)] {
		if elements := arrays[name]; len(elements) > 1 {
			figure.Panels = append(figure.Panels, arrayChart(runs[0], elements))
		} else {
			figure.Panels = append(figure.Panels, stateChart(name, runs))
		}
	}
	if len(names) > maxStates {
		figure.Panels[0].Title = fmt.Sprintf("The first %d of %d panels", maxStates, len(names))
	}
	return figure
}

func stateChart(name string, runs []Run) Chart {
	var data, bands, lines []Layer
	for i, run := range runs {
		data = append(run.doubts(), data...)
		for _, s := range run.States {
			if s.Name != name {
				continue
			}
			if len(s.Data) > 0 {
				data = append(data, Points{Name: "data", X: run.times(len(s.Data)), Y: s.Data, Color: dataColor})
			}
			bands = append(bands, run.bands(s, Palette(i), len(runs) == 1)...)
			if len(s.Truth) > 0 {
				lines = append(lines, s.line(Line{Name: "truth", X: run.times(len(s.Truth)), Y: s.Truth, Color: inkColor, Width: 0.7}))
			}
			lines = append(lines, run.means(s, run.label(i, len(runs), "mean"), Palette(i))...)
		}
	}
	return Chart{X: timeAxis(runs), Y: stateAxis(name, runs), Layers: slices.Concat(data, bands, lines)}
}

// stateAxis leaves out a vague start, whose bands would flatten all that follows.
func stateAxis(name string, runs []Run) Axis {
	const vague = 8 // times the range of the rest
	var early, later []float64
	var first, last float64 // widths of the bands
	for _, run := range runs {
		for _, s := range run.States {
			if n := len(s.Q05); s.Name == name && n > 0 && len(s.Q95) == n {
				early, later = slices.Concat(early, s.Q05[:n/4], s.Q95[:n/4]), slices.Concat(later, s.Q05[n/4:], s.Q95[n/4:], s.Data, s.Truth)
				first, last = max(first, s.Q95[0]-s.Q05[0]), max(last, s.Q95[n/4]-s.Q05[n/4])
			}
		}
	}
	rest, _ := Axis{}.covering([][]float64{later}, 0) // It has no limits to be wrong.
	span := rest.high - rest.low
	if !(first > vague*span && last > 0) {
		return Axis{Label: name}
	}
	near := slices.DeleteFunc(early, func(v float64) bool { return v < rest.low-span || v > rest.high+span })
	shown, _ := Axis{}.covering([][]float64{near, later}, 0.05)
	return Axis{Label: name, Min: shown.low, Max: shown.high}
}

// bands leaves the inner band out of overlaid runs, which it would muddle.
func (r Run) bands(s State, c color.Color, alone bool) []Layer {
	var layers []Layer
	add := func(name string, low, high []float64) {
		if len(low) == 0 && len(high) == 0 {
			return
		}
		layers = append(layers, Band{Name: name, X: r.times(len(low)), Low: low, High: high, Color: c})
	}
	switch {
	case !alone:
		add("", s.Q05, s.Q95)
	case len(s.Q25) > 0:
		add("50% and 90% intervals", s.Q05, s.Q95)
		add("", s.Q25, s.Q75)
	default:
		add("90% interval", s.Q05, s.Q95)
	}
	return layers
}

func (r Run) means(s State, name string, c color.Color) []Layer {
	if len(s.Mean) == 0 {
		return nil
	}
	x, measured := r.times(len(s.Mean)), r.measured()
	if measured == 0 || measured >= len(x) || len(x) != len(s.Mean) {
		return []Layer{s.line(Line{Name: name, X: x, Y: s.Mean, Color: c})}
	}
	last := measured - 1
	return []Layer{
		s.line(Line{Name: name, X: x[:measured], Y: s.Mean[:measured], Color: c}),
		s.line(Line{Name: "forecast", X: x[last:], Y: s.Mean[last:], Color: c, Dashed: true}),
		VLine{X: x[last]},
	}
}

// line puts a gap wherever an angle wraps round.
func (s State) line(l Line) Line {
	if !s.Angle || len(l.X) != len(l.Y) {
		return l
	}
	var x, y []float64
	for i, v := range l.Y {
		if i > 0 && math.Abs(v-l.Y[i-1]) > math.Pi {
			x, y = append(x, l.X[i]), append(y, math.NaN())
		}
		x, y = append(x, l.X[i]), append(y, v)
	}
	l.X, l.Y = x, y
	return l
}
