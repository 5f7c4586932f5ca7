package fit

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/random"
)

var pmmhMethod = method{
	name:   "pmmh",
	Traits: Traits{Unit: "chain", Markov: true, Extends: true},
	uses:   []string{"Warmup", "MaxParticles", "Filter"},
	defaults: func(estimated, rows int) Options {
		return Options{Iterations: 2500, Warmup: chainWarmup(estimated), MaxParticles: particleCap(rows)}
	},
	settle:       (*Parameter).forSampling,
	held:         func(*Plan) float64 { return 1 },
	newAlgorithm: func(u *Unit) algorithm { return newPMMH(u, true) },
	report:       posterior{pmmhFigures, "no chain has finished its warm-up", "run more iterations"}.report,
}

func pmmhFigures(u *Unit) Chain {
	s := &u.state.PMMH
	return Chain{Particles: s.Particles, Twisted: s.Noise.Anchor != nil, Acceptance: s.Score.Acceptance(), LogLikelihoodSD: math.Sqrt(s.Noise.Variance), LogEvidence: math.NaN()}
}

// pmmh is particle marginal Metropolis-Hastings (Andrieu, Doucet and Holenstein 2010):
// Metropolis-Hastings with the filter's unbiased estimate in place of the likelihood.
// It is exact at any particle count because the current estimate is kept, not made again.
//
// The first fifth of the warm-up finds the posterior, one axis at a time. The rest fits a
// sampler.Mixture to the later half of the points so far. Then nothing adapts any more.
type pmmh struct {
	*Unit
	*pmmhState
	likelihood likelihood
	alone      bool // not the pilot of SMC², whose filters go a row at a time, so it may twist and surge
}

type pmmhState struct {
	Iteration     int
	Z             []float64 // the current point's coordinates; nil before the start
	LogLikelihood float64   // the estimate there
	Particles     int
	Noise         noise

	Kernel sampler.Mixture
	Score  sampler.Score

	Steps   sampler.Axes
	History [][]float64 // the points of the warm-up
	Waiting int         // iterations since the estimate was made
}

func newPMMH(u *Unit, alone bool) *pmmh {
	return &pmmh{u, &u.state.PMMH, u.plan.problem.newLikelihood(u.selection), alone}
}

func (c *pmmh) effort(particles int) effort {
	return effort{particles, c.workers, c.Noise.Surge, c.Noise.Anchor}
}

func (c *pmmh) progress() (done, total int) {
	return c.Iteration, c.plan.options.warmup() + c.plan.options.Iterations
}

func (c *pmmh) advance(ctx context.Context) error {
	switch {
	case c.Z == nil:
		return c.begin(ctx)
	case c.tuningDue():
		return c.tune(ctx)
	case c.Iteration < c.plan.options.warmup():
		return c.warmUp(ctx)
	}
	r := c.rand(forIterating, c.Iteration)
	if _, err := c.try(ctx, c.Kernel.Propose(c.Z, r), r); err != nil {
		return err
	}
	c.state.Draws = append(c.state.Draws, c.space.Values(c.Z))
	return nil
}

// try makes one iteration. Values at which the prior, the model or the filter fails are rejected.
func (c *pmmh) try(ctx context.Context, move sampler.Move, r *random.Stream) (accepted bool, err error) {
	values, logPrior := c.space.Values(move.To), c.space.LogDensity(move.To)
	logLikelihood, err := math.Inf(-1), errPrior
	if logPrior > math.Inf(-1) {
		logLikelihood, err = c.likelihood.estimate(ctx, values, c.effort(c.Particles), r.Uint64())
	}
	if cancelled(err) {
		return false, err
	}
	c.record(err, values)
	accepted = sampler.Accept(logPrior+logLikelihood-c.space.LogDensity(c.Z)-c.LogLikelihood+move.LogRatio, r)
	if c.Waiting++; accepted {
		c.Z, c.LogLikelihood, c.Waiting = move.To, logLikelihood, 0
	}
	c.Score.Add(move, accepted)
	c.Iteration++
	return accepted, nil
}

