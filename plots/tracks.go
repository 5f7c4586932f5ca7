package plots

import "slices"

// MaxTracks is how many scenes [Tracks] draws.
const MaxTracks = 1000

// Tracks draws the scenes of several targets on one map, each estimate in a colour of its own.
// Up to seven are named in the legend, and up to 30 at their ends. It leaves out the clouds.
func Tracks(scenes ...Scene) Figure {
	const mostLabels = 30
	scenes = scenes[:min(len(scenes), MaxTracks)]
	var context, paths []Layer
	var starts, measurements XY
	var names labels
	for i, s := range scenes {
		measurements.X, measurements.Y = append(measurements.X, s.Measurements.X...), append(measurements.Y, s.Measurements.Y...)
		starts.X, starts.Y = append(starts.X, s.start().X...), append(starts.Y, s.start().Y...)
		context = append(context, Scene{Sensor: s.Sensor, Landmarks: s.Landmarks}.chart(nil).Layers...)
		if len(s.Truth.X) > 0 {
			context = append(context, Line{Name: "truth", X: s.Truth.X, Y: s.Truth.Y, Color: inkColor, Width: 0.6})
		}
		path := Line{X: s.Estimate.X, Y: s.Estimate.Y, Color: Palette(i), Width: 1.1}
		if last := min(len(path.X), len(path.Y)) - 1; len(scenes) <= len(palette) {
			path.Name = s.Name
		} else if last >= 0 && len(scenes) <= mostLabels {
			names.Add(path.X[last], path.Y[last])
			names.texts = append(names.texts, s.Name)
		}
		paths = append(paths, path, Line{X: s.Forecast.X, Y: s.Forecast.Y, Color: Palette(i), Width: 1.1, Dashed: true})
	}
	chart := Scene{Measurements: measurements}.chart(nil)
	chart.Layers = slices.Concat(chart.Layers, context, paths, []Layer{Points{Name: "start", X: starts.X, Y: starts.Y, Color: inkColor, Size: 4}, names})
	return Figure{Panels: []Chart{chart}, Height: 5.5}
}

// Map returns the scene with every position moved, as into the frame of another.
func (s Scene) Map(move func(x, y float64) (float64, float64)) Scene {
	for _, part := range []*XY{&s.Truth, &s.Measurements, &s.Estimate, &s.Forecast, &s.Sensor, &s.Landmarks, &s.Cloud} {
		var moved XY
		for i := range min(len(part.X), len(part.Y)) {
			moved.Add(move(part.X[i], part.Y[i]))
		}
		*part = moved
	}
	return s
}

// labels is a layer of texts beside positions.
type labels struct {
	XY
	texts []string
}

func (l labels) mark(*turns) (mark, error) {
	const widest = 70
	paint := func(a area) {
		for i, text := range l.texts {
			at, ok := a.at(l.X[i], l.Y[i])
			if text = shorten(text, smallSize, widest); !ok || !a.Contains(at) {
				continue
			}
			writeText(a, text, smallSize, min(at.X+gap/2, a.Max.X-textWidth(text, smallSize)), at.Y+gap/2, alignLeft)
		}
	}
	return mark{paint: paint}, nil
}
