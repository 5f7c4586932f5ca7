package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
)

// Early in a large epidemic, those infected number R₀ for each who recovers.
func TestR0IsTheModelsOwn(t *testing.T) {
	m := models.DefaultSIR()
	m.Population, m.I0 = 1e15, 1e8
	x := make([]models.Compartments, 1)
	m.Init(smc.NewBlock(1), models.Count{}, x)
	infected, recovered := m.Population-m.I0-x[0].S, m.Population-x[0].S-x[0].I
	// Recoveries are summed by the trapezoid rule, whose error over a step of growth g is g²/12 or less.
	growth := m.Beta / 3
	assert.InEpsilon(t, r0(m), infected/recovered, growth*growth/12)
}

func TestAShortRunPrintsAnIntervalAndAWarning(t *testing.T) {
	out := filepath.Join(t.TempDir(), "outbreak.svg")
	text, err := testkit.Output(main, "-o", out, "-warmup", "-1", "-iterations", "20")
	require.NoError(t, err)
	assert.Regexp(t, `R₀ \d\.\d, 95% interval \d\.\d to \d\.\d`, text)
	assert.Contains(t, text, "warning:")
	assert.FileExists(t, out)
}
