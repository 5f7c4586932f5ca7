package smc

import "github.com/kish-smc/kish/smc/internal/state"

// An axis is a number in one element of a particle.
type axis struct {
	element           int
	field             state.Field
	angle, continuous bool
}

// numbersOf lists those that a model's state stores.
func numbersOf[S any](model any, width int) (axes []axis) {
	shape := state.Of[S]()
	own, described, _ := find[Describer[S]](model)
	for element := range width {
		for _, field := range shape.Fields {
			a := axis{element, field, field.Angle, !field.Discrete()}
			if a.continuous && described && shape.Plain {
				c, shown := componentAt(own, a, width, len(axes))
				a.angle, a.continuous = c.Angle, shown && !c.Discrete
			}
			axes = append(axes, a)
		}
	}
	return axes
}

// componentAt finds the component that shows an axis, by marking it in an empty particle. It
// looks first at a likely one.
func componentAt[S any](d Describer[S], a axis, width, likely int) (c Component, found bool) {
	const mark = 0.40625
	x, shown, components := make([]S, width), []float64{0}, d.Components()
	state.Set(&x[a.element], a.field, mark)
	for k := range components {
		k = (k + likely) % len(components)
		if d.Column(shown, x, k); shown[0] == mark && !components[k].Derived {
			return components[k], true
		}
	}
	return c, false
}
