package plots

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"sort"

	"github.com/kish-smc/kish/track"
)

var wildColor = color.NRGBA{R: 200, G: 30, B: 30, A: 255}

// Fleet draws all the tracks of a result on one map, over their fixes or detections. Wild fixes are
// marked, and do not set the scale: one that is off the map is drawn at its edge.
func Fleet(r *track.Result) Figure {
	return Figure{Panels: []Chart{newFleet(r).chart(math.Inf(-1), math.Inf(1), true)}, Height: 5.5}
}

// FleetAnimation shows the tracks as they grow, above the mean ESS of their filters.
func FleetAnimation(r *track.Result) Animation {
	const mostFrames = 60
	f := newFleet(r)
	var times []float64
	for _, t := range f.tracks {
		for _, p := range t.Points {
			times = append(times, p.Time)
		}
	}
	for _, scan := range r.Scans {
		times = append(times, scan.Time)
	}
	slices.Sort(times)
	times = slices.Compact(times)
	a := Animation{Run: Run{Particles: 1, TimeAxis: Axis{Label: "time since the start"}}, X: f.x, Y: f.y}
	n, before := min(len(times), mostFrames), math.Inf(-1)
	for k := range n {
		now := times[(k+1)*len(times)/n-1]
		chart := f.chart(before, now, false)
		a.Frames = append(a.Frames, Frame{Step: k, layers: chart.Layers})
		a.Run.Time, a.Run.ESS = append(a.Run.Time, now-times[0]), append(a.Run.ESS, f.meanESS(before, now))
		before = now
	}
	return a
}

type fleet struct {
	tracks []*track.Track
	scans  []track.Scan
	x, y   Axis
	unit   float64 // of the axes, in metres
	wild   bool
}

func newFleet(r *track.Result) *fleet {
	f := &fleet{tracks: r.Tracks, scans: r.Scans, unit: 1, x: Axis{Label: "x"}, y: Axis{Label: "y"}}
	low, high := [2]float64{math.Inf(1), math.Inf(1)}, [2]float64{math.Inf(-1), math.Inf(-1)}
	cover := func(x, y float64) {
		if !math.IsNaN(x + y) {
			low, high = [2]float64{min(low[0], x), min(low[1], y)}, [2]float64{max(high[0], x), max(high[1], y)}
		}
	}
	for _, t := range r.Tracks {
		f.wild = f.wild || len(t.Wild) > 0
		for _, p := range t.Points {
			if cover(p.X, p.Y); p.Outlier < 0.5 {
				cover(p.FixX, p.FixY)
			}
		}
	}
	for _, scan := range r.Scans {
		for _, z := range scan.Detections {
			cover(z[0], z[1])
		}
	}
	if low[0] > high[0] {
		cover(0, 0)
	}
	margin := cmp.Or(max(high[0]-low[0], high[1]-low[1]), 30) / 30
	if r.Origin != nil && margin > 200 {
		f.unit, f.x.Label, f.y.Label = 1000, "east (km)", "north (km)"
	} else if r.Origin != nil {
		f.x.Label, f.y.Label = "east (m)", "north (m)"
	}
	f.x.Min, f.x.Max = (low[0]-margin)/f.unit, (high[0]+margin)/f.unit
	f.y.Min, f.y.Max = (low[1]-margin)/f.unit, (high[1]+margin)/f.unit
	return f
}

func upTo(points []track.Point, time float64) []track.Point {
	return points[:sort.Search(len(points), func(i int) bool { return points[i].Time > time })]
}

// chart draws the tracks up to now, and the fixes since an earlier time.
func (f *fleet) chart(since, now float64, whole bool) Chart {
	const mostLabels = 30
	var fixes, ends XY
	var wild strays
	var names labels
	var paths []Layer
	for i, t := range f.tracks {
		var path XY
		points := upTo(t.Points, now)
		for _, p := range points {
			if path.Add(p.X/f.unit, p.Y/f.unit); p.Time > since && p.Outlier < 0.5 {
				fixes.Add(p.FixX/f.unit, p.FixY/f.unit)
			}
		}
		for _, p := range upTo(t.Wild, now) {
			wild.fixes.Add(p.FixX/f.unit, p.FixY/f.unit)
			wild.estimates.Add(p.X/f.unit, p.Y/f.unit)
		}
		paths = append(paths, Line{X: path.X, Y: path.Y, Color: Palette(i), Width: 1.1})
		if last := len(points) - 1; last >= 0 && (whole || t.Points[len(t.Points)-1].Time > since) {
			if ends.Add(path.X[last], path.Y[last]); len(f.tracks) > 1 && len(f.tracks) <= mostLabels {
				names.Add(path.X[last], path.Y[last])
				names.texts = append(names.texts, t.Name)
			}
		}
	}
	what := "fixes"
	for _, scan := range f.scans {
		if what = "detections"; scan.Time > since && scan.Time <= now {
			for _, z := range scan.Detections {
				fixes.Add(z[0]/f.unit, z[1]/f.unit)
			}
		}
	}
	layers := append([]Layer{Points{Name: what, X: fixes.X, Y: fixes.Y, Color: dataColor}}, paths...)
	layers = append(layers, Points{Name: "latest position", X: ends.X, Y: ends.Y, Color: inkColor, Size: 3.5}, names)
	if f.wild {
		layers = append(layers, wild)
	}
	return Chart{X: f.x, Y: f.y, EqualAxes: true, Layers: layers}
}

func (f *fleet) meanESS(since, now float64) float64 {
	var sum, count float64
	for _, t := range f.tracks {
		for _, p := range upTo(t.Points, now)[len(upTo(t.Points, since)):] {
			sum, count = sum+p.ESS, count+1
		}
	}
	return sum / count
}

// strays is the layer of wild fixes, which are kept within the chart. Those too near their
// estimates to be told apart at this scale are small, so that they do not hide the tracks.
type strays struct{ fixes, estimates XY }

func (s strays) mark(*turns) (mark, error) {
	const radius = 2.5
	paint := func(a area) {
		for i := range s.fixes.X {
			at, ok := a.at(s.fixes.X[i], s.fixes.Y[i])
			own, _ := a.at(s.estimates.X[i], s.estimates.Y[i])
			if ok && math.Hypot(float64(at.X-own.X), float64(at.Y-own.Y)) < radius {
				dot(a, wildColor, at, radius/3)
			} else if ok {
				at.X, at.Y = min(max(at.X, a.Min.X+radius), a.Max.X-radius), min(max(at.Y, a.Min.Y+radius), a.Max.Y-radius)
				dot(a, wildColor, at, radius)
			}
		}
	}
	return mark{key: legendKey{name: "wild fixes", shape: dotKey, color: wildColor}, paint: paint}, nil
}
