package fit

import (
	"slices"

	"github.com/kish-smc/kish/smc"
)

// twisting is the twists of the series about one set of values. They follow from those alone, so
// a unit saves only the values.
type twisting[S, Y any] struct {
	about  []float64
	byPart []*smc.Twist[S, Y] // nil unless every series has one
}

func (f *filtered[S, Y]) twists(anchor []float64) bool {
	if f.about == nil || !slices.Equal(anchor, f.about) {
		f.twisting = twisting[S, Y]{append([]float64{}, anchor...), f.twistAll(anchor)}
	}
	return f.byPart != nil
}

func (f *filtered[S, Y]) twistAll(values []float64) (twists []*smc.Twist[S, Y]) {
	for _, part := range f.parts {
		model, err := f.build(part.owner(), values)
		if err != nil {
			return nil
		}
		filter, err := smc.New(model, 1, f.options...)
		if err != nil {
			return nil
		}
		twist := filter.Twist(part.Data)
		if twists = append(twists, twist); twist == nil {
			return nil
		}
	}
	return twists
}
