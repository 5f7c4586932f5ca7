package shift

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// samples is the source's rows followed by the target's.
type samples struct {
	rows, sourceRows int
	columns          []pooledColumn
}

// pooledColumn has numbers, or levels with a code for each row.
type pooledColumn struct {
	name    string
	numbers []float64
	levels  []string
	codes   []int
}

// largestNumber leaves room to sum squares.
const largestNumber = 1e140

func pool(source, target []Column) (*samples, error) {
	sourceRows, err := checkSample("source", source)
	if err != nil {
		return nil, err
	}
	targetRows, err := checkSample("target", target)
	if err != nil {
		return nil, err
	}
	s := &samples{rows: sourceRows + targetRows, sourceRows: sourceRows}
	for _, from := range source {
		k := slices.IndexFunc(target, func(c Column) bool { return c.Name == from.Name })
		if k < 0 {
			return nil, fmt.Errorf("the target has no column %q", from.Name)
		}
		to := target[k]
		if (len(from.Numbers) == 0) != (len(to.Numbers) == 0) {
			return nil, fmt.Errorf("column %q has numbers in one sample and categories in the other", from.Name)
		}
		column := pooledColumn{name: from.Name, numbers: slices.Concat(from.Numbers, to.Numbers)}
		column.encode(slices.Concat(from.Categories, to.Categories))
		s.columns = append(s.columns, column)
	}
	if len(target) != len(source) {
		return nil, fmt.Errorf("the target has %d columns and the source %d: give both the same ones", len(target), len(source))
	}
	return s, nil
}

func checkSample(sample string, columns []Column) (rows int, err error) {
	if len(columns) == 0 {
		return 0, errors.New("the " + sample + " has no columns")
	}
	if len(columns) > maxTerms {
		return 0, fmt.Errorf("the %s has %d columns, above the limit of %d: leave some out", sample, len(columns), maxTerms)
	}
	rows = len(columns[0].Numbers) + len(columns[0].Categories)
	names := map[string]bool{}
	for _, c := range columns {
		switch n := len(c.Numbers) + len(c.Categories); {
		case names[c.Name]:
			return 0, fmt.Errorf("the %s has two columns called %q", sample, c.Name)
		case len(c.Numbers) > 0 && len(c.Categories) > 0:
			return 0, fmt.Errorf("column %q of the %s has both numbers and categories", c.Name, sample)
		case n != rows:
			return 0, fmt.Errorf("column %q of the %s has %d rows, but %q has %d", c.Name, sample, n, columns[0].Name, rows)
		case n < 2:
			return 0, fmt.Errorf("the %s needs at least 2 rows, and has %d", sample, n)
		}
		if i := slices.IndexFunc(c.Numbers, func(v float64) bool { return math.Abs(v) > largestNumber }); i >= 0 {
			return 0, fmt.Errorf("column %q of the %s holds %v at index %d: numbers must lie within ±%g", c.Name, sample, c.Numbers[i], i, largestNumber)
		}
		names[c.Name] = true
	}
	return rows, nil
}

// encode numbers the categories in sorted order, so that the order of rows does not matter.
func (c *pooledColumn) encode(categories []string) {
	codes := map[string]int{}
	for _, category := range categories {
		codes[category] = 0
	}
	c.levels, c.codes = slices.Sorted(maps.Keys(codes)), make([]int, len(categories))
	for code, category := range c.levels {
		codes[category] = code
	}
	for i, category := range categories {
		c.codes[i] = codes[category]
	}
}
