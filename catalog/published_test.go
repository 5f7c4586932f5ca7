package catalog_test

import (
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/table"
)

// requirePublished takes the spread of one estimate from 10,000 particles. The logarithm of an
// unbiased estimate is low by half its variance.
func requirePublished(t *testing.T, name, rows, covariates string, particles int, want, sd float64) {
	m, err := catalog.Load(name)
	require.NoError(t, err)
	if covariates != "" {
		content, err := os.ReadFile(testkit.Path(t, covariates))
		require.NoError(t, err)
		require.NoError(t, m.Attach(catalog.Covariates, catalog.File{Name: covariates, Content: content}))
	}
	data, err := table.Open(testkit.Path(t, rows), table.Options{})
	require.NoError(t, err)
	defer data.Close()
	result, err := run.Filter(t.Context(), m, data, run.Options{Settings: run.Settings{Particles: particles, Proposal: run.Bootstrap}, Forecast: 2})
	require.NoError(t, err)
	sd *= math.Sqrt(1e4 / float64(particles))
	assert.InDelta(t, want-sd*sd/2, result.LogLikelihood, 4*sd)
	assert.NotNil(t, result.Forecast[1].Measurement)
}

func TestBlowfliesGiveThePublishedLikelihood(t *testing.T) {
	requirePublished(t, "blowflies", "blowflies.csv", "", 2000, -1465.5, 0.75)
}
