package series

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/table"
)

func compileAll(texts ...string) (list []*pattern) {
	for _, text := range texts {
		list = append(list, compile(text))
	}
	return list
}

var (
	// Hardly any plain number looks like one of these.
	plainlyPacked = compileAll("yyyymmdd", "yyyymmddhhmm", "yyyymmddhhmmss", "yyyymmddhhmmssfff")
	numberedWeeks = compileAll("yyyy-www", "yyyywww", "yyyy www")
	// These could be months, so the column's name must say weeks.
	dashedWeeks = compileAll("yyyy-ww", "yyyy/ww", "yyyy_ww")
	// These are believed if the column's name holds the word.
	packedByName = map[string]*pattern{"week": compile("yyyyww"), "month": compile("yyyymm"), "quarter": compile("yyyyq")}
	// These are asked about as soon as they would give another dt than plain numbers do.
	perhapsPacked = compileAll("yyyymm", "yyyyww", "yyyyq", "yyyyddd", "yyyymmddhh", "yyyy.mm", "yyyy.ww", "yyyy.q", "yymm", "yyww",
		"hhmmss", "hhmm", "hh.mm", "mm.ss", "yyyymmdd.hhmmss", "yymmdd", "ddmmyy", "mmddyy", "ddmmyyyy", "mmddyyyy")

	minutesAndSeconds, hoursAndMinutes = compile("mm:ss"), compile("hh:mm")
)

// fitsMost allows for a few spoilt cells.
func (p *pattern) fitsMost(sample []string) bool {
	fit, present := 0, 0
	for _, cell := range sample {
		if cell == "" {
			continue
		}
		if _, _, ok := p.parse(cell); ok && len(cell) >= p.width {
			fit++
		}
		present++
	}
	return 4*fit > 3*present || fit == present-1 && fit > 2
}

// findPattern returns how a column spells its times, or nil if the table reads them unaided.
func (s *source) findPattern(k int) *pattern {
	column, sample := s.table.Columns()[k], s.table.Sample(k)
	if column.Kind != table.Number && !s.options.Version1 {
		if p := findPeriods(table.Fold(column.Name), sample); p != nil {
			return p
		}
	}
	var candidates []*pattern
	switch name := table.Fold(column.Name); {
	case s.options.Version1 && column.Kind == table.Date:
	case column.Kind != table.Number && strings.Contains(name, "week") && !s.options.Version1:
		candidates = slices.Concat(numberedWeeks, dashedWeeks)
	case column.Kind == table.Date:
		candidates = numberedWeeks
	case findUnit(s.options.TimeUnit).per > 1:
	case s.options.Version1 && slices.ContainsFunc(sample, func(cell string) bool { return len(cell) > plainlyPacked[0].width }):
	case s.options.Version1:
		candidates = plainlyPacked[:1]
	default:
		candidates = plainlyPacked
		for word, p := range packedByName {
			// A model that reads the time may have parameters in the numbers as they stand.
			if (strings.Contains(name, word) || name == p.name) && !s.needs.Dated && strings.Count(name, "week")+strings.Count(name, "month") < 2 {
				candidates = append(slices.Clip(candidates), p)
			}
		}
	}
	if i := slices.IndexFunc(candidates, func(p *pattern) bool { return p.fitsMost(sample) }); i >= 0 {
		return candidates[i]
	}
	return nil
}

// stopwatch settles times such as 03:15, which could be hours and minutes, or minutes and seconds.
func (s *source) stopwatch(k int) (*pattern, error) {
	sample := slices.DeleteFunc(s.table.Sample(k), func(cell string) bool { return cell == "" })
	if s.options.Version1 || len(sample) == 0 || !minutesAndSeconds.fitsMost(padded(sample)) {
		return nil, nil
	}
	if slices.ContainsFunc(sample, func(cell string) bool { return strings.ContainsAny(cell, ".,") }) {
		return minutesAndSeconds, nil
	}
	// A stopwatch starts from 0 and runs past 23, and is seldom to be counted in minutes or more.
	isStopwatch := func(cell string) bool {
		at, _, ok := minutesAndSeconds.parse(cell)
		return ok && (at.Whole < 60 || at.Whole >= 24*60)
	}
	if s.needs.UsesTime && findUnit(s.options.TimeUnit).seconds >= 60 && !slices.ContainsFunc(sample, isStopwatch) {
		return nil, nil
	} else if s.needs.UsesTime {
		return nil, doubt{fmt.Errorf("%s, column %s: %s could be hours and minutes, or minutes and seconds; give --time-format hh:mm or --time-format mm:ss",
			s.table.Name(), s.name(k), sample[len(sample)-1])}
	}
	return hoursAndMinutes, nil // Either reading gives the same steps.
}

