package models

import (
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// Parameters lists population, i0, beta, gamma, rho and substeps. The rates have weak priors
// for time in days, and rho, the share of cases that is counted, a uniform one.
func (m SIR) Parameters() []fit.Parameter {
	return []fit.Parameter{
		{Name: "population", Value: m.Population, Support: aboveZero, Fixed: true, Discrete: true},
		{Name: "i0", Value: m.I0, Support: aboveZero, Fixed: true, Discrete: true, Initial: true},
		{Name: "beta", Value: m.Beta, Support: aboveZero, Prior: logNormal(0, 1.5)},
		{Name: "gamma", Value: m.Gamma, Support: aboveZero, Prior: logNormal(-1, 1.5)},
		{Name: "rho", Value: m.Rho, Support: aboveZero, Prior: uniform(0, 1)},
		{Name: "substeps", Value: m.Substeps, Support: aboveZero, Fixed: true, Discrete: true},
	}
}

// WithParameters returns the model with the given values, in the order of Parameters.
func (SIR) WithParameters(values []float64) (smc.Model[Compartments, Count], error) {
	if err := checkCount(values, 6); err != nil {
		return nil, err
	}
	return SIR{values[0], values[1], values[2], values[3], values[4], values[5]}, nil
}
