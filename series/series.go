// Package series turns a table into the rows that a model takes: it chooses the columns,
// works out the time between rows, and turns prices into returns.
package series

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/table"
)

// Needs is what a model reads from each row.
type Needs struct {
	Model            string // for messages
	Observed, Inputs []string
	Aliases          map[string][]string // other column names for those
	UsesTime         bool
}

// Names lists the observed columns, and then the inputs.
func (n Needs) Names() []string { return slices.Concat(n.Observed, n.Inputs) }

// Options are the user's choices.
type Options struct {
	Columns  map[string]string // from the model's name to the table's
	Time     string            // a column, or NoTime
	TimeUnit string            // one of Units
	Returns  bool              // the observed column holds prices
	Reverse  bool              // the newest row comes first
	Skip     bool              // an unreadable row is missing, not an error
	Warn     func(kind, format string, args ...any)
}

// Check refuses options that cannot suit a model, whatever the table is.
func (o Options) Check(needs Needs) error {
	switch {
	case o.TimeUnit != "" && findUnit(o.TimeUnit).name == "":
		return usage.Unknown("time unit", o.TimeUnit, Units())
	case o.Returns && len(needs.Observed) != 1:
		return usage.Errorf("--returns needs a model with one observed column, and %s has %d", needs.Model, len(needs.Observed))
	}
	for name, column := range o.Columns {
		if !slices.Contains(needs.Names(), name) {
			return fmt.Errorf("--column %s=%s: %w", name, column, usage.Unknown("name", name, needs.Names()))
		}
	}
	return nil
}

// NoTime is the value of [Options.Time] that ignores any time column.
const NoTime = "none"

// Row is one step of a series.
type Row struct {
	Line  int
	Label string // the time as it was read; empty without a time column
	// Time is in the unit of DT. Dates count from 1970, and without a time column it is the step.
	Time float64
	DT   float64 // 0 at the first row
	At   float64 // for a plot's axis: Time, or Unix seconds for dates

	Values []float64 // the observed columns, NaN where missing, and then the inputs
	Truth  []float64 // see [Reader.Truth]
	Err    error     // why the row is taken as missing, under [Options.Skip]
}

// Reader streams the rows of a series.
type Reader struct {
	// Vet, if set, may refuse a row's values, which then count as unreadable.
	Vet func(values []float64) error

	table   *table.Reader
	needs   Needs
	options Options

	columns    []int // observed, then inputs
	truths     []int
	truthNames []string
	clock      clock

	ahead      []entry // read from the table, and not yet taken
	unobserved int     // how many of them are known to come before an observation
	read       int
	ended      error
	state      State
}

// New chooses the columns of t.
func New(t *table.Reader, needs Needs, o Options) (*Reader, error) {
	if o.Warn == nil {
		o.Warn = func(string, string, ...any) {}
	}
	r := &Reader{table: t, needs: needs, options: o}
	if err := r.choose(); err != nil {
		return nil, err
	}
	if o.Reverse {
		if r.fill(math.MaxInt); r.ended != io.EOF {
			return nil, r.ended
		}
		slices.Reverse(r.ahead)
	}
	return r, nil
}

// Table returns the table underneath.
func (r *Reader) Table() *table.Reader { return r.table }

// Progress returns about what share of a file's rows has been taken.
func (r *Reader) Progress() float64 {
	return r.table.Progress() * float64(max(0, r.read-len(r.ahead))) / float64(max(1, r.read))
}

// Wait blocks until Next would not. It leaves the [State] alone.
func (r *Reader) Wait() { r.fill(1) }

// ErrNoRow is from a line that gives no row, such as the first price of a series of
// returns. The caller goes on.
var ErrNoRow = errors.New("the line gives no row")

