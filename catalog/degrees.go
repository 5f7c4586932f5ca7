package catalog

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
)

// inDegrees is a model in metres about an origin, whose summaries also give the position in degrees.
type inDegrees struct {
	smc.Model[float64, lang.Row]
	origin *gps.Origin
}

func (m inDegrees) Unwrap() any { return m.Model }

func (m inDegrees) Components() []smc.Component {
	return slices.Concat(smc.Describe[float64](m.Model).Components(), []smc.Component{{Name: "lat", Derived: true}, {Name: "lon", Derived: true}})
}

func (m inDegrees) Column(dst, x []float64, k int) {
	inner, width := smc.Describe[float64](m.Model), smc.Width(m.Model)
	if k < len(inner.Components()) {
		inner.Column(dst, x, k)
		return
	}
	if len(x) == 0 {
		return
	}
	exact := func(x, y float64) float64 {
		lat, lon := m.origin.Degrees(x, y)
		return [2]float64{lat, lon}[k-len(inner.Components())]
	}
	// Trigonometry for every particle would cost ten times the filter. Close to one of them
	// and clear of the poles, a tangent plane is right to a centimetre.
	const reach = 100 // metres
	x0, y0 := x[0], x[1]
	lat, _ := m.origin.Degrees(x0, y0)
	at := exact(x0, y0)
	east, north := exact(x0+1, y0)-at, exact(x0, y0+1)-at
	flat := math.Abs(lat) < 75 && math.Abs(east)+math.Abs(north) < 1 // longitude jumps opposite the origin
	for i := range dst {
		p := x[i*width:]
		if dx, dy := p[0]-x0, p[1]-y0; flat && math.Abs(dx)+math.Abs(dy) < reach {
			dst[i] = at + east*dx + north*dy
		} else {
			dst[i] = exact(p[0], p[1])
		}
	}
}
