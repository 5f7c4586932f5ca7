package fit

import (
	"math"
	"math/bits"
	"slices"
	"sort"

	"gonum.org/v1/gonum/dsp/fourier"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/weighted"
)

// RHat returns the rank-normalised split R-hat of Vehtari, Gelman, Simpson, Carpenter and
// Bürkner (2021): the larger of those for the draws and for their distance from the median.
// Chains that agree give less than 1.01.
//
// Here, in [BulkESS] and in [TailESS], chains are cut to the shortest. The result is NaN
// for fewer than 6 draws a chain, and for draws that are all equal or not all finite.
func RHat(chains [][]float64) float64 { return diagnose(chains).rHat }

// BulkESS returns the effective sample size of the draws' normal scores, from the same
// paper as [RHat]. It says how well the centre is known, and should exceed 400.
func BulkESS(chains [][]float64) float64 { return diagnose(chains).bulkESS }

// TailESS returns the smaller of the effective sample sizes for the 5% and 95% quantiles,
// from the same paper as [RHat]. It says how well an interval is known.
func TailESS(chains [][]float64) float64 { return diagnose(chains).tailESS }

type diagnosis struct{ rHat, bulkESS, tailESS, meanESS float64 }

func diagnose(chains [][]float64) diagnosis {
	if chains = usable(chains); chains == nil {
		return diagnosis{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	}
	sorted, halves := pool(chains), split(chains)
	scores, median := normalScores(halves), quantile(sorted, 0.5)
	d := diagnosis{scaleReduction(scores), effectiveSize(scores), math.Inf(1), effectiveSize(halves)}
	// This is NaN for two stuck chains, which lie equally far from their median.
	if folded := scaleReduction(normalScores(mapDraws(halves, func(x float64) float64 { return math.Abs(x - median) }))); folded > d.rHat {
		d.rHat = folded
	}
	for _, q := range []float64{quantile(sorted, 0.05), quantile(sorted, 0.95)} {
		d.tailESS = min(d.tailESS, effectiveSize(mapDraws(halves, func(x float64) float64 {
			if x <= q {
				return 1
			}
			return 0
		})))
	}
	return d
}

// summarize describes one parameter's draws.
func summarize(name string, chains [][]float64) Estimate {
	sorted, d := pool(chains), diagnose(chains)
	sd := math.Sqrt(sampleVariance(sorted))
	return Estimate{
		Name: name, Value: weighted.Mean(sorted, nil), SD: sd, MCSE: sd / math.Sqrt(d.meanESS),
		Q05: quantile(sorted, 0.05), Q50: quantile(sorted, 0.5), Q95: quantile(sorted, 0.95),
		RHat: d.rHat, BulkESS: d.bulkESS, TailESS: d.tailESS,
	}
}

// usable cuts chains to one length, or returns nil if they have no diagnostics.
func usable(chains [][]float64) [][]float64 {
	n := math.MaxInt
	for _, chain := range chains {
		n = min(n, len(chain))
	}
	if len(chains) == 0 || n < 6 {
		return nil
	}
	cut := make([][]float64, len(chains))
	low, high := math.Inf(1), math.Inf(-1)
	for c, chain := range chains {
		cut[c] = chain[:n]
		low, high = min(low, slices.Min(cut[c])), max(high, slices.Max(cut[c]))
	}
	if low == high || !num.Finite(low) || !num.Finite(high) {
		return nil
	}
	return cut
}

// split halves each chain, so that a trend shows as disagreement. An odd middle draw is dropped.
func split(chains [][]float64) (halves [][]float64) {
	for _, chain := range chains {
		half := len(chain) / 2
		halves = append(halves, chain[:half], chain[len(chain)-half:])
	}
	return halves
}

// pool returns all the draws, sorted.
func pool(chains [][]float64) []float64 {
	all := slices.Concat(chains...)
	slices.Sort(all)
	return all
}

// quantile interpolates between order statistics, as R and pandas do by default. It rounds as
// R does, since that decides whether the two middle draws tie in their distance from the median.
func quantile(sorted []float64, level float64) float64 {
	whole, fraction := math.Modf(level * float64(len(sorted)-1))
	low, high := sorted[int(whole)], sorted[min(int(whole)+1, len(sorted)-1)]
	if low == high {
		return low
	}
	return float64((1-fraction)*low) + float64(fraction*high)
}

func mapDraws(chains [][]float64, f func(float64) float64) [][]float64 {
	mapped := make([][]float64, len(chains))
	for c, chain := range chains {
		mapped[c] = make([]float64, len(chain))
		for i, x := range chain {
			mapped[c][i] = f(x)
		}
	}
	return mapped
}

// normalScores replaces each draw by the normal quantile of its rank. Ties, which every
// rejection makes, share their mean rank.
func normalScores(chains [][]float64) [][]float64 {
	sorted := pool(chains)
	return mapDraws(chains, func(x float64) float64 {
		below := sort.SearchFloat64s(sorted, x)
		upTo := sort.Search(len(sorted), func(i int) bool { return sorted[i] > x })
		rank := float64(below+1+upTo) / 2
		return distuv.UnitNormal.Quantile((rank - 0.375) / (float64(len(sorted)) + 0.25))
	})
}

func sampleVariance(x []float64) float64 {
	n := float64(len(x))
	return weighted.Variance(x, nil) * n / (n - 1)
}

// variances returns the mean variance within chains, and an estimate of the target's
// variance that is too large while the chains disagree.
func variances(chains [][]float64) (within, total float64) {
	means := make([]float64, len(chains))
	for c, chain := range chains {
		means[c] = weighted.Mean(chain, nil)
		within += sampleVariance(chain) / float64(len(chains))
	}
	n := float64(len(chains[0]))
	return within, within*(n-1)/n + sampleVariance(means)
}

func scaleReduction(chains [][]float64) float64 {
	within, total := variances(chains)
	return math.Sqrt(total / within)
}

// effectiveSize divides the number of draws by their autocorrelation time, which is
// summed over Geyer's (1992) initial monotone sequence of pairs of lags.
func effectiveSize(chains [][]float64) float64 {
	within, total := variances(chains)
	covariance := meanAutocovariance(chains)
	correlation := func(lag int) float64 {
		if lag == 0 {
			return 1
		}
		return 1 - (within-covariance[lag])/total
	}
	time, least, lag := -1.0, math.Inf(1), 0
	pair := correlation(0) + correlation(1)
	for lag < len(covariance)-5 && pair > 0 {
		least = min(least, pair)
		time += 2 * least
		lag += 2
		pair = correlation(lag) + correlation(lag+1)
	}
	if lag == 0 { // too short to measure
		time += 2
	}
	if last := correlation(lag); last > 0 || pair >= 0 {
		time += last
	}
	draws := float64(len(chains) * len(chains[0]))
	if total == 0 {
		return math.NaN()
	}
	return draws / max(time, 1/math.Log10(draws))
}

// meanAutocovariance returns the chains' mean autocovariance at each lag, by FFT.
func meanAutocovariance(chains [][]float64) []float64 {
	n := len(chains[0])
	padded := make([]float64, 2<<bits.Len(uint(n-1)))
	fft := fourier.NewFFT(len(padded))
	power := make([]complex128, len(padded)/2+1)
	scale := float64(len(padded)) * float64(n) * float64(len(chains))
	for _, chain := range chains {
		mean := weighted.Mean(chain, nil)
		for i, x := range chain {
			padded[i] = x - mean
		}
		for i, c := range fft.Coefficients(nil, padded) {
			power[i] += complex((real(c)*real(c)+imag(c)*imag(c))/scale, 0)
		}
	}
	return fft.Sequence(padded, power)[:n]
}
