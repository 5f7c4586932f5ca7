package smc

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
)

// families follow who descends from whom, which shows the Monte Carlo error of a single run
// (Chan and Lai 2013; Lee and Whiteley 2018). The particles are cut into equal runs, and as
// ancestors are in order, each run's descendants stay a run. The likelihood's relative variance
// is then how unevenly the families share the weight. When few are left, that much is banked and
// the particles are cut afresh.
type families struct {
	Count    int32
	Ends     [maxFamilies]int32
	Even     float64 // the sum of their squared shares when they were cut
	Variance float64 // of the log-likelihood, up to then
}

const (
	maxFamilies = 64
	fewFamilies = 0.1 // more than Even
)

func (g *families) cut(particles int) {
	g.Count = int32(min(max(particles/32, 8), maxFamilies, particles))
	for k := range int(g.Count) {
		g.Ends[k] = int32((k + 1) * particles / int(g.Count))
	}
	g.Even = g.unevenness()
}

// unevenness returns the sum of the families' squared shares of the particles.
func (g *families) unevenness() (sum float64) {
	first, total := int32(0), float64(g.Ends[g.Count-1])
	for _, end := range g.Ends[:g.Count] {
		share := float64(end-first) / total
		sum, first = sum+float64(share*share), end
	}
	return sum
}

// added returns the variance that an unevenness stands for. One family alone shows only that
// it is large.
func (g *families) added(unevenness float64) float64 {
	return -kernel.LogOf(max((1-unevenness)/(1-g.Even), 0.01))
}

// descend follows a resampling, which added so much unevenness by chance alone. It reports
// whether the families had to be cut afresh.
func (g *families) descend(ancestors []int32, chance float64) (renewed bool) {
	// Every search takes the same steps, so they overlap, and no branch is mispredicted.
	var found [maxFamilies]int32
	ends := g.Ends[:g.Count]
	for size := int32(len(ancestors)); size > 1; size -= size / 2 {
		for k, end := range ends {
			found[k] += size / 2 & ((ancestors[found[k]+size/2-1] - end) >> 31)
		}
	}
	for k, end := range ends {
		ends[k] = found[k] - (ancestors[found[k]]-end)>>31
	}
	g.Variance -= chance
	unevenness := g.unevenness()
	if renewed = unevenness > g.Even+fewFamilies; renewed {
		g.Variance += g.added(unevenness)
		g.cut(len(ancestors))
	}
	return renewed
}

// LogLikelihoodSE estimates the Monte Carlo standard error of [Filter.LogLikelihood], from this
// one run. It can be believed while the run is [Report.Reliable]. It is 0 where nothing is
// sampled, and NaN for one particle, or under [WithUnbiased].
func (f *Filter[S, Y]) LogLikelihoodSE() float64 {
	if f.model.exact != nil {
		return 0
	} else if !f.watches() || f.particles == 1 {
		return math.NaN()
	}
	return math.Sqrt(f.squaredError())
}

func (f *Filter[S, Y]) squaredError() float64 {
	var unevenness float64
	f.plain = f.w.plain(f.plain)
	first := int32(0)
	for _, end := range f.families.Ends[:f.families.Count] {
		share, _ := kernel.Sum(f.plain[first:end])
		unevenness, first = unevenness+float64(share*share), end
	}
	return max(f.families.Variance+f.families.added(unevenness), 0)
}
