package run

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/weighted"
)

// A pile holds what each member of an ensemble has found of one number, to describe their mixture.
// Means and sds mix exactly. For the quantiles each member gives a few of its own, at evenly spaced
// levels from an offset of its own, which together are a stratified sample of the mixture.
type pile struct {
	smc.Component
	means, sds, points []float64
}

// piles has one for each component.
type piles []pile

// pointsEach returns how many quantiles each of so many members gives.
func pointsEach(members int) int { return max(2000/members, 2) }

// pileBytes returns the memory of one pile.
func pileBytes(members int) int64 { return int64(8 * members * (2 + pointsEach(members))) }

// levelsOf returns the levels of a member's quantiles. The golden ratio spreads the offsets evenly
// over any run of members, and those next to each other have like parameters.
func levelsOf(member, members int) []float64 {
	_, offset := math.Modf(0.5 + float64(float64(member)*math.Phi))
	levels := make([]float64, pointsEach(members))
	for i := range levels {
		levels[i] = (float64(i) + offset) / float64(len(levels))
	}
	return levels
}

func newPiles(components []smc.Component, members int) piles {
	p := make(piles, len(components))
	for k, c := range components {
		all := make([]float64, pileBytes(members)/8)
		p[k] = pile{c, all[:members], all[members : 2*members], all[2*members:]}
	}
	return p
}

// put takes a member's summaries. Different members may do so at once.
func (p piles) put(member int, summaries []smc.Summary) {
	for k, s := range summaries {
		p[k].means[member], p[k].sds[member] = s.Mean, s.SD
		copy(p[k].points[member*len(s.Quantiles):], s.Quantiles)
	}
}

// Summarize is like smc.Filter.Summarize for the mixture.
func (p piles) Summarize(dst []smc.Summary, levels ...float64) []smc.Summary {
	dst = num.Resize(dst, len(p))
	for k, pile := range p {
		s := &dst[k]
		s.Component, s.Quantiles = pile.Component, s.Quantiles[:0]
		if s.Mean, s.SD = pile.moments(); len(levels) == 0 {
			continue
		}
		for i := 0; i < len(pile.points) && (s.Angle || s.Degrees); i++ {
			pile.points[i] = s.Mean + difference(s.Component, pile.points[i], s.Mean)
		}
		s.Quantiles = weighted.Quantiles(s.Quantiles, pile.points, nil, levels...)
	}
	return dst
}

// difference returns a − b, the short way round for an angle.
func difference(c smc.Component, a, b float64) float64 {
	switch {
	case c.Degrees:
		return math.Remainder(a-b, 360)
	case c.Angle:
		return num.Wrap(a - b)
	}
	return a - b
}

func (p pile) moments() (mean, sd float64) {
	if p.Degrees {
		radians := pile{Component: smc.Component{Angle: true}, means: make([]float64, len(p.means)), sds: make([]float64, len(p.sds))}
		kernel.Affine(radians.means, p.means, 1/num.Degrees, 0)
		kernel.Affine(radians.sds, p.sds, 1/num.Degrees, 0)
		mean, sd = radians.moments()
		return num.ToBearings(mean, nil), sd * num.Degrees
	}
	if !p.Angle {
		var within float64
		for _, sd := range p.sds {
			within += float64(sd * sd)
		}
		mean, between := weighted.MeanVariance(p.means, nil)
		return mean, math.Sqrt(between + within/float64(len(p.sds)))
	}
	// A circular sd gives the length of the mean unit vector, and those vectors mix.
	lengths := make([]float64, len(p.sds))
	for i, sd := range p.sds {
		lengths[i] = max(kernel.ExpOf(-sd*sd/2), 1e-300)
	}
	mean, between := weighted.CircularMean(p.means, lengths)
	return mean, math.Sqrt(float64(between*between) - float64(2*kernel.LogOf(weighted.Mean(lengths, nil))))
}