// begin checks the starting values, and moves the chain to a start of its own.
func (c *pmmh) begin(ctx context.Context) error {
	plan, r := c.plan, c.rand(forStarting, 0)
	c.Noise = noise{Stage: firstStage(plan.options), Variance: math.NaN()}
	if plan.inference == smc.Solved {
		c.Noise = noise{Stage: lastStage + 1}
	} else if c.alone && c.likelihood.twists(plan.start()) {
		c.Noise.Anchor = plan.start()
	}
	most := cmp.Or(plan.options.Particles, plan.options.MaxParticles)
	particles := cmp.Or(plan.options.Particles, min(c.Noise.aim().least, most))
	logLikelihood, err := c.likelihood.estimate(ctx, plan.start(), c.effort(particles), r.Uint64())
	for errors.Is(err, smc.ErrZeroWeights) && particles < most { // perhaps only too few
		particles = min(4*particles, most)
		logLikelihood, err = c.likelihood.estimate(ctx, plan.start(), c.effort(particles), r.Uint64())
	}
	if err != nil {
		return plan.startError(err)
	}
	z, err := plan.scatter(r, func(z []float64) error {
		there, err := c.likelihood.estimate(ctx, c.space.Values(z), c.effort(particles), r.Uint64())
		if err == nil {
			logLikelihood = there
		}
		return err
	})
	if err != nil {
		return err
	}
	c.Z, c.LogLikelihood, c.Particles, c.Steps = z, logLikelihood, particles, plan.scales()
	c.Kernel = sampler.FitMixture([][]float64{z}, c.axisSDs(), 1, 0)
	return nil
}

// warmUp makes one iteration, and adapts.
func (c *pmmh) warmUp(ctx context.Context) error {
	warmup, d := c.plan.options.warmup(), len(c.Z)
	searching := c.Iteration < warmup/5
	// A lucky estimate holds the chain, which would shrink the proposal. The warm-up need
	// not be exact, so it makes a new one.
	if patience := 20; c.plan.inference != smc.Solved && (c.Waiting >= patience || searching && c.Waiting >= 3) {
		if err := c.refresh(ctx, c.effort(c.Particles)); err != nil {
			return err
		}
	}
	r, axis := c.rand(forIterating, c.Iteration), c.Iteration%d
	var move sampler.Move
	if searching {
		move.To = c.Steps.Propose(c.Z, axis, r)
	} else {
		move = c.Kernel.Propose(c.Z, r)
	}
	accepted, err := c.try(ctx, move, r)
	if err != nil {
		return err
	}
	c.History = append(c.History, c.Z)
	if searching {
		c.Steps.Adapt(axis, accepted, 0.25, 2/math.Sqrt(float64(1+c.Iteration/d)))
	}
	switch refitEvery := max(20, warmup/50); {
	case c.Iteration == warmup:
		c.refit(c.Score.Share())
		c.History, c.Score = nil, sampler.Score{}
	case c.Iteration >= warmup/5 && (c.Iteration-warmup/5)%refitEvery == 0:
		c.refit(0.5)
	}
	if c.Iteration == 3*warmup/5 { // earlier proposals say little about the last one
		c.Score = sampler.Score{}
	}
	return nil
}

// refresh estimates the likelihood at the current point again, with a new effort.
func (c *pmmh) refresh(ctx context.Context, e effort) error {
	logLikelihood, err := c.likelihood.estimate(ctx, c.space.Values(c.Z), e, c.seed(forRefreshing, c.Iteration))
	if cancelled(err) {
		return err
	}
	if c.Particles, c.Waiting = e.particles, 0; err == nil {
		c.LogLikelihood = logLikelihood
	}
	return nil
}

// recent returns the points of the warm-up that are likely to be past its transient.
func (c *pmmh) recent() [][]float64 {
	return c.History[min(len(c.History)/2, 3*c.plan.options.warmup()/10):]
}

func (c *pmmh) refit(share float64) {
	points, moves := c.recent(), 0
	for i := 1; i < len(points); i++ {
		if points[i][0] != points[i-1][0] {
			moves++
		}
	}
	d := float64(len(c.Z))
	c.Kernel = sampler.FitMixture(points, c.axisSDs(), d/(d+float64(moves)), share)
}

// axisSDs guesses each axis's sd, given the others, from the step that suits it.
func (c *pmmh) axisSDs() []float64 {
	sds := make([]float64, len(c.Steps))
	for k, step := range c.Steps {
		sds[k] = step / 3
	}
	return sds
}

func (c *pmmh) pack(*unitState) error { return nil }

func (c *pmmh) unpack() error {
	if c.Z == nil {
		return consistent(c.Iteration == 0)
	}
	d, warmup := len(c.free), c.plan.options.warmup()
	return consistent(c.Iteration >= 0 && c.Particles > 0 && c.Noise.Stage >= 0 && (c.Noise.Anchor == nil || len(c.Noise.Anchor) == d) &&
		allOfLength(d, c.Z, c.Steps, c.Kernel.Mean) && len(c.Kernel.Factor) == d*d && allOfLength(d, c.History...) &&
		(c.Iteration >= warmup || len(c.History) == c.Iteration))
}
