package fit

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/smc"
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
	method        method
	options       Options
	problem       anyProblem
	rows, series  int
	inference     smc.Inference
	particleBytes int
	rowName       func(step int) string
}

// anyProblem hides the types of a problem's states and rows. Only a method that handles
// states needs more of it than a likelihood.
type anyProblem interface {
	newLikelihood(selection) likelihood
	checkGibbs(Options) error
	newGibbs(*Unit) algorithm
	filterSwarm(context.Context, *search) (mean []float64, logLikelihood float64, err error)
}

type typed[S, Y any] struct {
	Problem[S, Y]
	parts []part[Y]
	model smc.Model[S, Y] // at the start
}

// NewPlan checks a problem and its options, and runs no filter. Errors in them wrap
// [ErrSettings]; an ability that the model lacks gives smc.ErrUnsupported.
func NewPlan[S, Y any](problem Problem[S, Y], options Options) (p *Plan, err error) {
	if problem.Build == nil {
		return nil, badSettings("the problem has no Build function")
	}
	t := &typed[S, Y]{Problem: problem}
	if t.parts, err = problem.parts(); err != nil {
		return nil, err
	}
	if err := options.check(); err != nil {
		return nil, err
	}
	p = &Plan{method: options.Method.lookUp(), rows: t.parts[len(t.parts)-1].end(), series: len(t.parts), rowName: problem.RowName}
	if p.rowName == nil {
		p.rowName = t.stepName
	}
	parameters, copies := withCopies(problem.Parameters, t.parts)
	if p.selection, err = selectEstimated(parameters, copies, p.method.settle); err != nil {
		return nil, err
	}
	p.options = options.or(p.method.defaults(len(p.free), p.rows))
	first := t.filtered(p.selection, problem.Filter...)
	if err := first.reset(p.start(), effort{particles: 1}, 0); err != nil {
		return nil, p.startError(err)
	}
	if !first.Unbiased() {
		return nil, badSettings("a gate, regularisation or injection would bias the fit: take it out of Problem.Filter, " +
			"and allow for outliers by heavier tails in the model")
	}
	p.problem, t.model, p.inference = t, first.Model(), first.Inference()
	p.particleBytes = smc.Width(first.Model()) * int(reflect.TypeFor[S]().Size())
	if !slices.Contains(p.method.uses, "Filter") {
		p.inference = smc.Sampled
	}
	if p.method.check != nil {
		if err := p.method.check(p); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Options returns the options with their defaults filled in. They give the same plan again.
func (p *Plan) Options() Options {
	o := p.options
	o.ProfileValues = slices.Clone(o.ProfileValues)
	return o
}

// Len returns the number of units: the chains, runs or starts, and then the profile's points.
func (p *Plan) Len() int { return p.options.Chains + len(p.options.ProfileValues) }

// Memory returns the bytes that the particles and draws of the whole fit need, at the least.
func (p *Plan) Memory() float64 {
	const perParticle, perDraw = 20, 24 // weights and an ancestor; a slice's header
	o := p.options
	particles := float64(min(o.Workers, o.Chains)) * p.method.held(p) * float64(cmp.Or(o.Particles, 1))
	draws := float64(o.Chains) * float64(o.Iterations)
	return particles*float64(2*p.particleBytes+perParticle) + 2*draws*float64(perDraw+8*len(p.parameters))
}

// Check runs one filter at the start, and names the row if it fails. Every unit does so
// too; Check finds out before work is sent elsewhere.
func (p *Plan) Check(ctx context.Context) error {
	most := effort{particles: cmp.Or(p.options.Particles, p.options.MaxParticles), workers: p.options.Workers}
	_, err := p.problem.newLikelihood(p.selection).estimate(ctx, p.start(), most, p.options.Seed)
	return p.startError(err)
}

// turn is how long a chain runs before the next one does. Taking turns keeps chains equally
// long, so that a cancelled fit can still compare them.
const turn = 100 * time.Millisecond

// Run takes units to their ends, sharing the plan's workers among them, and then any that
// [Plan.Review] reopens. It stops at the first failure or when ctx ends; the units can then be
// merged, saved or run again.
func (p *Plan) Run(ctx context.Context, units []*Unit) error {
	for open := units; len(open) > 0; open = p.Review(units) {
		if err := p.finish(ctx, open); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) finish(ctx context.Context, units []*Unit) (failure error) {
	queue := make(chan *Unit, len(units))
	for _, u := range units {
		if u != nil && u.plan != p {
			return badSettings("a unit belongs to another plan")
		} else if u != nil && !u.Done() {
			queue <- u
		}
	}
	var limit time.Duration
	if p.method.Markov {
		limit = turn
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	var first sync.Once
	lanes := min(p.options.Workers, len(queue))
	parallel.Each(lanes, lanes, func(_, _ int) {
		err := context.Canceled // if a model panics, the caller should hear at once
		defer func() {
			if err != nil {
				first.Do(func() { failure = err; stop() })
			}
		}()
		err = takeTurns(running, queue, p.options.Workers/lanes, limit)
	})
	return failure
}

// takeTurns runs the unit that has waited longest, until none is waiting.
func takeTurns(ctx context.Context, queue chan *Unit, workers int, limit time.Duration) error {
	for {
		select {
		case u := <-queue:
			if err := u.runFor(ctx, workers, limit); err != nil {
				return err
			} else if !u.Done() {
				queue <- u
			}
		default:
			return nil
		}
	}
}
