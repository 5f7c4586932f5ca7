package ess_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/ess"
)

// A maker returns the rows of a table with one other column.
type maker func(r *rand.Rand) []ess.Row

// clustered has k clusters of m rows, interleaved and numbered, with this correlation within each.
func clustered(k, m int, correlation float64) maker {
	return func(r *rand.Rand) (rows []ess.Row) {
		effects := normals(r.Uint64(), k, math.Sqrt(correlation))
		for i := range k * m {
			label := strconv.Itoa(i % k)
			value := effects[i%k] + math.Sqrt(1-correlation)*r.NormFloat64()
			rows = append(rows, ess.Row{LogWeight: 0.3 * r.NormFloat64(), Value: value, Cluster: label, Others: []string{label}})
		}
		return rows
	}
}

// independent has n rows, each at one of k levels.
func independent(n, k int, prefix string, value func(r *rand.Rand, level float64) float64) maker {
	return func(r *rand.Rand) (rows []ess.Row) {
		for range n {
			level := r.IntN(k)
			rows = append(rows, ess.Row{LogWeight: r.NormFloat64(), Value: value(r, float64(level)/float64(k)), Others: []string{prefix + strconv.Itoa(level)}})
		}
		return rows
	}
}

func clusteringOf(t *testing.T, name string, rows []ess.Row) *ess.Clustering {
	whole, _ := summarize(t, fill(t, ess.Table{Values: true, Others: []string{name}}, rows...))
	return whole.Clustering
}

func alarms(t *testing.T, name string, rows maker, runs int) (count int) {
	r := rand.New(rand.NewPCG(1, 1))
	for range runs {
		if clusteringOf(t, name, rows(r)) != nil {
			count++
		}
	}
	return count
}

func noise(r *rand.Rand, _ float64) float64 { return r.NormFloat64() }

var unclustered = map[string]maker{
	"no effect, 10 levels":    independent(200, 10, "c", noise),
	"no effect, pairs":        independent(200, 100, "c", noise),
	"equal values":            independent(200, 10, "c", func(*rand.Rand, float64) float64 { return 0.1 }),
	"rare events":             independent(500, 100, "c", func(r *rand.Rand, _ float64) float64 { return math.Floor(r.Float64() + 0.005) }),
	"a heavy tail":            independent(500, 50, "c", func(r *rand.Rand, _ float64) float64 { return math.Exp(3 * r.NormFloat64()) }),
	"four strong categories":  independent(500, 4, "c", func(r *rand.Rand, x float64) float64 { return 4*x + r.NormFloat64() }),
	"one category apart":      independent(1000, 20, "c", func(r *rand.Rand, x float64) float64 { return 2*math.Floor(1-x) + r.NormFloat64() }),
	"slight categories":       independent(3000, 12, "c", func(r *rand.Rand, x float64) float64 { return x/3 + r.NormFloat64() }),
	"an age, weak trend":      independent(1000, 60, "", func(r *rand.Rand, x float64) float64 { return x + r.NormFloat64() }),
	"an age, strong and bent": independent(1000, 60, "", func(r *rand.Rand, x float64) float64 { return 20*x*(1-x) + r.NormFloat64() }),
	"a scale of 1 to 10":      independent(1000, 10, "", func(r *rand.Rand, x float64) float64 { return 10*x + r.NormFloat64() }),
}

func TestCovariatesAreNotTakenForClusters(t *testing.T) {
	for name, rows := range unclustered {
		assert.Zero(t, alarms(t, "column", rows, 10), name)
	}
}

// The last two designs have more levels, and more rows in each, than are kept.
func TestClusteringGivesTheFactorOfTheDesign(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, size := range [][2]int{{30, 25}, {5000, 5}, {30, 1000}} {
		rows := clustered(size[0], size[1], 0.5)(r)
		plain, groups := summarize(t, fill(t, ess.Table{Values: true, Groups: true, Others: []string{"school"}}, rows...))
		design, _ := summarize(t, fill(t, ess.Table{Values: true, Clusters: true, Others: []string{"school"}}, rows...))
		require.NotNil(t, plain.Clustering, size)
		// Its two digits are from at least 512 clusters, whose spread is known to 1/√1024.
		assert.InEpsilon(t, design.Mean.SE/plain.Mean.SE, plain.Clustering.Factor, 4.0/32, size)
		assert.False(t, plain.Reliable())
		assert.Contains(t, groups[0].Verdict(), `In doubt. Rows with the same "school"`)
		assert.True(t, design.Reliable())
	}
}

func TestAColumnNamedAsAClusterNeedsLessEvidence(t *testing.T) {
	rows := unclustered["four strong categories"](rand.New(rand.NewPCG(1, 1)))
	for name, want := range map[string]bool{"SDMVPSU": true, "cluster_no": true, "capsule": false} {
		assert.Equal(t, want, clusteringOf(t, name, rows) != nil, name)
	}
}

func TestTheColumnThatMattersMostIsNamed(t *testing.T) {
	rows := clustered(30, 40, 0.5)(rand.New(rand.NewPCG(1, 1)))
	for i, row := range rows {
		rows[i].Others = []string{fmt.Sprint(row.Cluster, "/", i/300), row.Cluster, ""}
	}
	for want, names := range map[string][]string{"school": {"class", "school", "empty"}, "psu": {"psu", "county", "empty"}} {
		whole, _ := summarize(t, fill(t, ess.Table{Values: true, Others: names}, rows...))
		assert.Equal(t, want, whole.Clustering.Column)
	}
	assert.ErrorContains(t, new(ess.Table).Add(rows[0]), "3 other cells")
}

// Rows of one episode are alike, but they are one weight already.
func TestClusteringIsOfEpisodes(t *testing.T) {
	for correlation, want := range map[float64]bool{0: false, 0.5: true} {
		table := ess.Table{Values: true, Episodes: true, Others: []string{"prompt", "copy"}}
		for i, row := range clustered(50, 8, correlation)(rand.New(rand.NewPCG(1, 1))) {
			row.Episode, row.LogWeight = fmt.Sprint("e", i), 0
			row.Others = append(row.Others, row.Episode)
			for range 5 {
				require.NoError(t, table.Add(row))
			}
		}
		whole, _ := summarize(t, &table)
		assert.Equal(t, want, whole.Clustering != nil)
	}
}
