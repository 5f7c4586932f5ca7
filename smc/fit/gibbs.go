package fit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/internal/state"
	"github.com/kish-smc/kish/smc/random"
)

// gibbs is particle Gibbs: it draws a path of states given the parameters (conditional.go),
// and then the parameters given the path, by Metropolis steps along each axis.
type gibbs[S, Y any] struct {
	*Unit
	*gibbsState
	problem Problem[S, Y]
	path    []S
	sampler *pathSampler[S, Y]
}

type gibbsState struct {
	Iteration int
	Z         []float64 // the current point's coordinates; nil before the start
	Path      []byte    // the states, while they are being saved
	Layout    string    // of a state in Path
	Steps     sampler.Axes
	Score     sampler.Score
}

// scans is how often each parameter is updated for each path. The path costs more than a
// scan, and beyond a few scans only a new path helps.
const scans = 3

func (g *gibbs[S, Y]) progress() (done, total int) {
	return g.Iteration, g.plan.options.warmup() + g.plan.options.Iterations
}

func (g *gibbs[S, Y]) advance(ctx context.Context) error {
	if g.sampler == nil || g.sampler.workers != g.workers {
		g.sampler = newPathSampler(g.problem, g.plan.selection, g.workers)
	}
	if g.Z == nil {
		return g.begin(ctx)
	}
	r, values := g.rand(forIterating, g.Iteration), g.plan.space.Values(g.Z)
	path, err := g.sampler.draw(ctx, values, g.plan.options.Particles, g.path, r)
	if cancelled(err) {
		return err
	}
	if g.state.Tally.add(err, g.plan.selection, values); err == nil {
		g.path = path
	}
	g.updateParameters(r)
	switch g.Iteration++; {
	case g.Iteration == g.plan.options.warmup():
		g.Score = sampler.Score{}
	case g.Iteration > g.plan.options.warmup():
		g.state.Draws = append(g.state.Draws, g.plan.space.Values(g.Z))
	}
	return nil
}

// begin draws a first path from a plain filter, at the starting values and then at the
// chain's own.
func (g *gibbs[S, Y]) begin(ctx context.Context) error {
	plan, r := g.plan, g.rand(forStarting, 0)
	var path []S
	try := func(z []float64) error {
		values, particles := plan.space.Values(z), plan.options.Particles
		drawn, err := g.sampler.draw(ctx, values, particles, nil, r)
		// With no path to keep, so few particles may all miss a row.
		for errors.Is(err, smc.ErrZeroWeights) && particles*plan.rows < 2_000_000 {
			particles *= 4
			drawn, err = g.sampler.draw(ctx, values, particles, nil, r)
		}
		if err != nil {
			return err
		}
		if _, err = g.sampler.logDensity(values, drawn); err == nil {
			path = drawn
		}
		return err
	}
	z := plan.origin()
	if err := try(z); err != nil {
		return plan.startError(plan.selection, err)
	}
	if plan.options.warmup() > 0 {
		own, err := plan.scatter(r, try)
		if err != nil {
			return err
		}
		if own != nil {
			z = own
		}
	}
	g.Z, g.path, g.Steps = z, path, plan.scales()
	for k := range g.Steps { // a known path pins a parameter down about this well
		g.Steps[k] *= min(2/math.Sqrt(float64(plan.rows)), 1)
	}
	return nil
}

// updateParameters leaves p(parameters | path, data) invariant.
func (g *gibbs[S, Y]) updateParameters(r *random.Stream) {
	current := g.logTarget(g.Z)
	for i := range scans * len(g.Z) {
		axis := i % len(g.Z)
		to := g.Steps.Propose(g.Z, axis, r)
		proposed := g.logTarget(to)
		accepted := sampler.Accept(proposed-current, r)
		if accepted {
			g.Z, current = to, proposed
		}
		g.Score.Add(sampler.Move{}, accepted)
		if g.Iteration < g.plan.options.warmup() {
			g.Steps.Adapt(axis, accepted, 0.44, 1/math.Sqrt(float64(1+g.Iteration)))
		}
	}
}

// logTarget returns the log of the prior times the density of the path and the data.
func (g *gibbs[S, Y]) logTarget(z []float64) float64 {
	values, logPrior := g.plan.space.Values(z), g.plan.space.LogDensity(z)
	logDensity, err := math.Inf(-1), errPrior
	if logPrior > math.Inf(-1) {
		logDensity, err = g.sampler.logDensity(values, g.path)
	}
	// That other values rule out this one path is an ordinary rejection.
	if !errors.Is(err, errImpossiblePath) {
		g.state.Tally.add(err, g.plan.selection, values)
	}
	return logPrior + logDensity
}

func (g *gibbs[S, Y]) pack() (err error) {
	if g.Layout, err = state.Fingerprint[S](); err != nil {
		return fmt.Errorf("%w: %w", smc.ErrUnsupported, err)
	}
	var packed bytes.Buffer
	err = state.Write(&packed, g.path)
	g.Path = packed.Bytes()
	return err
}

func (g *gibbs[S, Y]) unpack() error {
	if g.Z == nil {
		return consistent(g.Iteration == 0)
	}
	if layout, _ := state.Fingerprint[S](); layout != g.Layout {
		return badSettings("its states were saved as %s, and are now %s", g.Layout, layout)
	}
	packed := bytes.NewReader(g.Path)
	path, err := state.Read[S](nil, packed, g.plan.rows*g.plan.width)
	g.path = path
	return consistent(err == nil && packed.Len() == 0 && g.Iteration >= 0 && allOfLength(len(g.plan.free), g.Z, g.Steps))
}
