package dist

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// roundedNormal is max(0, round(x)) for a normal x: the reports of He, Ionides and King (2010).
var roundedNormal = &Family{
	Name: "rounded_normal", Params: []Param{{"mean", anyNumber}, {"sd", notNegative}}, Discrete: true,
	point: func(a Args) (float64, bool) { return nearestCount(a[0]), a[1] == 0 },
	draw:  func(r *random.Stream, a Args) float64 { return nearestCount(Normal.draw(r, a)) },
	logDensity: func(k float64, a Args) float64 {
		if k == 0 {
			return logNormalMass(minusInf, (0.5-a[0])/a[1])
		}
		nearer := -math.Abs(k - a[0]) // The lower tail has the digits.
		return logNormalMass((nearer-0.5)/a[1], (nearer+0.5)/a[1])
	},
}

func nearestCount(x float64) float64 { return max(math.Round(x), 0) }

// logNormalMass returns ln(Φ(high) − Φ(low)), where low is not positive.
func logNormalMass(low, high float64) float64 {
	const farOut = -30 // Φ underflows at −38
	if high > farOut {
		return vec.LogOf((math.Erfc(-high/math.Sqrt2) - math.Erfc(-low/math.Sqrt2)) / 2)
	}
	// ln Φ(z) + z²/2, by the asymptotic series of Mills' ratio.
	rest := func(z float64) float64 {
		u := 1 / (z * z)
		return math.Log1p(-u*(1-3*u*(1-5*u*(1-7*u)))) - vec.LogOf(-z) - logSqrt2Pi
	}
	logBelow := rest(high) - high*high/2
	if math.IsInf(low, -1) {
		return logBelow
	}
	return logBelow + vec.LogOf(-math.Expm1(rest(low)-rest(high)+(high-low)*(high+low)/2))
}

// betaBinomial is a binomial whose probability is drawn from beta(alpha, beta).
var betaBinomial = &Family{
	Name: "beta_binomial", Params: []Param{{"trials", Count}, {"alpha", positive}, {"beta", positive}}, Discrete: true,
	point: noneExpected,
	draw: func(r *random.Stream, a Args) float64 {
		return binomial.Draw(r, Args{a[0], beta.Draw(r, Args{a[1], a[2]})})
	},
	logDensity: func(k float64, a Args) float64 {
		n := a[0]
		if k > n {
			return minusInf
		}
		return logChoose(n, k) + logRising(a[1], k) + logRising(a[2], n-k) - logRising(a[1]+a[2], n)
	},
}

// invGamma is scale/x for x from gamma(shape, 1).
var invGamma = &Family{
	Name: "inv_gamma", Params: []Param{{"shape", positive}, {"scale", notNegative}},
	point: func(a Args) (float64, bool) { return 0, a[1] == 0 },
	draw:  func(r *random.Stream, a Args) float64 { return min(a[1]/gamma.Draw(r, Args{a[0], 1}), huge) },
	logDensity: func(x float64, a Args) float64 {
		if x <= 0 {
			return minusInf
		}
		return a[0]*vec.LogOf(a[1]) - op.LogGamma(a[0]) - (a[0]+1)*vec.LogOf(x) - a[1]/x
	},
	quantile: func(p float64, a Args) float64 { return a[1] / mathext.GammaIncRegCompInv(a[0], p) },
}
