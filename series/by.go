package series

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/table"
)

// chooseKeys finds the column of Options.By, or the several that it lists.
func (s *source) chooseKeys() error {
	names := []string{s.options.By}
	if names[0] == "" || names[0] == None {
		return nil
	} else if s.table.Matches(names[0]) == nil {
		names = strings.Split(names[0], ",")
	}
	for _, name := range names {
		k, err := s.table.Column(strings.TrimSpace(name), "--by")
		if err != nil {
			return err
		}
		s.keyColumns = append(s.keyColumns, k)
	}
	s.key = s.keyColumns[0]
	return nil
}

// Keys finds the columns of an [Options.By] in another table, and returns them with a function that
// gives the key of its current row. There are no columns if the table lacks any.
func Keys(t *table.Reader, by string) (columns []int, key func() string) {
	s := &source{table: t, options: Options{By: by}}
	if s.chooseKeys() != nil {
		s.keyColumns = nil
	}
	return s.keyColumns, func() string { return s.keyOf(t) }
}

func (s *source) isKey(k int) bool { return slices.Contains(s.keyColumns, k) }

func (s *source) by() string {
	return s.joinKeys(func(k int) string { return s.table.Columns()[k].Name })
}

// keyOf returns that of t's current row, or "" if any of its cells is empty.
func (s *source) keyOf(t *table.Reader) string {
	return s.joinKeys(t.Label)
}

// joinKeys quotes the parts that could be mistaken for several. It returns "" if any is empty.
func (s *source) joinKeys(part func(column int) string) string {
	parts := make([]string, len(s.keyColumns))
	for i, k := range s.keyColumns {
		if parts[i] = part(k); parts[i] == "" {
			return ""
		} else if len(parts) > 1 && strings.ContainsAny(parts[i], `/"`) {
			parts[i] = strconv.Quote(parts[i])
		}
	}
	return strings.Join(parts, "/")
}

// furtherKey is a hint for times that go back within a series.
func (s *source) furtherKey() string {
	if s.key < 0 {
		return ""
	}
	return "; if it takes a further column to tell the series apart, list that too in --by, after a comma"
}

func (s *source) keyName() string { return s.joinKeys(s.name) }
