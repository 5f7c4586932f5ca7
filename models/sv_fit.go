package models

import (
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// Parameters lists mu, rho and sigma, with weak priors for returns in percent.
func (m SV) Parameters() []fit.Parameter {
	return []fit.Parameter{
		{Name: "mu", Value: m.Mu, Prior: normal(0, 2)},
		{Name: "rho", Value: m.Rho, Support: fit.Interval{Lower: -1, Upper: 1}, Prior: uniform(-1, 1)},
		{Name: "sigma", Value: m.Sigma, Support: aboveZero, Prior: halfNormal(1)},
	}
}

// WithParameters returns the model with the given values, in the order of Parameters.
func (SV) WithParameters(values []float64) (smc.Model[float64, float64], error) {
	if err := checkCount(values, 3); err != nil {
		return nil, err
	}
	return SV{values[0], values[1], values[2]}, nil
}
