package series

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/table"
)

var priceNames = []string{"Adj Close", "Adjusted Close", "Close", "Close/Last", "Price"}

// choose settles which column plays which part: first by flag and name, then the time,
// and last by what is left.
func (s *source) choose() (err error) {
	if err := s.chooseKeys(); err != nil {
		return err
	}
	for _, name := range s.needs.Names() {
		k, err := s.byName(name)
		if err != nil {
			return err
		}
		s.columns = append(s.columns, k)
	}
	for k, c := range s.table.Columns() {
		name, ok := strings.CutPrefix(table.Fold(c.Name), "true")
		if ok && name != "" && c.Kind != table.Text && !slices.Contains(s.columns, k) && !s.isKey(k) {
			s.truths, s.truthNames = append(s.truths, k), append(s.truthNames, name)
		}
	}
	if err := s.chooseOptional(); err != nil {
		return err
	}
	if err := s.chooseTime(); err != nil {
		return err
	}
	for _, k := range s.keyColumns {
		if slices.Contains(s.columns, k) || s.clock.uses(k) {
			return usage.Errorf("column %s names the series, so it can play no other part", s.name(k))
		}
	}
	if err := s.chooseRest(); err != nil {
		return err
	}
	s.chooseSuffixes()
	return s.setClock()
}

func (s *source) chooseOptional() (err error) {
	if s.options.Version1 {
		return nil
	}
	for _, name := range s.needs.Optional {
		if given, ok := s.options.Columns[name]; ok && given != None {
			s.optional, err = s.table.Column(given, "--column "+name)
			return err
		} else if ok {
			return nil
		}
	}
	if ks := s.named(s.needs.Optional, table.Number, table.Empty); len(ks) > 0 {
		s.optional = ks[0]
	}
	return nil
}

// OptionalColumn returns the table's name for the column of [Needs.Optional], or "" if it has none.
func (r *Reader) OptionalColumn() string {
	if r.optional < 0 {
		return ""
	}
	return r.table.Columns()[r.optional].Name
}

// byName returns -1 if no column has the name.
func (s *source) byName(name string) (int, error) {
	if given, ok := s.options.Columns[name]; ok {
		return s.table.Column(given, "--column "+name)
	}
	candidates := append([]string{name}, s.needs.Aliases[name]...)
	if s.options.Returns && name == s.needs.Observed[0] {
		candidates = slices.Concat(priceNames, candidates)
	}
	for _, candidate := range candidates {
		switch ks := slices.DeleteFunc(s.matches(candidate), s.isKey); {
		case len(ks) == 1:
			return ks[0], nil
		case len(ks) > 1:
			return -1, fmt.Errorf("%s has %d columns called %s; choose one by its position, as in --column %s=%d",
				s.table.Name(), len(ks), candidate, name, ks[0]+1)
		}
	}
	return -1, nil
}

// matches also finds a name with its unit, such as "x (m)".
func (s *source) matches(name string) []int {
	ks := s.table.Matches(name)
	if ks != nil {
		return ks
	}
	for k, c := range s.table.Columns() {
		if i := strings.IndexAny(c.Name, "(["); i > 0 && table.Fold(c.Name[:i]) == table.Fold(name) {
			ks = append(ks, k)
		}
	}
	return ks
}

// free returns the columns of these kinds that have no part yet.
func (s *source) free(kinds ...table.Kind) []int {
	var ks []int
	for k, c := range s.table.Columns() {
		taken := slices.Contains(s.columns, k) || slices.Contains(s.truths, k) || s.isKey(k) || k == s.optional || s.clock.uses(k)
		if slices.Contains(kinds, c.Kind) && !taken && (!c.Index || c.Kind == table.Date) {
			ks = append(ks, k)
		}
	}
	return ks
}

func (s *source) named(names []string, kinds ...table.Kind) []int {
	var ks []int
	for _, name := range names {
		ks = append(ks, s.matches(name)...)
	}
	return slices.DeleteFunc(s.free(kinds...), func(k int) bool { return !slices.Contains(ks, k) })
}

// roughly reads a sampled cell with either decimal mark, and gives NaN if it cannot.
func roughly(cell string) float64 {
	v, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

func (s *source) unchosen() int {
	n := 0
	for _, k := range s.columns {
		if k < 0 {
			n++
		}
	}
	return n
}

func (s *source) chooseRest() error {
	first := slices.Index(s.columns, -1)
	if first < 0 {
		return nil
	}
	name, t := s.needs.Names()[first], s.table
	ks := s.free(table.Number)
	if len(ks) == 0 {
		ks = s.free(table.Empty, table.Text) // Reading it will then point at the cell.
	} else if len(t.Sample(0)) == 1 {
		// One row cannot show that a column stays empty, unless a separator at the end of the line made it.
		ks = slices.DeleteFunc(s.free(table.Number, table.Empty), func(k int) bool {
			c := t.Columns()[k]
			return c.Kind == table.Empty && c.Unnamed && k == len(t.Columns())-1
		})
	}
	alone := len(s.needs.Observed) == 1 && first == 0 && s.unchosen() == 1
	switch {
	case len(ks) == s.unchosen() && (alone || !t.Named()):
		for i := range s.columns {
			if s.columns[i] < 0 {
				s.columns[i], ks = ks[0], ks[1:]
			}
		}
		return nil
	case !t.Named() && !alone:
		return fmt.Errorf("%s has no header to say which of its %d columns is %s; give positions, as in --time 1 --column %s=2",
			t.Name(), len(t.Columns()), name, name)
	case alone && len(ks) > 1:
		hint := ""
		if !s.clock.exists() {
			hint = ", and name any time column with --time"
		}
		if !s.options.Returns && t.Find("Close") >= 0 {
			hint = ", or give --returns if these are prices"
		}
		return fmt.Errorf("%s has several columns that could be %s: %s; choose one with --column %s=COLUMN%s",
			t.Name(), name, t.List(ks...), name, hint)
	case t.IsJSON() && len(t.Sample(0)) == 1:
		return fmt.Errorf("the first row of %s has no key for %s, which %s needs; its keys are %s; write null there for a missing value, or choose one with --column %s=KEY",
			t.Name(), name, s.needs.Model, t.List(), name)
	}
	return fmt.Errorf("%s has no column for %s, which %s needs; its columns are %s; choose one with --column %s=COLUMN",
		t.Name(), name, s.needs.Model, t.List(), name)
}

// Columns returns the table's name for each observed column and input, in the order of [Row.Values].
func (r *Reader) Columns() []string {
	var names []string
	for _, k := range r.columns {
		names = append(names, r.table.Columns()[k].Name)
	}
	return names
}

// Truth returns where [Row.Truth] has the column true_NAME, or -1.
func (r *Reader) Truth(name string) int {
	if r.renamed != nil {
		return slices.Index(r.renamed, table.Fold(name))
	}
	return slices.Index(r.truthNames, table.Fold(name))
}

// RenameTruth makes [Row.Truth]'s value k the truth of another name.
func (r *Reader) RenameTruth(k int, name string) {
	if r.renamed == nil {
		r.renamed = slices.Clone(r.truthNames)
	}
	r.renamed[k] = table.Fold(name)
}
