package table

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how to read 03/04/2020.
type DateOrder int

// The orders. The zero value leaves it to the dates themselves.
const (
	DayFirst DateOrder = iota + 1
	MonthFirst
)

// Stamp is a date, a time of day, or both. One without a zone is taken as UTC.
type Stamp struct {
	time.Time
	HasDate, HasClock bool
}

// Stamp returns cell k as a date or time.
func (r *Reader) Stamp(k int) (Stamp, error) {
	if r.malformed != nil {
		return Stamp{}, r.Errorf(-1, "%w", r.malformed)
	}
	cell, parser := r.cells[k], &r.columns[k].dates
	stamp, err := parser.parse(cell)
	if errors.Is(err, ErrAmbiguous) {
		parser.order = r.scanDateOrder(k)
		stamp, err = parser.parse(cell)
	}
	switch {
	case errors.Is(err, ErrAmbiguous):
		return stamp, r.Errorf(k, "%q is %w, since either the day or the month could come first; give --date-order dmy or --date-order mdy",
			cell, err)
	case err != nil:
		return stamp, r.Errorf(k, "%q is not a date or time like the others; 2020-01-31 and 2020-01-31T14:30:00Z are always understood", clip(cell))
	}
	return stamp, nil
}

// scanDateOrder looks through the whole file for a day above 12.
func (r *Reader) scanDateOrder(k int) DateOrder {
	if r.reopen == nil {
		return 0
	}
	again, err := r.reopen()
	if r.reopen = nil; err != nil {
		return 0
	}
	defer again.Close()
	var parser dateParser
	for parser.order == 0 && again.Next() {
		_, _ = parser.parse(again.Bytes(k))
	}
	return parser.order
}

func isDate(cell []byte) bool {
	_, err := new(dateParser).parse(cell)
	return err == nil || errors.Is(err, ErrAmbiguous)
}

var errNotDate = errors.New("not a date")

// dateParser reads one column, remembering the layouts that worked last.
type dateParser struct {
	order       DateOrder
	date, clock string
}

var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2.1.06", "2006-01", "2006/01", "1/2006",
		"2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06", "2 Jan 06", "2/Jan/2006", "02Jan2006",
		"Jan 2 2006", "January 2 2006", "Jan-2-2006", "2006-Jan-2", "2006 Jan 2",
		"Jan 2006", "January 2006", "Jan-2006", "2006 Jan", "2006M01", "2006年1月2日",
	}
	clockLayouts = func() (layouts []string) {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			for _, clock := range []string{"15:04:05", "15:04", "3:04:05PM", "3:04PM"} {
				layouts = append(layouts, clock+zone)
			}
		}
		return layouts
	}()
	numericDate = regexp.MustCompile(`^(\d\d?)[/-](\d\d?)[/-](\d\d|\d{4})$`)
	periodDate  = regexp.MustCompile(`^(\d{4})[- ]?(?:Q([1-4])|W(\d\d))$`)
	weekday     = regexp.MustCompile(`^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? `)
	yearLast    = regexp.MustCompile(`^(.*[a-z] +\d\d?) (\d\d:.*) (\d{4})$`) // as C's ctime and date(1) write it
	ordinal     = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
	monthNoise  = strings.NewReplacer(",", "", "September", "Sep", "Sept.", "Sep", "Sept", "Sep", ". ", " ")
	// The zones are those of RFC 822, and Europe's.
	clockNoise = strings.NewReplacer(" ", "", "\u202f", "", "UTC", "", "GMT", "", "BST", "+01", "CET", "+01", "CEST", "+02",
		"EDT", "-04", "EST", "-05", "CDT", "-05", "CST", "-06", "MDT", "-06", "MST", "-07", "PDT", "-07", "PST", "-08")
)

