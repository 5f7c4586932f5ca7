package fit

import "slices"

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
