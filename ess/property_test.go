package ess_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
)

// Ties, zeros and wild scales, in every mixture, must still give coherent figures.
func TestDiagnosticsAreCoherentForAwkwardWeights(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for trial := range 1500 {
		scale := []float64{1e-12, 1e-9, 0.1, 1, 30, 300, 1e5, 1e300}[r.IntN(8)]
		offset, zeros, rounded := []float64{0, -700, 1e6}[r.IntN(3)], r.Float64()*float64(r.IntN(2)), r.IntN(2) == 0
		logw := make([]float64, 1+r.IntN(200))
		for i := range logw {
			v := 2 * r.NormFloat64()
			if rounded {
				v = math.Round(v)
			}
			if logw[i] = offset + scale*v; i > 0 && r.Float64() < zeros {
				logw[i] = zero
			}
		}
		d := must(ess.DiagnoseLogWeights(logw))
		require.True(t, d.ESS >= 1 && d.ESS <= float64(d.N-d.Zeros)+1e-9, "trial %d: %+v", trial, d)
		require.True(t, d.MaxShare <= d.TopShare && d.TopShare <= 1, "trial %d: %+v", trial, d)
		require.Equal(t, d.Tail.Status == ess.TailFitted, math.Abs(d.Tail.K) < math.Inf(1), "trial %d: %+v", trial, d)
		require.True(t, d.Reliable() || len(d.Warnings()) > 0, "trial %d: %+v", trial, d)
		smoothed, _, err := ess.ParetoSmooth(nil, logw)
		require.NoError(t, err)
		require.InEpsilon(t, d.SmoothedESS, must(ess.FromLogWeights(smoothed)), 1e-9, "trial %d", trial)
	}
}
