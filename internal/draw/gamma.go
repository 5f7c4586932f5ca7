// Package draw draws exactly from the gamma, binomial and Poisson distributions, and turns
// weights into ancestors.
//
// Products that feed a sum are wrapped in float64(), which stops the compiler from fusing
// them: a seed gives the same draws on every processor. Bad arguments give NaN.
package draw

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
)

// Gamma returns a draw with the given shape and scale 1 (Marsaglia and Tsang 2000).
// Shape 0 gives 0.
func Gamma(g *kernel.Generator, shape float64) float64 {
	switch {
	case !(shape >= 0 && shape <= math.MaxFloat64):
		return math.NaN()
	case shape == 0:
		return 0
	case shape < 1:
		return Gamma(g, shape+1) * kernel.ExpOf(kernel.LogOf(g.Uniform())/shape)
	}
	d := shape - 1.0/3
	c := 1 / (3 * math.Sqrt(d))
	for {
		z := g.Normal()
		v := 1 + float64(c*z)
		if v <= 0 {
			continue
		}
		v = float64(v * v * v)
		u, square := g.Uniform(), float64(z*z)
		if u < 1-float64(0.0331*square*square) ||
			kernel.LogOf(u) < float64(square/2)+float64(d*(1-v+kernel.LogOf(v))) {
			return d * v
		}
	}
}
