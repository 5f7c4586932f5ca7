package fit_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/data"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/smc/random"
)

func profileOf(values []float64, logLikelihood func(float64) float64) *fit.Profile {
	var points []fit.ProfilePoint
	for _, v := range values {
		points = append(points, fit.ProfilePoint{Value: v, LogLikelihood: logLikelihood(v)})
	}
	return fit.NewProfile("theta", points)
}

func span(n int, low, high float64) []float64 { return floats.Span(make([]float64, n), low, high) }

func TestProfileOfAParabolaIsTheNormalInterval(t *testing.T) {
	for _, values := range [][]float64{span(5, -1, 6), span(21, 9, -1), span(30, -20, 40)} {
		interval := profileOf(values, func(v float64) float64 { return unitNormal(3, v) }).Interval
		assert.InDelta(t, 3-1.96, interval.Lower, 0.02)
		assert.InDelta(t, 3+1.96, interval.Upper, 0.02)
	}
}

// The rate of an exponential distribution, from ten draws with mean 1.
func TestProfileFollowsASkewedLikelihood(t *testing.T) {
	interval := profileOf(span(15, 0.2, 2.5), func(v float64) float64 { return 10 * (math.Log(v) - v) }).Interval
	assert.InDelta(t, 0.501, interval.Lower, 0.02)
	assert.InDelta(t, 1.754, interval.Upper, 0.02)
}

// A variance from six draws falls steeply on one side, and a coarse grid has few points there.
func TestAnExactProfileNeedsFewPoints(t *testing.T) {
	at := func(v float64) fit.ProfilePoint {
		return fit.ProfilePoint{Value: v, LogLikelihood: -3 * (math.Log(v) + 1/v)}
	}
	for _, n := range []int{10, 13, 20} {
		var points []fit.ProfilePoint
		for _, v := range span(n, 0.15, 5) {
			points = append(points, at(v))
		}
		interval := fit.NewProfileAround("variance", points, at(1)).Interval
		for _, end := range []float64{interval.Lower, interval.Upper} {
			fall := at(1).LogLikelihood - at(end).LogLikelihood
			assert.InDelta(t, 0.025, distuv.UnitNormal.Survival(math.Sqrt(2*fall)), 0.005, "the tail beyond %g, by %d points", end, n)
		}
	}
}

// The true value lies a standard normal away from the peak, so each interval's chance of
// covering it is known. The method promises about 95%.
func TestNoisyProfilesKeepTheirCoverage(t *testing.T) {
	r := random.New(1)
	var coverages []float64
	for range 15 {
		interval := profileOf(span(15, -4, 4), func(v float64) float64 { return unitNormal(0, v) + 0.3*r.Normal() }).Interval
		coverages = append(coverages, distuv.UnitNormal.CDF(interval.Upper)-distuv.UnitNormal.CDF(interval.Lower))
	}
	assert.InDelta(t, 0.95, stat.Mean(coverages, nil), 0.025)
}

func TestProfileWarnings(t *testing.T) {
	problem := direct(fit.Parameter{Name: "mean"}, []float64{3}, unitNormal)
	for want, values := range map[string][]float64{
		"needs at least five points": span(4, 0, 6),
		"the interval is open there": span(7, 0, 4),
		"rests on too few points":    span(7, -27, 33),
	} {
		options := tiny(fit.IF2)
		options.Profile, options.ProfileValues = "mean", values
		warnings := warningsOf(run(t, problem, options), fit.WarnProfile)
		require.Len(t, warnings, 1, want)
		assert.Contains(t, warnings[0].Message, want)
	}
}

func TestProfileMaximisesOverTheOtherParameters(t *testing.T) {
	flows := data.Nile()[:40]
	exact := func(levelSD float64) float64 {
		best := math.Inf(-1)
		for obsSD := 1.0; obsSD < 300; obsSD++ {
			best = max(best, riverLogLikelihood(flows, levelSD, obsSD))
		}
		return best
	}
	options := fit.Options{Method: fit.IF2, Chains: 1, Particles: 500, Iterations: 25, Profile: "level_sd", ProfileValues: span(5, 20, 140)}
	points := run(t, riverProblem(t, flows), options).Profile.Points
	require.Len(t, points, 5)
	for _, p := range points {
		assert.InDelta(t, exact(p.Value), p.LogLikelihood, 0.2+4*p.LogLikelihoodSE, "at %g", p.Value)
	}
}
