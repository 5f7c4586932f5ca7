package fit

import (
	"math"

	"github.com/kish-smc/kish/smc/random"
)

// chainWarmup is the default warm-up of a Markov chain.
func chainWarmup(estimated int) int { return max(1000, 250*estimated) }

// scales returns a first guess at a large step along each axis: 1 on a log or logit
// scale, the size of the start on a plain one, and never more than the prior's spread.
func (p *Plan) scales() []float64 {
	scales := p.start()
	for k, prior := range p.space {
		size := 1.0
		if math.IsInf(prior.Lower, 0) && math.IsInf(prior.Upper, 0) {
			size = max(math.Abs(scales[k]), 1)
		}
		scales[k] = min(size, prior.Coordinate(prior.Quantile(0.84))-prior.Coordinate(prior.Quantile(0.5)))
	}
	return scales
}

// scatter returns a chain's own start, near the given one, since R-hat can only catch chains
// that begin apart. It offers points to try until one works. If none does, or there is no
// warm-up, it returns the given start.
func (p *Plan) scatter(r *random.Stream, try func(z []float64) error) ([]float64, error) {
	for tries := 0; tries < 5 && p.options.warmup() > 0; tries++ {
		z := p.space.Coordinates(p.start())
		for k, scale := range p.scales() {
			z[k] += scale * (2*r.Float64() - 1)
		}
		if math.IsInf(p.space.LogDensity(z), -1) {
			continue
		}
		if err := try(z); err == nil || cancelled(err) {
			return z, err
		}
	}
	return p.space.Coordinates(p.start()), nil
}
