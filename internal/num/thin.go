package num

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Thin picks n of the rows that some columns make, or all if there are no more. It halves them at the
// median of each column in turn, and takes one at random from each of n parts. So the picks stand
// for the whole better than independent ones would, and those next to each other are alike.
func Thin(columns [][]float64, n int, seed uint64) (picks []int) {
	if len(columns) == 0 || n < 1 {
		return nil
	}
	r := rand.NewPCG(seed, 0x7468696e)
	var split func(rows []int, n, depth int)
	split = func(rows []int, n, depth int) {
		if n == 1 {
			picks = append(picks, rows[r.Uint64()%uint64(len(rows))])
			return
		}
		column := columns[depth%len(columns)]
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(column[a], column[b]), a-b) })
		// Rounding at random favours neither side.
		cut := (len(rows)*(n/2) + int(r.Uint64()%uint64(n))) / n
		split(rows[:cut], n/2, depth+1)
		split(rows[cut:], n-n/2, depth+1)
	}
	rows := make([]int, len(columns[0]))
	for i := range rows {
		rows[i] = i
	}
	if len(rows) > 0 {
		split(rows, min(n, len(rows)), 0)
	}
	return picks
}
