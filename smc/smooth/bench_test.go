package smooth_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/smc/smooth"
)

// BenchmarkNile times the whole smoother, its forward pass included, with as many paths as
// particles. It alternates with the plain filter, and reports the ratio as x-filter.
func BenchmarkNile(b *testing.B) {
	flow := testkit.Column(b, "nile.csv", "flow")
	for _, n := range []int{1000, 10_000, 30_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var filtering, smoothing time.Duration
			for b.Loop() {
				start := time.Now()
				_, err := newFilter(b, nile, n, 1).Run(b.Context(), flow)
				require.NoError(b, err)
				filtering += time.Since(start)

				start = time.Now()
				run(b, nile, flow, n, smooth.Options{Seed: 1})
				smoothing += time.Since(start)
			}
			b.ReportMetric(float64(smoothing)/float64(b.N*n*len(flow)), "ns/path/row")
			b.ReportMetric(float64(smoothing)/float64(filtering), "x-filter")
		})
	}
}
