package series

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/table"
)

// A Row is one step of a series.
type Row struct {
	Line  int
	Label string // the time as it was read; empty without a time column
	// Time is in the unit of DT. Dates count from 1970, and without a time column it is the step.
	Time float64
	DT   float64 // 0 at the first row
	At   float64 // for a plot's axis: Time, or Unix seconds for dates

	Values   []float64 // the observed columns, NaN where missing, and then the inputs
	Truth    []float64 // see [Reader.Truth]
	Optional float64   // the column of [Needs.Optional], or 0 if that has no positive number
	Err      error     // why the row is taken as missing, under [Options.Skip]
	Absent   bool      // the table lacks the row, which belongs before Line

	Covariates []float64 // left for the caller to fill in: see lang.Row
}

// A Reader streams the rows of one series.
type Reader struct {
	// Vet, if set, may refuse a row's values, which then count as unreadable.
	Vet func(values []float64) error
	// Tick, if set, is the step of [Reader.Future] where most rows repeat the time before.
	Tick float64
	// Warn gets the warnings about its rows. At first it is [Options.Warn].
	Warn func(kind, format string, args ...any)

	*source
	panel   *Panel
	renamed []string // its own truthNames, if RenameTruth was called
	state   State

	ahead       []entry   // read from the table, and not yet taken
	unobserved  int       // how many of them are known to come before an observation
	read        int       // lines that have been put there
	met         int       // lines that the panel has come to, which is fewer if they were read in advance
	total       int       // lines in the table, or 0 until that is known
	due         int       // lines that Panel.Next has announced, less those taken
	judged      int       // the value of read when the rhythm was last worked out
	judgedTimes int       // how many times it was worked out from
	unused      []float64 // the latest values of the columns that trendWatch follows
	roomy       bool      // ahead has held many lines
	scratch     []byte
}

// New chooses the columns of t, which must hold one series. Of a table that is not live it
// reads the first 1,000 rows, so as to raise most doubts at once.
func New(t *table.Reader, needs Needs, o Options) (*Reader, error) {
	if o.By != "" && o.By != None {
		return nil, usage.Errorf("--by %s makes several series, and only one can be taken here", o.By)
	}
	p, err := Split(t, needs, o)
	if err != nil {
		return nil, err
	}
	p.order, p.unordered = nil, true
	return p.all[0], nil
}

// Table returns the table underneath.
func (r *Reader) Table() *table.Reader { return r.table }

// Progress returns about what share of a file's rows has been taken.
func (r *Reader) Progress() float64 {
	return r.table.Progress() * float64(max(0, r.read-len(r.ahead))) / float64(max(1, r.read))
}

// fill reads until n entries are ahead, and reports whether it got so many.
func (r *Reader) fill(n int) bool {
	for len(r.ahead) < n && !r.isRead() && r.panel.pull() {
	}
	return len(r.ahead) >= n
}

// isRead tells whether the series is known to have no further line in the table.
func (r *Reader) isRead() bool { return r.ended != nil || r.panel.counted && r.read >= r.total }

// end returns why there are no more lines.
func (r *Reader) end() error { return cmp.Or(r.ended, io.EOF) }

// Wait blocks until Next would not. It leaves the [State] alone.
func (r *Reader) Wait() { r.fill(1) }

// ErrNoRow is from a line that gives no row, such as the first price of a series of
// returns. The caller goes on.
var ErrNoRow = errors.New("the line gives no row")

// Next returns the next row, [ErrNoRow] or io.EOF. After any other error nothing is taken.
func (r *Reader) Next() (Row, error) {
	r.fill(1)
	if err := r.judge(); err != nil {
		return Row{}, err
	} else if len(r.ahead) == 0 {
		return Row{}, r.end()
	}
	e, s := &r.ahead[0], &r.state
	row, err := r.convert(&s.position, e)
	if err != nil && err != ErrNoRow {
		return row, err
	}
	if s.Rows, s.Lines = s.steps, s.taken; row.Absent {
		s.Absent++
		r.Warn("absent", "%s has no row for %s, so it is taken as missing; if the rows are not meant to be even, give --interval none",
			r.table.Name(), r.Where(row))
	} else {
		if e.remark != nil {
			r.Warn("remark", "%v", e.remark)
		}
		r.remember(e)
		r.drop()
	}
	if row.Err != nil {
		s.Skipped++
		r.Warn("skipped", "taken as missing: %v", row.Err)
	}
	if err == nil {
		s.count(row, len(r.needs.Observed))
		if r.clock.hasDate && s.Timed {
			s.MonthDay.add(s.Last)
			s.WeekDays.add(s.Last)
		}
	}
	return row, err
}

func (r *Reader) drop() {
	r.unobserved, r.due = max(0, r.unobserved-1), r.due-1
	switch {
	case len(r.ahead) > 1:
		r.ahead, r.roomy = r.ahead[1:], true
	case r.roomy:
		r.ahead, r.roomy = nil, false
	default:
		r.ahead = r.ahead[:0] // A stream then reuses one slot.
	}
}

// Peek returns up to n rows without taking them, and the error that stopped it, if any.
func (r *Reader) Peek(n int) ([]Row, error) {
	rows := make([]Row, 0, min(n, len(r.ahead)))
	p := r.state.position
	for i := 0; len(rows) < n; {
		more := r.fill(i + 1)
		if err := r.judge(); err != nil {
			return rows, err
		} else if !more && r.end() == io.EOF {
			break
		} else if !more {
			return rows, r.ended
		}
		row, err := r.convert(&p, &r.ahead[i])
		if err == nil {
			rows = append(rows, row)
		} else if err != ErrNoRow {
			return rows, err
		}
		if !row.Absent {
			i++
		}
	}
	return rows, nil
}

