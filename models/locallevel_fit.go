package models

import (
	"errors"
	"math"

	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// DefaultLocalLevel returns rough parameters, on the scale of the first 100 rows of y. It
// skips missing rows, and fails if the others are fewer than three or all equal.
//
// Under the model, changes between rows have variance LevelSD² + 2·ObsSD², and successive
// ones have covariance −ObsSD².
func DefaultLocalLevel(y []float64) (LocalLevel, error) {
	var present []float64
	for _, v := range y[:min(len(y), 100)] {
		if !math.IsNaN(v) {
			present = append(present, v)
		}
	}
	var squares, products, previous float64
	for i := 1; i < len(present); i++ {
		change := present[i] - present[i-1]
		squares, products, previous = math.FMA(change, change, squares), math.FMA(change, previous, products), change
	}
	if len(present) < 3 || !(squares > 0) || math.IsInf(squares, 0) {
		return LocalLevel{}, errors.New("the first 100 rows give no scale: at least three must be present, finite and not all equal")
	}
	spread := math.Sqrt(squares / float64(len(present)-1))
	share := min(max(-products/squares, 0.1), 0.48) // neither noise may vanish
	return LocalLevel{
		X0: present[0], X0SD: rounded(3*spread, 3),
		LevelSD: rounded(spread*math.Sqrt(1-2*share), 3), ObsSD: rounded(spread*math.Sqrt(share), 3),
	}, nil
}

// Parameters lists x0, x0_sd, level_sd and obs_sd. The last two have half-normal priors,
// whose scale is three times the model's typical change between rows.
func (m LocalLevel) Parameters() []fit.Parameter {
	prior := halfNormal(rounded(3*hypot(m.LevelSD, math.Sqrt2*m.ObsSD), 2))
	return []fit.Parameter{
		{Name: "x0", Value: m.X0, Fixed: true, Initial: true},
		{Name: "x0_sd", Value: m.X0SD, Support: aboveZero, Fixed: true, Initial: true},
		{Name: "level_sd", Value: m.LevelSD, Support: aboveZero, Prior: prior},
		{Name: "obs_sd", Value: m.ObsSD, Support: aboveZero, Prior: prior},
	}
}

// WithParameters returns the model with the given values, in the order of Parameters.
func (LocalLevel) WithParameters(values []float64) (smc.Model[float64, float64], error) {
	if err := checkCount(values, 4); err != nil {
		return nil, err
	}
	return LocalLevel{values[0], values[1], values[2], values[3]}, nil
}
