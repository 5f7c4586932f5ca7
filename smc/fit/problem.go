package fit

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/kish-smc/kish/smc"
)

// Parametric is the ability of a model to list its parameters and be rebuilt with
// other values. Built-in and text models have it.
type Parametric[S, Y any] interface {
	// Parameters returns a new slice, in a fixed order, with this model's values.
	// Those without a default prior are Fixed.
	Parameters() []Parameter
	// WithParameters returns the model with all its values replaced, in that order. It is
	// called concurrently, once for each proposal, and must not keep the slice. It may
	// leave checks to the model's Validate method.
	WithParameters(values []float64) (smc.Model[S, Y], error)
}

// Columnar is the ability of a model to give each particle its own parameters. With it
// IF2 works on whole blocks; without it IF2 builds a model for each particle and row.
//
// The methods are those of [smc.Model]. columns[k] holds parameter k for each particle,
// and must not be changed; if nil, the model's own value applies. A particle whose
// values are bad should get a NaN or -Inf log-likelihood, which IF2 weighs as 0.
type Columnar[S, Y any] interface {
	Parametric[S, Y]
	InitColumns(b *smc.Block, y Y, x []S, columns [][]float64)
	TransitionColumns(b *smc.Block, y Y, x []S, columns [][]float64)
	LogLikelihoodColumns(b *smc.Block, y Y, x []S, columns [][]float64, out []float64)
}

// Problem is what to fit.
type Problem[S, Y any] struct {
	Parameters []Parameter
	// Build returns the model for the values of all Parameters, in order. It is called
	// concurrently, and may keep the slice. An error rejects those values.
	Build func(values []float64) (smc.Model[S, Y], error)
	// Data is not copied, and must not change during a fit.
	Data []Y
	// Series takes the place of Data for a panel: independent series that share the parameters,
	// and whose log-likelihoods add. Steps then count on through them, in this order.
	Series []Series[Y]
	// Filter holds options, such as smc.WithProposal, for the filters that estimate the
	// likelihood. The fit sets their seeds and workers. The passes of ParticleGibbs and
	// IF2 use a plain filter. Options that bias the likelihood, such as a gate, are refused.
	Filter []smc.Option
	// RowName names a row of Data in messages; by default "step 34", counting from 0.
	RowName func(step int) string
}

// NewProblem returns the problem of fitting a [Parametric] model to data, with the
// model's default priors, starting from its values.
func NewProblem[S, Y any](model smc.Model[S, Y], data []Y) (Problem[S, Y], error) {
	parametric, err := smc.As[Parametric[S, Y]](model)
	if err != nil {
		return Problem[S, Y]{}, fmt.Errorf("%w; list the parameters in a fit.Problem instead", err)
	}
	if inheritsRebuilding(model, parametric) {
		return Problem[S, Y]{}, fmt.Errorf("%w: %T has its WithParameters from a model inside it, which would be fitted in its place; "+
			"give it its own, or list the parameters in a fit.Problem", smc.ErrUnsupported, model)
	}
	return Problem[S, Y]{Parameters: parametric.Parameters(), Build: parametric.WithParameters, Data: data}, nil
}

// inheritsRebuilding reports whether rebuilding a model gives one that it embeds or wraps.
func inheritsRebuilding[S, Y any](model smc.Model[S, Y], parametric Parametric[S, Y]) bool {
	var values []float64
	for _, p := range parametric.Parameters() {
		values = append(values, p.Value)
	}
	rebuilt, err := parametric.WithParameters(values)
	if _, ok := rebuilt.(Parametric[S, Y]); err != nil || !ok {
		return false
	}
	return reflect.Indirect(reflect.ValueOf(rebuilt)).Type() != reflect.Indirect(reflect.ValueOf(model)).Type()
}

// SetPrior gives a parameter a prior, and has it estimated. If the prior rules out its
// value, the fit starts from the prior's median. Copies of p are not changed.
func (p *Problem[S, Y]) SetPrior(name string, prior Prior) error {
	k, err := find(p.Parameters, name)
	if err != nil {
		return err
	}
	parameter := p.Parameters[k]
	parameter.Prior, parameter.Fixed = prior, false
	cut, err := parameter.cutPrior()
	if err != nil {
		return badSettings("parameter %s: %w", name, err)
	}
	if math.IsInf(cut.LogProb(parameter.Value), -1) {
		parameter.Value = math.NaN()
	}
	p.Parameters = slices.Clone(p.Parameters)
	p.Parameters[k] = parameter
	return nil
}

// Fix holds a parameter at a value. Copies of p are not changed.
func (p *Problem[S, Y]) Fix(name string, value float64) error {
	k, err := find(p.Parameters, name)
	if err == nil {
		p.Parameters = slices.Clone(p.Parameters)
		p.Parameters[k].Value, p.Parameters[k].Fixed = value, true
	}
	return err
}

func find(parameters []Parameter, name string) (int, error) {
	names := make([]string, len(parameters))
	for k, p := range parameters {
		if p.Name == name {
			return k, nil
		}
		names[k] = p.Name
	}
	return 0, badSettings("there is no parameter %q; the model has %s", name, strings.Join(names, ", "))
}
