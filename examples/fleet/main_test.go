package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/testkit"
)

func TestMarksTheThrownFixesAndBeatsTheRest(t *testing.T) {
	text := testkit.Draws(t, main)
	assert.Equal(t, testkit.Number(t, text, "fixes:"), testkit.Number(t, text, "thrown, and"))
	assert.Less(t, testkit.Number(t, text, "RMSE"), math.Sqrt2*sd)
}
