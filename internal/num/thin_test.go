package num_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/internal/num"
)

func TestThinGivesEveryRowTheSameChance(t *testing.T) {
	const runs, n = 4000, 3
	columns, counts := [][]float64{{5, 1, 4, 4, 9, 0, 7}, {2, 8, 3, 1, 1, 6, 0}}, make([]float64, 7)
	for seed := range uint64(runs) {
		for _, i := range num.Thin(columns, n, seed) {
			counts[i]++
		}
	}
	const p = n / 7.0
	assert.InDeltaSlice(t, slices.Repeat([]float64{runs * p}, 7), counts, 4*math.Sqrt(runs*p*(1-p)))
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4, 5, 6}, num.Thin(columns, 100, 1))
	assert.Empty(t, num.Thin(nil, 3, 1))
}

func TestThinTakesOneFromEachPart(t *testing.T) {
	column := make([]float64, 100)
	for i := range column {
		column[i] = float64(i * 37 % 100)
	}
	for part, i := range num.Thin([][]float64{column}, 10, 1) {
		assert.Equal(t, part, int(column[i])/10)
	}
}
