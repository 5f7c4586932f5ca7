package fit

import (
	"context"
	"math"
)

var (
	Summarize = summarize
)

// NewProfile has no overall estimate.
func NewProfile(name string, points []ProfilePoint) *Profile {
	return newProfile(name, points, ProfilePoint{LogLikelihood: math.NaN()})
}

var NewProfileAround = newProfile

// SurgedEstimate runs one filter at the start, with a surge at a row.
func SurgedEstimate[S, Y any](ctx context.Context, problem Problem[S, Y], row, particles int, seed uint64) (float64, error) {
	plan, err := NewPlan(problem, Options{})
	if err != nil {
		return 0, err
	}
	return plan.problem.newLikelihood(plan.selection).estimate(ctx, plan.start(), effort{particles, 1, newSurge([]int{row}), nil}, seed)
}
