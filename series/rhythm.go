package series

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
)

// A rhythm is the step of a regular series. The zero value is an irregular one.
type rhythm struct {
	Step     float64 `json:"step"`               // as a difference of instants
	Weekdays bool    `json:"weekdays,omitempty"` // the step is a day, and weekends do not count
	Monday   int     `json:"monday,omitempty"`   // if so, the number of a day that starts a working week
}

// onWeekdays is the rhythm of dates. The first Monday of 1970 was its fifth day.
var onWeekdays = rhythm{Step: day, Weekdays: true, Monday: 4}

const (
	window = 100   // times, which settle the rhythm and the order
	jitter = 0.125 // of a step. Months and the days on which clocks change differ by less.
	exact  = 1e-6
)

func (h rhythm) valid() bool { return h.Step >= 0 && (!h.Weekdays || h.Step == 1 || h.Step == day) }

// steps measures the time between two instants.
func (h rhythm) steps(from, to instant) float64 {
	if h.Step == 0 {
		return 1
	} else if !h.Weekdays {
		return to.minus(from) / h.Step
	}
	a, _ := h.weekdays(from)
	b, _ := h.weekdays(to)
	return float64(b - a)
}

func isInterval(text string) bool {
	v, err := strconv.ParseFloat(text, 64)
	return text == "" || text == None || strings.TrimSuffix(text, "s") == "weekday" || findUnit(text).name != "" || err == nil && v > 0 && v < math.Inf(1)
}

// setRhythm takes the one that the user gave, if any.
func (s *source) setRhythm() error {
	text, c := s.options.Interval, &s.clock
	v, err := strconv.ParseFloat(text, 64)
	switch u := findUnit(text); {
	case text == "" || text == None:
	case !c.exists() || c.kind == labels:
		return usage.Errorf("--interval needs a time column that can be read, and %s has none; see --time", s.table.Name())
	case err == nil:
		s.given = &rhythm{Step: v}
	case c.kind != dates || u.name == "" && !c.hasDate:
		return usage.Errorf("--interval %s needs dates, and column %s has none; give a number", text, c.name)
	case u.name == "":
		s.given = new(onWeekdays)
	default:
		s.given = &rhythm{Step: u.seconds / u.per}
	}
	s.givenInUnits = err == nil
	return nil
}

// fills tells whether the model would go wrong over an absent row.
func (s *source) fills() bool {
	return s.options.Interval != None && (s.needs.OneStepARow() || s.needs.Counts)
}

// rhythm returns the series' own, as far as the rows show it.
func (r *Reader) rhythm() rhythm {
	switch {
	case r.givenInUnits:
		return rhythm{Step: r.given.Step * r.clock.divisor}
	case r.given != nil:
		return *r.given
	case r.state.Settled || r.fills():
		return r.state.Rhythm
	}
	return r.findRhythm(r.earlyTimes())
}

// earlyTimes returns those of the first lines, taken or not.
func (r *Reader) earlyTimes() []instant {
	times := append(make([]instant, 0, min(window, len(r.state.Early)+len(r.ahead))), r.state.Early...)
	last, known := r.state.Last, r.state.Timed
	for i := 0; i < min(len(r.ahead), headLines) && len(times) < window; i++ {
		if e := &r.ahead[i]; e.timed {
			last, known = e.after(last, known), true
			times = append(times, last)
		}
	}
	return times
}

// judge works out the order and the rhythm from the first times. A file has those at hand. A
// pipe or a growing file may learn better later, and asks if that would have changed a row.
func (r *Reader) judge() error {
	s := &r.state
	if s.Settled || !r.clock.exists() || r.judged == r.read && (!r.isRead() || len(r.ahead) > 0) {
		return nil
	}
	if r.judged >= 0 && !r.table.Live() && r.judgedTimes == window || r.isInStep() {
		r.judged = r.read
		return nil
	}
	times := r.earlyTimes()
	if err := r.checkOrder(times); err != nil {
		return err
	}
	if r.given == nil && (r.fills() || len(times) == window) {
		found := r.findRhythm(times)
		if past := rising(s.Early); r.fills() && found != s.Rhythm && len(r.ahead) > 0 {
			for i := 1; i < len(past); i++ {
				if r.lacking(found, past[i-1], past[i]) != r.lacking(s.Rhythm, past[i-1], past[i]) {
					return r.changeOfRhythm(found)
				}
			}
		}
		s.Rhythm = found
	}
	r.judged, r.judgedTimes = r.read, len(times)
	return nil
}

