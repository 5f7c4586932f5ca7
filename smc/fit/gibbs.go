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

var gibbsMethod = method{
	name:   "pgibbs",
	Traits: Traits{Unit: "chain", Markov: true, Extends: true},
	uses:   []string{"Warmup"},
	defaults: func(estimated, _ int) Options {
		return Options{Iterations: 10_000, Warmup: chainWarmup(estimated), Particles: 32}
	},
	settle:       (*Parameter).forSampling,
	check:        func(p *Plan) error { return p.problem.checkGibbs(p.options) },
	held:         func(p *Plan) float64 { return float64(p.rows) / 2 }, // one copy of the particles for each row
	newAlgorithm: func(u *Unit) algorithm { return u.plan.problem.newGibbs(u) },
	report:       posterior{gibbsFigures, "no chain has finished its warm-up", "run more iterations, or use PMMH"}.report,
}

func (p *typed[S, Y]) checkGibbs(o Options) error {
	if o.Particles == 1 {
		return badSettings("particle Gibbs needs at least 2 particles, since one holds the current path")
	}
	if _, err := smc.As[smc.Densities[S, Y]](p.model); err != nil {
		return fmt.Errorf("particle Gibbs cannot fit this model, but PMMH can: %w", err)
	}
	return nil
}

func gibbsFigures(u *Unit) Chain {
	return Chain{Particles: u.plan.options.Particles, Acceptance: u.state.Gibbs.Score.Acceptance(), LogLikelihoodSD: math.NaN(), LogEvidence: math.NaN()}
}

// gibbs is particle Gibbs: it draws a path of states given the parameters (conditional.go),
// and then the parameters given the path, by Metropolis steps along each axis.
type gibbs[S, Y any] struct {
	*Unit
	*gibbsState
	path  []S
	paths *pathSampler[S, Y]
}

func (p *typed[S, Y]) newGibbs(u *Unit) algorithm {
	filter := p.filtered(u.selection, smc.WithThreshold(1)) // a new ancestor can be chosen only by resampling
	return &gibbs[S, Y]{Unit: u, gibbsState: &u.state.Gibbs, paths: &pathSampler[S, Y]{filtered: filter, width: smc.Width(p.model), block: smc.NewBlock(0)}}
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
	if g.Z == nil {
		return g.begin(ctx)
	}
	r, values := g.rand(forIterating, g.Iteration), g.space.Values(g.Z)
	path, err := g.paths.draw(ctx, values, effort{particles: g.plan.options.Particles, workers: g.workers}, g.path, r)
	if cancelled(err) {
		return err
	}
	if g.record(err, values); err == nil {
		g.path = path
	}
	g.updateParameters(r)
	switch g.Iteration++; {
	case g.Iteration == g.plan.options.warmup():
		g.Score = sampler.Score{}
	case g.Iteration > g.plan.options.warmup():
		g.state.Draws = append(g.state.Draws, g.space.Values(g.Z))
	}
	return nil
}

// begin draws a first path from a plain filter, at the starting values and then at the
// chain's own.
func (g *gibbs[S, Y]) begin(ctx context.Context) error {
	plan, r := g.plan, g.rand(forStarting, 0)
	var path []S
	try := func(z []float64) error {
		values, e := g.space.Values(z), effort{particles: plan.options.Particles, workers: g.workers}
		drawn, err := g.paths.draw(ctx, values, e, nil, r)
		// With no path to keep, so few particles may all miss a row.
		for errors.Is(err, smc.ErrZeroWeights) && e.particles*plan.rows < 2_000_000 {
			e.particles *= 4
			drawn, err = g.paths.draw(ctx, values, e, nil, r)
		}
		if err != nil {
			return err
		}
		if _, err = g.paths.logDensity(values, drawn); err == nil {
			path = drawn
		}
		return err
	}
	if err := try(g.space.Coordinates(g.start())); err != nil {
		return plan.startError(err)
	}
	z, err := plan.scatter(r, try)
	if err != nil {
		return err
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
	values, logPrior := g.space.Values(z), g.space.LogDensity(z)
	logDensity, err := math.Inf(-1), errPrior
	if logPrior > math.Inf(-1) {
		logDensity, err = g.paths.logDensity(values, g.path)
	}
	// That other values rule out this one path is an ordinary rejection.
	if !errors.Is(err, errImpossiblePath) {
		g.record(err, values)
	}
	return logPrior + logDensity
}

func (g *gibbs[S, Y]) pack(saved *unitState) (err error) {
	if saved.Gibbs.Layout, err = state.Fingerprint[S](); err != nil {
		return fmt.Errorf("%w: %w", smc.ErrUnsupported, err)
	}
	var packed bytes.Buffer
	err = state.Write(&packed, g.path)
	saved.Gibbs.Path = packed.Bytes()
	return err
}

func (g *gibbs[S, Y]) unpack() error {
	if g.Z == nil {
		return consistent(g.Iteration == 0)
	}
	layout, _ := state.Fingerprint[S]()
	if flat, width := state.Flatten(g.Layout); layout != g.Layout && (layout != flat || width != g.paths.width) {
		return badSettings("its states were saved as %s, and are now %s", g.Layout, layout)
	}
	packed := bytes.NewReader(g.Path)
	path, err := state.Read[S](nil, packed, g.plan.rows*g.paths.width)
	g.path, g.Path = path, nil
	return consistent(err == nil && packed.Len() == 0 && g.Iteration >= 0 && allOfLength(len(g.free), g.Z, g.Steps))
}
