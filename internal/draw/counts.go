package draw

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
)

// Below this mean, walking up the distribution function beats rejection, which needs a
// mean of at least 10.
const inversionLimit = 15

// Poisson returns a count with the given mean.
func Poisson(g *kernel.Generator, mean float64) float64 {
	switch {
	case !(mean >= 0 && mean <= math.MaxFloat64):
		return math.NaN()
	case mean >= inversionLimit:
		return poissonByRejection(g, mean)
	}
	u := g.Uniform()
	if u <= 1-mean { // a lower bound of P(0)
		return 0
	}
	return invert(g, u, kernel.ExpOf(-mean), mean, 0, math.Inf(1))
}

// Binomial returns the number of successes in n trials of probability p. n must be whole.
func Binomial(g *kernel.Generator, n, p float64) float64 {
	if !(n >= 0 && n <= math.MaxFloat64 && n == math.Floor(n) && p >= 0 && p <= 1) {
		return math.NaN()
	}
	if p > 0.5 {
		return n - Binomial(g, n, 1-p)
	}
	mean := float64(n * p)
	if mean >= inversionLimit {
		return binomialByRejection(g, n, p)
	}
	u := g.Uniform()
	if u <= 1-mean { // a lower bound of P(0)
		return 0
	}
	odds := p / (1 - p)
	return invert(g, u, kernel.ExpOf(n*log1p(-p)), (n+1)*odds, odds, n)
}

// invert returns the u-quantile of a count up to limit with P(0) = first and
// P(k) = P(k−1)·(a/k − b).
func invert(g *kernel.Generator, u, first, a, b, limit float64) float64 {
	k, mass := 0.0, first
	for u > mass {
		u -= mass
		k++
		mass = float64(mass * (a/k - b))
		if k > limit || mass <= 0 { // rounding left the masses' sum short of u
			u, k, mass = g.Uniform(), 0, first
		}
	}
	return k
}

// A hat is the envelope of transformed rejection with a squeeze (Hörmann 1993).
type hat struct{ a, b, center, squeeze float64 }

// propose returns a candidate, and a uniform height under the hat there, up to a constant.
// A height of 0 means that the squeeze has accepted it.
func (h hat) propose(g *kernel.Generator) (k, height float64) {
	u, v := g.Uniform()-0.5, g.Uniform()
	edge := 0.5 - math.Abs(u)
	k = math.Floor(float64((2*h.a/edge+h.b)*u) + h.center)
	if edge >= 0.07 && v <= h.squeeze {
		return k, 0
	}
	return k, v / (h.a/(edge*edge) + h.b)
}

// poissonByRejection is Hörmann's algorithm PTRS.
func poissonByRejection(g *kernel.Generator, mean float64) float64 {
	b := 0.931 + float64(2.53*math.Sqrt(mean))
	h := hat{float64(0.02483*b) - 0.059, b, mean + 0.43, 0.9277 - 3.6224/(b-2)}
	for {
		k, height := h.propose(g)
		if height == 0 || k >= 0 && kernel.LogOf(height*(1.1239+1.1328/(b-3.4))) <= logPoisson(k, mean) {
			return k
		}
	}
}

// binomialByRejection is Hörmann's algorithm BTRS, for p ≤ 1/2.
func binomialByRejection(g *kernel.Generator, n, p float64) float64 {
	mean := float64(n * p)
	sd := math.Sqrt(mean * (1 - p))
	b := 1.15 + float64(2.53*sd)
	h := hat{float64(0.0248*b) + float64(0.01*p) - 0.0873, b, mean + 0.5, 0.92 - 4.2/b}
	for {
		k, height := h.propose(g)
		if height == 0 || k >= 0 && k <= n &&
			kernel.LogOf(height*(2.83+5.1/b)*sd) <= logBinomialRatio(k, math.Floor(mean+p), n, p) {
			return k
		}
	}
}
