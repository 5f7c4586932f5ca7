package shift_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/stat"

	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/ess/shift"
	"github.com/kish-smc/kish/internal/testkit"
	"github.com/kish-smc/kish/table"
)

// A population draws one row's covariates and value, for the source or the target.
type population func(r *rand.Rand, target bool) (numbers []float64, category string, value float64)

func (p population) draw(r *rand.Rand, n int, target bool) (columns sample, values []float64) {
	categories := shift.Column{Name: "category"}
	for range n {
		numbers, category, value := p(r, target)
		for k, v := range numbers {
			if k == len(columns) {
				columns = append(columns, shift.Column{Name: strconv.Itoa(k)})
			}
			columns[k].Numbers = append(columns[k].Numbers, v)
		}
		categories.Categories, values = append(categories.Categories, category), append(values, value)
	}
	return append(columns, categories), values
}

// schools draws from data/apistrat.csv: the target by its sampling weights, and the source
// with a bias to high scores. The covariates are the kind of school, which its weight
// tells, and a noisy earlier score.
func schools(t *testing.T) population {
	file, err := table.Open(testkit.Path(t, "apistrat.csv"), table.Options{})
	require.NoError(t, err)
	defer file.Close()
	var scores, weights []float64
	for file.Next() {
		score, _ := file.Float(0)
		weight, _ := file.Float(1)
		scores, weights = append(scores, score), append(weights, weight)
	}
	return func(r *rand.Rand, target bool) ([]float64, string, float64) {
		for {
			i := r.IntN(len(scores))
			earlier := scores[i] + 30*r.NormFloat64()
			if target && 45*r.Float64() < weights[i] || !target && r.Float64() < 1/(1+math.Exp((700-earlier)/150)) {
				return []float64{earlier}, strconv.Itoa(int(weights[i])), scores[i]
			}
		}
	}
}

// experiment is a way to draw both samples.
type experiment struct {
	population
	n, m    int
	census  bool // the target is drawn once
	options shift.Options
}

// run returns the standard deviation of the estimates, and the root mean squares of their
// standard errors and of those that take the weights as known.
func (e experiment) run(t *testing.T, runs int) (spread, se, known float64) {
	r := rand.New(rand.NewPCG(1, 1))
	var target sample
	var means []float64
	for range runs {
		if target == nil || !e.census {
			target, _ = e.draw(r, e.m, true)
		}
		source, values := e.draw(r, e.n, false)
		result := fit(t, source, target, e.options)
		mean, err := result.Mean(values)
		require.NoError(t, err)
		if e.census {
			mean.SE = mean.SourceSE
		}
		plain, err := ess.Sample{LogWeights: result.LogWeights, Values: values}.Summarize()
		require.NoError(t, err)
		means, se, known = append(means, mean.Value), se+mean.SE*mean.SE, known+plain.Mean.SE*plain.Mean.SE
	}
	return stat.StdDev(means, nil), math.Sqrt(se / float64(runs)), math.Sqrt(known / float64(runs))
}

func TestStandardErrorMatchesTheSpreadOnSchools(t *testing.T) {
	const runs = 200
	for _, census := range []bool{false, true} {
		spread, se, known := experiment{population: schools(t), n: 300, m: 600, census: census}.run(t, runs)
		assert.InEpsilon(t, spread, se, 4/math.Sqrt(2*runs))
		assert.Greater(t, known, 1.3*se)
	}
}

// With one column of categories the estimate is the post-stratified mean, Σ share·mean.
func TestStandardErrorOfPostStratification(t *testing.T) {
	values := slices.Concat(slices.Repeat([]float64{-1, 1}, 3000), slices.Repeat([]float64{7, 13}, 1500))
	r := fit(t, sample{letters(6000, 3000)}, sample{letters(1000, 3000)}, shift.Options{Penalty: 1e-6})
	mean, err := r.Mean(values)
	require.NoError(t, err)
	source, target := .25*.25*1/6000+.75*.75*9/3000, .25*.75*100/4000
	assert.InEpsilon(t, 7.5, mean.Value, 1e-6)
	assert.InEpsilon(t, math.Sqrt(source), mean.SourceSE, 1e-3) // It differs by terms in 1/n.
	assert.InEpsilon(t, math.Sqrt(source+target), mean.SE, 1e-3)
}

// Rows without a value still have their part in the fit, so a category whose values are
// all missing leaves the mean of the other, and its usual standard error.
func TestStandardErrorWithMissingValues(t *testing.T) {
	values := slices.Concat(slices.Repeat([]float64{math.NaN()}, 6000), slices.Repeat([]float64{7, 13}, 1500))
	mean, err := fit(t, sample{letters(6000, 3000)}, sample{letters(1000, 3000)}, shift.Options{}).Mean(values)
	require.NoError(t, err)
	assert.InEpsilon(t, 3/math.Sqrt(3000), mean.SE, 1e-3)
}

func TestMeanOfFewOrBadValues(t *testing.T) {
	nan := math.NaN()
	r := fit(t, numbers(0, 1, 2), numbers(1, 2), shift.Options{})
	mean, err := r.Mean([]float64{nan, 4, nan})
	require.NoError(t, err)
	assert.True(t, mean.Value == 4 && math.IsNaN(mean.SE))
	mean, err = r.Mean([]float64{0, 0, 0})
	require.NoError(t, err)
	assert.Zero(t, mean)
	_, err = r.Mean([]float64{nan, nan, nan})
	assert.ErrorIs(t, err, ess.ErrZeroWeights)
	_, err = r.Mean([]float64{1})
	assert.ErrorContains(t, err, "1 values for 3")
	_, err = new(shift.Result).Mean(nil)
	assert.ErrorContains(t, err, "Fit")
}
