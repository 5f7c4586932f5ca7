package series

import (
	"math"
	"slices"
	"time"
)

const (
	day   = 86400
	week  = 7 * day
	year  = 365.25 * day
	month = year / 12
)

// A unit is a length of time, as a ratio of whole seconds so that milliseconds convert exactly.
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
	{"weeks", []string{"w", "week"}, week, 1},
	{"months", []string{"month"}, month, 1},
	{"quarters", []string{"quarter"}, 3 * month, 1},
	{"years", []string{"y", "year"}, year, 1},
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

// An instant is a time, as the sum of two parts so that nanoseconds since 1970 stay exact.
type instant struct {
	Whole int64   `json:"whole"`
	Rest  float64 `json:"rest"`
	Zone  int32   `json:"zone,omitempty"` // seconds to add for the time as it was written
	MMWR  bool    `json:"mmwr,omitempty"` // weeks are numbered that way, and not ISO's
}

func instantOf(t time.Time) instant {
	_, zone := t.Zone()
	return instant{Whole: t.Unix(), Rest: float64(t.Nanosecond()) / 1e9, Zone: int32(zone)}
}

func (a instant) minus(b instant) float64 { return float64(a.Whole-b.Whole) + (a.Rest - b.Rest) }

// plus keeps a date's fraction of a second in Rest.
func (a instant) plus(seconds float64) instant {
	whole := math.Floor(a.Rest + seconds + 5e-10)
	a.Whole, a.Rest = a.Whole+int64(whole), max(0, math.Round((a.Rest+(seconds-whole))*1e9)/1e9)
	return a
}

// wall returns what the calendar and the clock showed, as if that were UTC.
func (a instant) wall() time.Time {
	return time.Unix(a.Whole+int64(a.Zone), int64(math.Round(a.Rest*1e9))).UTC()
}

// tidy returns the simple fraction that a difference of two numbers of this size stands for,
// such as 0.1 for 9.9 − 9.8, or else the difference itself. It goes by continued fractions.
func tidy(difference, size float64) float64 {
	const epsilon, fifteenDigits, byChance = 0x1p-52, 1e-14, 0.01
	if difference == math.Floor(difference) {
		return difference
	}
	near, far := 2*epsilon*size, 0.0
	if size < 1e6 {
		far = fifteenDigits * size // R and spreadsheets write no more.
	}
	p0, q0, p, q := 1.0, 0.0, math.Floor(difference), 1.0
	for rest := difference - p; q*q*near < byChance; {
		miss := math.Abs(p/q - difference)
		if p > 0 && (miss <= near || miss <= far && q*q*far < byChance) {
			return p / q
		} else if rest == 0 {
			break
		}
		whole, fraction := math.Modf(1 / rest)
		p0, q0, p, q, rest = p, q, whole*p+p0, whole*q+q0, fraction
	}
	return difference
}
