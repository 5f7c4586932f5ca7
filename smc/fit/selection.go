package fit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/smc/internal/sampler"
)

// selection is a problem's parameters, with their starts settled, and which are estimated.
// The algorithms see only the values of those.
type selection struct {
	parameters []Parameter
	free       []int
}

// selectEstimated checks parameters. For a Bayesian method it also returns the priors.
func selectEstimated(parameters []Parameter, method Method) (selection, sampler.Space, error) {
	s := selection{parameters: slices.Clone(parameters)}
	var space sampler.Space
	for k := range s.parameters {
		p := &s.parameters[k]
		var err error
		switch first, _ := find(parameters, p.Name); {
		case p.Name == "":
			return s, nil, badSettings("parameter %d has no name", k)
		case first != k:
			return s, nil, badSettings("two parameters are called %s", p.Name)
		case p.Fixed && math.IsNaN(p.Value):
			return s, nil, badSettings("parameter %s is fixed, but has no value", p.Name)
		case p.Fixed:
			continue
		case p.Discrete:
			return s, nil, badSettings("parameter %s is a whole number, and cannot be estimated; fix it", p.Name)
		case p.Name == "chain" || p.Name == "draw":
			return s, nil, badSettings("the draws have a column %q of their own; rename that parameter", p.Name)
		case method == IF2:
			err = p.forSearching()
		default:
			var prior sampler.Prior
			prior, err = p.forSampling()
			space = append(space, prior)
		}
		if err != nil {
			return s, nil, badSettings("parameter %s: %w", p.Name, err)
		}
		s.free = append(s.free, k)
	}
	if len(s.free) == 0 {
		return s, nil, badSettings("every parameter is fixed; give a prior to one that is to be estimated")
	}
	return s, space, nil
}

// holding returns the selection with one more parameter fixed.
func (s selection) holding(name string, value float64) selection {
	k, _ := find(s.parameters, name)
	held := selection{slices.Clone(s.parameters), slices.DeleteFunc(slices.Clone(s.free), func(j int) bool { return j == k })}
	held.parameters[k].Value, held.parameters[k].Fixed = value, true
	return held
}

// start returns the starting values of the estimated parameters.
func (s selection) start() []float64 {
	values := make([]float64, len(s.free))
	for j, k := range s.free {
		values[j] = s.parameters[k].Value
	}
	return values
}

// all puts the estimated parameters' values among the fixed ones.
func (s selection) all(values []float64) []float64 {
	all := make([]float64, len(s.parameters))
	for k, p := range s.parameters {
		all[k] = p.Value
	}
	for j, k := range s.free {
		all[k] = values[j]
	}
	return all
}

// describe names the estimated parameters' values, for a message.
func (s selection) describe(values []float64) string {
	parts := make([]string, len(s.free))
	for j, k := range s.free {
		parts[j] = fmt.Sprintf("%s = %.6g", s.parameters[k].Name, values[j])
	}
	return strings.Join(parts, ", ")
}
