package fit

import (
	"cmp"
	"slices"
)

// A surge gives a filter many more particles on its way to a few outliers, which only states
// far in the tail can explain. Such a row makes most of the noise in the log-likelihood, and
// shrinks IF2's swarm to one member. The counts are fixed beforehand, so the likelihood stays
// unbiased, and they at most double the cost. A new count takes effect at the next resampling.
type surge struct {
	Rows []int
}

const (
	surgeBelow  = 0.02 // the ESS that calls for a surge in IF2, as a fraction of the particles
	surgeLength = 24   // rows, up to and including the outlier
	maxSurges   = 4
	maxFactor   = 64
	maxSurged   = 1 << 21 // particles, for the sake of memory
)

// newSurge takes rows with the worst first.
func newSurge(rows []int) surge {
	rows = slices.DeleteFunc(slices.Clone(rows), func(t int) bool { return t == 0 }) // nothing leads up to the first
	return surge{rows[:min(len(rows), maxSurges)]}
}

// worstRows returns the rows whose harm is above a limit, the worst first.
func worstRows(harm []float64, limit float64) (rows []int) {
	for t, h := range harm {
		if h > limit {
			rows = append(rows, t)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(harm[b], harm[a]) })
	return rows
}

// factor returns how many times the usual count a surge has, in data of so many rows.
func (s surge) factor(rows, usual int) int {
	if len(s.Rows) == 0 {
		return 1
	}
	return max(min(1+rows/(surgeLength*len(s.Rows)), maxFactor, maxSurged/usual), 1)
}

// particles returns the count for row t.
func (s surge) particles(t, rows, usual int) int {
	for _, outlier := range s.Rows {
		if outlier-surgeLength < t && t <= outlier {
			return usual * s.factor(rows, usual)
		}
	}
	return usual
}
