package shift

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	maxTerms   = 2000 // Newton's method costs their cube
	maxCrossed = 12   // number columns whose products are terms
	maxLevels  = 100  // categories of one column that get a term
)

// design makes the regression's terms a row at a time, so the matrix is never held.
// The dense terms come first: 1, the numbers, their products. Indicators follow.
type design struct {
	*samples
	numbers   []standardized
	products  [][2]int // pairs of dense terms
	factors   []factor
	dense     int
	penalties []float64 // one for each term
}

type standardized struct {
	values []float64
	Moments
	missing int // the term that is 1 where the value is missing
}

type factor struct {
	codes []int
	terms []int // by code; 0 for a level too rare to have one
}

func newDesign(s *samples, options Options) (*design, error) {
	d := &design{samples: s}
	for _, c := range s.columns {
		if len(c.numbers) > 0 {
			d.numbers = append(d.numbers, standardized{values: c.numbers, Moments: moments(c.numbers, nil)})
		}
	}
	for i := range d.numbers {
		for j := i; j < len(d.numbers) && !options.Linear; j++ {
			if i == j || len(d.numbers) <= maxCrossed {
				d.products = append(d.products, [2]int{1 + i, 1 + j})
			}
		}
	}
	d.addTerms(1, 0) // the intercept is free
	d.addTerms(len(d.numbers), options.Penalty)
	d.addTerms(len(d.products), options.Penalty*float64(len(d.products)))
	d.dense = len(d.penalties)

	for k, number := range d.numbers {
		if slices.ContainsFunc(number.values, math.IsNaN) {
			d.numbers[k].missing = d.addTerms(1, options.Penalty)
		}
	}
	for _, c := range s.columns {
		if len(c.levels) > 0 {
			f := factor{codes: c.codes, terms: make([]int, len(c.levels))}
			for _, code := range commonest(c) {
				f.terms[code] = d.addTerms(1, options.Penalty)
			}
			d.factors = append(d.factors, f)
		}
	}
	if len(d.penalties) > maxTerms {
		return nil, fmt.Errorf("the columns make %d terms, above the limit of %d: leave out some, starting with those that have many categories", len(d.penalties), maxTerms)
	}
	return d, nil
}

// addTerms returns the index of the first new term.
func (d *design) addTerms(count int, penalty float64) int {
	d.penalties = append(d.penalties, slices.Repeat([]float64{penalty}, count)...)
	return len(d.penalties) - count
}

func commonest(c pooledColumn) []int {
	counts, codes := make([]int, len(c.levels)), make([]int, len(c.levels))
	for _, code := range c.codes {
		counts[code]++
		codes[code] = code
	}
	slices.SortStableFunc(codes, func(a, b int) int { return cmp.Compare(counts[b], counts[a]) })
	return codes[:min(len(codes), maxLevels)]
}

// row holds the terms of one row.
type row struct {
	dense []float64
	ones  []int // the indicators that are 1, in rising order
}

func (r *row) dot(b []float64) (sum float64) {
	for k, v := range r.dense {
		sum += b[k] * v
	}
	for _, k := range r.ones {
		sum += b[k]
	}
	return sum
}

// addTo adds scale times the terms to dst.
func (r *row) addTo(dst []float64, scale float64) {
	for k, v := range r.dense {
		dst[k] += scale * v
	}
	for _, k := range r.ones {
		dst[k] += scale
	}
}

func (d *design) fill(r *row, i int) {
	r.dense, r.ones = append(r.dense[:0], 1), r.ones[:0]
	for _, number := range d.numbers {
		var z float64
		if v := number.values[i]; math.IsNaN(v) {
			r.ones = append(r.ones, number.missing)
		} else if number.SD > 0 {
			z = (v - number.Mean) / number.SD
		}
		r.dense = append(r.dense, z)
	}
	for _, pair := range d.products {
		r.dense = append(r.dense, r.dense[pair[0]]*r.dense[pair[1]])
	}
	for _, f := range d.factors {
		if term := f.terms[f.codes[i]]; term > 0 {
			r.ones = append(r.ones, term)
		}
	}
}

// moments returns NaN for no values, and an SD of exactly 0 for equal ones. Missing values are left out.
func moments(x, w []float64) Moments {
	values, weights := make([]float64, 0, len(x)), w[:0:0]
	for i, v := range x {
		if !math.IsNaN(v) {
			if values = append(values, v); w != nil {
				weights = append(weights, w[i])
			}
		}
	}
	if len(values) == 0 {
		return Moments{math.NaN(), math.NaN()}
	}
	if slices.Min(values) == slices.Max(values) {
		return Moments{values[0], 0}
	}
	mean, variance := stat.PopMeanVariance(values, weights)
	return Moments{mean, math.Sqrt(max(variance, 0))}
}
