package series

import (
	"math"
	"math/bits"
	"time"
)

// A monthDay is the range of days of the month on which every date so far could be due. The
// last day of a short month stands for the later ones too. The zero value has seen no date.
type monthDay struct {
	Least int `json:"least"`
	Most  int `json:"most"` // below Least once the dates keep to no day
	// Working is 1 if every date is the first working day of its month, and -1 if the last.
	Working int `json:"working,omitempty"`
}

func (m *monthDay) add(at instant) {
	if m.Most < m.Least && m.Working == 0 {
		return
	}
	t := at.wall()
	if m.Least == 0 {
		if m.Most, m.Working = 31, 1; t.Day() > 15 {
			m.Working = -1
		}
	}
	// A holiday may move it by one.
	if due := workingDay(t, m.Working); t.Day() != due.Day() && t.Day() != onWeekday(due.AddDate(0, 0, m.Working), m.Working).Day() {
		m.Working = 0
	}
	if m.Least = max(m.Least, t.Day()); t.Day() < 28 || t.Day() < daysIn(t) {
		m.Most = min(m.Most, t.Day())
	}
}

// months returns a step of so many seconds in months, or 0 unless the dates keep to a day.
func (m monthDay) months(step float64) int {
	if m.Least == 0 || m.Most < m.Least && (m.Working == 0 || step == 4*week) {
		return 0
	}
	return int(math.Round(step / month))
}

func daysIn(month time.Time) int { return month.AddDate(0, 1, -month.Day()).Day() }

// workingDay returns the month's first weekday, or its last for a direction of -1.
func workingDay(month time.Time, direction int) time.Time {
	if direction < 0 {
		return onWeekday(month.AddDate(0, 0, daysIn(month)-month.Day()), -1)
	}
	return onWeekday(month.AddDate(0, 0, 1-month.Day()), 1)
}

func onWeekday(t time.Time, direction int) time.Time {
	for direction != 0 && (t.Weekday() == time.Saturday || t.Weekday() == time.Sunday) {
		t = t.AddDate(0, 0, direction)
	}
	return t
}

// after returns the instant so many months after last, at the same time of day.
func (m monthDay) after(last instant, months int) instant {
	if months == 0 {
		return last
	}
	t := last.wall()
	first := t.AddDate(0, months, 1-t.Day())
	if t = first.AddDate(0, 0, min(m.Most, daysIn(first))-1); m.Most < m.Least {
		t = workingDay(first, m.Working)
	}
	last.Whole = t.Unix() - int64(last.Zone)
	return last
}

// weekDays records the days of the week on which dates have fallen.
type weekDays struct {
	Seen  uint8 `json:"seen"` // a bit for each time.Weekday
	Dates int   `json:"dates"`
	First int64 `json:"first"`
}

func (w *weekDays) add(at instant) {
	if w.Dates++; w.Dates == 1 {
		w.First = at.Whole
	}
	w.Seen |= 1 << at.wall().Weekday()
}

// areKept reports whether there has been a date on nearly each of a few days, for three weeks or more.
func (w weekDays) areKept(last instant) bool {
	days, dates := float64(bits.OnesCount8(w.Seen&0x7f)), float64(w.Dates)
	weeks := float64(last.Whole-w.First) / week
	return days > 1 && days < 7 && dates >= 3*days && dates >= 0.8*days*weeks && dates <= days*(weeks+1)
}

// after returns the instant n of those days after last.
func (w weekDays) after(last instant, n int) instant {
	weeks := max(n-1, 0) / bits.OnesCount8(w.Seen&0x7f)
	last.Whole += int64(weeks) * week
	for n -= weeks * bits.OnesCount8(w.Seen&0x7f); n > 0; {
		last.Whole += day
		n -= int(w.Seen >> last.wall().Weekday() & 1)
	}
	return last
}

// weekdays counts those from some Monday to an instant. A weekend has the count of its Friday.
func (h rhythm) weekdays(at instant) (count int64, isWeekday bool) {
	days := int64(math.Floor((float64(at.Whole+int64(at.Zone))+at.Rest)/h.Step)) - int64(h.Monday)
	inWeek := (days%7 + 7) % 7
	return (days-inWeek)/7*5 + min(inWeek, 4), inWeek < 5
}

// afterWeekdays returns the instant n weekdays after at.
func (h rhythm) afterWeekdays(at instant, n int) instant {
	from, _ := h.weekdays(at)
	for days := (n-1)/5*7 + 1; ; days++ {
		next := at
		if h.Step == day {
			next.Whole += int64(days * day)
		} else {
			next.Rest += float64(days)
		}
		if count, _ := h.weekdays(next); count >= from+int64(n) {
			return next
		}
	}
}

// weekStart returns the Monday of a week written yyyyww, in Unix seconds, and whether the year
// has that week. Week 1 holds January 4. ISO weeks start on Monday, but the MMWR weeks of
// epidemiology on Sunday, so that they have a week 53 in other years.
func weekStart(yearWeek int, mmwr bool) (int64, bool) {
	first := func(year int) int64 {
		january4 := time.Date(year, 1, 4, 0, 0, 0, 0, time.UTC)
		if back := int64(january4.Weekday()); mmwr {
			return january4.Unix() - (back-1)*day
		} else {
			return january4.Unix() - (back+6)%7*day
		}
	}
	n := int64(yearWeek % 100)
	start := first(yearWeek/100) + (n-1)*week
	return start, n >= 1 && (n < 53 || start < first(yearWeek/100+1))
}

// weekOf undoes weekStart.
func weekOf(at instant) int {
	t := at.wall()
	for year := t.Year() + 1; ; year-- {
		if first, _ := weekStart(100*year+1, at.MMWR); first <= t.Unix() {
			return 100*year + 1 + int((t.Unix()-first)/week)
		}
	}
}

// after returns the entry's time, given the one before if that is known. A numbered week stays
// in the calendar of the one before, unless the other makes it exist, or makes it the next.
func (e *entry) after(last instant, known bool) instant {
	if e.week == 0 || !known {
		return e.at
	}
	own, exists := weekStart(int(e.week), last.MMWR)
	other, existsInOther := weekStart(int(e.week), !last.MMWR)
	lastInOther, lastExists := weekStart(weekOf(last), !last.MMWR)
	at := last
	if at.Whole = own - int64(last.Zone); exists && (at.Whole-last.Whole <= week || other-lastInOther != week || !existsInOther || !lastExists) {
		return at
	}
	if at.MMWR = !at.MMWR; lastExists {
		at.Whole = last.Whole + other - lastInOther
	}
	at.Zone = int32(other - at.Whole)
	return at
}
