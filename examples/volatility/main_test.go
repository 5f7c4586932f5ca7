package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
)

func TestAShortRunPrintsEstimatesAndAWarning(t *testing.T) {
	out := filepath.Join(t.TempDir(), "volatility.svg")
	text, err := testkit.Output(main, "-o", out, "-days", "100", "-warmup", "100", "-iterations", "20")
	require.NoError(t, err)
	assert.Regexp(t, `(?s)fitting 100 returns.*sigma +\d\.\d{3} ± .*warning:.*halves in \d+ days`, text)
	assert.FileExists(t, out)
}
