// Package series turns a table into the rows that a state-space model takes.
//
// [New] chooses the columns that a model [Needs], finds the time, and returns a [Reader] of
// rows with the time between them. It puts back the absent rows of a regular series, and
// can turn prices into returns. [Split] does the same for a table of many series.
//
// Where a table could mean two things, the error wraps [table.ErrAmbiguous]. Messages name
// the flag of the kish command that settles the doubt; each is a field of [Options].
package series

import (
	"fmt"
	"slices"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/table"
)

// Needs is what a model reads from each row.
type Needs struct {
	Model            string // for messages
	Observed, Inputs []string
	Aliases          map[string][]string // other column names for those
	Covariates       []string            // from another table, whose columns [Options.Columns] may name too
	// Optional are the names of one further column, which a table need not have: see [Row.Optional].
	Optional []string
	// Spelling, if set, reads a cell of the named column that is not a plain number.
	Spelling func(column, cell string) (float64, bool)

	UsesTime bool // it reads the time or dt; otherwise it takes one step a row
	Stepped  bool // it takes one step a row all the same
	Dated    bool // it reads the time itself
	Counts   bool // it observes a total since the row before, so it needs every row
	Driven   bool // it needs its inputs even where nothing is observed
}

// OneStepARow reports whether the model's state moves alike over a short gap and a long one.
func (n Needs) OneStepARow() bool { return !n.UsesTime || n.Stepped }

// Names lists the observed columns, and then the inputs.
func (n Needs) Names() []string { return slices.Concat(n.Observed, n.Inputs) }

// None is the value of [Options.Time], [Options.By] or [Options.Interval] that says
// there is no such thing, whatever the table suggests.
const None = "none"

// Options settle what a table leaves in doubt. The zero value suits most tables.
type Options struct {
	Columns  map[string]string // from the model's name to the table's
	By       string            // the column whose values name the series, for [Split]; or None
	Time     string            // a column, or None
	TimeUnit string            // one of [Units]
	// TimeFormat is "number", or a pattern such as "yyyyww", "hhmmss" or "mm:ss". Its parts
	// are yyyy, yy, q, mm, ww, dd, ddd (the day of the year), hh, mm, ss and fff.
	TimeFormat string
	// Interval is the time between the rows of a regular series: a number in the unit of
	// [Row.DT], one of [Units], "weekdays", or None if no row is to be taken as absent.
	Interval string

	Returns bool // the observed column holds prices
	Reverse bool // the newest row comes first
	Skip    bool // an unreadable row is missing, not an error
	// Version1 is for a run stored in format version 1, whose rows must keep the times that
	// they had then, even where those were guesses.
	Version1 bool
	// Warn, if set, is told of what is worth knowing. Warnings of one kind are alike.
	Warn func(kind, format string, args ...any)
}

// Check refuses options that cannot suit a model, whatever the table is.
func (o Options) Check(needs Needs) error {
	switch {
	case o.TimeUnit != "" && findUnit(o.TimeUnit).name == "":
		return usage.Unknown("time unit", o.TimeUnit, Units())
	case o.TimeFormat != "" && o.TimeFormat != plainNumber && compile(o.TimeFormat) == nil:
		return usage.Errorf("--time-format takes number, or a pattern such as yyyymm, yyyyww, yyyyddd, ddmmyyyy, hhmmss or mm:ss; got %q", o.TimeFormat)
	case !isInterval(o.Interval):
		return usage.Errorf("--interval takes a positive number, a unit such as month, weekdays or none; got %q", o.Interval)
	case o.Returns && len(needs.Observed) != 1:
		return usage.Errorf("--returns needs a model with one observed column, and %s has %d", needs.Model, len(needs.Observed))
	}
	for name, column := range o.Columns {
		if names := append(needs.Names(), needs.Covariates...); !slices.Contains(names, name) && !slices.Contains(needs.Optional, name) {
			return fmt.Errorf("--column %s=%s: %w", name, column, usage.Unknown("name", name, names))
		}
	}
	return nil
}

// A doubt is about the whole table, so skipping rows would not mend it.
type doubt struct{ error }

func (doubt) Is(target error) bool { return target == table.ErrAmbiguous }
