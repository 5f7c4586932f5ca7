package smc

import (
	"strconv"

	"github.com/kish-smc/kish/smc/internal/state"
)

// A Component is one named number of a state or a measurement.
type Component struct {
	Name     string
	Angle    bool // in radians, and so averaged on the circle
	Degrees  bool // it is a bearing instead, averaged likewise, with a mean from 0 to 360
	Discrete bool // it takes only whole values
	Derived  bool // it is computed from the state, and is not stored in it
}

// A Describer is a model that names the numbers of its state, for summaries and plots.
type Describer[S any] interface {
	// Components lists the numbers. The caller does not change the list.
	Components() []Component
	// Column sets dst[i] to component k of particle i.
	Column(dst []float64, x []S, k int)
}

// A Monotone is a [Describer] with derived components that rise with another one, as exp(x) does.
// Summaries take their quantiles from that one's, which saves a search. An exact filter needs no draws for them.
type Monotone interface {
	// RisesWith returns the component, itself not derived, of which k is a rising function, or -1.
	RisesWith(k int) int
	// Rise replaces values of that component by those of k.
	Rise(values []float64, k int)
}

// Describe returns the model's own [Describer], or else one for the numbers and bools in S.
// Struct fields are named in lower case, array elements by their index, and a bare number
// "x". A tag such as `kish:"heading,angle"` renames a field or marks it as an angle, and
// `kish:"-"` hides it.
func Describe[S any](model any) Describer[S] {
	if own, ok, _ := find[Describer[S]](model); ok {
		return own
	}
	d := fieldDescriber[S]{fields: state.Of[S]().Fields, width: Width(model)}
	for element := range d.width {
		for _, field := range d.fields {
			c := componentOf(field, "x")
			if d.width > 1 {
				c.Name += strconv.Itoa(element)
			}
			d.components = append(d.components, c)
		}
	}
	return d
}

func componentOf(field state.Field, stem string) Component {
	if field.Name == "" || field.Name[0] >= '0' && field.Name[0] <= '9' {
		field.Name = stem + field.Name
	}
	return Component{Name: field.Name, Angle: field.Angle, Discrete: field.Discrete()}
}

type fieldDescriber[S any] struct {
	fields     []state.Field
	width      int
	components []Component
}

func (d fieldDescriber[S]) Components() []Component { return d.components }

func (d fieldDescriber[S]) Column(dst []float64, x []S, k int) {
	element, field := k/len(d.fields), d.fields[k%len(d.fields)]
	for i := range dst {
		dst[i] = state.Get(&x[i*d.width+element], field)
	}
}
