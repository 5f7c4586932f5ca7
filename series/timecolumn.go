package series

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/kish-smc/kish/table"
)

// The usual names of a time column, and those tried only if there is none of them.
var (
	timeNames      = []string{"t", "time", "date", "day", "year", "timestamp"}
	otherTimeNames = []string{"datetime", "week", "month", "quarter", "step"}
)

// chooseTime sets the parts of the clock.
func (s *source) chooseTime() (err error) {
	var k int
	switch given := s.options.Time; {
	case given == None:
		return nil
	case given != "":
		k, err = s.table.Column(given, "--time")
	case s.joinCalendar():
		return nil
	default:
		k, err = s.findTime()
	}
	if err != nil || k < 0 {
		return err
	}
	c, chosen := &s.clock, s.partOf(k)
	if format := s.options.TimeFormat; format != "" {
		chosen.pattern = compile(format)
	}
	c.parts = []part{chosen}
	switch hasDate, hasClock := s.holds(chosen); {
	case hasDate && !hasClock && s.options.Time == "":
		if timeOfDay, ok := s.onlyOther(false); ok {
			c.parts = append(c.parts, timeOfDay)
		} else if !s.options.Version1 {
			s.joinHours()
			if err := s.packedClock(k); err != nil {
				return err
			}
		}
	case !hasDate && hasClock && (!s.options.Version1 || s.options.Time == ""):
		if date, ok := s.onlyOther(true); ok {
			c.parts = []part{date, chosen}
		}
	}
	if len(c.parts) == 1 && chosen.pattern == nil && s.options.TimeFormat == "" {
		c.parts[0].pattern, err = s.stopwatch(k)
	}
	return err
}

func (s *source) partOf(k int) part { return part{columns: []int{k}, pattern: s.findPattern(k)} }

func (s *source) holds(p part) (date, clock bool) {
	if p.pattern != nil {
		return p.pattern.has[years], p.pattern.hasClock()
	}
	c := s.table.Columns()[p.columns[0]]
	return c.Kind == table.Date && c.HasDate, c.Kind == table.Date && c.HasClock
}

// dated returns the free columns of dates or times, with any that is named so and packs a date.
func (s *source) dated() []int {
	ks := s.free(table.Date)
	for _, k := range s.named([]string{"date", "day"}, table.Number) {
		if s.findPattern(k) == plainlyPacked[0] && !s.options.Version1 && s.options.TimeFormat != plainNumber {
			ks = append(ks, k)
		}
	}
	return ks
}

// onlyOther returns the one free column of dates or times, if it holds just a date, or just a clock.
func (s *source) onlyOther(date bool) (part, bool) {
	ks := s.dated()
	if len(ks) != 1 {
		return part{}, false
	}
	other := s.partOf(ks[0])
	hasDate, hasClock := s.holds(other)
	return other, hasDate == date && hasClock != date
}

// findTime returns the column that is likeliest to be the time, or -1.
func (s *source) findTime() (int, error) {
	dated, numbers := s.dated(), s.named(timeNames, table.Number)
	if p := compile(s.options.TimeFormat); p != nil && !p.has[years] {
		if ks := s.named([]string{"t", "time"}, table.Number, table.Date, table.Text); len(ks) == 1 {
			return ks[0], nil
		}
	}
	if len(dated) == 2 { // A date and a time of day go together.
		date, clock := s.holds(s.partOf(dated[0]))
		if otherDate, otherClock := s.holds(s.partOf(dated[1])); date != clock && otherDate == clock && otherClock == date {
			return dated[0], nil
		}
	}
	if len(dated) == 1 && s.table.Columns()[dated[0]].HasDate && !s.options.Version1 {
		numbers = slices.DeleteFunc(numbers, func(k int) bool { return slices.Contains(s.matches("year"), k) })
	}
	for _, ks := range [][]int{
		s.named(timeNames, table.Date),
		numbers,
		s.free(table.Date),
		s.named(otherTimeNames, table.Number),
		slices.DeleteFunc(s.named(otherTimeNames, table.Text), func(k int) bool { return s.options.Version1 || s.findPattern(k) == nil }),
		s.named(timeNames, table.Text, table.Empty),
		slices.DeleteFunc(s.free(table.Text), func(k int) bool { return s.options.Version1 || findPeriods("", s.table.Sample(k)) == nil }),
	} {
		if len(ks) > 1 {
			return -1, doubt{fmt.Errorf("%s has several columns that could be the time: %s; choose one with --time COLUMN, or --time none",
				s.table.Name(), s.table.List(ks...))}
		}
		if len(ks) == 1 {
			return ks[0], nil
		}
	}
	if ks := s.free(table.Number); !s.table.Named() && len(ks) == s.unchosen()+1 && rises(s.table.Sample(ks[0])) {
		return ks[0], nil
	}
	for _, k := range s.named(otherTimeNames, table.Text) {
		s.options.Warn("labels", "%s, column %s: these are not times that kish can read, so each row is one step, and their order is not checked", s.table.Name(), s.name(k))
	}
	return -1, nil
}

