package fit

import (
	"errors"
	"fmt"
	"math"

	"github.com/kish-smc/kish/smc/internal/sampler"
)

// Prior is a continuous distribution, such as those of gonum's distuv. Its support runs
// from Quantile(0) to Quantile(1), which may be infinite. One whose density disagrees with
// its quantiles is refused.
type Prior interface {
	LogProb(x float64) float64
	Quantile(p float64) float64
}

// Interval is a range of numbers, whose ends may be infinite. The zero value means
// that none is given.
type Interval struct{ Lower, Upper float64 }

// Parameter describes one parameter of a model.
type Parameter struct {
	Name string
	// Value is where the fit starts, or the value held. NaN starts at the prior's median.
	Value float64
	// Support is the open interval of possible values; by default the whole line.
	// The prior is cut to it and renormalised.
	Support Interval
	// Prior may be nil for a fixed parameter, and for IF2.
	Prior Prior
	// Fixed holds the parameter at Value.
	Fixed bool
	// Initial says that only the initial state depends on the parameter, so that IF2
	// perturbs it only at the first row.
	Initial bool
	// Discrete says that the parameter is a whole number, and cannot be estimated.
	Discrete bool
	// PerSeries has an estimated parameter estimated once for each of [Problem.Series], as
	// NAME[SERIES]. Each has the prior, and starts from any value in [Series.Own].
	PerSeries bool
	// Box is the finite interval in which IF2 searches. By default each end is that of
	// the support and prior; if infinite, the prior's 0.1% or 99.9% point; and without a
	// prior, 100·max(|Value|, 1) away from Value.
	Box Interval
}

// PriorDensity returns the density at xs of the prior, cut to the support and
// renormalised. It returns nil if the parameter has no usable prior.
func (p Parameter) PriorDensity(xs []float64) []float64 {
	prior, err := p.cutPrior()
	if err != nil {
		return nil
	}
	density := make([]float64, len(xs))
	for i, x := range xs {
		density[i] = math.Exp(prior.LogProb(x))
	}
	return density
}

func (p Parameter) support() sampler.Axis {
	if p.Support == (Interval{}) {
		return sampler.Axis{Lower: math.Inf(-1), Upper: math.Inf(1)}
	}
	return sampler.Axis(p.Support)
}

func (p Parameter) cutPrior() (sampler.Prior, error) {
	if p.Prior == nil {
		return sampler.Prior{}, errors.New("it has no prior; give it one, or fix it")
	}
	return sampler.Cut(p.Prior, p.support())
}

// forSampling settles the start of a parameter that a Bayesian method estimates.
func (p *Parameter) forSampling() (sampler.Prior, error) {
	prior, err := p.cutPrior()
	if err != nil {
		return prior, err
	}
	if math.IsNaN(p.Value) {
		p.Value = prior.Quantile(0.5)
	}
	if math.IsInf(prior.LogProb(p.Value), -1) {
		return prior, fmt.Errorf("the prior's density is 0 at the start, %g; start strictly inside (%g, %g)", p.Value, prior.Lower, prior.Upper)
	}
	return prior, nil
}

// forSearching settles the start and the box of a parameter that IF2 estimates.
func (p *Parameter) forSearching() (box sampler.Prior, err error) {
	axis := p.support()
	reach := 100 * max(math.Abs(p.Value), 1)
	fallback := Interval{p.Value - reach, p.Value + reach}
	if p.Box == (Interval{}) && p.Prior != nil {
		prior, err := p.cutPrior()
		if err != nil {
			return box, err
		}
		middle := prior.Quantile(0.5)
		if math.IsNaN(p.Value) {
			p.Value = middle
		}
		far := middle + 2*(p.Value-middle) // a start out in the prior's tail stretches the box
		axis, fallback = prior.Axis, Interval{min(prior.Quantile(0.001), far), max(prior.Quantile(0.999), far)}
	}
	if p.Box == (Interval{}) {
		p.Box = Interval(axis)
		if math.IsInf(axis.Lower, 0) {
			p.Box.Lower = fallback.Lower
		}
		if math.IsInf(axis.Upper, 0) {
			p.Box.Upper = fallback.Upper
		}
	}
	p.Box = Interval{max(p.Box.Lower, axis.Lower), min(p.Box.Upper, axis.Upper)}
	if width := p.Box.Upper - p.Box.Lower; !(width > 0 && width < math.Inf(1)) {
		return box, fmt.Errorf("IF2 needs a finite box inside the support, not (%g, %g); give a start, a prior or a box", p.Box.Lower, p.Box.Upper)
	}
	if math.IsNaN(p.Value) {
		p.Value = (p.Box.Lower + p.Box.Upper) / 2
	}
	if box.Axis = sampler.Axis(p.Box); !box.Contains(p.Value) {
		return box, fmt.Errorf("the start, %g, must lie strictly inside the box (%g, %g)", p.Value, p.Box.Lower, p.Box.Upper)
	}
	return box, nil
}
