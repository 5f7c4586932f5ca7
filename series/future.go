package series

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"time"
)

// Future returns the row that is k median steps after the last one taken, with no observation
// and the last inputs. Its label is spelt like the table's. Dates that keep to a day of the
// month go by the calendar, and those that keep to some days of the week leave out the others.
func (r *Reader) Future(k int) Row {
	p, c := &r.state.position, &r.clock
	row := Row{DT: cmp.Or(r.MedianDT(), r.Tick), Values: r.emptyEntry(0).values[:len(r.columns)]}
	copy(row.Values[len(r.needs.Observed):], p.Inputs)
	if !p.Timed {
		row.Time = float64(p.steps - 1 + k)
		row.At, row.Label = row.Time, strconv.Itoa(p.steps-1+k)
		return row
	}
	step, at := row.DT*c.divisor, p.Last
	switch due, h := r.state.MonthDay, r.rhythm(); {
	case h.Weekdays:
		at = h.afterWeekdays(p.Last, k)
		if row.DT = c.span(p.Last, at); k > 1 {
			row.DT = c.span(h.afterWeekdays(p.Last, k-1), at)
		}
	case c.kind == numbers:
		at.Rest += float64(float64(k) * step)
	case due.months(step) > 0:
		at = due.after(p.Last, k*due.months(step))
		row.DT = c.span(due.after(p.Last, (k-1)*due.months(step)), at)
	case r.state.WeekDays.areKept(p.Last):
		at = r.state.WeekDays.after(p.Last, k)
		row.DT = c.span(r.state.WeekDays.after(p.Last, k-1), at)
	default:
		at = at.plus(float64(float64(k) * step))
	}
	c.stamp(&row, at)
	row.Label = r.spell(at, p.Labels, step)
	return row
}

// examples are labels that show how a column spells its times.
type examples struct {
	Last     string `json:"last"`
	Shortest string `json:"shortest"`
	Longest  string `json:"longest"`
}

func (x *examples) add(label string) {
	if x.Last = label; x.Shortest == "" || len(label) < len(x.Shortest) {
		x.Shortest = label
	}
	if len(label) > len(x.Longest) {
		x.Longest = label
	}
}

// spell writes a time that the table does not hold. Step is the time between its rows.
func (r *Reader) spell(at instant, like examples, step float64) string {
	c := &r.clock
	if c.kind == numbers {
		return spellNumber(at, like, step)
	} else if len(c.parts) == 1 {
		return r.spellPart(c.parts[0], at, like)
	}
	var date, clock examples
	date.Last, clock.Last = cutClock(like.Last)
	date.Shortest, clock.Shortest = cutClock(like.Shortest)
	date.Longest, clock.Longest = cutClock(like.Longest)
	midnight, timeOfDay := instantOf(at.wall().Truncate(24*time.Hour)), at
	timeOfDay.Whole -= midnight.Whole
	return r.spellPart(c.parts[0], midnight, date) + " " + r.spellPart(c.parts[1], timeOfDay, clock)
}

func (r *Reader) spellPart(p part, at instant, like examples) string {
	if p.pattern != nil {
		return p.pattern.spell(at, like)
	}
	t := at.wall().Add(-time.Duration(at.Zone) * time.Second)
	if !r.clock.hasClock && !strings.Contains(like.Longest, ":") {
		t = t.Truncate(24 * time.Hour)
	}
	return r.table.Spell(p.columns[0], t, like.Last, like.Longest, like.Shortest)
}

// cutClock divides the label of two parts.
func cutClock(label string) (date, clock string) {
	before, _, _ := strings.Cut(label, ":")
	space := strings.LastIndexByte(before, ' ')
	return label[:max(space, 0)], label[space+1:]
}

func spellNumber(at instant, like examples, step float64) string {
	if at.Whole != 0 {
		return strconv.FormatInt(at.Whole+int64(math.Round(at.Rest)), 10)
	}
	v := at.Rest
	if v != math.Floor(v) {
		v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 15, 64), 64) // That hides the rounding in 0.1 + 0.2.
	}
	decimals := func(label string) int {
		if at := strings.LastIndexAny(label, ".,"); at >= 0 && !strings.ContainsAny(label, "eE") {
			return len(label) - at - 1
		}
		return 0
	}
	text := strconv.FormatFloat(v, 'f', -1, 64)
	if size := math.Abs(v); size >= 1000 && !(math.Abs(roughly(like.Last)) > size/100) {
		return text // Any mark in the labels is between thousands.
	}
	if n := decimals(like.Last); n > 0 && n == decimals(like.Shortest) && n == decimals(like.Longest) {
		if fixed := strconv.FormatFloat(v, 'f', n, 64); math.Abs(roughly(fixed)-v) <= step/16 {
			text = fixed
		}
	}
	if strings.Contains(like.Longest, ",") {
		text = strings.Replace(text, ".", ",", 1)
	}
	return text
}
