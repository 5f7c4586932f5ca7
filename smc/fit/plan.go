package fit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/internal/sampler"
)

// Run fits a problem. If ctx ends first, it returns ctx's error together with the result
// so far, which is nil if there is none yet.
func Run[S, Y any](ctx context.Context, problem Problem[S, Y], options Options) (*Result, error) {
	plan, err := NewPlan(problem, options)
	if err != nil {
		return nil, err
	}
	units := make([]*Unit, plan.Len())
	for i := range units {
		units[i] = plan.NewUnit(i)
	}
	stopped := plan.Run(ctx, units)
	if stopped != nil && !errors.Is(stopped, ctx.Err()) {
		return nil, stopped
	}
	result, err := plan.Merge(units)
	return result, cmp.Or(stopped, err)
}

// Plan is a fit that has been checked and cut into units. Its methods may be called
// concurrently, on different units.
type Plan struct {
	selection
	options Options
	space   sampler.Space // the priors of the estimated parameters; nil for IF2
	rows    int
	width   int // of a particle
	rowName func(step int) string

	// These hide the problem's types.
	newAlgorithm func(*Unit) algorithm
	check        func(context.Context) error
}

// NewPlan checks a problem and its options, and runs no filter. Errors in them wrap
// [ErrSettings]; an ability that the model lacks gives smc.ErrUnsupported.
func NewPlan[S, Y any](problem Problem[S, Y], options Options) (*Plan, error) {
	switch {
	case problem.Build == nil:
		return nil, badSettings("the problem has no Build function")
	case len(problem.Data) == 0:
		return nil, badSettings("there are no data")
	}
	p := &Plan{rows: len(problem.Data), rowName: problem.RowName}
	if p.rowName == nil {
		p.rowName = func(step int) string { return fmt.Sprint("step ", step) }
	}
	var err error
	if p.selection, p.space, err = selectEstimated(problem.Parameters, options.Method); err != nil {
		return nil, err
	}
	if p.options, err = options.withDefaults(len(p.free), p.rows); err != nil {
		return nil, err
	}
	if err := p.checkProfile(); err != nil {
		return nil, err
	}
	first, err := startingFilter(problem, p.selection)
	if err != nil {
		return nil, p.startError(p.selection, err)
	}
	if !first.Unbiased() {
		return nil, badSettings("a gate, KLD-sampling, regularisation or injection would bias the fit: take it out of Problem.Filter, " +
			"and allow for outliers by heavier tails in the model")
	}
	model := first.Model()
	for _, value := range p.options.ProfileValues {
		if _, err := startingFilter(problem, p.holding(p.options.Profile, value)); err != nil {
			return nil, badSettings("the model refuses the profile value %g: %w", value, err)
		}
	}
	if p.width = smc.Width(model); options.Method == ParticleGibbs {
		if _, err := smc.As[smc.Densities[S, Y]](model); err != nil {
			return nil, fmt.Errorf("particle Gibbs cannot fit this model, but PMMH can: %w", err)
		}
	}
	p.check = func(ctx context.Context) error {
		particles := cmp.Or(p.options.Particles, p.options.MaxParticles)
		filter := newLikelihood(problem, p.selection, p.options.Workers)
		_, err := filter.estimate(ctx, p.start(), particles, p.options.Seed)
		return p.startError(p.selection, err)
	}
	p.newAlgorithm = func(u *Unit) algorithm {
		switch options.Method {
		case ParticleGibbs:
			return &gibbs[S, Y]{Unit: u, gibbsState: &u.state.Gibbs, problem: problem}
		case SMC2:
			return &smc2[S, Y]{Unit: u, smc2State: &u.state.SMC2, problem: problem, pilot: newPMMH(u, problem)}
		case IF2:
			return newSearch(u, problem, model)
		}
		return newPMMH(u, problem)
	}
	return p, nil
}

// startingFilter builds the model at the start, and a filter to check it.
func startingFilter[S, Y any](problem Problem[S, Y], s selection) (*smc.Filter[S, Y], error) {
	model, err := problem.Build(s.all(s.start()))
	if err != nil {
		return nil, err
	}
	return smc.New(model, 1, problem.Filter...)
}

func (p *Plan) checkProfile() error {
	if p.options.Profile == "" {
		return nil
	}
	k, err := find(p.parameters, p.options.Profile)
	if err != nil {
		return err
	}
	parameter, values := p.parameters[k], p.options.ProfileValues
	if parameter.Fixed {
		return badSettings("%s is held fixed; estimate it to find its profile", parameter.Name)
	}
	support := parameter.support()
	for i, v := range values {
		switch {
		case !(support.Lower <= v && v <= support.Upper) || math.IsInf(v, 0):
			return badSettings("the profile value %g is outside the support of %s, (%g, %g)", v, parameter.Name, support.Lower, support.Upper)
		case slices.Contains(values[:i], v):
			return badSettings("the profile value %g is given twice", v)
		}
	}
	return nil
}

// Options returns the options with their defaults filled in. They give the same plan again.
func (p *Plan) Options() Options {
	o := p.options
	o.ProfileValues = slices.Clone(o.ProfileValues)
	return o
}

// Len returns the number of units: the chains, runs or starts, and then the profile's points.
func (p *Plan) Len() int { return p.options.Chains + len(p.options.ProfileValues) }

// Check runs one filter at the start, and names the row if it fails. Every unit does so
// too; Check finds out before work is sent elsewhere.
func (p *Plan) Check(ctx context.Context) error { return p.check(ctx) }

// turn is how long a chain runs before the next one does. Taking turns keeps chains equally
// long, so that a cancelled fit can still compare them.
const turn = 100 * time.Millisecond

// Run takes units to their ends, sharing the plan's workers among them. It stops at the
// first failure or when ctx ends; the units can then be merged, saved or run again.
func (p *Plan) Run(ctx context.Context, units []*Unit) error {
	if slices.ContainsFunc(units, func(u *Unit) bool { return u != nil && u.plan != p }) {
		return badSettings("a unit belongs to another plan")
	}
	queue := slices.DeleteFunc(slices.Clone(units), func(u *Unit) bool { return u == nil || u.Done() })
	if len(queue) == 0 {
		return nil
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	var (
		mutex   sync.Mutex
		failure error
	)
	// next takes back a unit after its turn, and hands out the one that has waited longest.
	next := func(u *Unit, err error) *Unit {
		mutex.Lock()
		defer mutex.Unlock()
		if failure = cmp.Or(failure, err); failure != nil {
			stop()
			return nil
		}
		if u != nil && !u.Done() {
			queue = append(queue, u)
		}
		if len(queue) == 0 {
			return nil
		}
		u, queue = queue[0], queue[1:]
		return u
	}
	var limit time.Duration // part of a search or of an SMC² run is of no use, so they take no turns
	if p.options.Method == PMMH || p.options.Method == ParticleGibbs {
		limit = turn
	}
	lanes := min(p.options.Workers, len(queue))
	parallel.Each(lanes, lanes, func(_, _ int) {
		finished := false
		defer func() {
			if !finished { // a model has panicked, and the caller should hear at once
				stop()
			}
		}()
		for u := next(nil, nil); u != nil; {
			u = next(u, u.runFor(running, p.options.Workers/lanes, limit))
		}
		finished = true
	})
	if errors.Is(failure, context.Canceled) {
		return cmp.Or(ctx.Err(), failure)
	}
	return failure
}
