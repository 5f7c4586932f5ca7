package models_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/models"
)

func TestDefaultLocalLevelRecoversTheScales(t *testing.T) {
	// Changes of +2, −1, +2 have a mean square of 3, and lag-one products of −4 in 9.
	m, err := models.DefaultLocalLevel([]float64{math.NaN(), 10, 12, 11, 13})
	require.NoError(t, err)
	assert.Equal(t, models.LocalLevel{X0: 10, X0SD: 5.2, LevelSD: 0.577, ObsSD: 1.15}, m)
	_, err = models.DefaultLocalLevel([]float64{4, 4, 4, 4})
	assert.ErrorContains(t, err, "no scale")
}
