package series

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
)

const day = 86400

// unit is a length of time, as a ratio of whole seconds so that milliseconds convert exactly.
type unit struct {
	name         string
	spellings    []string
	seconds, per float64
}

var units = []unit{
	{"ns", []string{"nanosecond", "nanoseconds"}, 1, 1e9},
	{"us", []string{"µs", "microsecond", "microseconds"}, 1, 1e6},
	{"ms", []string{"millisecond", "milliseconds"}, 1, 1e3},
	{"seconds", []string{"s", "sec", "second"}, 1, 1},
	{"minutes", []string{"min", "minute"}, 60, 1},
	{"hours", []string{"h", "hour"}, 3600, 1},
	{"days", []string{"d", "day"}, day, 1},
	{"weeks", []string{"w", "week"}, 7 * day, 1},
	{"months", []string{"month"}, 365.25 * day / 12, 1},
	{"years", []string{"y", "year"}, 365.25 * day, 1},
}

// Units lists the values of [Options.TimeUnit].
func Units() []string {
	var names []string
	for _, u := range units {
		names = append(names, u.name)
	}
	return names
}

func findUnit(name string) unit {
	for _, u := range units {
		if u.name == name || slices.Contains(u.spellings, name) {
			return u
		}
	}
	return unit{}
}

// Instant is a time, as the sum of two parts so that nanoseconds since 1970 stay exact.
type Instant struct {
	Whole int64   `json:"whole"`
	Rest  float64 `json:"rest"`
}

func (a Instant) minus(b Instant) float64 { return float64(a.Whole-b.Whole) + (a.Rest - b.Rest) }

type clockKind int

const (
	numbers clockKind = iota
	dates
	compactDates // 20200131
	labels       // text that is only copied to the output
)

// clock reads the time column.
type clock struct {
	column, timeOfDay int // -1 for none
	kind              clockKind
	hasDate, hasClock bool
	unit              string  // of dt; empty for bare numbers
	divisor           float64 // turns a difference of instants into dt
}

func (r *Reader) setClock() error {
	c, given := &r.clock, findUnit(r.options.TimeUnit)
	if c.divisor = 1; !r.HasTime() {
		return nil
	}
	column, sample := r.table.Columns()[c.column], r.table.Sample(c.column)
	c.hasDate, c.hasClock = column.HasDate, column.HasClock || c.timeOfDay >= 0
	switch {
	case column.Kind == table.Date:
		c.kind = dates
	case len(sample) > 0 && given.per <= 1 && !slices.ContainsFunc(sample, isNotCompactDate):
		c.kind, c.hasDate = compactDates, true
	case column.Kind != table.Number && !r.needs.UsesTime && len(sample) > 1:
		c.kind = labels
		r.options.Warn("labels", "%s, column %s: these are not times that kish can read, so their order is not checked",
			r.table.Name(), column.Name)
		return nil
	case given.per > 1:
		c.unit, c.divisor = "seconds", given.per
		return nil
	case given.name == "" && r.needs.UsesTime && slices.ContainsFunc(sample, isUnixTime):
		return fmt.Errorf("%s, column %s: the numbers look like Unix times, and %s needs to know their unit; give --time-unit s, ms, us or ns",
			r.table.Name(), column.Name, r.needs.Model)
	default:
		c.unit = given.name
		return nil
	}
	if given.name == "" {
		if given = findUnit("days"); c.hasClock {
			given = findUnit("seconds")
		}
	}
	c.unit, c.divisor = given.name, given.seconds/given.per
	return nil
}

const compactLayout = "20060102"

func isNotCompactDate(cell string) bool {
	t, err := time.Parse(compactLayout, cell)
	return cell != "" && (err != nil || t.Year() < 1700 || t.Year() > 2200)
}

func isUnixTime(cell string) bool {
	const year1973 = 1e8
	v := roughly(cell)
	return v >= year1973 && !math.IsInf(v, 1)
}

func (c *clock) read(t *table.Reader) (label string, at Instant, err error) {
	label = t.Text(c.column)
	switch {
	case c.kind == labels:
		return label, at, nil
	case t.Missing(c.column):
		return label, at, t.Errorf(c.column, "the time is missing; fill it in, or give --time none to take one step a row")
	case c.kind == compactDates:
		date, err := time.Parse(compactLayout, label)
		if err != nil {
			return label, at, t.Errorf(c.column, "%.40q is not a date like 20200131", label)
		}
		return label, Instant{Whole: date.Unix()}, nil
	case c.kind == dates:
		stamp, err := t.Stamp(c.column)
		if err == nil && stamp.HasDate != c.hasDate {
			err = t.Errorf(c.column, "%q is not a date or time like the others", label)
		}
		if c.timeOfDay >= 0 {
			timeOfDay, timeErr := t.Stamp(c.timeOfDay)
			stamp.Time, err = stamp.Add(timeOfDay.Sub(time.Unix(0, 0))), cmp.Or(err, timeErr)
			label += " " + t.Text(c.timeOfDay)
		}
		return label, Instant{stamp.Unix(), float64(stamp.Nanosecond()) / 1e9}, err
	}
	v, err := t.Float(c.column)
	if !(math.Abs(v) < 1e300) && t.RowErr() == nil && !errors.Is(err, table.ErrAmbiguous) {
		err = t.Errorf(c.column, "%.40q is not a time like the others; numbers, 2020-01-31 and 2020-01-31T14:30:00Z are understood", label)
	}
	if v > 1<<53 {
		if whole, wholeErr := strconv.ParseInt(label, 10, 64); wholeErr == nil {
			return label, Instant{Whole: whole}, err
		}
	}
	return label, Instant{Rest: v}, err
}

