package main

import (
	"math"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/internal/testkit"
)

// exactConstant integrates the level out in closed form, and the sd by the midpoint rule.
func exactConstant(flows []float64) float64 {
	n := float64(len(flows))
	mean, variance := stat.PopMeanVariance(flows, nil)
	var sum float64
	for sd := 0.5; sd < obsSD.Max; sd++ {
		ofMean := firstLevel
		ofMean.Sigma = math.Hypot(firstLevel.Sigma, sd/math.Sqrt(n))
		sum += math.Exp(-(n-1)/2*math.Log(2*math.Pi*sd*sd)-n*variance/(2*sd*sd)) * ofMean.Prob(mean) / math.Sqrt(n)
	}
	return math.Log(sum / obsSD.Max)
}

func TestTheBayesFactorIsTheExactOne(t *testing.T) {
	text, err := testkit.Output(main, "-draws", "100")
	require.NoError(t, err)
	found := regexp.MustCompile(`for drift: (\S+)`).FindStringSubmatch(text)
	require.NotNil(t, found, text)
	got, err := strconv.ParseFloat(found[1], 64)
	require.NoError(t, err)
	const se = 0.16 // the spread over 30 seeds
	testkit.WithinSE(t, testkit.Value(t, "nile", "posterior", "log_evidence")-exactConstant(data.Nile()), got, se, "log Bayes factor")
}
