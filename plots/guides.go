package plots

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// HLine is a dashed line across the chart.
type HLine struct {
	Name  string
	Y     float64
	Color color.Color // default grey
}

func (h HLine) mark(*turns) (mark, error) {
	key, style := guide(h.Name, h.Color)
	paint := func(a area) {
		if a.y.shows(h.Y) {
			a.stroke(style, vg.Point{X: a.Min.X, Y: a.atY(h.Y)}, vg.Point{X: a.Max.X, Y: a.atY(h.Y)})
		}
	}
	return mark{key: key, ys: [][]float64{{h.Y}}, paint: paint}, nil
}

// VLine is a dashed line up the chart.
type VLine struct {
	Name  string
	X     float64
	Color color.Color // default grey
}

func (v VLine) mark(*turns) (mark, error) {
	key, style := guide(v.Name, v.Color)
	paint := func(a area) {
		if a.x.shows(v.X) {
			a.stroke(style, vg.Point{X: a.atX(v.X), Y: a.Min.Y}, vg.Point{X: a.atX(v.X), Y: a.Max.Y})
		}
	}
	return mark{key: key, xs: [][]float64{{v.X}}, paint: paint}, nil
}

func guide(name string, c color.Color) (legendKey, draw.LineStyle) {
	key := legendKey{name: name, shape: dashedKey, color: translucent(colorOr(c, guideColor), 1)}
	return key, draw.LineStyle{Color: key.color, Width: 0.8, Dashes: dashes}
}

// Rug marks each X with a short stroke along the foot of the chart. A second rug lies
// above the first.
type Rug struct {
	Name  string
	X     []float64
	Color color.Color // default grey
}

func (r Rug) mark(turn *turns) (mark, error) {
	const height = 4
	key := legendKey{name: r.Name, shape: strokeKey, color: translucent(colorOr(r.Color, guideColor), 1)}
	lift := vg.Length(turn.rugs) * (height + 0.5)
	turn.rugs++
	paint := func(a area) {
		var points []vg.Point
		for _, x := range r.X {
			if a.x.shows(x) && a.ContainsX(a.atX(x)) {
				points = append(points, vg.Point{X: a.atX(x), Y: a.Min.Y + lift})
			}
		}
		for _, p := range scatter(points, grain) {
			a.stroke(draw.LineStyle{Color: key.color, Width: 0.5}, p, p.Add(vg.Point{Y: height}))
		}
	}
	return mark{key: key, xs: [][]float64{r.X}, paint: paint}, nil
}

// A shade tints stretches of the x axis, over the chart's whole height.
type shade struct {
	name  string
	spans [][2]float64
}

func (s shade) mark(*turns) (mark, error) {
	key := legendKey{name: s.name, shape: boxKey, color: translucent(color.NRGBA{R: 200, G: 30, B: 30, A: 255}, 0.15)}
	paint := func(a area) {
		for _, span := range s.spans {
			left, right := max(a.atX(span[0]), a.Min.X), min(a.atX(span[1]), a.Max.X)
			if right = max(right, left+1); a.ContainsX(left) {
				a.fill(key.color, []vg.Point{{X: left, Y: a.Min.Y}, {X: right, Y: a.Min.Y}, {X: right, Y: a.Max.Y}, {X: left, Y: a.Max.Y}}...)
			}
		}
	}
	return mark{key: key, paint: paint}, nil
}
