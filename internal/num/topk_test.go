package num_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/num"
)

func ExampleLargest() {
	fmt.Println(num.Largest([]float64{3, 9, 1, 7, 5}, 2))
	// Output: [7 9]
}

func TestAgreesWithSorting(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		x := make([]float64, 1+r.IntN(60))
		levels := 1 + r.IntN(80) // few levels give ties
		for i := range x {
			x[i] = math.Log(float64(r.IntN(levels)))
		}
		sorted := slices.Sorted(slices.Values(x))
		k := 1 + r.IntN(len(x))
		require.Equal(t, sorted[len(x)-k:], num.Largest(x, k))
		require.Equal(t, sorted[len(x)-k:], num.Largest(sorted, k))

		indices := []int{r.IntN(len(x)), r.IntN(len(x)), r.IntN(len(x))}
		slices.Sort(indices)
		num.Split(x, indices...)
		for _, i := range indices {
			require.Equal(t, sorted[i], slices.Max(x[:i+1]))
			require.Equal(t, sorted[i], slices.Min(x[i:]))
		}
	}
}
