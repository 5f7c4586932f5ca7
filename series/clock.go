package series

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
)

type clockKind int

const (
	numbers clockKind = iota
	dates
	labels // text that is only copied to the output
)

// A clock reads the time of a row.
type clock struct {
	parts []part // none; the time; or a date and then the time of day
	name  string
	kind  clockKind

	hasDate, hasClock bool
	unit              string  // of dt; empty for bare numbers
	divisor           float64 // turns a difference of instants into dt
	wholeMonths       bool    // every month is as long as any other

	suspects []suspect
	first    *instant // of a live table, until a second time has fixed the unit
	moved    bool
}

// A part is one column, or a column for each field of a pattern.
type part struct {
	columns []int
	pattern *pattern // nil if the table reads it
	joined  bool
}

func (c *clock) exists() bool { return len(c.parts) > 0 }

func (c *clock) uses(k int) bool {
	return slices.ContainsFunc(c.parts, func(p part) bool { return slices.Contains(p.columns, k) })
}

// setClock works out what the chosen parts hold, and the unit.
func (s *source) setClock() error {
	c, given := &s.clock, findUnit(s.options.TimeUnit)
	if c.divisor = 1; !c.exists() {
		return nil
	}
	k := c.parts[0].columns[0]
	column, sample, natural := s.table.Columns()[k], s.table.Sample(k), findUnit("days")
	c.name = cmp.Or(c.name, column.Name)
	for _, p := range c.parts {
		if other := s.table.Columns()[p.columns[0]]; p.pattern == nil {
			c.hasDate, c.hasClock = c.hasDate || other.HasDate, c.hasClock || other.HasClock
			continue
		}
		c.hasDate, c.hasClock = c.hasDate || p.pattern.has[years], c.hasClock || p.pattern.hasClock()
		if !slices.Contains(numberedWeeks, p.pattern) {
			natural = p.pattern.unit()
		}
	}
	switch {
	case column.Kind == table.Date || c.parts[0].pattern != nil:
		c.kind = dates
	case column.Kind != table.Number && !s.needs.UsesTime && len(sample) > 1:
		c.kind = labels
		s.options.Warn("labels", "%s, column %s: these are not times that kish can read, so their order is not checked", s.table.Name(), column.Name)
		return nil
	case given.per > 1:
		c.unit, c.divisor = "seconds", given.per
		return nil
	case given.name == "" && s.needs.UsesTime && slices.ContainsFunc(sample, isUnixTime) && s.options.TimeFormat == "":
		return doubt{fmt.Errorf("%s, column %s: the numbers look like Unix times, and %s needs to know their unit; give --time-unit s, ms, us or ns, "+
			"or --time-format if the digits are a packed date", s.table.Name(), column.Name, s.needs.Model)}
	default:
		if c.unit = given.name; s.options.TimeFormat == "" && !s.options.Version1 {
			for _, p := range perhapsPacked {
				c.suspects = append(c.suspects, suspect{pattern: p})
			}
		}
		return nil
	}
	if c.hasClock {
		natural = findUnit("seconds")
	}
	if given.name == "" {
		given = natural
	}
	c.unit, c.divisor = given.name, given.seconds/given.per
	c.wholeMonths = natural.seconds >= month && given.seconds >= month
	return nil
}

func isUnixTime(cell string) bool {
	const year1973 = 1e8
	v := roughly(cell)
	return v >= year1973 && !math.IsInf(v, 1)
}

// readTime sets the label and the time of an entry.
func (s *source) readTime(t *table.Reader, e *entry) (err error) {
	c, k := &s.clock, s.clock.parts[0].columns[0]
	if c.kind == dates {
		return s.readDate(t, e)
	}
	if e.label = t.Text(k); c.kind == labels {
		return nil
	}
	v, err := t.Number(k)
	switch {
	case err == nil && math.IsNaN(v):
		return missingTime(t, k)
	case !(math.Abs(v) < 1e300) && t.RowErr() == nil && !isDoubt(err):
		return t.Errorf(k, "%.40q is not a time like the others; numbers, 2020-01-31 and 2020-01-31T14:30:00Z are understood, and other digits with --time-format", e.label)
	case err == nil && len(c.suspects) > 0:
		c.narrow(e.label)
	}
	if e.at.Rest = v; v > 1<<53 {
		if whole, wholeErr := strconv.ParseInt(e.label, 10, 64); wholeErr == nil {
			e.at = instant{Whole: whole}
		}
	}
	return err
}

func missingTime(t *table.Reader, k int) error {
	return t.Errorf(k, "the time is missing; fill it in, or give --time none to take one step a row")
}

func (s *source) readDate(t *table.Reader, e *entry) (err error) {
	for i, p := range s.clock.parts {
		text := p.text(t)
		at, partErr := s.readPart(t, i, text, e)
		if err = cmp.Or(err, partErr); i == 0 {
			e.label, e.at = text, at
		} else {
			e.label, e.at.Whole, e.at.Rest, e.at.Zone = e.label+" "+text, e.at.Whole+at.Whole, at.Rest, at.Zone
		}
	}
	return err
}