// Next takes one line and returns its row, [ErrNoRow] or io.EOF. After any other error
// the line is not taken.
func (r *Reader) Next() (Row, error) {
	if !r.fill(1) {
		return Row{}, r.ended
	}
	e := r.ahead[0]
	row, err := r.convert(&r.state.Position, e)
	if err != nil && err != ErrNoRow {
		return row, err
	}
	r.drop()
	r.state.Whole.add(e)
	r.state.Part.add(e)
	if row.Err != nil {
		r.state.Skipped++
		r.options.Warn("skipped", "taken as missing: %v", row.Err)
	}
	if e.remark != nil {
		r.options.Warn("remark", "%v", e.remark)
	}
	if err == nil {
		r.state.count(row, len(r.needs.Observed))
		if r.clock.hasDate && r.state.Timed {
			r.state.MonthDay.add(r.state.Last)
		}
	}
	return row, err
}

func (r *Reader) drop() {
	if r.unobserved = max(0, r.unobserved-1); len(r.ahead) == 1 {
		r.ahead = r.ahead[:0] // A stream then reuses one slot.
	} else {
		r.ahead = r.ahead[1:]
	}
}

// Peek returns up to n rows without taking them, and the error that stopped it, if any.
func (r *Reader) Peek(n int) ([]Row, error) {
	var rows []Row
	position := r.state.Position
	for i := 0; len(rows) < n; i++ {
		if !r.fill(i + 1) {
			if r.ended == io.EOF {
				break
			}
			return rows, r.ended
		}
		row, err := r.convert(&position, r.ahead[i])
		if err == nil {
			rows = append(rows, row)
		} else if err != ErrNoRow {
			return rows, err
		}
	}
	return rows, nil
}

// Trailing returns the remaining rows, without taking them, if none has an observation.
func (r *Reader) Trailing() ([]Row, error) {
	for ; r.fill(r.unobserved + 1); r.unobserved++ {
		e := r.ahead[r.unobserved]
		if e.err != nil || slices.ContainsFunc(e.values[:len(r.needs.Observed)], isPresent) {
			return nil, nil
		}
	}
	return r.Peek(math.MaxInt)
}

func isPresent(v float64) bool { return !math.IsNaN(v) }

// convert makes the row that follows p, and moves p on unless there is an error.
func (r *Reader) convert(p *Position, e entry) (Row, error) {
	next := *p
	row := Row{Line: e.line, Label: e.label, Values: slices.Clone(e.values), Truth: e.truth, Err: e.err}
	if err := r.place(&next, &row, e); row.Err == nil {
		row.Err = err
	}
	if r.Vet != nil && row.Err == nil {
		if err := r.Vet(row.Values); err != nil {
			row.Err = r.errorf(e.line, "%w", err)
		}
	}
	if r.options.Returns && row.Err == nil && row.Values[0] <= 0 {
		row.Err = r.errorf(e.line, "%v is not a price; --returns needs positive numbers, so leave it out if these are returns already", row.Values[0])
	}
	if row.Err != nil && (!r.options.Skip || errors.Is(row.Err, table.ErrAmbiguous)) {
		return Row{}, row.Err
	}
	observed, inputs := row.Values[:len(r.needs.Observed)], row.Values[len(r.needs.Observed):]
	if row.Err != nil {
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
	next.Inputs, next.Lines = slices.Clone(inputs), p.Lines+1
	if r.options.Returns {
		next.Price = store.Float(observed[0])
		if observed[0] = 100 * (math.Log(observed[0]) - math.Log(float64(p.Price))); p.Lines == 0 {
			*p = next
			return row, ErrNoRow
		}
	}
	if next.Rows++; p.Rows == 0 {
		row.DT = 0
	}
	*p = next
	return row, nil
}

func (r *Reader) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d: %w", r.table.Name(), line, fmt.Errorf(format, args...))
}

// Where names a row for a message, as in "day 35 (line 36)".
func (r *Reader) Where(row Row) string {
	if row.Label == "" {
		return fmt.Sprintf("line %d", row.Line)
	}
	return fmt.Sprintf("%s %s (line %d)", r.TimeName(), row.Label, row.Line)
}

// NoRows is the error for a table that has given no row.
func (r *Reader) NoRows() error {
	if r.options.Returns {
		return fmt.Errorf("%s gives no returns, which need two prices or more", r.table.Name())
	}
	return fmt.Errorf("%s has no rows that can be used", r.table.Name())
}
