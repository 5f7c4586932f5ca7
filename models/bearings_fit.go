package models

import (
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// Parameters lists those of [CV], with a prior for an obs_sd in radians.
func (m Bearings) Parameters() []fit.Parameter {
	parameters := CV(m).Parameters()
	parameters[1].Prior = halfNormal(0.25)
	return parameters
}

// WithParameters returns the model with the given values, in the order of Parameters.
func (Bearings) WithParameters(values []float64) (smc.Model[Kinematics, Bearing], error) {
	if err := checkCount(values, 8); err != nil {
		return nil, err
	}
	return Bearings(cvOf(values)), nil
}
