package sampler_test

import (
	"fmt"

	"github.com/kish-smc/kish/smc/internal/sampler"
)

// An ESS of 1.6 needs weights of 3 to 1, so the power is ln(3)/10 and the evidence 2/3.
func ExamplePopulation_Temper() {
	p := sampler.NewPopulation([][]float64{{1}, {2}})
	err := p.Temper([]float64{0, -10}, 0.8)
	fmt.Printf("power %.4f, log evidence %.4f %v\n", p.Power, p.LogEvidence, err)
	// Output: power 0.1099, log evidence -0.4055 <nil>
}