// isInStep tells whether the one line ahead can change no judgement.
func (r *Reader) isInStep() bool {
	s := &r.state
	if len(r.ahead) != 1 || r.judged != r.read-1 || len(s.Early) == 0 || len(s.Early) >= window-1 || !r.ahead[0].timed {
		return false
	}
	at := r.ahead[0].after(s.Last, true)
	if !r.fills() || r.given != nil {
		return at.minus(s.Last) >= 0
	}
	return s.Rhythm.Step > 0 && math.Abs(s.Rhythm.steps(s.Last, at)-1) < exact
}

func (r *Reader) changeOfRhythm(found rhythm) error {
	flags := "--interval none to take the rows as they come, or --interval and the time between them"
	if found.Step > 0 {
		flags = r.flagFor(found) + ", or --interval none to take the rows as they come"
	}
	return doubt{r.errorf(r.ahead[0].line, "the times from here on change which of the earlier rows were absent; give %s", flags)}
}

// checkOrder tells a table that is upside down from one with a few late rows.
func (r *Reader) checkOrder(times []instant) error {
	const enough = 3
	rises, falls := 0, 0
	for i := 1; i < len(times); i++ {
		if gap := times[i].minus(times[i-1]); gap > 0 {
			rises++
		} else if gap < 0 {
			falls++
		}
	}
	switch name := r.table.Name(); {
	case falls <= rises || falls < enough && !r.isRead():
		return nil
	case r.options.Reverse:
		return doubt{fmt.Errorf("%s: the rows are in rising time order already; leave out --reverse", name)}
	default:
		return doubt{fmt.Errorf("%s: time runs backwards: the rows are in falling time order; give --reverse to read them from the last to the first", name)}
	}
}

// rising leaves out the times that go back.
func rising(times []instant) []instant {
	kept := make([]instant, 0, len(times))
	for _, at := range times {
		if len(kept) == 0 || at.minus(kept[len(kept)-1]) >= 0 {
			kept = append(kept, at)
		}
	}
	return kept
}

func (r *Reader) findRhythm(times []instant) rhythm {
	if times = rising(times); len(times) < 2 {
		return rhythm{}
	}
	var due monthDay
	gaps := make([]float64, 0, len(times))
	for i, at := range times {
		if i > 0 {
			gaps = append(gaps, at.minus(times[i-1]))
		}
		if r.clock.hasDate {
			due.add(at)
		}
	}
	plain := rhythm{Step: findStep(gaps, due.months(slices.Min(gaps)) > 0)}
	switch isEven := gaps[len(gaps)-1] < (1+jitter)*plain.Step; {
	case isEven && (len(gaps) > 1 || gaps[0] < 2*day):
	case r.clock.hasDate && onWeekdays.weekends(times) > 0:
		return onWeekdays
	case r.clock.hasDate || r.clock.kind == numbers:
		// Some countries rest on other days, and programs number their days from any origin.
		h := rhythm{Step: 1, Weekdays: true}
		if r.clock.hasDate {
			h.Step = day
		}
		for h.Monday = range 7 {
			if h.weekends(times) > 1 {
				return h
			}
		}
	}
	return plain
}

// weekends counts those that the times pass over, or returns 0 unless they keep to h's weekdays.
func (h rhythm) weekends(times []instant) (n int) {
	var gaps []float64
	for i, at := range times {
		if _, isWeekday := h.weekdays(at); !isWeekday {
			return 0
		} else if i == 0 {
			continue
		}
		days, steps := at.minus(times[i-1])/h.Step, h.steps(times[i-1], at)
		if gaps = append(gaps, steps); math.Abs(days-math.Round(days)) > jitter {
			return 0
		} else if steps < math.Round(days) {
			n++
		}
	}
	if findStep(gaps, false) != 1 {
		return 0
	}
	return n
}

// findStep sorts the gaps, and returns the least that a third of them share and nine in ten are
// multiples of, or else 0. It takes three such gaps to allow for jitter, unless they are months.
func findStep(gaps []float64, areMonths bool) float64 {
	slices.Sort(gaps)
	for from, to := 0, 0; from < len(gaps); from++ {
		if gaps[from] == 0 || from > 0 && gaps[from] == gaps[from-1] {
			continue
		}
		for to < len(gaps) && gaps[to] <= gaps[from]*(1+2*jitter) {
			to++
		}
		if 3*(to-from) < len(gaps) {
			continue
		}
		step, slack, odd := gaps[from], exact, 0
		for _, gap := range gaps[from:to] {
			step += (gap - gaps[from]) / float64(to-from)
		}
		if areMonths {
			step, slack = month*math.Round(step/month), jitter
		} else if to-from >= 3 {
			slack = jitter
		}
		for _, gap := range gaps {
			if n := math.Round(gap / step); n == 0 || math.Abs(gap/step-n) > slack {
				odd++
			}
		}
		if 10*odd <= len(gaps) {
			return step
		}
	}
	return 0
}

