package ess_test

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
)

func fill(t testing.TB, table ess.Table, rows ...ess.Row) *ess.Table {
	for _, row := range rows {
		if err := table.Add(row); err != nil {
			t.Fatal(err)
		}
	}
	return &table
}

func summarize(t testing.TB, table *ess.Table) (ess.Group, []ess.Group) {
	whole, groups, err := table.Summarize(t.Context())
	require.NoError(t, err)
	return whole, groups
}

func TestGroupsAcrossChunks(t *testing.T) {
	const n = ess.PileChunk
	rows := make([]ess.Row, 3*n)
	for i := range rows {
		rows[i] = ess.Row{Group: fmt.Sprint(10 - i%3), LogWeight: math.Log(float64(1 + i%3)), Value: float64(i)}
	}
	table := fill(t, ess.Table{Groups: true, Values: true}, rows...)
	whole, groups := summarize(t, table)
	assert.InEpsilon(t, n*36.0/14, whole.ESS, 1e-9)
	for i, g := range groups { // 8 and 9 sort before 10
		assert.Equal(t, fmt.Sprint(8+i), g.Label)
		assert.InEpsilon(t, n, g.ESS, 1e-9)
		assert.InEpsilon(t, 3*(n-1)/2.0+float64(2-i), g.Mean.Value, 1e-9)
	}
	got := slices.Collect(table.Weights())
	require.Len(t, got, len(rows))
	for i, row := range got {
		require.Equal(t, rows[i], row.Row)
		require.InEpsilon(t, float64(1+i%3)/2, row.Weight, 1e-9)
	}
}

func TestTableSmoothsItsWeights(t *testing.T) {
	logw := paretoWeights(0.4)
	logw[0] += 2
	var table ess.Table
	for _, v := range logw {
		require.NoError(t, table.Add(ess.Row{LogWeight: v}))
	}
	var smoothed []float64
	var sum float64
	for row := range table.Weights() {
		smoothed, sum = append(smoothed, row.Smoothed), sum+row.Smoothed
	}
	whole, _ := summarize(t, &table)
	assert.InEpsilon(t, whole.SmoothedESS, must(ess.FromWeights(smoothed)), 1e-9)
	assert.InEpsilon(t, len(logw), sum, 1e-9)
}

func TestEpisodesAreCountedWithinGroups(t *testing.T) {
	nan := math.NaN()
	table := fill(t, ess.Table{Groups: true, Episodes: true, Values: true, MeanValue: true},
		ess.Row{Group: "a", Episode: "1", LogWeight: 1, Value: 2},
		ess.Row{Group: "b", Episode: "2", LogWeight: 2, Value: nan},
		ess.Row{Group: "b", Episode: "1", LogWeight: 4, Value: 8},
		ess.Row{Group: "a", Episode: "2", LogWeight: 8, Value: 1},
		ess.Row{Group: "b", Episode: "1", LogWeight: 16, Value: nan},
		ess.Row{Group: "a", Episode: "1", LogWeight: 32, Value: 5},
	)
	var got []string
	for row := range table.Weights() {
		got = append(got, fmt.Sprintf("%s%s %v %v", row.Group, row.Episode, row.LogWeight, row.Value))
	}
	assert.Equal(t, []string{"a1 33 3.5", "b2 2 NaN", "b1 20 8", "a2 8 1"}, got)
	assert.Equal(t, "1", table.SplitEpisode())
}

func TestRepeatedValuesAreToldFromRewards(t *testing.T) {
	for _, c := range []struct {
		episodes string
		values   []float64
		want     bool
	}{
		{"aaabbb", []float64{.1, .1, .1, 7, 7, 7}, true},
		{"aabb", []float64{1, 1, 1, 1}, false}, // a reward of 1 a step
		{"aabb", []float64{1, 1, 2, 3}, false},
		{"ab", []float64{1, 2}, false},
	} {
		table := ess.Table{Episodes: true, Values: true}
		for i, v := range c.values {
			require.NoError(t, table.Add(ess.Row{Episode: c.episodes[i : i+1], Value: v}))
		}
		assert.Equal(t, c.want, table.RepeatsValues(), c)
	}
}

func TestTableRefusals(t *testing.T) {
	table := fill(t, ess.Table{Episodes: true, Groups: true}, ess.Row{LogWeight: 1e308})
	assert.ErrorContains(t, table.Add(ess.Row{LogWeight: 1e308}), "overflows")
	assert.ErrorContains(t, table.Add(ess.Row{LogWeight: math.NaN()}), "entry 1 is NaN")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := table.Summarize(ctx)
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorContains(t, table.Add(ess.Row{}), "already summarised")
	_, _, err = new(ess.Table).Summarize(t.Context())
	assert.ErrorIs(t, err, ess.ErrZeroWeights)
}

func TestSummaryOfMissingValues(t *testing.T) {
	nan := math.NaN()
	s := must(ess.Sample{LogWeights: logOf(1, 4, 3), Values: []float64{2, nan, 6}, Range: 10}.Summarize())
	assert.InDeltaSlice(t, []float64{64.0 / 26, 5, 10, 10 * math.Sqrt(math.Log(40)/2/1.6)}, []float64{s.ESS, s.Mean.Value, s.IPS.Value, s.HalfWidth}, 1e-12)

	s = must(ess.Sample{LogWeights: logOf(0, 1), Values: []float64{2, nan}, Range: 10}.Summarize())
	assert.True(t, math.IsNaN(s.Mean.Value) && math.IsNaN(s.HalfWidth))
	_, err := ess.Sample{LogWeights: logOf(1), Values: []float64{2, nan}}.Summarize()
	assert.ErrorContains(t, err, "2 values for 1 weights")
}
