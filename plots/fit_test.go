package plots

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/smc/fit"
)

// posterior has a fixed parameter first, and a second chain only, so that no index is another's.
func posterior() *fit.Result {
	return &fit.Result{
		Parameters: []fit.Parameter{{Name: "held", Fixed: true}, {Name: "a", Prior: distuv.Uniform{Min: 0, Max: 4}}, {Name: "b"}},
		Estimates:  []fit.Estimate{{Name: "a", RHat: 1.25, BulkESS: 3}, {Name: "b", RHat: math.NaN()}},
		Chains:     []fit.Chain{{Index: 1, Draws: [][]float64{{1, 30}, {3, 10}, {2, 20}}}},
	}
}

func TestFitShowsEachParametersDrawsAndPrior(t *testing.T) {
	figure := Fit(posterior())
	require.Len(t, figure.Panels, 4)
	trace := figure.Panels[2].Layers[0].(Line)
	assert.Equal(t, [][]float64{{1, 2, 3}, {30, 10, 20}}, [][]float64{trace.X, trace.Y})
	assert.InDelta(t, 0.25, figure.Panels[1].Layers[1].(Line).Y[0], 1e-12)
	assert.Subset(t, textsOf(t, figure), []string{"chain 2", "R-hat 1.250, bulk ESS 3", "posterior", "prior"})

	points := Pairs(posterior()).Panels[2].Layers[0].(Points)
	assert.Equal(t, [][]float64{{1, 3, 2}, {30, 10, 20}}, [][]float64{points.X, points.Y})
}

func TestPairsAreSquareAndShareTheirColumnsAxis(t *testing.T) {
	for n := 2; n <= maxPairs; n++ {
		r := &fit.Result{Chains: []fit.Chain{{Draws: [][]float64{count(n), count(n + 1)[1:]}}}}
		for k := range n {
			name := string(rune('a' + k))
			r.Parameters, r.Estimates = append(r.Parameters, fit.Parameter{Name: name}), append(r.Estimates, fit.Estimate{Name: name})
		}
		page, err := Pairs(r).layOut()
		require.NoError(t, err)
		for _, column := range page.columns {
			for _, p := range column {
				assert.Equal(t, column[0].x, p.x)
				assert.InDelta(t, 1, float64(p.frame.Size().X/p.frame.Size().Y), 0.2, n)
			}
		}
	}
}

func TestAFarStartDoesNotFlattenTheSearch(t *testing.T) {
	path := []float64{1000, 30, 11, 10, 12, 11, 10, 11}
	r := &fit.Result{Searches: []fit.Search{{}}}
	axis := searchChart(r, "a", func(fit.Search) []float64 { return path }).Y
	assert.InDeltaSlice(t, []float64{9.8, 16}, []float64{axis.Min, axis.Max}, 1e-12)
}

func TestAFitThatHasHardlyBegunCanBeDrawn(t *testing.T) {
	stuck := posterior()
	stuck.Chains[0].Draws = slices.Repeat([][]float64{{1, 1}}, 2)
	nan := math.NaN()
	search := &fit.Result{
		Method: fit.IF2, Estimates: []fit.Estimate{{Name: "a", Value: 1}},
		Searches: []fit.Search{{Path: [][]float64{{1}, {1}}, PathLogLikelihood: []float64{nan, nan}}},
		Profile:  &fit.Profile{Name: "a", Interval: fit.Interval{Lower: nan, Upper: nan}, Cutoff: nan},
	}
	for _, figure := range []Figure{Fit(stuck), Marginals(stuck), Pairs(stuck), Fit(search)} {
		assert.Contains(t, textsOf(t, figure), "a")
	}
}

func TestASearchShowsItsPathsAndItsProfile(t *testing.T) {
	figure := Fit(&fit.Result{
		Method: fit.IF2, Estimates: []fit.Estimate{{Name: "a", Value: 2}, {Name: "b", Value: 25}},
		Searches: []fit.Search{{Path: [][]float64{{1, 30}, {2, 20}}, PathLogLikelihood: []float64{-9, -7}}},
		Profile: &fit.Profile{
			Name: "a", Interval: fit.Interval{Lower: 1.5, Upper: 2.5}, Cutoff: -9,
			Points: []fit.ProfilePoint{{Value: 1, LogLikelihood: -10, LogLikelihoodSE: 0.25, Smoothed: -11}},
		},
	})
	require.Len(t, figure.Panels, 4)
	assert.Equal(t, []float64{-9, -7}, figure.Panels[0].Layers[0].(Line).Y)
	assert.Equal(t, []float64{30, 20}, figure.Panels[2].Layers[0].(Line).Y)
	assert.Equal(t, 25.0, figure.Panels[2].Layers[1].(HLine).Y)
	profile := figure.Panels[3].Layers
	bars := profile[1].(ErrorBars)
	assert.Equal(t, []float64{-11, -10.5, -9.5, -10, -9, 1.5, 2.5}, []float64{
		profile[0].(Line).Y[0], bars.Low[0], bars.High[0], profile[2].(Points).Y[0], profile[3].(HLine).Y, profile[4].(VLine).X, profile[5].(VLine).X,
	})
}

func TestParametersAreLeftOutOpenly(t *testing.T) {
	figure := Fit(&fit.Result{Method: fit.IF2, Estimates: make([]fit.Estimate, 13)})
	assert.Equal(t, "The first 12 of 13 parameters", figure.Title)
}
