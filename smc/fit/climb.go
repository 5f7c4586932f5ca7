package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/optimize"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc"
)

// climbs reports whether the likelihood is exact, so that a pass is a run of an optimiser. Its cost
// grows as the square of the parameters, which many series' own would make too many.
func (s *search) climbs() bool {
	const mostCopies = 12
	return (s.Settles || s.Path == nil) && s.plan.inference == smc.Solved && len(s.parameters)-s.first <= mostCopies
}

// rises reports whether the last of so many passes found more than the one before.
func (s *search) rises(passes int) bool {
	return passes < 2 || s.LogLikelihoods[passes-1]-s.LogLikelihoods[passes-2] > 1e-5
}

func (s *search) climbGoal() int {
	goal := 1
	for goal < s.plan.options.Iterations && (goal < 2 || goal <= len(s.LogLikelihoods) && s.rises(goal)) {
		goal++
	}
	return goal
}

// climb runs BFGS and Nelder-Mead by turns, since the first is quick and the second gets past
// what stops it. Near an edge of the box every likelihood looks flat, so each starts further in.
func (s *search) climb(ctx context.Context) error {
	const inside = 5
	best, top := s.Path[len(s.Path)-1], math.Inf(-1)
	var failure error
	cost := func(z []float64) float64 {
		var outside float64
		z = slices.Clone(z)
		for k, v := range z {
			z[k] = min(max(v, -farthest), farthest)
			outside += math.Abs(v - z[k])
		}
		v, err := s.likelihood.estimate(ctx, s.space.Values(z), s.effort(1), 0)
		if failure = err; v > top {
			best, top = z, v
		}
		return outside - v
	}
	cost(best)
	failedAtStart, from := failure, slices.Clone(best)
	for k, v := range from {
		from[k] = min(max(v, -inside), inside)
	}
	problem, method := optimize.Problem{Func: cost, Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() }}, optimize.Method(&optimize.BFGS{})
	if len(s.LogLikelihoods)%2 == 1 {
		method = &optimize.NelderMead{SimplexSize: 0.5}
	} else {
		problem.Grad = func(grad, z []float64) { fd.Gradient(grad, cost, z, &fd.Settings{Formula: fd.Central, Step: 1e-5}) }
	}
	if len(from) > 0 {
		// An optimiser's errors say that it can get no further, and cost has kept the best point.
		_, _ = optimize.Minimize(problem, from, &optimize.Settings{
			Converger: &optimize.FunctionConverge{Absolute: 1e-7, Iterations: 10 * len(from)}, MajorIterations: 300 * len(from),
		}, method)
	}
	if err := ctx.Err(); err != nil {
		return err
	} else if !num.Finite(top) {
		s.record(failedAtStart, s.space.Values(best))
	}
	s.Path, s.LogLikelihoods = append(s.Path, best), append(s.LogLikelihoods, top)
	return nil
}
