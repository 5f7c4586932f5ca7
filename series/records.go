package series

import (
	"slices"

	"github.com/kish-smc/kish/table"
)

// Records streams the lines of a table as they come, for a caller that puts them in order
// itself. Columns and times are found and read as for a [Reader].
type Records struct {
	*source
	shape  *Reader
	latest float64 // of times of day, with the days that have passed
	timed  bool
	before position // of the line above
}

// A Record is one line of a table.
type Record struct {
	Row        // without DT
	Key string // the cell of [Options.By]
}

// NewRecords chooses the columns of t.
func NewRecords(t *table.Reader, needs Needs, o Options) (*Records, error) {
	s, err := newSource(t, needs, o)
	if err != nil {
		return nil, err
	}
	s.keys = nil
	return &Records{source: s, shape: &Reader{source: s}}, nil
}

// Shape returns a Reader that describes the columns and the time. It must not be read from.
func (r *Records) Shape() *Reader { return r.shape }

// Next returns the next line, or io.EOF. A line that cannot be read has an Err, which is [ErrNoRow]
// if it lacks a time. Times of day without a date run on past midnight.
func (r *Records) Next() (Record, error) {
	if !r.advance() {
		return Record{}, r.ended
	}
	e := r.parse(r.table)
	if isDoubt(e.err) {
		return Record{}, e.err
	}
	if r.trends != nil {
		if err := r.trends.see(r.shape, e); err != nil {
			return Record{}, err
		}
	}
	record := Record{Row: Row{Line: e.line, Label: e.label, Values: e.values[:len(r.columns)], Truth: e.values[len(r.columns):], Optional: e.optional, Err: e.err}}
	if e.remark != nil {
		r.options.Warn("remark", "%v", e.remark)
	}
	if r.key >= 0 {
		record.Key = r.keyOf(r.table)
	}
	if !e.timed {
		if slices.ContainsFunc(r.clock.parts, r.isBlank) {
			record.Err = ErrNoRow
		}
		return record, nil
	}
	if r.clock.hasClock && !r.clock.hasDate {
		for r.timed && e.at.minus(instant{}) < r.latest-day/2 {
			e.at.Whole += day
		}
		if r.timed && e.at.minus(instant{}) > r.latest+day-3600 {
			e.at.Whole -= day // a late row from before midnight
		}
		r.latest, r.timed = max(r.latest, e.at.minus(instant{})), true
	}
	if gap := e.at.minus(r.before.Last); gap > 0 && len(r.clock.suspects) > 0 {
		if err := r.shape.carries(&r.before, &e, gap); err != nil {
			return Record{}, err
		}
		r.before.Gap = gap
	}
	r.before.Last, r.before.Labels.Last = e.at, e.label
	r.clock.stamp(&record.Row, e.at)
	return record, nil
}

func (r *Records) isBlank(p part) bool {
	return r.table.RowErr() == nil && r.table.Missing(p.columns[0])
}

// HasDays reports whether the times have dates, and are not numbers or bare times of day.
func (r *Records) HasDays() bool { return r.clock.hasDate }
