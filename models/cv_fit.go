package models

import (
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// Parameters lists q, obs_sd, x0, y0, vx0, vy0, pos_sd and vel_sd. The first two have priors
// that span several orders of magnitude, since the units are the user's.
func (m CV) Parameters() []fit.Parameter {
	return []fit.Parameter{
		{Name: "q", Value: m.Q, Support: aboveZero, Prior: logNormal(-2, 3)},
		{Name: "obs_sd", Value: m.ObsSD, Support: aboveZero, Prior: logNormal(1, 2)},
		{Name: "x0", Value: m.X0, Fixed: true, Initial: true},
		{Name: "y0", Value: m.Y0, Fixed: true, Initial: true},
		{Name: "vx0", Value: m.VX0, Fixed: true, Initial: true},
		{Name: "vy0", Value: m.VY0, Fixed: true, Initial: true},
		{Name: "pos_sd", Value: m.PosSD, Support: aboveZero, Fixed: true, Initial: true},
		{Name: "vel_sd", Value: m.VelSD, Support: aboveZero, Fixed: true, Initial: true},
	}
}

// WithParameters returns the model with the given values, in the order of Parameters.
func (CV) WithParameters(values []float64) (smc.Model[Kinematics, Fix], error) {
	if err := checkCount(values, 8); err != nil {
		return nil, err
	}
	return cvOf(values), nil
}

func cvOf(v []float64) CV { return CV{v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]} }
