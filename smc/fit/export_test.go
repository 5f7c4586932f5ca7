package fit

import "context"

var (
	Summarize  = summarize
	NewProfile = newProfile
)

// SurgedEstimate runs one filter at the start, with a surge at a row.
func SurgedEstimate[S, Y any](ctx context.Context, problem Problem[S, Y], row, particles int, seed uint64) (float64, error) {
	plan, err := NewPlan(problem, Options{})
	if err != nil {
		return 0, err
	}
	return plan.problem.newLikelihood(plan.selection).estimate(ctx, plan.start(), effort{particles, 1, newSurge([]int{row})}, seed)
}
