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
	space      sampler.Space // their priors; for a search, only axes, which are their boxes
	held       string        // the parameter that a profile has fixed
	copies
}

// selectEstimated checks parameters, and has a method settle those that are not fixed.
func selectEstimated(parameters []Parameter, c copies, settle func(*Parameter) (sampler.Prior, error)) (selection, error) {
	s, named := selection{parameters: slices.Clone(parameters), copies: c}, map[string]bool{}
	for k := range s.parameters {
		p := &s.parameters[k]
		twice := named[p.Name]
		switch named[p.Name] = true; {
		case p.Name == "":
			return s, badSettings("parameter %d has no name", k)
		case twice:
			return s, badSettings("two parameters are called %s", p.Name)
		case p.Fixed && math.IsNaN(p.Value):
			return s, badSettings("parameter %s is fixed, but has no value", p.Name)
		case p.Fixed:
			continue
		case p.Discrete:
			return s, badSettings("parameter %s is a whole number, and cannot be estimated; fix it", p.Name)
		case p.Name == "chain" || p.Name == "draw":
			return s, badSettings("the draws have a column %q of their own; rename that parameter", p.Name)
		}
		prior, err := settle(p)
		if err != nil {
			return s, badSettings("parameter %s: %w", p.Name, err)
		}
		s.free, s.space = append(s.free, k), append(s.space, prior)
	}
	if len(s.free) == 0 {
		return s, badSettings("every parameter is fixed; give a prior to one that is to be estimated")
	}
	return s, nil
}

// holding returns the selection with one more parameter fixed.
func (s selection) holding(name string, value float64) selection {
	k, _ := find(s.parameters, name)
	j := slices.Index(s.free, k)
	held := selection{slices.Clone(s.parameters), slices.Concat(s.free[:j], s.free[j+1:]), slices.Concat(s.space[:j], s.space[j+1:]), name, s.copies}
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