func (p *dateParser) parse(cell []byte) (Stamp, error) {
	const shortest, longest = len("1:00"), 64
	if len(cell) < shortest || len(cell) > longest || !bytes.ContainsAny(cell, digits) {
		return Stamp{}, errNotDate
	}
	text := string(cell)
	for _, layout := range [...]string{time.RFC3339, "20060102T150405Z0700", "20060102T150405"} {
		if len(text) > 10 && (text[10] == 'T' || text[8] == 'T') {
			if t, err := time.Parse(layout, text); err == nil {
				return Stamp{t, true, true}, nil
			}
		}
	}
	if !isDigit(text[0]) {
		text = yearLast.ReplaceAllString(text, "$1 $3 $2")
	}
	date, clock := text, ""
	if colon := strings.IndexByte(text, ':'); colon >= 0 {
		date = strings.TrimRight(text[:colon], digits)
		clock = text[len(date):]
		date = strings.TrimRight(date, " T,_")
	}
	stamp := Stamp{time.Unix(0, 0).UTC(), date != "", clock != ""}
	var err error
	if stamp.HasDate {
		stamp.Time, err = p.parseDate(date)
	}
	if stamp.HasClock && err != errNotDate {
		t, ok := firstLayout(&p.clock, clockLayouts, clockNoise.Replace(strings.ToUpper(clock)))
		if !ok {
			return stamp, errNotDate
		}
		stamp.Time = stamp.Add(t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)))
	}
	return stamp, err
}

func firstLayout(last *string, layouts []string, text string) (time.Time, bool) {
	if t, err := time.Parse(*last, text); err == nil && *last != "" {
		return t, true
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			*last = layout
			return t, true
		}
	}
	return time.Time{}, false
}

func (p *dateParser) parseDate(text string) (time.Time, error) {
	if !isDigit(text[0]) {
		text = weekday.ReplaceAllString(text, "")
	}
	if m := numericDate.FindStringSubmatch(text); m != nil {
		return p.parseNumeric(m[1], m[2], m[3])
	}
	if m := periodDate.FindStringSubmatch(text); m != nil {
		return periodStart(m[1], m[2], m[3])
	}
	if strings.ContainsAny(text, " ,") {
		text = monthNoise.Replace(ordinal.ReplaceAllString(text, "$1"))
	}
	if t, ok := firstLayout(&p.date, dateLayouts, text); ok {
		return t, nil
	}
	return time.Time{}, errNotDate
}

// parseNumeric reads a date whose day and month could stand in either order.
func (p *dateParser) parseNumeric(a, b, year string) (time.Time, error) {
	layout := "2/1/2006"
	if len(year) == 2 {
		layout = "2/1/06"
	}
	dayFirst, dayErr := time.Parse(layout, a+"/"+b+"/"+year)
	monthFirst, monthErr := time.Parse(layout, b+"/"+a+"/"+year)
	switch {
	case p.order != 0:
	case dayErr == nil && monthErr == nil && dayFirst.Equal(monthFirst):
		return dayFirst, nil
	case dayErr == nil && monthErr == nil:
		return dayFirst, ErrAmbiguous
	case dayErr == nil:
		p.order = DayFirst
	case monthErr == nil:
		p.order = MonthFirst
	}
	switch {
	case p.order == DayFirst && dayErr == nil:
		return dayFirst, nil
	case p.order == MonthFirst && monthErr == nil:
		return monthFirst, nil
	}
	return time.Time{}, errNotDate
}

// periodStart returns the first day of a quarter, or of an ISO 8601 week.
func periodStart(yearText, quarter, weekText string) (time.Time, error) {
	year, _ := strconv.Atoi(yearText)
	if quarter != "" {
		return time.Date(year, time.Month(3*(quarter[0]-'1')+1), 1, 0, 0, 0, 0, time.UTC), nil
	}
	week, _ := strconv.Atoi(weekText)
	if week < 1 || week > 53 {
		return time.Time{}, errNotDate
	}
	january4 := time.Date(year, 1, 4, 0, 0, 0, 0, time.UTC) // always in week 1
	return january4.AddDate(0, 0, 7*(week-1)-(int(january4.Weekday())+6)%7), nil
}
