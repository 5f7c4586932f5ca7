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
// It moves the floating-point components that are stored in the state, and knows which are
// angles. It keeps each within the range that the particles have had, and so within its bounds.
// The likelihood is no longer unbiased.
func WithRegularization(scale float64) Option { return func(s *settings) { s.jitterScale = scale } }

// A jitter is the kernel of one resampling: x += pull·(mean − x) + root·z.
type jitter[S, Y any] struct {
	scale      float64
	ranges     ranges
	moved      []int // among the model's numbers
	pull       float64
	means      []float64
	root       []float64 // lower triangular, row after row
	deviations []float64 // a column for each number that is moved
}

// ranges hold the least and the greatest value that each number has had.
type ranges [][2]float64

func (j *jitter[S, Y]) biases() bool               { return true }
func (j *jitter[S, Y]) describe() (string, string) { return "regularization", fmt.Sprint(j.scale) }

func (j *jitter[S, Y]) bind(m *binding[S, Y], _ int) error {
	switch {
	case !(j.scale > 0 && j.scale <= math.MaxFloat64):
		return fmt.Errorf("the scale is %v: give 1 for the usual bandwidth, or 0 for none", j.scale)
	case m.absorber != nil:
		return errors.New("noise would corrupt states that absorb measurements")
	case !slices.ContainsFunc(m.numbers, func(a axis) bool { return a.continuous }):
		return errors.New("the state has no continuous component to spread")
	}
	return nil
}

// continuous lists the numbers that may be moved.
func (j *jitter[S, Y]) continuous(m *binding[S, Y]) []int {
	j.moved = j.moved[:0]
	for k, a := range m.numbers {
		if a.continuous {
			j.moved = append(j.moved, k)
		}
	}
	return j.moved
}

// widen has the ranges take in the particles x.
func (j *jitter[S, Y]) widen(m *binding[S, Y], x []S) {
	column := num.Resize(j.deviations, len(x)/m.width)
	for k, a := range m.numbers {
		if k == len(j.ranges) {
			j.ranges = append(j.ranges, [2]float64{math.Inf(1), math.Inf(-1)})
		}
		state.Column(column, x[a.element:], m.width, a.field)
		high := kernel.Max(column)
		kernel.Affine(column, column, -1, 0)
		j.ranges[k] = [2]float64{min(j.ranges[k][0], -kernel.Max(column)), max(j.ranges[k][1], high)}
	}
	j.deviations = column
}

// fit sets the kernel of some numbers, for so many children of the particles x with weights w.
func (j *jitter[S, Y]) fit(m *binding[S, Y], moved []int, x []S, w []float64, children int) {
	j.widen(m, x)
	n, d := len(w), len(moved)
	h := min(j.scale*kernel.ExpOf(kernel.LogOf(4/(float64(children)*float64(d+2)))/float64(d+4)), 1)
	j.moved, j.pull = moved, 1-math.Sqrt(1-float64(h*h))
	j.means, j.root, j.deviations = num.Resize(j.means, d), num.Resize(j.root, d*d), num.Resize(j.deviations, d*n)
	for k, number := range moved {
		a, column := m.numbers[number], j.deviations[k*n:][:n]
		state.Column(column, x[a.element:], m.width, a.field)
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
	d := len(j.moved)
	noise := b.Scratch(len(x) / m.width * d)
	b.stream.FillNormal(noise, 0, 1)
	for particle := range slices.Chunk(x, m.width) {
		for k, number := range j.moved {
			a := m.numbers[number]
			v := state.Get(&particle[a.element], a.field)
			// Angles may go all the way round, and then have no mean to move towards, and no bounds.
			if !a.angle {
				v += float64(j.pull * (j.means[k] - v))
			}
			for i, factor := range j.root[k*d:][:k+1] {
				v += float64(factor * noise[i])
			}
			if low, high := j.ranges[number][0], j.ranges[number][1]; !a.angle && (v < low || v > high) {
				v = min(max(2*min(max(v, low), high)-v, low), high) // reflected
			}
			state.Set(&particle[a.element], a.field, v)
		}
		noise = noise[d:]
	}
}