// place gives the row its time. A row whose time is unknown or wrong stays at the last one.
func (r *Reader) place(p *Position, row *Row, e entry) (err error) {
	if !r.HasTime() || r.clock.kind == labels {
		row.Time, row.At, row.DT = float64(p.Rows), float64(p.Rows), 1
		return nil
	}
	switch gap := e.at.minus(p.Last); {
	case !e.timed:
	case !p.Timed:
		p.Last, p.Timed = e.at, true
	case gap < 0:
		err = r.backwards(p, e)
	default:
		p.Last, p.Rose, row.DT = e.at, p.Rose || gap > 0, gap/r.clock.divisor
	}
	r.clock.stamp(row, p.Last)
	return err
}

func (c *clock) stamp(row *Row, at Instant) {
	row.At = at.minus(Instant{})
	if row.Time = row.At / c.divisor; c.kind == numbers {
		row.At = row.Time
	}
}

func (r *Reader) backwards(p *Position, e entry) error {
	switch {
	case p.Rose:
		return r.errorf(e.line, "time runs backwards, to %s %s; sort the rows by time, or give --time none to take them as they come",
			r.TimeName(), e.label)
	case r.options.Reverse:
		return orderError{r.errorf(e.line, "the rows are in rising time order already; leave out --reverse")}
	}
	return orderError{r.errorf(e.line, "time runs backwards: the rows are in falling time order; give --reverse to read them from the last to the first")}
}

// orderError is a fault of the whole table, which skipping rows would not mend.
type orderError struct{ error }

func (orderError) Is(target error) bool { return target == table.ErrAmbiguous }

// HasTime reports whether there is a time column.
func (r *Reader) HasTime() bool { return r.clock.column >= 0 }

// HasDates reports whether [Row.At] is in Unix seconds.
func (r *Reader) HasDates() bool { return r.clock.kind == dates || r.clock.kind == compactDates }

// TimeName returns the name of the time column, or "step".
func (r *Reader) TimeName() string {
	if !r.HasTime() {
		return "step"
	}
	return r.table.Columns()[r.clock.column].Name
}

// Unit returns the unit of [Row.DT], or "" if the table does not say.
func (r *Reader) Unit() string { return r.clock.unit }

// WithUnit writes a time between rows, as in "7 days".
func (r *Reader) WithUnit(dt float64) string {
	unit := r.Unit()
	if dt == 1 && len(unit) > 2 {
		unit = strings.TrimSuffix(unit, "s")
	}
	return strings.TrimSpace(words.Short(dt) + " " + unit)
}

// Future returns the row that is k median steps after the last one taken, with no
// observation and the last inputs. Dates that keep to a day of the month go by the calendar.
func (r *Reader) Future(k int) Row {
	p, c := r.state.Position, r.clock
	row := Row{DT: r.MedianDT(), Values: r.emptyEntry(0).values}
	copy(row.Values[len(r.needs.Observed):], p.Inputs)
	if !p.Timed {
		row.Time = float64(p.Rows - 1 + k)
		row.At, row.Label = row.Time, strconv.Itoa(p.Rows-1+k)
		return row
	}
	at := Instant{p.Last.Whole, p.Last.Rest + float64(k)*row.DT*c.divisor}
	if months, due := r.monthsApart(), r.state.MonthDay; months > 0 {
		at = due.after(p.Last, k*months)
		row.DT = at.minus(due.after(p.Last, (k-1)*months)) / c.divisor
	}
	c.stamp(&row, at)
	if c.kind == numbers {
		// Fifteen digits hide the rounding in 0.1 + 0.2.
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(at.minus(Instant{}), 'g', 15, 64), 64)
		row.Label = strconv.FormatFloat(rounded, 'f', -1, 64)
		return row
	}
	seconds, fraction := math.Modf(at.Rest)
	t := time.Unix(at.Whole+int64(seconds), int64(fraction*1e9)).UTC().Round(time.Microsecond)
	switch {
	case !c.hasClock:
		row.Label = t.Format(time.DateOnly)
	case !c.hasDate:
		row.Label = t.Format("15:04:05.999999")
	default:
		row.Label = t.Format(time.RFC3339Nano)
	}
	return row
}
