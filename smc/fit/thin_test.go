package fit_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/kish-smc/kish/smc/fit"
)

func TestEvenChainsKeepTheMostDraws(t *testing.T) {
	var result fit.Result
	for i, length := range []int{100, 3, 70, 100} {
		result.Chains = append(result.Chains, fit.Chain{Index: i, Draws: make([][]float64, length)})
	}
	lengths := map[int]int{}
	for _, c := range result.EvenChains() {
		lengths[c.Index] = len(c.Draws)
	}
	assert.Equal(t, map[int]int{0: 70, 2: 70, 3: 70}, lengths)
	assert.Len(t, result.Chains[0].Draws, 100)
}
