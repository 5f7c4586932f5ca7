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
	if len(columns) == 0 || len(columns[0]) == 0 || n < 1 {
		return nil
	}
	r := rand.NewPCG(seed, 0x7468696e)
	below := func(n int) int { return int(r.Uint64() % uint64(n)) }
	var split func(rows []int, n, depth int)
	split = func(rows []int, n, depth int) {
		if n == 1 {
			for i := range rows {
				j := below(i + 1)
				rows[i], rows[j] = rows[j], rows[i]
			}
			return
		}
		column := columns[depth%len(columns)]
		slices.SortFunc(rows, func(a, b int) int { return cmp.Or(cmp.Compare(column[a], column[b]), a-b) })
		cut := len(rows) * (n / 2) / n
		split(rows[:cut], n/2, depth+1)
		split(rows[cut:], n-n/2, depth+1)
	}
	rows := make([]int, len(columns[0]))
	for i := range rows {
		rows[i] = i
	}
	n = min(n, len(rows))
	split(rows, n, 0)
	// Even strides give every row the same chance, though the parts differ in size.
	for k, offset := 0, below(len(rows)); k < n; k++ {
		picks = append(picks, rows[(k*len(rows)+offset)/n])
	}
	return picks
}
