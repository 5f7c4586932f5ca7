package smc

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/internal/state"
	"github.com/kish-smc/kish/smc/weighted"
)

// WithRegularization spreads out the copies that resampling makes, which a state with little
// or no noise of its own never would (Musso, Oudjane and Le Gland 2001). Each particle gets
// normal noise with h² times the covariance of them all, and moves towards their mean by as
// much as keeps that covariance (Liu and West 2001). For d numbers in the state,
// h = scale·(4/(N·(d + 2)))^(1/(d+4)), up to 1. A scale of 1 suits a single mode; use less
// for several. The default, 0, is none.
//
// It moves the floating-point components that are stored in the state, knows which are
// angles, and knows nothing of bounds: keep a positive quantity as its logarithm.
// The likelihood is no longer unbiased.
func WithRegularization(scale float64) Option { return func(s *settings) { s.jitterScale = scale } }

// An axis is a continuous number in one element of a particle.
type axis struct {
	element int
	field   state.Field
	angle   bool
}

func axesOf[S, Y any](m *binding[S, Y], scale float64) (axes []axis, err error) {
	if !(scale > 0 && scale <= math.MaxFloat64) {
		return nil, fmt.Errorf("the scale is %v: give 1 for the usual bandwidth, or 0 for none", scale)
	}
	if m.absorber != nil {
		return nil, errors.New("noise would corrupt states that absorb measurements")
	}
	shape := state.Of[S]()
	own, described, _ := find[Describer[S]](m.Model)
	for element := range m.width {
		for _, field := range shape.Fields {
			a, moves := axis{element, field, field.Angle}, !field.Discrete()
			if moves && described && shape.Plain {
				c, shown := componentAt(own, a, m.width)
				a.angle, moves = c.Angle, shown && !c.Discrete
			}
			if moves {
				axes = append(axes, a)
			}
		}
	}
	if len(axes) == 0 {
		return nil, errors.New("the state has no continuous component to spread")
	}
	return axes, nil
}

// componentAt finds the component that shows an axis, by marking it in an empty particle.
func componentAt[S any](d Describer[S], a axis, width int) (c Component, found bool) {
	const mark = 0.40625
	x, shown := make([]S, width), []float64{0}
	state.Set(&x[a.element], a.field, mark)
	for k, c := range d.Components() {
		if d.Column(shown, x, k); shown[0] == mark && !c.Derived {
			return c, true
		}
	}
	return c, false
}

// A jitter is the kernel of one resampling: x += pull·(mean − x) + root·z.
type jitter[S, Y any] struct {
	scale      float64
	pull       float64
	means      []float64
	root       []float64 // lower triangular, row after row
	deviations []float64 // a column for each axis
}

func (j *jitter[S, Y]) biases() bool               { return true }
func (j *jitter[S, Y]) describe() (string, string) { return "regularization", fmt.Sprint(j.scale) }

func (j *jitter[S, Y]) bind(m *binding[S, Y], _ int) (err error) {
	m.axes, err = axesOf(m, j.scale)
	return err
}

// fit sets the kernel for so many children of the particles x, whose weights are w.
func (j *jitter[S, Y]) fit(m *binding[S, Y], x []S, w []float64, children int) {
	n, d := len(w), len(m.axes)
	h := min(j.scale*kernel.ExpOf(kernel.LogOf(4/(float64(children)*float64(d+2)))/float64(d+4)), 1)
	j.pull = 1 - math.Sqrt(1-float64(h*h))
	j.means, j.root, j.deviations = num.Resize(j.means, d), num.Resize(j.root, d*d), num.Resize(j.deviations, d*n)
	for k, a := range m.axes {
		column := j.deviations[k*n:][:n]
		for i := range column {
			column[i] = state.Get(&x[i*m.width+a.element], a.field)
		}
		j.means[k], _ = center(column, w, a.angle)
		for i, v := range column {
			column[i] = deviation(v, j.means[k], a.angle)
		}
		for other := range k + 1 {
			j.root[k*d+other] = h * h * weighted.Covariance(column, j.deviations[other*n:][:n], w)
		}
	}
	num.Cholesky(j.root, d)
}

func (j *jitter[S, Y]) spread(m *binding[S, Y], b *Block, x []S) {
	d := len(m.axes)
	noise := b.Scratch(len(x) / m.width * d)
	b.stream.FillNormal(noise, 0, 1)
	for particle := range slices.Chunk(x, m.width) {
		for k, a := range m.axes {
			v := state.Get(&particle[a.element], a.field)
			// Angles may go all the way round, and then have no mean to move towards.
			if !a.angle {
				v += float64(j.pull * (j.means[k] - v))
			}
			for i, factor := range j.root[k*d:][:k+1] {
				v += float64(factor * noise[i])
			}
			state.Set(&particle[a.element], a.field, v)
		}
		noise = noise[d:]
	}
}
