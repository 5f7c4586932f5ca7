package series

import (
	"math"
	"time"
)

// A monthDay is the range of days of the month on which every date so far could be due. The
// last day of a short month stands for the later ones too. The zero value has seen no date.
type monthDay struct {
	Least int `json:"least"`
	Most  int `json:"most"` // below Least once the dates keep to no day
}

func (m *monthDay) add(at instant) {
	if m.Most < m.Least {
		return
	}
	if m.Least == 0 {
		m.Most = 31
	}
	t := at.wall()
	if m.Least = max(m.Least, t.Day()); t.Day() < 28 || t.Day() < daysIn(t) {
		m.Most = min(m.Most, t.Day())
	}
}

// months returns a step of so many seconds in months, or 0 unless the dates keep to a day.
func (m monthDay) months(step float64) int {
	if m.Least == 0 || m.Most < m.Least {
		return 0
	}
	return int(math.Round(step / month))
}

func daysIn(month time.Time) int { return month.AddDate(0, 1, -month.Day()).Day() }

// after returns the instant so many months after last, at the same time of day.
func (m monthDay) after(last instant, months int) instant {
	if months == 0 {
		return last
	}
	t := last.wall()
	first := t.AddDate(0, months, 1-t.Day())
	last.Whole = first.AddDate(0, 0, min(m.Most, daysIn(first))-1).Unix() - int64(last.Zone)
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
