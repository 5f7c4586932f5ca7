package weighted

import "github.com/kish-smc/kish/internal/summary"

// Quantiles returns, for each level, the smallest value whose cumulative share of the
// weight reaches that level. Level 0 gives the smallest value of positive weight and
// level 1 the largest. Levels may come in any order; one outside [0, 1] gives NaN, as
// they all do if a NaN has weight. dst is reused if it is large enough, and may be nil.
//
// It does not sort: a histogram finds the bins that hold the levels, and only their
// values are searched. The time is linear in len(x), and repeated calls do not allocate.
func Quantiles(dst, x, w []float64, levels ...float64) []float64 {
	return summary.Check(w, len(x)).Quantiles(dst, x, levels)
}
