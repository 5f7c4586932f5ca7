package smc

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestChiSquareTailIsGonums(t *testing.T) {
	for df := 1; df <= lags; df++ {
		for _, x := range []float64{0, 1e-9, 0.3, 5, 40, 1200} {
			assert.InEpsilon(t, distuv.ChiSquared{K: float64(df)}.Survival(x), chiSquareTail(x, df), 1e-11, "%v at %d", x, df)
		}
		assert.Zero(t, chiSquareTail(math.Inf(1), df))
	}
}
