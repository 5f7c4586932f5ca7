//go:build long

package ess_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/ess"
)

// TestFalseAlarms gives the figures in docs/performance.md. All its ratios have a mean of 1.
func TestFalseAlarms(t *testing.T) {
	const logs = 10_000
	lognormal := func(sd float64) ratioSource {
		return func(r *rand.Rand) float64 { return sd*r.NormFloat64() - sd*sd/2 }
	}
	for _, c := range []struct {
		name   string
		source ratioSource
		heavy  bool
	}{
		{"five actions", bandit(evenPolicy, skewedPolicy, evenPolicy), false},
		{"one action of five", bandit(evenPolicy, []float64{0, 0, 0, 0, 1}, evenPolicy), false},
		{"lognormal, sd 1", lognormal(1), false},
		{"lognormal, sd 2", lognormal(2), true},
		{"lognormal, sd 3", lognormal(3), true},
	} {
		for _, n := range []int{30, 300, 3000} {
			r := rand.New(rand.NewPCG(1, uint64(n)))
			alarms, alone := 0.0, 0.0
			for range logs {
				d, err := ess.DiagnoseLogRatios(c.source.sample(r, n))
				if err != nil || !d.RatiosOff() { // A short log may have no ratio above zero.
					continue
				}
				alarms++
				if d.MeanRatio = nil; d.Reliable() {
					alone++
				}
			}
			t.Logf("%s, %d rows: %.2f%% alarms, %.2f%% with no other fault", c.name, n, 100*alarms/logs, 100*alone/logs)
			if !c.heavy {
				assert.Less(t, alarms/logs, 0.002, c.name)
			}
			assert.Less(t, alone/logs, 0.01, c.name)
		}
	}
}
