package draw

import "github.com/kish-smc/kish/internal/kernel"

const tabulated = 1024

var logFactorial = func() (table [tabulated]float64) {
	for k := 2; k < tabulated; k++ {
		table[k] = table[k-1] + kernel.LogOf(float64(k))
	}
	return table
}()

// logPoisson returns ln P(k). For large k it uses Stirling's series, arranged so that
// terms of size k·ln k never have to cancel.
func logPoisson(k, mean float64) float64 {
	if k < tabulated {
		return float64(k*kernel.LogOf(mean)) - mean - logFactorial[int(k)]
	}
	excess := k - mean
	deviance := float64(k*log1p(excess/mean)) - excess
	return -deviance - float64(0.5*(kernel.LogOf(k)+logTwoPi)) - (1.0/12-1/(360*k*k))/k
}

const logTwoPi = 1.8378770664093454835606594728112

// logBinomialRatio returns ln(P(k)/P(mode)).
func logBinomialRatio(k, mode, n, p float64) float64 {
	if n < tabulated {
		return float64((k-mode)*kernel.LogOf(p/(1-p))) +
			logFactorial[int(mode)] + logFactorial[int(n-mode)] - logFactorial[int(k)] - logFactorial[int(n-k)]
	}
	// Successes and failures are two Poisson counts, given their sum.
	successes := float64(n * p)
	failures := n - successes
	return logPoisson(k, successes) - logPoisson(mode, successes) +
		(logPoisson(n-k, failures) - logPoisson(n-mode, failures))
}

// log1p returns ln(1 + x), correcting for the rounding of 1 + x.
func log1p(x float64) float64 {
	sum := 1 + x
	if sum == 1 {
		return x
	}
	return kernel.LogOf(sum) * (x / (sum - 1))
}
