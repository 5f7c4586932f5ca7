package gauss_test

import (
	"fmt"

	"github.com/kish-smc/kish/internal/gauss"
)

func Example() {
	b, work := gauss.In(make([]float64, gauss.Size(1, false)), 1), make([]float64, gauss.Work(1, 1))
	b.Move([]float64{10, 0, 3}, work)                   // x = 10 + 3ε
	miss, sd := b.Observe([]float64{0, 1, 4}, 20, work) // 20 = x + 4ε
	fmt.Printf("missed by %.0f ± %.0f; now %.1f with variance %.2f\n", miss, sd, b.Mean[0], b.Covariance(0, 0))
	// Output: missed by 10 ± 5; now 13.6 with variance 5.76
}
