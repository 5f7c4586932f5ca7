//go:build long

package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/testkit"
)

func TestWritesTheAnimation(t *testing.T) {
	gif := filepath.Join(t.TempDir(), "cloud.gif")
	assert.Contains(t, testkit.Draws(t, main, "-gif", gif), "position RMSE")
	assert.FileExists(t, gif)
}
