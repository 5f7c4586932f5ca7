package fit

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

var errImpossiblePath = errors.New("the model's densities give probability 0 to a path that it drew; " +
	"check that they match Init and Transition")

// pathSampler draws a path of states by conditional SMC with ancestor sampling (Lindsten,
// Jordan and Schön 2014, algorithm 2).
type pathSampler[S, Y any] struct {
	*filtered[S, Y]
	width int // of a particle
	block *smc.Block

	states    []S   // the particles of every row
	ancestors []int // and their parents
	parents   []int
	repeated  []S
	logw, out []float64
}

// draw returns a new path through all the series, which are independent given the values.
func (p *pathSampler[S, Y]) draw(ctx context.Context, values []float64, e effort, reference []S, r *random.Stream) ([]S, error) {
	p.ready(values, e, r.Uint64())
	path := make([]S, p.rows()*p.width)
	for k := range p.parts {
		if err := p.drawPart(ctx, path, k, reference, r); err != nil {
			return nil, err
		}
	}
	return path, nil
}

// drawPart fills one series' stretch of path. The filter keeps the reference path alive, which makes
// the draw leave p(path | values, data) invariant. With no reference it is a plain filter.
func (p *pathSampler[S, Y]) drawPart(ctx context.Context, path []S, k int, reference []S, r *random.Stream) error {
	if err := p.enter(place{Part: int64(k)}); err != nil {
		return err
	}
	own := p.parts[k]
	model, n, width := p.Model(), p.particles, p.width
	densities, err := smc.As[smc.Densities[S, Y]](model)
	if err != nil {
		return err
	}
	cloner, _ := smc.As[smc.Cloner[S]](model)
	p.states, p.ancestors = p.states[:0], p.ancestors[:0]
	for t := range own.Data {
		if reference != nil {
			state, ancestor := reference[(own.first+t)*width:][:width], 0
			if t > 0 {
				if ancestor, err = p.sampleAncestor(densities, t, own.Data[t], state, r); err != nil {
					return own.locate(err)
				}
			}
			if cloner != nil {
				state = appendStates(nil, state, cloner)
			}
			p.Condition(state, ancestor)
		}
		if _, err := p.step(ctx, own.first+t); err != nil {
			return err
		}
		p.states = appendStates(p.states, p.Particles(), cloner)
		p.parents = p.Ancestors(p.parents)
		p.ancestors = append(p.ancestors, p.parents...)
	}
	p.logw = p.LogWeights(p.logw)
	i, err := choose(p.logw, r)
	if err != nil {
		return err
	}
	for t := len(own.Data) - 1; t >= 0; t-- {
		copy(path[(own.first+t)*width:][:width], p.states[(t*n+i)*width:])
		i = p.ancestors[t*n+i]
	}
	return nil
}

// sampleAncestor draws a parent for the reference's state at row t, in proportion to each
// particle's weight times the density of the move from it.
func (p *pathSampler[S, Y]) sampleAncestor(densities smc.Densities[S, Y], t int, y Y, state []S, r *random.Stream) (int, error) {
	p.logw = p.LogWeights(p.logw)
	n := len(p.logw)
	p.out = num.Resize(p.out, n)
	p.repeated = append(p.repeated[:0], state...)
	for len(p.repeated) < n*len(state) {
		p.repeated = append(p.repeated, p.repeated...)
	}
	p.block.Reset(t)
	densities.TransitionLogDensity(p.block, y, p.Particles(), p.repeated[:n*len(state)], p.out)
	vec.Add(p.logw, p.logw, p.out)
	ancestor, err := choose(p.logw, r)
	if failure := p.block.Err(); failure != nil {
		err = failure
	}
	if err != nil {
		return 0, &smc.StepError{Step: t, Particle: -1, Err: err}
	}
	return ancestor, nil
}

// choose draws an index in proportion to exp(logw), which it overwrites.
func choose(logw []float64, r *random.Stream) (int, error) {
	peak := floats.Max(logw)
	if !(peak > math.Inf(-1)) {
		return 0, errImpossiblePath
	}
	vec.Affine(logw, logw, 1, -peak)
	vec.Exp(logw, logw)
	var sum float64
	for i, w := range logw {
		sum += w
		logw[i] = sum
	}
	if math.IsNaN(sum) {
		return 0, smc.ErrBadLikelihood
	}
	i, _ := slices.BinarySearch(logw, sum*r.Float64())
	return i, nil
}

// logDensity returns log p(path, data | values). With an error it is -Inf.
func (p *pathSampler[S, Y]) logDensity(values []float64, path []S) (sum float64, _ error) {
	for _, own := range p.parts {
		term, err := p.partLogDensity(own, values, path[own.first*p.width:])
		if sum += term; err != nil {
			return sum, own.locate(err)
		}
	}
	return sum, nil
}

func (p *pathSampler[S, Y]) partLogDensity(own part[Y], values []float64, path []S) (float64, error) {
	model, err := validated(p.build(own.owner(), values))
	if err != nil {
		return math.Inf(-1), err
	}
	densities, err := smc.As[smc.Densities[S, Y]](model)
	if err != nil {
		return math.Inf(-1), err
	}
	width, terms := p.width, make([]float64, 2)
	var sum float64
	for t, y := range own.Data {
		state := path[t*width : (t+1)*width]
		if p.block.Reset(t); t == 0 {
			densities.InitLogDensity(p.block, y, state, terms[:1])
		} else {
			densities.TransitionLogDensity(p.block, y, path[(t-1)*width:t*width], state, terms[:1])
		}
		model.LogLikelihood(p.block, y, state, terms[1:])
		sum += terms[0] + terms[1]
		switch err = p.block.Err(); {
		case err != nil:
		case math.IsInf(sum, -1):
			err = errImpossiblePath
		case !(sum < math.Inf(1)):
			err = smc.ErrBadLikelihood
		default:
			continue
		}
		return math.Inf(-1), &smc.StepError{Step: t, Particle: -1, Err: err}
	}
	return sum, nil
}

// validated checks a model that has just been built, and that no filter is going to check.
func validated[S, Y any](model smc.Model[S, Y], err error) (smc.Model[S, Y], error) {
	if err == nil {
		if validator, lacks := smc.As[smc.Validator](model); lacks == nil {
			err = validator.Validate()
		}
	}
	return model, err
}

// appendStates appends copies of x that share no memory with it.
func appendStates[S any](dst, x []S, cloner smc.Cloner[S]) []S {
	if cloner == nil {
		return append(dst, x...)
	}
	for _, state := range x {
		dst = append(dst, cloner.Clone(state))
	}
	return dst
}
