package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/testkit"
)

func TestOnlyResamplingKeepsTheParticlesUseful(t *testing.T) {
	with, without, _ := strings.Cut(testkit.Draws(t, main), "never")
	assert.Greater(t, testkit.Number(t, with, "last"), particles/4.0)
	assert.Less(t, testkit.Number(t, without, "last"), particles/100.0)
}
