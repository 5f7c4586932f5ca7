package shift

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// checkOverlap does a job that the ESS cannot:
// a source that is all equally far from the target gets even weights.
func (r *Result) checkOverlap() {
	sourceRows := len(r.LogWeights)
	highest := slices.Max(r.logOdds[:sourceRows])
	var beyond float64
	for _, v := range r.logOdds[sourceRows:] {
		if v > highest {
			beyond++
		}
	}
	_, outside := r.leastCovered()
	r.Uncovered = min(max(beyond/float64(r.targetRows), outside), 1)
	// Even in samples of one population, 2/(n+1) of the target lies beyond n source values.
	r.Overlap = r.Uncovered <= min(0.1+5/float64(sourceRows), 0.75)
}

// leastCovered returns the column in which most of the target is outside the source.
func (r *Result) leastCovered() (column string, outside float64) {
	sums := map[string]float64{}
	for _, b := range r.Balance {
		if sums[b.Column] += b.Outside; sums[b.Column] > outside {
			column, outside = b.Column, sums[b.Column]
		}
	}
	return column, outside
}

// unbalanced lists what differs after weighting by more than 0.1, and more than chance would.
func (r *Result) unbalanced() []string {
	limit := max(0.1, 3*math.Sqrt(1/r.Diagnostics.ESS+1/float64(r.targetRows)))
	return r.labels(func(b Balance) bool { return math.Abs(b.After) > limit })
}

// absent lists the categories that hold 1% of the target or more, and none of the source.
func (r *Result) absent() []string {
	return r.labels(func(b Balance) bool { return b.Kind != Number && b.Outside >= 0.01 })
}

func (r *Result) labels(keep func(Balance) bool) (labels []string) {
	for _, b := range r.Balance {
		if keep(b) {
			labels = append(labels, fmt.Sprintf("%q", b.Label()))
		}
	}
	return labels
}

// Reliable reports whether the samples overlap, the weights balance every column, and
// the weights' own diagnostics are reliable.
func (r *Result) Reliable() bool {
	return r.Overlap && len(r.unbalanced()) == 0 && r.Diagnostics.Reliable()
}

// Verdict says in a sentence or two how far the weights can be trusted. The wording
// is for people, and may change.
func (r *Result) Verdict() string {
	switch {
	case !r.Overlap:
		return "Unreliable. The samples do not overlap enough: no weights can make this source stand in for the target, whatever the ESS says."
	case r.Diagnostics.Reliable() && !r.Reliable():
		return "Unreliable. Even with the weights, the source differs from the target."
	}
	return r.Diagnostics.Verdict()
}

// Warnings lists what is wrong with the overlap, the balance and the weights. The
// wording is for people, and may change.
func (r *Result) Warnings() []string {
	var warnings []string
	if !r.Overlap {
		cause := "in the columns taken together"
		if column, outside := r.leastCovered(); outside > r.Uncovered/2 {
			cause = fmt.Sprintf("above all in column %q", column)
		}
		warnings = append(warnings, fmt.Sprintf("the samples do not overlap enough: %.0f%% of the target is unlike every source row, %s; narrow the target, collect source rows there, or leave out columns that do not matter", 100*r.Uncovered, cause))
	}
	if labels := r.absent(); len(labels) > 0 {
		warnings = append(warnings, "no overlap for "+firstFew(labels)+": the target has such rows and the source has none, so the weights cannot stand for them")
	}
	if labels := r.unbalanced(); len(labels) > 0 && r.Overlap {
		warnings = append(warnings, "still out of balance after weighting: "+firstFew(labels)+"; lower the penalty, or take logarithms of a skewed column")
	}
	return append(warnings, r.Diagnostics.Warnings()...)
}

func firstFew(labels []string) string {
	const few = 3
	if len(labels) <= few {
		return strings.Join(labels, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(labels[:few], ", "), len(labels)-few)
}
