//go:build long

package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/testkit"
)

func TestWeighingEveryDetectionLosesFewerTracks(t *testing.T) {
	weighing, nearest, _ := strings.Cut(testkit.Draws(t, main), "trusting")
	assert.Less(t, testkit.Number(t, weighing, "m;"), testkit.Number(t, nearest, "m;"))
}
