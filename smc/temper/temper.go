// Package temper draws from a static posterior and estimates its evidence, with a tempered
// SMC sampler (Del Moral, Doucet and Jasra 2006).
//
// A sample from the prior is weighed by a rising power of the likelihood, then resampled and
// moved. The ESS chooses each power (Jasra, Stephens, Doucet and Tsagaris 2011), so there is
// no schedule to tune. It needs no gradient, and copes with several modes. For the parameters
// of a state-space model, whose likelihood must be estimated, see package fit.
package temper

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"

	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/random"
)

// Problem is a posterior: independent priors, and a likelihood.
type Problem struct {
	Priors []fit.Prior
	// LogLikelihood takes one value for each prior, and is called concurrently. It may
	// return -Inf; NaN and +Inf are errors.
	LogLikelihood func(values []float64) float64
}

// Options are the sampler's settings. Zero values are the defaults.
type Options struct {
	Seed uint64
	// Particles is the size of the sample; by default 4,000.
	Particles int
	// ESSFraction is the fraction of Particles that each step leaves as ESS; by default 0.5.
	// A higher one takes more steps, and gives a better evidence.
	ESSFraction float64
	// MaxMoves caps the Metropolis-Hastings moves of each particle after a step; by default
	// 100. They stop sooner once the particles have moved far enough.
	MaxMoves int
	// Workers is how many cores to use; by default all. It does not change the result.
	Workers int
}

// Result is a sample from the posterior.
type Result struct {
	// Draws[i][k] is draw i of parameter k. The draws have equal weights.
	Draws [][]float64
	// LogEvidence is the log of the likelihood's mean under the prior. Other seeds show its error.
	LogEvidence float64
	Steps       []Step
}

// Step describes one temperature.
type Step struct {
	// Power is that of the likelihood; the last is exactly 1.
	Power float64
	// Moves is how many each particle made. If it is MaxMoves the sample may not have mixed.
	Moves      int
	Acceptance float64
}

const (
	// travel is how far particles move after a step, where independent draws lie 1 apart.
	travel = 2
	// maxSteps is far more than a proper posterior needs.
	maxSteps = 10_000
	// purpose keeps these streams apart from others with the same seed.
	purpose = 0x74656d706572 // "temper"
)

// Run samples a posterior. Its errors wrap smc.ErrZeroWeights if the likelihood is zero
// at every draw from the prior, and smc.ErrBadLikelihood for a NaN or +Inf.
func Run(ctx context.Context, problem Problem, options Options) (*Result, error) {
	s, err := newSampler(problem, options)
	if err != nil {
		return nil, err
	}
	r := random.New(options.Seed, purpose)
	s.Population = sampler.NewPopulation(s.space.Sample(s.options.Particles, r))
	if s.logLikelihoods, err = s.evaluate(ctx, s.Points); err != nil {
		return nil, err
	}
	result := new(Result)
	for s.Power < 1 {
		if len(result.Steps) == maxSteps {
			return nil, fmt.Errorf("the likelihood's power is only %g after %d steps; check that it is bounded", s.Power, maxSteps)
		}
		if err := s.Temper(s.logLikelihoods, s.options.ESSFraction); err != nil {
			return nil, fmt.Errorf("%w: the likelihood is 0 at every draw from the prior; narrow the priors, or use more particles", err)
		}
		ancestors, err := s.Resample(r)
		if err != nil {
			return nil, err
		}
		s.logLikelihoods = sampler.Gather(s.logLikelihoods, ancestors)
		step := Step{Power: s.Power}
		for ; step.Moves < s.options.MaxMoves && s.Traveled() < travel; step.Moves++ {
			if err := s.move(ctx, r); err != nil {
				return nil, err
			}
			s.Kernel.Share = s.Score.Share()
		}
		step.Acceptance = s.Score.Acceptance()
		result.Steps = append(result.Steps, step)
	}
	for _, z := range s.Points {
		result.Draws = append(result.Draws, s.space.Values(z))
	}
	result.LogEvidence = s.LogEvidence
	return result, nil
}

type annealer struct {
	sampler.Population
	logLikelihoods []float64
	problem        Problem
	space          sampler.Space
	options        Options
}

func newSampler(problem Problem, o Options) (*annealer, error) {
	o.Particles, o.ESSFraction = cmp.Or(o.Particles, 4000), cmp.Or(o.ESSFraction, 0.5)
	o.MaxMoves, o.Workers = cmp.Or(o.MaxMoves, 100), cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	switch {
	case len(problem.Priors) == 0 || problem.LogLikelihood == nil:
		return nil, errors.New("the problem needs at least one prior, and a log-likelihood")
	case o.Particles < 2 || o.Particles > smc.MaxParticles:
		return nil, fmt.Errorf("the number of particles must be from 2 to %d, not %d", smc.MaxParticles, o.Particles)
	case !(o.ESSFraction > 0 && o.ESSFraction < 1):
		return nil, fmt.Errorf("the ESS fraction must be strictly between 0 and 1, not %g", o.ESSFraction)
	case o.MaxMoves < 0 || o.Workers < 0:
		return nil, fmt.Errorf("the numbers of moves and workers, %d and %d, must not be negative", o.MaxMoves, o.Workers)
	}
	s := &annealer{problem: problem, options: o}
	for k, prior := range problem.Priors {
		if prior == nil {
			return nil, fmt.Errorf("prior %d is nil", k)
		}
		cut, err := sampler.Cut(prior, sampler.Axis{Lower: math.Inf(-1), Upper: math.Inf(1)})
		if err != nil {
			return nil, fmt.Errorf("prior %d: %w", k, err)
		}
		s.space = append(s.space, cut)
	}
	return s, nil
}

// evaluate returns the log-likelihood at each point; -Inf, without a call, outside the prior.
func (s *annealer) evaluate(ctx context.Context, points [][]float64) ([]float64, error) {
	out := make([]float64, len(points))
	parallel.Each(len(points), s.options.Workers, func(_, i int) {
		if out[i] = math.Inf(-1); ctx.Err() == nil && s.space.LogDensity(points[i]) > math.Inf(-1) {
			out[i] = s.problem.LogLikelihood(s.space.Values(points[i]))
		}
	})
	for i, v := range out {
		if !(v < math.Inf(1)) {
			return nil, fmt.Errorf("%w: it is %v at %v; return -Inf where values are impossible", smc.ErrBadLikelihood, v, s.space.Values(points[i]))
		}
	}
	return out, ctx.Err()
}

// move makes one Metropolis-Hastings step from every point, at the present power.
func (s *annealer) move(ctx context.Context, r *random.Stream) error {
	moves, proposed := make([]sampler.Move, len(s.Points)), make([][]float64, len(s.Points))
	for i, z := range s.Points {
		moves[i] = s.Kernel.Propose(z, r)
		proposed[i] = moves[i].To
	}
	logLikelihoods, err := s.evaluate(ctx, proposed)
	if err != nil {
		return err
	}
	for i, move := range moves {
		logRatio := s.space.LogDensity(move.To) - s.space.LogDensity(s.Points[i]) + s.Power*(logLikelihoods[i]-s.logLikelihoods[i])
		accepted := sampler.Accept(logRatio+move.LogRatio, r)
		if accepted {
			s.Points[i], s.logLikelihoods[i] = move.To, logLikelihoods[i]
		}
		s.Score.Add(move, accepted)
	}
	return nil
}
