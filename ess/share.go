package ess

import (
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/num"
)

// TopSharesFromLogWeights returns, for each fraction in (0, 1], the share of the total weight that
// lies on that fraction of the rows, heaviest first and rounded up to whole rows.
// It copies logw, but does not sort it.
func TopSharesFromLogWeights(logw []float64, fractions ...float64) ([]float64, error) {
	w, err := NormalizeLogWeights(nil, logw)
	if err != nil {
		return nil, err
	}
	starts := make([]int, len(fractions))
	for i, fraction := range fractions {
		if !(fraction > 0 && fraction <= 1) {
			return nil, fmt.Errorf("a fraction of the rows must lie in (0, 1], not %v", fraction)
		}
		starts[i] = len(w) - wholeRows(fraction, len(w))
	}
	num.Split(w, slices.Sorted(slices.Values(starts))...)
	for i := len(w) - 1; i > 0; i-- {
		w[i-1] += w[i]
	}
	shares := make([]float64, len(fractions))
	for i, start := range starts {
		shares[i] = w[start] / w[0]
	}
	return shares, nil
}

// wholeRows is ⌈fraction·n⌉, except that 0.07·100 = 7.000000000000001 gives 7.
func wholeRows(fraction float64, n int) int {
	return int(math.Ceil(fraction * float64(n) * (1 - 1e-14)))
}