// field returns the free column of that name, if its sample holds whole numbers in a range; or else -1.
func (s *source) field(name string, least, most int) int {
	ks := s.named([]string{name}, table.Number, table.Text)
	if len(ks) != 1 {
		return -1
	}
	sample, misfits := s.table.Sample(ks[0]), 0
	for _, cell := range sample {
		if n, err := strconv.Atoi(fieldText(cell)); err != nil || n < least || n > most {
			misfits++
		}
	}
	if 10*misfits > len(sample) {
		return -1
	}
	return ks[0]
}

// joinCalendar recognises a date that is spread over a year and its parts, where nothing else is the time.
func (s *source) joinCalendar() bool {
	others := slices.Concat(s.dated(), s.named([]string{"t", "time", "date", "timestamp"}, table.Number, table.Text))
	y := s.field("year", 1700, 2200)
	if y < 0 || len(others) > 0 || s.options.Version1 || s.options.TimeFormat != "" {
		return false
	}
	m, d, w, q := s.field("month", 1, 12), s.field("day", 1, 366), s.field("week", 1, 53), s.field("quarter", 1, 4)
	date := part{joined: true}
	switch {
	case m >= 0 && d >= 0:
		date.columns, date.pattern = []int{y, m, d}, compile("yyyy-mm-dd")
	case m >= 0 && w >= 0 || w >= 0 && d >= 0: // The last could count within the other, or within the year.
		return false
	case d >= 0:
		date.columns, date.pattern = []int{y, d}, compile("yyyy-ddd")
	case w >= 0:
		date.columns, date.pattern = []int{y, w}, compile("yyyy-www")
	case m >= 0:
		date.columns, date.pattern = []int{y, m}, compile("yyyy-mm")
	case q >= 0:
		date.columns, date.pattern = []int{y, q}, compile("yyyy-qq")
	default:
		return false
	}
	if s.clock.parts, s.clock.name = []part{date}, "date"; d >= 0 {
		s.joinHours()
	}
	return true
}

// joinHours adds the columns hour, minute and second, as far as they go, to a date.
func (s *source) joinHours() {
	clock := part{joined: true, pattern: hoursAndMinutes}
	for i, name := range []string{"hour", "minute", "second"} {
		if k := s.field(name, 0, [...]int{24, 59, 60}[i]); k >= 0 && len(clock.columns) == i {
			clock.columns = append(clock.columns, k)
		}
	}
	if len(clock.columns) == 3 {
		clock.pattern = compile("hh:mm:ss")
	}
	if clock.columns != nil {
		s.clock.parts = append(s.clock.parts, clock)
	}
}

// rises tells whether there are enough numbers, in rising order, to be sure of a time column.
func rises(sample []string) bool {
	const enough = 5
	previous := 0.0
	for i, cell := range sample {
		v := roughly(cell)
		if math.IsNaN(v) || i > 0 && v <= previous {
			return false
		}
		previous = v
	}
	return len(sample) >= enough
}