// padded makes 3:15 as wide as its pattern.
func padded(sample []string) (cells []string) {
	for _, cell := range sample {
		cells = append(cells, "0"+cell)
	}
	return cells
}

// packedClock asks about a column such as 2330, 2345 beside the dates, which dt would leave out.
func (s *source) packedClock(date int) error {
	for _, k := range s.named([]string{"time"}, table.Number) {
		sample := slices.DeleteFunc(s.table.Sample(k), func(cell string) bool { return cell == "" })
		for _, p := range compileAll("hhmm", "hhmmss") {
			hasHours := func(cell string) bool { whole, _, _ := strings.Cut(cell, "."); return len(whole) >= p.width-1 }
			misfits := func(cell string) bool { _, _, ok := p.parse(cell); return !ok }
			if s.needs.UsesTime && slices.ContainsFunc(sample, hasHours) && !slices.ContainsFunc(sample, misfits) {
				return doubt{fmt.Errorf("%s: column %s may be the time of day; give --time %s --time-format %s if so, or else --time %s",
					s.table.Name(), s.name(k), shellWord(s.table.Columns()[k].Name), p.name, shellWord(s.table.Columns()[date].Name))}
			}
		}
	}
	return nil
}

// A suspect is a pattern that all the numbers of a time column have fitted so far.
type suspect struct {
	*pattern
	short bool // some had fewer digits, as a plain count would
}

// narrow drops the suspects that a label does not fit.
func (c *clock) narrow(label string) {
	kept := c.suspects[:0]
	for _, s := range c.suspects {
		digits := len(label)
		if at := strings.IndexAny(label, ".,"); at >= 0 && s.decimals == 0 {
			digits = at
		}
		if digits > s.width || digits < s.width-max(1, s.decimals) && s.has[years] {
			continue
		} else if s.decimals > 0 && !s.has[years] && strings.IndexByte(label, '.') != len(label)-1-s.decimals {
			continue // Tenths of a second would too often pass for 9.3 and 10.
		}
		if at, _, ok := s.parse(label); ok && (s.has[years] || at.Whole < day && !strings.HasSuffix(label[:digits], "60")) {
			s.short = s.short || digits < s.width && !s.has[years] || s.width <= len("hh.mm") && !s.has[quarters] && label[0] != '0'
			kept = append(kept, s)
		}
	}
	c.suspects = kept
}

// steps counts the finest fields between two labels, or returns -1 unless both fit.
func (p *pattern) steps(from, to string) float64 {
	a, _, fromOK := p.parse(from)
	b, _, toOK := p.parse(to)
	n := b.minus(a) / p.step()
	if !fromOK || !toOK {
		return -1
	} else if p.step() >= month {
		return math.Round(n)
	}
	return n
}

// carries asks about a jump such as that from 202152 to 202201, which is one step if the digits are packed.
func (r *Reader) carries(p *position, e *entry, gap float64) error {
	if gap == 1 || len(r.clock.suspects) == 0 || p.Labels.Last == "" {
		return nil
	}
	var flags, inStep []string
	before := strconv.FormatFloat(math.Round((p.Last.Rest-p.Gap)*1e6)/1e6, 'f', -1, 64)
	for _, s := range r.clock.suspects {
		steps, scale := s.steps(p.Labels.Last, e.label), math.Pow10(s.decimals)
		if steps < 0 || steps >= gap*scale-0.5 {
			continue
		}
		// A short number is suspect only if the pattern makes an uneven step even.
		if flag := "--time-format " + s.name; math.Abs(steps-s.steps(before, p.Labels.Last)) < exact && math.Abs(gap-p.Gap)*scale > 0.5 {
			inStep = append(inStep, flag)
		} else if !s.short {
			flags = append(flags, flag)
		}
	}
	if inStep != nil {
		flags = inStep
	} else if flags == nil {
		return nil
	}
	return doubt{r.errorf(e.line, "%s goes from %s to %s, so its digits may be a packed date or time; give %s if so, or else --time-format number",
		r.TimeName(), p.Labels.Last, e.label, strings.Join(flags, " or "))}
}
