//go:build long

package shift_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/ess/shift"
)

// shifted has normal covariates, whose means are gap higher in the target.
func shifted(columns, categories int, gap float64, value func(r *rand.Rand, x []float64, category int) float64) population {
	return func(r *rand.Rand, target bool) ([]float64, string, float64) {
		x, category := make([]float64, columns), r.IntN(categories)
		for k := range x {
			if x[k] = r.NormFloat64(); target {
				x[k] += gap
			}
		}
		if target && r.IntN(2) == 0 {
			category = max(category, r.IntN(categories))
		}
		return x, strconv.Itoa(category), value(r, x, category)
	}
}

func linear(r *rand.Rand, x []float64, category int) float64 {
	return 2*x[0] + float64(category)/5 + r.NormFloat64()
}

func TestStandardErrorsMatchTheSpread(t *testing.T) {
	const runs = 500
	noise := func(r *rand.Rand, _ []float64, _ int) float64 { return r.NormFloat64() }
	vote := func(r *rand.Rand, x []float64, _ int) float64 {
		return math.Floor(r.Float64() + 1/(1+math.Exp(-2*x[0])))
	}
	gaps := func(r *rand.Rand, x []float64, category int) float64 {
		if r.IntN(4) == 0 {
			return math.NaN()
		}
		return linear(r, x, category)
	}
	for name, e := range map[string]experiment{
		"schools":                   {population: schools(t), n: 300, m: 3000},
		"schools, against a census": {population: schools(t), n: 300, m: 3000, census: true},
		"a small target":            {population: shifted(2, 3, 0.3, linear), n: 1000, m: 100},
		"a small source":            {population: shifted(2, 3, 0.3, linear), n: 60, m: 600},
		"eight columns":             {population: shifted(8, 3, 0.2, linear), n: 300, m: 600},
		"30 categories":             {population: shifted(1, 30, 0.3, linear), n: 300, m: 1000},
		"a shift of one sd":         {population: shifted(1, 1, 1, linear), n: 500, m: 500},
		"an unrelated value":        {population: shifted(2, 3, 0.3, noise), n: 300, m: 600},
		"a yes or no":               {population: shifted(2, 3, 0.3, vote), n: 300, m: 600},
		"a quarter missing":         {population: shifted(2, 3, 0.3, gaps), n: 300, m: 600},
		"a penalty of 100":          {population: shifted(2, 3, 0.3, linear), n: 300, m: 600, options: shift.Options{Penalty: 100}},
	} {
		spread, se, known := e.run(t, runs)
		t.Logf("%-26s spread %.4g, se %.4g (%.2f times), with the weights as known %.4g (%.2f times)", name, spread, se, se/spread, known, known/spread)
		assert.InEpsilon(t, spread, se, 4/math.Sqrt(2*runs), name)
	}
}
