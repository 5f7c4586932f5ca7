package shift

import (
	"fmt"
	"math"

	"github.com/kish-smc/kish/ess"
)

// Kind says what a [Balance] compares.
type Kind int

// The kinds of comparison.
const (
	Number   Kind = iota // the values of a number column, where present
	Category             // the share of rows in one category
	Missing              // the share of rows that have no value
)

// String returns "number", "category" or "missing".
func (k Kind) String() string {
	return map[Kind]string{Number: "number", Category: "category", Missing: "missing"}[k]
}

// Moments are the mean and standard deviation in one sample. For a share they are
// those of its 0/1 indicator.
type Moments struct{ Mean, SD float64 }

// Balance compares the source with the target in one respect, before and after weighting.
type Balance struct {
	Column   string
	Kind     Kind
	Category string // if Kind is Category

	Source, Weighted, Target Moments

	// Before and After are standardised differences: the source's mean less the
	// target's, over √((Source.SD² + Target.SD²)/2). Within ±0.1 is usually called balanced.
	Before, After float64
	// Outside is the share of the target that lies beyond the source's range, or in
	// this category if the source has none of it.
	Outside float64
}

// Label returns the column's name, with the category if there is one.
func (b Balance) Label() string {
	switch b.Kind {
	case Category:
		return fmt.Sprintf("%s = %s", b.Column, b.Category)
	case Missing:
		return b.Column + " missing"
	}
	return b.Column
}

// Gap returns the larger in size of Before and After, by which to rank comparisons.
func (b Balance) Gap() float64 { return max(math.Abs(b.Before), math.Abs(b.After)) }

// Compare returns the balance that any log weights for the source's rows achieve;
// nil means equal weights. The columns are as for [Fit].
func Compare(source, target []Column, logw []float64) ([]Balance, error) {
	s, err := pool(source, target)
	if err != nil {
		return nil, err
	}
	if logw == nil {
		logw = make([]float64, s.sourceRows)
	}
	if len(logw) != s.sourceRows {
		return nil, fmt.Errorf("%d weights for %d source rows", len(logw), s.sourceRows)
	}
	return s.balance(logw)
}

func (s *samples) balance(logw []float64) ([]Balance, error) {
	w, err := ess.NormalizeLogWeights(nil, logw)
	if err != nil {
		return nil, err
	}
	var all []Balance
	for _, c := range s.columns {
		if len(c.numbers) > 0 {
			all = append(all, s.numberBalance(c, w)...)
		} else {
			all = append(all, s.categoryBalance(c, w)...)
		}
	}
	for i, b := range all {
		all[i].Before, all[i].After = b.difference(b.Source), b.difference(b.Weighted)
	}
	return all, nil
}

func (b Balance) difference(source Moments) float64 {
	if source.Mean == b.Target.Mean { // also for a constant column, whose SD is 0
		return 0
	}
	return (source.Mean - b.Target.Mean) / (math.Hypot(b.Source.SD, b.Target.SD) / math.Sqrt2)
}

func (s *samples) numberBalance(c pooledColumn, w []float64) []Balance {
	source, target := c.numbers[:s.sourceRows], c.numbers[s.sourceRows:]
	b := Balance{Column: c.name, Source: moments(source, nil), Weighted: moments(source, w), Target: moments(target, nil)}
	low, high := math.Inf(1), math.Inf(-1)
	var missing tally
	for i, v := range c.numbers {
		switch {
		case math.IsNaN(v):
			missing.add(i, w)
		case i < s.sourceRows:
			low, high = min(low, v), max(high, v)
		case v < low || v > high:
			b.Outside++
		}
	}
	b.Outside /= float64(len(target))
	if missing == (tally{}) {
		return []Balance{b}
	}
	return []Balance{b, s.shareBalance(c.name, "", missing)}
}

func (s *samples) categoryBalance(c pooledColumn, w []float64) []Balance {
	tallies := make([]tally, len(c.levels))
	for i, code := range c.codes {
		tallies[code].add(i, w)
	}
	all := make([]Balance, len(c.levels))
	for code, category := range c.levels {
		all[code] = s.shareBalance(c.name, category, tallies[code])
	}
	return all
}

// tally counts the rows of one category.
type tally struct{ source, weight, target float64 }

func (t *tally) add(row int, w []float64) {
	if row < len(w) {
		t.source++
		t.weight += w[row]
	} else {
		t.target++
	}
}

func (s *samples) shareBalance(column, category string, t tally) Balance {
	share := func(p float64) Moments { return Moments{p, math.Sqrt(p * (1 - p))} }
	b := Balance{
		Column: column, Kind: Category, Category: category,
		Source:   share(t.source / float64(s.sourceRows)),
		Weighted: share(min(t.weight, 1)),
		Target:   share(t.target / float64(s.rows-s.sourceRows)),
	}
	if category == "" {
		b.Kind = Missing
	}
	switch int(t.source) {
	case 0:
		b.Outside = b.Target.Mean
	case s.sourceRows:
		b.Weighted = b.Source // the weights sum to 1 only within rounding
	}
	return b
}
