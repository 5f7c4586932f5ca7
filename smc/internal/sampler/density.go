package sampler

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/smc/vec"
)

// checked returns d with a density that agrees with its quantiles. If LogProb does not, a method
// Prob may: gonum's Logistic.LogProb ignores Mu and S.
func checked(d Distribution) (Distribution, error) {
	err := checkDensity(d)
	if plain, ok := d.(interface{ Prob(x float64) float64 }); err != nil && ok {
		if mended := (byProb{d, plain.Prob}); checkDensity(mended) == nil {
			return mended, nil
		}
	}
	return d, err
}

type byProb struct {
	Distribution
	prob func(x float64) float64
}

func (d byProb) LogProb(x float64) float64 { return vec.LogOf(d.prob(x)) }

// checkDensity takes narrow stretches between quantiles. The mean density of each is known, and
// must lie within the range that LogProb gives there.
func checkDensity(d Distribution) error {
	const half, slack = 0.002, 0.02
	for _, p := range []float64{0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99} {
		from, at, to := d.Quantile(p-half), d.Quantile(p), d.Quantile(p+half)
		if width := to - from; width < 1e-12*math.Abs(at) || width < 1e-280 || math.IsInf(to, 0) || math.IsInf(from, 0) {
			continue // Rounding hides it, as at the ends of beta(0.01, 0.01).
		}
		mean, a, b, c := math.Log(2*half/(to-from)), d.LogProb(from), d.LogProb(at), d.LogProb(to)
		if !(min(a, b, c)-slack <= mean && mean <= max(a, b, c)+slack) {
			return fmt.Errorf("the prior's density and quantiles disagree: at %.4g LogProb gives %.4g, and Quantile implies %.4g; "+
				"both must be of one distribution, whose density integrates to 1", at, b, mean)
		}
	}
	return nil
}
