//go:build long

package smooth_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/models"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/smooth"
)

// exactMSE checks the mean squared error of the exact smoother against the truth. One run's
// error includes its Monte Carlo noise, but the product of two runs' errors does not.
func exactMSE(t *testing.T, rmse float64, truth [][]float64, means func(seed uint64) [][]smc.Summary) {
	replicate(t, 16, []float64{rmse * rmse}, func(seed uint64) []float64 {
		a, b, sum := means(2*seed), means(2*seed+1), 0.0
		for k, column := range truth {
			for row, v := range column {
				sum += (a[row][k].Mean - v) * (b[row][k].Mean - v) / float64(len(column))
			}
		}
		return []float64{sum}
	})
}

func summaries[S any](p *smooth.Paths[S]) (all [][]smc.Summary) {
	for row := range p.Rows() {
		all = append(all, p.At(row).Summarize(nil))
	}
	return all
}

func TestTrackMatchesTheKalmanSmoother(t *testing.T) {
	column := func(name string) []float64 { return testkit.Column(t, "track.csv", name) }
	times, x, y := column("t"), column("x"), column("y")
	var fixes []models.Fix
	for i := range times {
		fixes = append(fixes, models.Fix{DT: times[i] - times[max(i-1, 0)], X: x[i], Y: y[i]})
	}
	model := models.CV{Q: 0.1, ObsSD: 2, VX0: 1, VY0: 1, PosSD: 2, VelSD: 1}
	exactMSE(t, testkit.Value(t, "track", "rmse_smoothed"), [][]float64{column("true_x"), column("true_y")}, func(seed uint64) [][]smc.Summary {
		return summaries(run(t, model, fixes, 20_000, smooth.Options{Paths: 1000, Seed: seed}, smc.WithProposal()))
	})
}

// Thirty years on, later data move the Nile's level by under a thousandth of its sd.
func TestFixedLagMatchesTheNileAtEveryYear(t *testing.T) {
	const lag = 30
	flow := testkit.Column(t, "nile.csv", "flow")
	means, sds := testkit.Column(t, "nile-exact.csv", "smoothed_mean"), testkit.Column(t, "nile-exact.csv", "smoothed_sd")
	var want []float64
	for year := range flow {
		want = append(want, means[year], sds[year]*sds[year])
	}
	replicate(t, 60, want, func(seed uint64) (estimates []float64) {
		s, err := smooth.NewFixedLag(newFilter(t, nile, 30_000, seed), lag, smooth.Options{})
		require.NoError(t, err)
		for year := range flow {
			for s.Rows() < min(year+lag+1, len(flow)) {
				_, err := s.Step(flow[s.Rows()])
				require.NoError(t, err)
			}
			level := s.At(year).Summarize(nil)[0]
			estimates = append(estimates, level.Mean, level.SD*level.SD+(level.Mean-means[year])*(level.Mean-means[year]))
		}
		return estimates
	})
}