func (s *source) readPart(t *table.Reader, i int, text string, e *entry) (instant, error) {
	c, p := &s.clock, &s.clock.parts[i]
	k := p.columns[0]
	if p.pattern != nil && t.RowErr() == nil {
		at, yearWeek, ok := p.pattern.parse(text)
		if e.week = yearWeek; ok {
			return at, nil
		}
	}
	switch {
	case t.RowErr() != nil:
		return instant{}, t.RowErr()
	case p.pattern != nil && t.Missing(k) || text == "":
		return instant{}, missingTime(t, k)
	case p.pattern != nil && t.Live() && s.options.TimeFormat == "" && !math.IsNaN(roughly(text)):
		return instant{}, doubt{t.Errorf(k, "%.40q is not like %s, as the first row was; if these are plain numbers, give --time-format number", text, p.pattern.name)}
	case p.pattern != nil:
		return instant{}, t.Errorf(k, "%.40q is not a time like %s; correct it, or see --time-format", text, p.pattern.name)
	}
	stamp, err := t.Stamp(k)
	switch {
	case err != nil && t.Missing(k):
		err = missingTime(t, k)
	case err != nil && t.Live() && s.needs.UsesTime && len(c.parts) == 1 && minutesAndSeconds.fitsMost([]string{text}):
		err = doubt{t.Errorf(k, "%q is no time of day; give --time-format mm:ss or --time-format hh:mm", text)}
	case err == nil && stamp.HasDate != (c.hasDate && i == 0):
		err = t.Errorf(k, "%q is not a date or time like the others", text)
	case err == nil && t.Live() && !c.hasClock && s.options.TimeUnit == "":
		err = s.meetClock(t, stamp)
	}
	return instantOf(stamp.Time), err
}

// meetClock deals with a live table whose first row is a bare date, as midnight may be written.
// A file would count in seconds if a later row has a clock.
func (s *source) meetClock(t *table.Reader, stamp table.Stamp) error {
	c, at := &s.clock, instantOf(stamp.Time)
	switch {
	case !stamp.HasClock:
		c.moved = c.moved || c.first != nil && *c.first != at
		c.first = new(at)
	case !c.moved && !s.needs.Dated:
		c.hasClock, c.unit, c.divisor = true, "seconds", 1
	case s.needs.UsesTime:
		return doubt{t.Errorf(c.parts[0].columns[0], "this time has a clock, and those before it have been counted in days; give --time-unit seconds or --time-unit days")}
	}
	return nil
}

// text returns the part's cell, or its cells as the pattern would have them.
func (p *part) text(t *table.Reader) string {
	if !p.joined {
		return t.Text(p.columns[0])
	}
	var text []byte
	columns := p.columns
	for _, piece := range p.pattern.pieces {
		cell := piece.text
		if piece.field != literal && len(columns) > 0 {
			cell, columns = fieldText(t.Text(columns[0])), columns[1:]
		} else if piece.field != literal {
			cell = "0"
		}
		if cell != "" {
			text = append(append(text, "0000"[:max(0, piece.width-len(cell))]...), cell...)
		}
	}
	return string(text)
}

// fieldText returns the number in 3.0, Mar or Q3.
func fieldText(cell string) string {
	if len(cell) >= 3 && cell[0] > '9' {
		for m := time.January; m <= time.December; m++ {
			if strings.HasPrefix(strings.ToLower(m.String()), strings.ToLower(cell)) {
				return strconv.Itoa(int(m))
			}
		}
	}
	return strings.TrimLeft(strings.TrimSuffix(cell, ".0"), "QqWw")
}

// span returns the dt between two instants, free of the rounding in their difference.
func (c *clock) span(from, to instant) float64 {
	gap := to.minus(from)
	switch {
	case c.wholeMonths:
		return math.Round(gap/month) / (c.divisor / month)
	case c.kind == numbers:
		gap = tidy(gap, max(math.Abs(from.Rest), math.Abs(to.Rest)))
	case gap < 1e6:
		gap = math.Round(gap*1e9) / 1e9
	}
	return gap / c.divisor
}

func (c *clock) stamp(row *Row, at instant) {
	row.At = at.minus(instant{})
	switch row.Time = row.At / c.divisor; {
	case c.kind == numbers:
		row.At = row.Time
	case c.wholeMonths:
		row.Time = c.span(instant{}, at)
	}
}

// HasTime reports whether there is a time column.
func (r *Reader) HasTime() bool { return r.clock.exists() }

// HasDates reports whether [Row.At] is in Unix seconds.
func (r *Reader) HasDates() bool { return r.clock.kind == dates }

// TimeName returns the name of the time column, "date" for a year and its parts, or else "step".
func (r *Reader) TimeName() string { return cmp.Or(r.clock.name, "step") }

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
