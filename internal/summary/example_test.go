package summary_test

import (
	"fmt"

	"github.com/kish-smc/kish/internal/summary"
)

func Example() {
	x, w := []float64{1, 2, 6}, summary.Check([]float64{2, 1, 1}, 3)
	fmt.Println(w.MeanVariance(x))
	fmt.Println(w.QuantilesNear(nil, x, []float64{0.6}, []summary.Bracket{{Low: 1.5, High: 3}}))
	// Output:
	// 2.5 4.25
	// [2]
}
