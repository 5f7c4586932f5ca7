//go:build long

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/testkit"
)

func TestMultinomialIsTheNoisiest(t *testing.T) {
	text := testkit.Draws(t, main)
	for _, scheme := range []string{"systematic", "stratified", "residual"} {
		assert.Less(t, testkit.Number(t, text, scheme), testkit.Number(t, text, "multinomial"), scheme)
	}
}
