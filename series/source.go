package series

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kish-smc/kish/table"
)

// A source is what all the series of a table share: the parts that its columns play.
type source struct {
	table   *table.Reader
	needs   Needs
	options Options

	key          int // the first column of Options.By, or -1
	keyColumns   []int
	columns      []int    // observed, then inputs
	optional     int      // the column of Needs.Optional, or -1
	suffixes     [][2]int // a column, and that of its suffix
	truths       []int
	truthNames   []string
	clock        clock
	given        *rhythm // by Options.Interval, or nil
	givenInUnits bool    // its step is a dt, whose unit a live table may yet change

	keys   *keyWatch   // nil once there is nothing to watch for
	trends *trendWatch // likewise
	ended  error
}

func newSource(t *table.Reader, needs Needs, o Options) (*source, error) {
	if err := o.Check(needs); err != nil {
		return nil, err
	}
	if o.Warn == nil {
		o.Warn = func(string, string, ...any) {}
	}
	s := &source{table: t, needs: needs, options: o, key: -1, optional: -1}
	if err := s.choose(); err != nil {
		return nil, err
	}
	if err := s.setRhythm(); err != nil {
		return nil, err
	}
	if !o.Version1 {
		s.keys, s.trends = s.watchKeys(), s.watchTrends()
	}
	return s, nil
}

// An entry is one line of the table, parsed but not yet related to the line before.
type entry struct {
	line     int
	label    string
	at       instant
	values   []float64 // the model's columns, and then the truths
	optional float64
	*trouble
	week  int32 // as yyyyww, if the time is a numbered week
	timed bool  // at was read
}

// trouble is what is wrong with an entry.
type trouble struct {
	err    error
	remark error  // worth a warning, and no more
	key    string // a column that would explain why the time goes back
}

var noTrouble = new(trouble)

func (e *entry) troubled() *trouble {
	if e.trouble == noTrouble {
		e.trouble = new(trouble)
	}
	return e.trouble
}

// advance moves the table to its next row, or else sets s.ended.
func (s *source) advance() bool {
	if s.ended == nil && !s.table.Next() {
		s.ended = cmp.Or(s.table.Err(), s.verdict(), io.EOF)
	}
	return s.ended == nil
}

// verdict returns any doubt that the rows so far raise about the unused columns.
func (s *source) verdict() error {
	return cmp.Or(s.keys.verdict(), s.trends.close())
}

func (s *source) emptyEntry(line int) entry {
	e := entry{line: line, values: make([]float64, len(s.columns)+len(s.truths)), trouble: noTrouble}
	for k := range e.values {
		e.values[k] = math.NaN()
	}
	return e
}

// parse reads the current row of t.
func (s *source) parse(t *table.Reader) entry {
	e := s.emptyEntry(t.Line())
	var first error
	if s.clock.exists() {
		first = s.readTime(t, &e)
		e.timed = first == nil && s.clock.kind != labels
	}
	for i, k := range s.columns {
		v, err := s.float(t, k)
		switch {
		case err != nil:
		case math.IsInf(v, 0):
			err = t.Errorf(k, "the value is infinite; correct it, or leave the cell empty if it is missing")
		case math.IsNaN(v) && i >= len(s.needs.Observed) && s.needsInputs(&e):
			err = t.Errorf(k, "the input is missing, and %s needs it in every row", s.needs.Model)
		default:
			e.values[i] = v
		}
		if first == nil || isDoubt(err) && !isDoubt(first) {
			first = err
		}
	}
	for i, k := range s.truths {
		if v, err := s.float(t, k); err != nil && first == nil {
			e.troubled().remark = err
		} else if err == nil && !math.IsInf(v, 0) {
			e.values[len(s.columns)+i] = v
		}
	}
	if s.optional >= 0 {
		if v, err := t.Number(s.optional); err != nil && first == nil {
			e.troubled().remark = err
		} else if err == nil && v > 0 && !math.IsInf(v, 1) {
			e.optional = v
		}
	}
	if first != nil {
		e.troubled().err = first
	}
	return e
}

// needsInputs is false for a row without a measurement, unless the step reads them.
func (s *source) needsInputs(e *entry) bool {
	observed := e.values[:len(s.needs.Observed)]
	return s.needs.Driven || len(observed) == 0 || s.options.Returns || slices.ContainsFunc(observed, isPresent)
}

func (s *source) float(t *table.Reader, k int) (float64, error) {
	if v, ok := s.withSuffix(t, k); ok {
		return v, nil
	}
	v, err := t.Float(k)
	if err != nil && s.needs.Spelling != nil && t.RowErr() == nil {
		if spelt, ok := s.needs.Spelling(t.Columns()[k].Name, t.Text(k)); ok {
			return spelt, nil
		}
	}
	return v, err
}

// add appends the table's current row to a series, unless it brings a doubt to a head.
func (s *source) add(r *Reader) bool {
	e := s.parse(s.table)
	if s.keys != nil || s.trends != nil {
		if s.ended = cmp.Or(s.keys.see(&e), s.trends.see(r, e)); s.ended != nil {
			return false
		}
	}
	if blank, bare := s.table.Gap(); !s.clock.exists() && s.key < 0 && r.read > 0 {
		// Without times, only its place says that a row of empty cells is a step.
		for i := range bare {
			empty := s.emptyEntry(e.line - bare + i)
			if len(s.needs.Inputs) > 0 && s.needsInputs(&empty) {
				empty.troubled().err = s.errorf(empty.line, "the row is empty, but %s needs its inputs in every row", s.needs.Model)
			}
			r.ahead, r.read = append(r.ahead, empty), r.read+1
		}
		if blank > 0 && len(s.table.Columns()) == 1 {
			e.troubled().remark = s.errorf(e.line-1, "passed over an empty line; write NA there if it is a missing value")
		}
	}
	r.put(e)
	return true
}

func isDoubt(err error) bool { return err != nil && errors.Is(err, table.ErrAmbiguous) }

func (s *source) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", s.table.Name(), line, fmt.Errorf(format, args...))
}

func (s *source) name(k int) string { return s.table.List(k) }
