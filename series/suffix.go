package series

import (
	"regexp"
	"slices"

	"github.com/kish-smc/kish/table"
)

var suffixName = regexp.MustCompile(`^(ns|ew)$|(hemi|hemisphere|dir|direction|ref|indicator)$`)

// chooseSuffixes finds the columns whose letters end the cells of another, as a hemisphere does.
// One must follow the other, or have such a name.
func (s *source) chooseSuffixes() {
	for _, k := range s.columns {
		name := s.table.Columns()[k].Name
		for j, c := range s.table.Columns() {
			if s.needs.Spelling == nil || s.options.Version1 || c.Kind != table.Text || j != k+1 && !suffixName.MatchString(table.Fold(c.Name)) {
				continue
			}
			if !slices.ContainsFunc(s.table.Sample(j), func(cell string) bool {
				_, ok := s.needs.Spelling(name, "1"+cell)
				return cell != "" && !ok
			}) {
				s.suffixes = append(s.suffixes, [2]int{k, j})
			}
		}
	}
}

// withSuffix reads column k together with its suffix, if it has one that it can take.
func (s *source) withSuffix(t *table.Reader, k int) (float64, bool) {
	for _, pair := range s.suffixes {
		if pair[0] == k && t.RowErr() == nil {
			return s.needs.Spelling(t.Columns()[k].Name, t.Text(k)+t.Text(pair[1]))
		}
	}
	return 0, false
}
