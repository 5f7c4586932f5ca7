package main

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/testkit"
)

func TestFindsEveryTargetMoreCloselyThanItIsDetected(t *testing.T) {
	text := testkit.Draws(t, main)
	assert.Equal(t, float64(targets), testkit.Number(t, text, "found"))
	const alive = float64(targets*life) / (life + targets*stagger)
	assert.Less(t, testkit.Number(t, text, "GOSPA"), alive*sd*math.Sqrt(math.Pi/2))
}