// lacking returns how many rows are absent between two times.
func (r *Reader) lacking(h rhythm, from, to instant) float64 {
	const longestHoliday = 6 // weekdays, as when China's markets close for the new year
	n := max(0, math.Round(h.steps(from, to))-1)
	if h.Weekdays && r.options.Returns && n <= longestHoliday {
		return 0 // No price was made, so the return across it is one trading day's.
	}
	return n
}

// absentBefore returns the first of the rows that are absent between p and e, if there are any.
func (r *Reader) absentBefore(p *position, e *entry, at instant) (*entry, error) {
	gap := at.minus(p.Last)
	if !p.Timed || !e.timed || gap <= 0 {
		return nil, nil
	}
	if err := r.carries(p, e, gap); err != nil || !r.fills() {
		return nil, err
	}
	h, taken := r.rhythm(), 0
	if r.needs.OneStepARow() {
		taken = p.Untimed // Each of those was a step.
	}
	n := r.lacking(h, p.Last, at)
	if p.Filling && h.Step > 0 {
		n = math.Round(h.steps(p.Last, at)) - 1 // The end of a long closure is no holiday.
	}
	if n <= float64(taken) {
		return nil, nil
	}
	if most := r.mostAbsent(p); n+float64(p.Filled) > most {
		return nil, doubt{r.errorf(e.line, "%s %s is %s steps after the row before, and more than %s rows in all would be absent; "+
			"correct the time, or give --interval none to take the rows as they come%s", r.TimeName(), e.label, words.Short(n+1), words.Short(most), r.toFillAnyway(h))}
	}
	missing := r.emptyEntry(e.line)
	missing.at, missing.timed = r.between(h, p.Last, at, taken+1, n+1), true
	if missing.label = r.spell(missing.at, p.Labels, h.Step); r.clock.kind == numbers && at.Whole == 0 {
		missing.at.Rest = roughly(missing.label)
	}
	if missing.at.minus(p.Last) <= 0 || at.minus(missing.at) <= 0 {
		return nil, nil // The times are too coarse for a row between them.
	}
	if r.needs.Driven {
		missing.troubled().err = r.errorf(e.line, "there is no row for %s %s before this one, and %s needs its inputs at every step; "+
			"add that row, or give --interval none to take the rows as they come", r.TimeName(), missing.label, r.needs.Model)
	}
	return &missing, nil
}

// mostAbsent keeps a mistyped year from becoming a run without end.
func (r *Reader) mostAbsent(p *position) float64 {
	if r.given != nil {
		return 1e7 + 10*float64(p.taken)
	}
	return 1e4 + 10*float64(p.taken)
}

func (r *Reader) toFillAnyway(h rhythm) string {
	if r.given != nil {
		return ""
	}
	return ", or " + r.flagFor(h) + " to fill the gap"
}

func (r *Reader) flagFor(h rhythm) string {
	if h == onWeekdays {
		return "--interval weekdays"
	}
	return "--interval " + words.Short(h.Step/r.clock.divisor)
}

// between returns the end of step k, of the n steps from one instant to another.
func (r *Reader) between(h rhythm, from, to instant, k int, n float64) instant {
	var due monthDay
	offset := to.minus(from) / n * float64(k)
	if r.clock.hasDate {
		due = r.state.MonthDay
		due.add(from)
		due.add(to)
	}
	switch inDays := math.Round(offset / day); {
	case h.Weekdays:
		return h.afterWeekdays(from, k)
	case r.clock.kind == numbers && from.Whole != 0:
		from.Whole += int64(math.Round(offset))
	case r.clock.kind == numbers:
		from.Rest += offset
	case due.months(h.Step) > 0:
		return due.after(from, k*due.months(h.Step))
	case !r.clock.hasClock || inDays > 0 && math.Abs(offset-inDays*day) <= 3600: // Clocks change by an hour.
		return from.plus(inDays * day)
	case from.Rest == 0 && to.Rest == 0 && offset >= 1:
		return from.plus(math.Round(offset))
	default:
		return from.plus(math.Round(offset*1e6) / 1e6)
	}
	return from
}
