package sampler

import (
	"errors"
	"fmt"
	"math"

	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// Distribution is a continuous distribution on the line.
type Distribution interface {
	LogProb(x float64) float64
	Quantile(p float64) float64
}

// Prior is a distribution cut to an interval and renormalised.
type Prior struct {
	Axis
	whole       Distribution
	below, mass float64 // the whole distribution's probability below, and inside, the axis
}

// Cut restricts d to support. The axis of the result is where both are positive.
func Cut(d Distribution, support Axis) (Prior, error) {
	q25, q75 := d.Quantile(0.25), d.Quantile(0.75)
	if !(q25 < q75) || math.IsInf(q75-q25, 0) {
		return Prior{}, errors.New("the prior is not a proper continuous distribution; check its arguments")
	}
	d, err := checked(d)
	if err != nil {
		return Prior{}, err
	}
	// A Cauchy quantile written with tan ends at ±1.6e16, which stands for infinity.
	far := 1e14 * (q75 - q25)
	p := Prior{Axis: support, whole: d}
	if end := d.Quantile(0); end > q25-far {
		p.Lower = max(p.Lower, end)
	}
	if end := d.Quantile(1); end < q75+far {
		p.Upper = min(p.Upper, end)
	}
	p.below = cdf(d, p.Lower)
	p.mass = cdf(d, p.Upper) - p.below
	if !(p.Lower < p.Upper && p.mass > 1e-10) {
		return Prior{}, fmt.Errorf("the prior gives no probability to (%g, %g), where the parameter must lie", support.Lower, support.Upper)
	}
	return p, nil
}

// cdf inverts the quantile function by bisection.
func cdf(d Distribution, x float64) float64 {
	switch {
	case x <= d.Quantile(0):
		return 0
	case x >= d.Quantile(1):
		return 1
	}
	low, high := 0.0, 1.0
	for range 52 {
		if middle := (low + high) / 2; d.Quantile(middle) < x {
			low = middle
		} else {
			high = middle
		}
	}
	return (low + high) / 2
}

// LogProb returns the log density at the value x: -Inf on and beyond the ends, and never NaN.
func (p Prior) LogProb(x float64) float64 {
	if p.Contains(x) {
		if logp := p.whole.LogProb(x); logp < math.Inf(1) {
			return logp - vec.LogOf(p.mass)
		}
	}
	return math.Inf(-1)
}

// Quantile returns the value below which the prior has probability u, strictly between the ends.
func (p Prior) Quantile(u float64) float64 {
	x := p.whole.Quantile(min(p.below+float64(u*p.mass), 1))
	return min(max(x, math.Nextafter(p.Lower, p.Upper)), math.Nextafter(p.Upper, p.Lower))
}

// Space is a set of parameters with independent priors.
type Space []Prior

// Values returns the values at the coordinates z.
func (s Space) Values(z []float64) []float64 {
	values := make([]float64, len(s))
	for k, p := range s {
		values[k] = p.Value(z[k])
	}
	return values
}

// Coordinates is the inverse of Values.
func (s Space) Coordinates(values []float64) []float64 {
	z := make([]float64, len(s))
	for k, p := range s {
		z[k] = p.Coordinate(values[k])
	}
	return z
}

// LogDensity returns the prior's log density over coordinates, which includes the Jacobian.
func (s Space) LogDensity(z []float64) float64 {
	var sum float64
	for k, p := range s {
		sum += p.LogProb(p.Value(z[k])) + p.LogJacobian(z[k])
	}
	return sum
}

// Sample returns the coordinates of n draws from the prior. They form a Latin hypercube:
// each has the right distribution, and together they cover every axis evenly.
func (s Space) Sample(n int, r *random.Stream) [][]float64 {
	z := make([][]float64, n)
	for i := range z {
		z[i] = make([]float64, len(s))
	}
	for k, p := range s {
		for i := range z {
			j := r.IntN(i + 1)
			z[i][k] = z[j][k]
			z[j][k] = p.Coordinate(p.Quantile((float64(i) + r.Float64()) / float64(n)))
		}
	}
	return z
}
