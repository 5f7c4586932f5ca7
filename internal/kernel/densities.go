package kernel

import "math"

// These log densities are not finite for a bad parameter. For a point mass they are either
// right or not finite.

// LogRisingOf returns ln(Γ(a + d)/Γ(a)). For large a the two logs would cancel, so it takes
// the difference of their Stirling series.
func LogRisingOf(a, d float64) float64 {
	if a < 1e4 {
		return LogGammaOf(a+d) - LogGammaOf(a)
	}
	return math.FMA(a-0.5, Log1pOf(d/a), math.FMA(d, LogOf(a+d)-1, (1/(a+d)-1/a)/12))
}

// LogChooseOf returns the log of the binomial coefficient, for 0 ≤ k ≤ n.
func LogChooseOf(n, k float64) float64 {
	fewer := atMost(k, n-k)
	return LogRisingOf(n-fewer+1, fewer) - LogGammaOf(fewer+1)
}

// weighted returns k·log, which is 0 when k is.
func weighted(k, log float64) float64 {
	if k == 0 {
		return 0
	}
	return float64(k * log)
}

// onCounts rules out every k but the counts.
func onCounts(k, logMass float64) float64 {
	if math.Abs(math.Trunc(k))-k == 0 {
		return logMass
	}
	return math.Inf(-1)
}

const logPi = 1.144729885849400174143427351353059

// StudentLogDensityOf is that of Student's t, with location 0 and scale 1.
//
//kish:vector StudentLogDensity
func StudentLogDensityOf(z, df float64) float64 {
	peak := math.FMA(LogOf(df)+logPi, -0.5, LogRisingOf(float64(df*0.5), 0.5))
	return math.FMA((df+1)*-0.5, Log1pOf(z*z/df), peak)
}

// UniformLogDensityOf includes both ends.
//
//kish:vector UniformLogDensity
func UniformLogDensityOf(x, lower, upper float64) float64 {
	if x >= lower && x <= upper {
		return -LogOf(upper - lower)
	}
	return math.Inf(-1)
}

// GammaLogDensityOf takes a rate, not a scale.
//
//kish:vector GammaLogDensity
func GammaLogDensityOf(x, shape, rate float64) float64 {
	density := math.FMA(-rate, x, math.FMA(shape, LogOf(rate), -LogGammaOf(shape))+weighted(shape-1, LogOf(x)))
	if x < 0 {
		density = math.Inf(-1)
	}
	if shape < 0 {
		return math.NaN()
	}
	return density
}

// BetaLogDensityOf is that of the beta distribution.
//
//kish:vector BetaLogDensity
func BetaLogDensityOf(x, alpha, beta float64) float64 {
	less := min(alpha, beta)
	density := LogRisingOf(max(alpha, beta), less) - LogGammaOf(less) + weighted(alpha-1, LogOf(x)) + weighted(beta-1, Log1pOf(-x))
	if x < 0 || x > 1 {
		density = math.Inf(-1)
	}
	if less < 0 {
		return math.NaN()
	}
	return density
}

// BinomialLogMassOf is that of k successes in n trials.
//
//kish:vector BinomialLogMass
func BinomialLogMassOf(k, n, p float64) float64 {
	mass := LogChooseOf(n, atMost(k, n)) + weighted(k, LogOf(p)) + weighted(n-k, Log1pOf(-p))
	if !(BinomialVarianceOf(n, p) <= huge) {
		return math.NaN()
	}
	return onCounts(n-k, onCounts(k, mass))
}

// PoissonLogMassOf is that of a Poisson count.
//
//kish:vector PoissonLogMass
func PoissonLogMassOf(k, mean float64) float64 {
	return onCounts(k, math.FMA(k, LogOf(mean), -mean)-LogGammaOf(k+1))
}

// NegativeBinomialLogMassOf is that of a count with variance mean + mean²/size, for a finite size.
//
//kish:vector NegativeBinomialLogMass
func NegativeBinomialLogMassOf(k, mean, size float64) float64 {
	mass := LogRisingOf(size, k) - LogGammaOf(k+1) + weighted(k, LogOf(mean/(mean+size)))
	if !(mean >= 0 && size > 0) {
		return math.NaN()
	}
	return onCounts(k, math.FMA(-size, Log1pOf(mean/size), mass))
}

// BetaBinomialLogMassOf is that of k successes in n trials, whose probability is beta(alpha, beta).
//
//kish:vector BetaBinomialLogMass
func BetaBinomialLogMassOf(k, n, alpha, beta float64) float64 {
	hits := atMost(k, n)
	mass := LogChooseOf(n, hits) + LogRisingOf(alpha, hits) + LogRisingOf(beta, n-hits) - LogRisingOf(alpha+beta, n)
	if !(alpha > 0 && beta > 0 && BinomialVarianceOf(n, 0.5) <= huge) {
		return math.NaN()
	}
	return onCounts(n-k, onCounts(k, mass))
}
