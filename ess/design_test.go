package ess_test

import (
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
)

// survey has 13 clusters in 5 strata, the last a singleton; a zero weight, missing
// values, and groups that cut across the clusters and miss some.
func survey() (rows []ess.Row) {
	for i := range 60 {
		row := ess.Row{
			LogWeight: math.Log(float64(1 + i%4)), Value: float64(i*i%17 + i%13),
			Cluster: fmt.Sprint(i % 13), Stratum: fmt.Sprint(i % 13 / 3), Group: "b", Episode: fmt.Sprint(i),
		}
		if i == 7 {
			row.LogWeight = zero
		}
		if i%11 == 3 {
			row.Value = math.NaN()
		}
		if i%13 < 2 || i%5 == 0 {
			row.Group = "a"
		}
		rows = append(rows, row)
	}
	return rows
}

// The figures are from R's survey 4.5, with survey.lonely.psu = "adjust": svymean and svyby
// with na.rm and deff = "replace"; and svymean of w·x and of w under weights of 1.
func TestDesignsMatchR(t *testing.T) {
	for _, c := range []struct {
		clusters, strata bool
		want             []float64
	}{
		{true, false, []float64{0.9774632508, 1.31308877826, 1.62411063566, 1.05534224137, 2.54306336018, 0.061522186436}},
		{false, true, []float64{0.8145434093, 0.911846385776, 1.50180871506, 1.01298330117, 2.89964383111, 0.154449251713}},
		{true, true, []float64{0.7162217176, 0.704998486264, 1.11105608843, 1.02515201429, 1.57699595225, 0.0701035389466}},
	} {
		for _, episodes := range []bool{false, true} {
			rows := survey()
			if episodes { // Each weight and value is split over two rows that lie far apart.
				for i := range rows {
					rows[i].LogWeight, rows[i].Value = rows[i].LogWeight/2, rows[i].Value/2
				}
				rows = append(rows, rows...)
			}
			table := ess.Table{Clusters: c.clusters, Strata: c.strata, Episodes: episodes, Values: true, Groups: true, Ratios: true}
			whole, groups := summarize(t, fill(t, table, rows...))
			got := []float64{whole.Mean.SE, whole.Design.Effect, groups[0].Mean.SE, groups[1].Mean.SE, whole.IPS.SE, whole.MeanRatio.SE}
			assert.InEpsilonSlice(t, c.want, got, 1e-9, "%+v", table)
		}
	}
}

func TestDesignIsCounted(t *testing.T) {
	whole, groups := summarize(t, fill(t, ess.Table{Clusters: true, Strata: true, Values: true, Groups: true}, survey()...))
	d := whole.Design
	assert.Equal(t, []int{13, 5, 1, 8}, []int{d.Clusters, d.Strata, d.Singletons, d.DegreesOfFreedom()})
	assert.Contains(t, strings.Join(whole.Warnings(), "\n"), "drawn in 1 of the strata")
	assert.NotContains(t, whole.Verdict(), "of freedom")
	assert.Contains(t, groups[1].Verdict(), "only 6 degrees of freedom")
	assert.Contains(t, strings.Join(groups[1].Warnings(), "\n"), "6 degrees of freedom")
}

// Copies of a row, in its cluster, add nothing to the standard error or the bound.
func TestCopiesInAClusterCountOnce(t *testing.T) {
	logw, x := normals(1, 40, 0.3), normals(2, 40, 1)
	table := ess.Table{Clusters: true, Values: true, Range: 10}
	for i := range 3 * len(x) {
		require.NoError(t, table.Add(ess.Row{LogWeight: 800 + logw[i%40], Value: 1e200 * x[i%40], Cluster: fmt.Sprint(i % 40)}))
	}
	got, _ := summarize(t, &table)
	want := must(ess.Sample{LogWeights: logw, Values: x, Range: 10}.Summarize())
	assert.InEpsilon(t, 1e200*want.Mean.SE, got.Mean.SE, 1e-9)
	assert.InEpsilon(t, want.HalfWidth, got.HalfWidth, 1e-9)
}

func TestOneClusterHasNoStandardError(t *testing.T) {
	rows := survey()
	for i := range rows {
		if rows[i].Group = rows[i].Cluster; rows[i].Group == "1" {
			rows[i].LogWeight = zero
		}
	}
	_, groups := summarize(t, fill(t, ess.Table{Clusters: true, Values: true, Groups: true, Ratios: true}, rows...))
	for _, g := range groups {
		assert.True(t, math.IsNaN(g.Mean.SE) && math.IsNaN(g.IPS.SE) && math.IsNaN(g.MeanRatio.SE), g.Label)
		assert.False(t, g.Reliable())
		assert.Contains(t, g.Verdict(), "Unreliable")
	}
}

func TestClustersAreNestedInStrata(t *testing.T) {
	rows := survey()
	want, _ := summarize(t, fill(t, ess.Table{Clusters: true, Strata: true, Values: true}, rows...))
	for i := range rows {
		rows[i].Cluster = fmt.Sprint(i % 13 % 3)
	}
	table := fill(t, ess.Table{Clusters: true, Strata: true, Values: true}, rows...)
	got, _ := summarize(t, table)
	assert.Equal(t, want.Mean, got.Mean)
	assert.Equal(t, "0", table.SplitCluster())
}

func TestAnEpisodeLiesInOneCluster(t *testing.T) {
	for _, table := range []ess.Table{{Episodes: true, Clusters: true}, {Episodes: true, Strata: true}} {
		err := fill(t, table, ess.Row{Episode: "e", Cluster: "a", Stratum: "a"}).Add(ess.Row{Episode: "e", Cluster: "b", Stratum: "b"})
		assert.ErrorContains(t, err, `episode "e" began in another`)
	}
}

func TestManyEpisodesTakeLittleMemory(t *testing.T) {
	const n = 100_000
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	before, table := heap(), ess.Table{Episodes: true}
	for i := range 2 * n {
		require.NoError(t, table.Add(ess.Row{Episode: fmt.Sprint(i % n), LogWeight: float64(i%n) / n}))
	}
	assert.Less(t, (heap()-before)/n, 35.0, "8 bytes for the weight, 6 for the key, 4 for its end and up to 11 in the hash table")
	i := 0
	for row := range table.Weights() {
		require.Equal(t, ess.Row{Episode: fmt.Sprint(i), LogWeight: 2 * float64(i) / n}, row.Row)
		i++
	}
	assert.Equal(t, n, i)
}
