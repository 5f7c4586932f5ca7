package sampler

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"
)

var wholeLine = Axis{Lower: math.Inf(-1), Upper: math.Inf(1)}

func TestEveryContinuousDistributionOfGonumIsAPrior(t *testing.T) {
	for _, d := range []Distribution{
		distuv.Beta{Alpha: 2, Beta: 5}, distuv.Beta{Alpha: 0.05, Beta: 0.05}, distuv.Beta{Alpha: 2000, Beta: 1.5}, distuv.Chi{K: 3}, distuv.ChiSquared{K: 1},
		distuv.Exponential{Rate: 1e-6}, distuv.F{D1: 3, D2: 7}, distuv.Gamma{Alpha: 3, Beta: 0.1}, distuv.Gamma{Alpha: 0.01, Beta: 0.01},
		distuv.Gamma{Alpha: 0.001, Beta: 0.001}, distuv.GumbelRight{Mu: 3, Beta: 2}, distuv.InverseGamma{Alpha: 2.5, Beta: 0.025},
		distuv.InverseGamma{Alpha: 0.01, Beta: 0.01}, distuv.Laplace{Mu: -3, Scale: 7}, distuv.Logistic{Mu: 40, S: 10}, &distuv.Logistic{Mu: 0.2, S: 1},
		distuv.LogNormal{Mu: 2, Sigma: 10}, distuv.Normal{Mu: 1e9, Sigma: 1e-3}, distuv.Pareto{Xm: 2, Alpha: 0.5},
		distuv.StudentsT{Mu: 5, Sigma: 3, Nu: 1}, distuv.NewTriangle(1, 9, 2, nil), distuv.Uniform{Min: -2, Max: 5}, distuv.Weibull{K: 0.7, Lambda: 4},
	} {
		_, err := Cut(d, wholeLine)
		assert.NoError(t, err, "%#v", d)
	}
}

func TestALogisticPriorHasItsOwnPlaceAndScale(t *testing.T) {
	prior, err := Cut(distuv.Logistic{Mu: 40, S: 10}, Axis{Upper: math.Inf(1)})
	require.NoError(t, err)
	aboveZero := 1 / (1 + math.Exp(-4))
	for _, x := range []float64{1, 40, 65, 900} {
		assert.InDelta(t, -math.Log(40*math.Pow(math.Cosh((x-40)/20), 2)*aboveZero), prior.LogProb(x), 1e-9, x)
	}
}

type mismatched struct{ density, quantiles Distribution }

func (d mismatched) LogProb(x float64) float64  { return d.density.LogProb(x) }
func (d mismatched) Quantile(p float64) float64 { return d.quantiles.Quantile(p) }

func TestADensityMustAgreeWithItsQuantiles(t *testing.T) {
	for _, d := range []mismatched{
		{distuv.Normal{Mu: 0.05, Sigma: 1}, distuv.UnitNormal},
		{distuv.Normal{Sigma: 1.05}, distuv.UnitNormal},
		{distuv.StudentsT{Sigma: 1, Nu: 8}, distuv.UnitNormal},
		{distuv.Uniform{Max: 2}, distuv.Uniform{Max: 1}},
		{distuv.Normal{Sigma: math.NaN()}, distuv.UnitNormal},
	} {
		_, err := Cut(d, wholeLine)
		assert.ErrorContains(t, err, "density and quantiles disagree", "%#v", d)
	}
}
