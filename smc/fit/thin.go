package fit

import (
	"slices"

	"github.com/kish-smc/kish/internal/num"
)

// Thinned returns up to 1,000 draws of each estimated parameter, by name, which stand for them all.
// Draw i of each is from one iteration, and their order means nothing. IF2 has none.
func (r *Result) Thinned() map[string][]float64 {
	const most = 1000
	var columns [][]float64
	for _, e := range r.Estimates {
		columns = append(columns, slices.Concat(r.Draws(e.Name)...))
	}
	thinned := map[string][]float64{}
	for _, i := range num.Thin(columns, most, 0) {
		for k, e := range r.Estimates {
			thinned[e.Name] = append(thinned[e.Name], columns[k][i])
		}
	}
	return thinned
}

// EvenChains returns the most draws that form chains of one length, as R's posterior package and
// ArviZ need them: the start of each chain that is long enough. They are all the draws unless
// the fit is unfinished, and share their memory.
func (r *Result) EvenChains() (best []Chain) {
	most := 0
	for _, c := range r.Chains {
		length := len(c.Draws)
		long := slices.DeleteFunc(slices.Clone(r.Chains), func(other Chain) bool { return len(other.Draws) < length })
		if length*len(long) <= most {
			continue
		}
		for i := range long {
			long[i].Draws = long[i].Draws[:length]
		}
		best, most = long, length*len(long)
	}
	return best
}
