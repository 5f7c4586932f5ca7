package plots

import (
	"image/color"
	"strings"
)

// gatherArrays returns a name for each panel, which is that of its first state, and the states in it.
func gatherArrays(states []State) (names []string, panels map[string][]State) {
	first := map[string]string{}
	panels = map[string][]State{}
	for _, s := range states {
		array, _, _ := strings.Cut(s.Name, "[")
		if first[array] == "" {
			first[array], names = s.Name, append(names, s.Name)
		}
		panels[first[array]] = append(panels[first[array]], s)
	}
	return names, panels
}

// arrayChart draws the means of an array's elements, or their data, from dark to light.
func arrayChart(run Run, elements []State) Chart {
	array, _, _ := strings.Cut(elements[0].Name, "[")
	layers := run.doubts()
	for k, s := range elements {
		name, shade := "", ramp(float64(k)/float64(len(elements)-1))
		if k == 0 {
			name = "first element"
		} else if k == len(elements)-1 {
			name = "last element"
		}
		if len(s.Data) > 0 {
			layers = append(layers, Points{X: run.times(len(s.Data)), Y: s.Data, Color: shade})
		}
		means := run.means(s, name, shade)
		if k > 0 && len(means) > 1 { // The first element has named the forecast, and marked its start.
			ahead := means[1].(Line)
			ahead.Name = ""
			means = []Layer{means[0], ahead}
		}
		layers = append(layers, means...)
	}
	return Chart{X: timeAxis([]Run{run}), Y: Axis{Label: array}, Layers: layers}
}

// ramp goes from purple through teal to yellow, and gets lighter all the way.
func ramp(share float64) color.Color {
	stops := [3][3]float64{{68, 1, 84}, {33, 145, 140}, {225, 195, 30}}
	k := min(int(2*share), 1)
	mix := func(c int) uint8 { return uint8(stops[k][c] + (2*share-float64(k))*(stops[k+1][c]-stops[k][c])) }
	return color.NRGBA{mix(0), mix(1), mix(2), 255}
}
