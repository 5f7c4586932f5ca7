package dist

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

func noneExpected(a Args) (float64, bool) { return 0, a[0] == 0 }

// Bernoulli is 1 with a probability, and otherwise 0.
var Bernoulli = &Family{
	Name: "bernoulli", Params: []Param{{"probability", probability}}, Discrete: true,
	point: func(a Args) (float64, bool) { return a[0], a[0] == 0 || a[0] == 1 },
	draw: func(r *random.Stream, a Args) float64 {
		if r.Float64() < a[0] {
			return 1
		}
		return 0
	},
	logDensity: func(x float64, a Args) float64 {
		switch x {
		case 0:
			return kernel.Log1pOf(-a[0])
		case 1:
			return vec.LogOf(a[0])
		}
		return minusInf
	},
	overBlock: bernoulliOverBlock,
	drawBlock: drawBernoullis,
}

var binomial = &Family{
	Name: "binomial", Params: []Param{{"trials", Count}, {"probability", probability}}, Discrete: true,
	// A share of an empty population is 0/0.
	excused: func(a Args) bool { return a[0] == 0 && math.IsNaN(a[1]) },
	point: func(a Args) (float64, bool) {
		if a[0] == 0 || a[1] == 0 {
			return 0, true
		}
		return a[0], a[1] == 1
	},
	draw:       func(r *random.Stream, a Args) float64 { return r.Binomial(a[0], a[1]) },
	logDensity: func(k float64, a Args) float64 { return kernel.BinomialLogMassOf(k, a[0], a[1]) },
	overBlock:  binomialOverBlock,
	drawBlock:  drawBinomials,
	findsBad:   true,
}

func poissonLogMass(k float64, a Args) float64 { return kernel.PoissonLogMassOf(k, a[0]) }

var poisson = &Family{
	Name: "poisson", Params: []Param{{"mean", notNegative}}, Discrete: true,
	point:      noneExpected,
	draw:       func(r *random.Stream, a Args) float64 { return r.Poisson(a[0]) },
	logDensity: poissonLogMass,
	overBlock:  poissonOverBlock,
	drawBlock:  drawPoissons,
	findsBad:   true,
}

// negBinomial has variance mean + mean²/size.
var negBinomial = &Family{
	Name: "neg_binomial_2", Params: []Param{{"mean", notNegative}, {"size", toInfinity}}, Discrete: true,
	// A size in proportion to the mean dies out with it.
	excused: func(a Args) bool { return a[0] == 0 && !(a[1] < 0) },
	point:   noneExpected,
	draw: func(r *random.Stream, a Args) float64 {
		if a[1] > huge {
			return r.Poisson(a[0])
		}
		return r.Poisson(r.Gamma(a[1]) / a[1] * a[0])
	},
	logDensity: func(k float64, a Args) float64 {
		mean, size := a[0], a[1]
		if size > huge {
			return poissonLogMass(k, a)
		}
		return kernel.NegativeBinomialLogMassOf(k, mean, size)
	},
	overBlock: negBinomialOverBlock,
	drawBlock: drawNegBinomials,
	findsBad:  true,
}
