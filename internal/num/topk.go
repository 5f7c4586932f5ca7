package num

import (
	"math/rand/v2"
	"slices"
)

// Largest returns the k largest values of x in rising order, for 0 < k ≤ len(x).
// No value may be NaN. It takes linear expected time, leaves x alone,
// and needs memory for 2k values.
func Largest(x []float64, k int) []float64 {
	kept := append(make([]float64, 0, min(2*k, len(x))), x[:k]...)
	floor := slices.Min(kept)
	prune := func() {
		Split(kept, len(kept)-k)
		kept = kept[:copy(kept, kept[len(kept)-k:])]
		floor = kept[0]
	}
	for _, v := range x[k:] {
		if v > floor {
			if kept = append(kept, v); len(kept) == cap(kept) {
				prune()
			}
		}
	}
	prune()
	slices.Sort(kept)
	return kept
}

// Split reorders x so that, at each of the rising indices, it holds what sorting
// would put there, with nothing larger before and nothing smaller after.
func Split(x []float64, indices ...int) {
	split(x, 0, len(x)-1, indices, rand.NewPCG(1, 2))
}

// split is Hoare's quickselect on x[low..high], for several indices at once.
func split(x []float64, low, high int, indices []int, pivots *rand.PCG) {
	for len(indices) > 0 && low < high {
		pivot := x[low+int(pivots.Uint64()%uint64(high-low+1))]
		i, j := low, high
		for i <= j {
			for x[i] < pivot {
				i++
			}
			for x[j] > pivot {
				j--
			}
			if i <= j {
				x[i], x[j] = x[j], x[i]
				i, j = i+1, j-1
			}
		}
		left, _ := slices.BinarySearch(indices, j+1)
		right, _ := slices.BinarySearch(indices, i)
		split(x, low, j, indices[:left], pivots)
		low, indices = i, indices[right:]
	}
}
