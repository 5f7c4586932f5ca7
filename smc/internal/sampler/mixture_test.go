package sampler_test

import (
	"fmt"
	"testing"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc/internal/sampler"
	"github.com/kish-smc/kish/smc/random"
)

var lopsided = [][]float64{{0, 0}, {2, 1}, {0, 1}, {2, 4}}

func ExampleFitMixture() {
	m := sampler.FitMixture(lopsided, []float64{1, 1}, 1e-9, 0.5)
	fmt.Printf("%.3f %.3f\n", m.Mean, m.Factor)
	// Output: [1.000 1.500] [1.000 0.000 1.000 1.118]
}

// Steps from exact draws must give exact draws, however badly the mixture fits.
func TestEachMoveKeepsItsTarget(t *testing.T) {
	logDensity := func(z []float64) float64 { return -(z[0]*z[0] + z[1]*z[1]) / 2 }
	for _, share := range []float64{0, 1} {
		m, r := sampler.FitMixture(lopsided, []float64{1, 1}, 0.1, share), random.New(1)
		var means, squares []float64
		for range 20_000 {
			z := []float64{r.Normal(), r.Normal()}
			for range 3 {
				if move := m.Propose(z, r); sampler.Accept(logDensity(move.To)-logDensity(z)+move.LogRatio, r) {
					z = move.To
				}
			}
			means, squares = append(means, z[0]+z[1]), append(squares, -logDensity(z))
		}
		testkit.MeanIs(t, 0, means, "mean")
		testkit.MeanIs(t, 1, squares, "variance")
	}
}