// Trailing returns the remaining rows, without taking them, if none has an observation.
func (r *Reader) Trailing() ([]Row, error) {
	if r.WaitForMeasurement() {
		return nil, nil
	}
	return r.Peek(math.MaxInt)
}

// WaitForMeasurement blocks until Trailing would not, and reports whether a measurement or a bad
// row is still to come. It leaves the [State] alone.
func (r *Reader) WaitForMeasurement() bool {
	for ; r.fill(r.unobserved + 1); r.unobserved++ {
		if e := r.ahead[r.unobserved]; e.err != nil || slices.ContainsFunc(e.values[:len(r.needs.Observed)], isPresent) {
			return true
		}
	}
	return false
}

func isPresent(v float64) bool { return !math.IsNaN(v) }

// convert makes the row that follows p, which is that of e or an absent one before it. It
// moves p on unless there is an error.
func (r *Reader) convert(p *position, e *entry) (Row, error) {
	next, at := *p, e.after(p.Last, p.Timed)
	row := Row{Line: e.line}
	if missing, err := r.absentBefore(p, e, at); err != nil {
		return Row{}, err
	} else if missing != nil {
		e, at, row.Absent = missing, missing.at, true
		next.Filled++
	}
	next.Filling = row.Absent
	row.Label, row.Values, row.Truth = e.label, slices.Clone(e.values[:len(r.columns)]), e.values[len(r.columns):]
	row.Optional = e.optional
	row.Err = cmp.Or(r.place(&next, &row, e, at), e.err)
	if r.Vet != nil && row.Err == nil {
		if err := r.Vet(row.Values); err != nil {
			row.Err = r.errorf(e.line, "%w", err)
		}
	}
	if r.options.Returns && row.Err == nil && row.Values[0] <= 0 {
		row.Err = r.errorf(e.line, "%v is not a price; --returns needs positive numbers, so leave it out if these are returns already", row.Values[0])
	}
	if row.Err != nil && (!r.options.Skip || isDoubt(row.Err)) {
		return Row{}, row.Err
	} else if isDoubt(e.err) {
		return Row{}, e.err
	}
	observed, inputs := row.Values[:len(r.needs.Observed)], row.Values[len(r.needs.Observed):]
	if row.Err != nil || row.Absent || slices.ContainsFunc(inputs, math.IsNaN) {
		for k := range observed {
			observed[k] = math.NaN()
		}
		for k := range min(len(inputs), len(p.Inputs)) {
			if math.IsNaN(inputs[k]) {
				inputs[k] = p.Inputs[k]
			}
		}
		if slices.ContainsFunc(inputs, math.IsNaN) || r.needs.UsesTime && r.HasTime() && !next.Timed {
			return row, ErrNoRow // Nothing came before to stand in for what is lacking.
		}
	}
	if next.Inputs = slices.Clone(inputs); !row.Absent {
		next.taken++
	}
	if r.options.Returns {
		next.Price = store.Float(observed[0])
		if observed[0] = 100 * (kernel.LogOf(observed[0]) - kernel.LogOf(float64(p.Price))); p.taken == 0 {
			*p = next
			return row, ErrNoRow
		}
	}
	if next.steps++; p.steps == 0 {
		row.DT = 0
	}
	*p = next
	return row, nil
}

// place gives the row its time. A row whose time is unknown or wrong stays at the last one.
func (r *Reader) place(p *position, row *Row, e *entry, at instant) (err error) {
	if !r.clock.exists() || r.clock.kind == labels {
		row.Time, row.At, row.DT = float64(p.steps), float64(p.steps), 1
		return nil
	}
	switch gap := at.minus(p.Last); {
	case !e.timed:
		p.Untimed++
	case p.Timed && gap < 0:
		p.Untimed++
		err = r.backwards(p, e)
	default:
		if p.Timed {
			row.DT, p.Rose = r.clock.span(p.Last, at), p.Rose || gap > 0
		}
		if p.Timed && gap > 0 {
			p.Gap = gap
		}
		if p.Last, p.Timed, p.Untimed = at, true, 0; !row.Absent {
			p.Labels.add(e.label)
		}
	}
	r.clock.stamp(row, p.Last)
	return err
}

func (r *Reader) backwards(p *position, e *entry) error {
	hint := r.furtherKey()
	if e.key != "" {
		hint = fmt.Sprintf("; if column %s tells several series apart, give --by %s", e.key, shellWord(e.key))
	} else if r.clock.hasClock && !r.clock.hasDate && p.Last.minus(e.at) > day/2 {
		return r.errorf(e.line, "time runs backwards, to %s %s; if the log passes midnight, give the table a column with the date", r.TimeName(), e.label)
	} else if !p.Rose && r.table.Live() && r.key < 0 {
		hint = "; if the newest row comes first, give --reverse"
	}
	return r.errorf(e.line, "time runs backwards, to %s %s; sort the rows by time, or give --time none to take them as they come%s",
		r.TimeName(), e.label, hint)
}

// Where names a row for a message, as in "day 35 (line 36)".
func (r *Reader) Where(row Row) string {
	where := fmt.Sprint("line ", row.Line)
	if row.Absent {
		where = "before " + where
	}
	if row.Label != "" {
		where = fmt.Sprintf("%s %s (%s)", r.TimeName(), row.Label, where)
	}
	if r.key >= 0 {
		where = fmt.Sprintf("%s %.40s, %s", r.keyName(), r.state.Key, where)
	}
	return where
}

// NoRows is the error for a series that has given no row.
func (r *Reader) NoRows() error {
	name := r.Name()
	if r.options.Returns {
		return fmt.Errorf("%s gives no returns, which need two prices or more", name)
	}
	return fmt.Errorf("%s has no rows that can be used", name)
}
