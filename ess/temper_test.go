package ess_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
)

var zero = math.Inf(-1) // as a log weight

func TestTemperPower(t *testing.T) {
	for name, c := range map[string]struct {
		base, logw   []float64
		target, want float64
	}{
		"two weights":      {nil, []float64{0, -10}, 1.6, math.Log(3) / 10},
		"lopsided":         {nil, []float64{0, -1, -2, -10}, 3, 0.279556},
		"incoming weights": {[]float64{math.Log(.6), math.Log(.4)}, []float64{0, -10}, 1.6, math.Ln2 / 10},
		"a zero weight":    {nil, []float64{0, zero, -10}, 1.6, math.Log(3) / 10},
		"a huge spread":    {nil, []float64{0, -1e300}, 1.6, math.Log(3) / 1e300},
	} {
		t.Run(name, func(t *testing.T) {
			power, err := ess.TemperPower(c.base, c.logw, c.target, 1)
			require.NoError(t, err)
			assert.InEpsilon(t, c.want, power, 2e-6)
			tempered, err := ess.Temper(nil, c.base, c.logw, power)
			require.NoError(t, err)
			got, err := ess.FromLogWeights(tempered)
			require.NoError(t, err)
			assert.InDelta(t, c.target, got, 1e-8)
			assert.GreaterOrEqual(t, got, c.target)
		})
	}
}

func TestTemperPowerEndsExactlyAtTheLimit(t *testing.T) {
	power, err := ess.TemperPower(nil, []float64{0, -10}, 1.6, 0.1)
	require.NoError(t, err)
	assert.Equal(t, 0.1, power)
}

func TestTemperRefusals(t *testing.T) {
	_, err := ess.TemperPower(nil, []float64{0, zero, zero, zero}, 2, 1)
	assert.ErrorIs(t, err, ess.ErrUnreachable)
	_, err = ess.TemperPower([]float64{0, zero}, []float64{zero, 0}, 1, 1)
	assert.ErrorIs(t, err, ess.ErrZeroWeights)
	_, err = ess.TemperPower([]float64{0}, []float64{0, 1}, 1, 1)
	assert.ErrorContains(t, err, "1 base weights for 2")
	_, err = ess.TemperPower(nil, []float64{0, 1}, math.NaN(), 1)
	assert.ErrorContains(t, err, "positive target")
	_, err = ess.Temper(nil, nil, []float64{0, 1}, -1)
	assert.ErrorContains(t, err, "not negative")
}
