//go:build long

package ess_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestClusteringAlarmRates(t *testing.T) {
	const runs = 1000
	for name, rows := range unclustered {
		count := alarms(t, "column", rows, runs)
		t.Logf("%-24s %d false alarms in %d", name, count, runs)
		assert.Less(t, count, runs/100, name)
	}
	for _, c := range []struct {
		k, m        int
		correlation float64
		least       float64
	}{{10, 30, 0.3, 0.5}, {20, 25, 0.1, 0.3}, {20, 25, 0.3, 0.9}, {100, 10, 0.2, 0.9}, {500, 2, 0.8, 0.9}} {
		rows := clustered(c.k, c.m, c.correlation)
		plain, named := float64(alarms(t, "column", rows, runs))/runs, float64(alarms(t, "cluster", rows, runs))/runs
		t.Logf("%d clusters of %d, correlation %v: found in %.1f%%, or %.1f%% if so named", c.k, c.m, c.correlation, 100*plain, 100*named)
		assert.GreaterOrEqual(t, plain, c.least)
		assert.GreaterOrEqual(t, named, plain)
	}
}
