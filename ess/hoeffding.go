package ess

import (
	"cmp"
	"fmt"
	"math"
)

// Hoeffding is the bound on the error of a self-normalised mean (Hoeffding 1963),
//
//	P(|error| ≥ t) ≤ 2·exp(−2·ESS·t²/Range²).
//
// It holds at any sample size, but only for fixed weights and independent values:
// survey weights, say, or weights that depend on covariates alone. The error is
// measured from Σw·E[x]/Σw, so bias in the weights is not covered. It does not hold
// for weights that depend on the values, nor for the particles of a filter, which
// share ancestors.
type Hoeffding struct {
	Range      float64 // the highest possible value less the lowest; must be set
	Confidence float64 // in (0, 1); 0 means 0.95
}

// Probability returns the bound, at most 1, on the chance of an error of t or more.
// It does not depend on Confidence.
func (h Hoeffding) Probability(ess, t float64) (float64, error) {
	if err := h.check("ESS", ess); err != nil {
		return 0, err
	}
	if !(t >= 0) {
		return 0, fmt.Errorf("the error of a Hoeffding bound must be 0 or more, not %v", t)
	}
	t /= h.Range
	return min(1, 2*math.Exp(-2*ess*t*t)), nil
}

// HalfWidth returns the error that is exceeded with probability at most 1 − Confidence.
func (h Hoeffding) HalfWidth(ess float64) (float64, error) {
	if err := h.check("ESS", ess); err != nil {
		return 0, err
	}
	return h.Range * math.Sqrt(h.exponent()/ess), nil
}

// NeededESS returns the ESS at which [Hoeffding.HalfWidth] falls to halfWidth.
func (h Hoeffding) NeededESS(halfWidth float64) (float64, error) {
	if err := h.check("half-width", halfWidth); err != nil {
		return 0, err
	}
	ratio := h.Range / halfWidth
	return h.exponent() * ratio * ratio, nil
}

// exponent is the value of ESS·t²/Range² at which the bound is 1 − Confidence.
func (h Hoeffding) exponent() float64 {
	return math.Log(2/(1-cmp.Or(h.Confidence, 0.95))) / 2
}

func (h Hoeffding) check(name string, v float64) error {
	switch {
	case h.Range == 0 || !validWeight(h.Range):
		return fmt.Errorf("the range of a Hoeffding bound must be positive and finite, not %v", h.Range)
	case !(h.Confidence >= 0 && h.Confidence < 1):
		return fmt.Errorf("a confidence must lie between 0 and 1, such as 0.95, not %v", h.Confidence)
	case v == 0 || !validWeight(v):
		return fmt.Errorf("the %s of a Hoeffding bound must be positive and finite, not %v", name, v)
	}
	return nil
}
