package track

import (
	"math"
	"slices"
)

// GOSPA returns the distance between two sets of positions (Rahmathullah, García-Fernández and
// Svensson 2017), with α = 2 and an order p of 1 or more. Under the best pairing, a pair costs its
// distance to the power p, and a position that is left over costs cutoff^p/2. The result is the pth
// root of the sum. It takes time in proportion to the smaller count squared, times the larger.
func GOSPA(a, b [][2]float64, cutoff, p float64) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	cost := func(i, j int) float64 { return math.Pow(min(math.Hypot(a[i][0]-b[j][0], a[i][1]-b[j][1]), cutoff), p) }
	total := float64(len(b)-len(a)) * math.Pow(cutoff, p) / 2
	for j, i := range assign(len(a), len(b), cost) {
		if i >= 0 {
			total += cost(i, j)
		}
	}
	return math.Pow(total, 1/p)
}

// assign gives each of n rows one of m ≥ n columns at the least total cost, by shortest augmenting
// paths (the Hungarian method). It returns each column's row, or -1.
func assign(n, m int, cost func(i, j int) float64) []int {
	rowOf, from := slices.Repeat([]int{-1}, m+1), make([]int, m) // Column m holds the new row.
	rowPrice, columnPrice := make([]float64, n), make([]float64, m+1)
	for i := range n {
		slack, visited, j := slices.Repeat([]float64{math.Inf(1)}, m), make([]bool, m+1), m
		for rowOf[m] = i; rowOf[j] >= 0; {
			visited[j] = true
			row, next := rowOf[j], -1
			for k := range m {
				if visited[k] {
					continue
				}
				if c := cost(row, k) - rowPrice[row] - columnPrice[k]; !(c >= slack[k]) {
					slack[k], from[k] = c, j
				}
				if next < 0 || slack[k] < slack[next] {
					next = k
				}
			}
			step := slack[next]
			for k, seen := range visited {
				if seen {
					rowPrice[rowOf[k]], columnPrice[k] = rowPrice[rowOf[k]]+step, columnPrice[k]-step
				} else {
					slack[k] -= step
				}
			}
			j = next
		}
		for ; j != m; j = from[j] {
			rowOf[j] = rowOf[from[j]]
		}
	}
	return rowOf[:m]
}
