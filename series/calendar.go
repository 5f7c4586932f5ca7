package series

import (
	"math"
	"time"
)

// MonthDay is the range of days of the month on which every date so far could be due. The
// last day of a short month stands for the later ones too. The zero value has seen no date.
type MonthDay struct {
	Least int `json:"least"`
	Most  int `json:"most"` // below Least once the dates keep to no day
}

func (m *MonthDay) add(at Instant) {
	if m.Most < m.Least {
		return
	}
	if m.Least == 0 {
		m.Most = 31
	}
	t := time.Unix(at.Whole, 0).UTC()
	if m.Least = max(m.Least, t.Day()); t.Day() < daysIn(t) {
		m.Most = min(m.Most, t.Day())
	}
}

func daysIn(month time.Time) int { return month.AddDate(0, 1, -month.Day()).Day() }

// monthsApart returns the median step in months, or 0 unless the dates keep to a day of the month.
func (r *Reader) monthsApart() int {
	if m := r.state.MonthDay; m.Least == 0 || m.Most < m.Least {
		return 0
	}
	return int(math.Round(r.MedianDT() * r.clock.divisor / findUnit("months").seconds))
}

// after returns the instant so many months after last, at the same time of day.
func (m MonthDay) after(last Instant, months int) Instant {
	if months == 0 {
		return last
	}
	t := time.Unix(last.Whole, 0).UTC()
	first := t.AddDate(0, months, 1-t.Day())
	return Instant{first.AddDate(0, 0, min(m.Most, daysIn(first))-1).Unix(), last.Rest}
}
