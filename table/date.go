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
	YearFirst // for a year of two digits, as in 24/03/01
)

// A Stamp is a date, a time of day, or both. One without a zone is taken as UTC.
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
	case err == nil && !r.options.Version1 && parser.suspectsYearFirst(stamp):
		return stamp, r.Errorf(k, "%q is %w, since the year could come first; give --date-order ymd, or else dmy or mdy", cell, ErrAmbiguous)
	case errors.Is(err, ErrAmbiguous):
		return stamp, r.Errorf(k, "%q is %w, since either the day or the month could come first; give --date-order dmy or --date-order mdy%s",
			cell, err, map[bool]string{true: ", or ymd if the year does"}[!parser.yearFirst.IsZero()])
	case err != nil:
		return stamp, r.Errorf(k, "%q is not a date or time like the others; 2020-01-31 and 2020-01-31T14:30:00Z are always understood", clip(cell))
	}
	return stamp, nil
}

// scanDateOrder looks through the whole file for a day above 12.
func (r *Reader) scanDateOrder(k int) DateOrder {
	if r.columns[k].dates.scanned {
		return 0
	}
	r.columns[k].dates.scanned = true
	again, err := r.Reopen()
	if err != nil {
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
	order          DateOrder
	given, scanned bool
	date, clock    string

	yearFirst time.Time    // the latest cell as 24/03/01 would be read year first, or zero
	before    [2]time.Time // the cell before that, as it was read and year first
	compared  bool         // two cells have shown which is likelier
}

// suspectsYearFirst is true if the first two dates that can tell are closer when read year first.
func (p *dateParser) suspectsYearFirst(read Stamp) bool {
	if p.given || p.compared || p.order == YearFirst {
		return false
	}
	before := p.before
	p.before = [2]time.Time{read.Time, p.yearFirst}
	if p.compared = p.yearFirst.IsZero(); p.compared || before[1].IsZero() {
		return false
	}
	gap, other := read.Sub(before[0]).Abs(), p.yearFirst.Sub(before[1]).Abs()
	p.compared = other > 2*gap
	return other > 0 && 2*other < gap
}

var (
	dateLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2006-01", "2006/01", "1/2006",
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
	numericDate = regexp.MustCompile(`^(\d\d?)[/.-](\d\d?)[/.-](\d\d|\d{4})$`)
	periodDate  = regexp.MustCompile(`^(\d{4})[- ]?(?:Q([1-4])|W(\d\d))$`)
	weekday     = regexp.MustCompile(`^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? `)
	yearLast    = regexp.MustCompile(`^(.*[a-z] +\d\d?) (\d\d:.*) (\d{4})$`) // as C's ctime and date(1) write it
	lateClock   = regexp.MustCompile(`^(\d+)(:\d\d:)(\d\d)([.,]\d+)?(.*)$`)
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
		t, ok := p.parseClock(clockNoise.Replace(strings.ToUpper(clock)), stamp.HasDate)
		if !ok {
			return stamp, errNotDate
		}
		stamp.Time = stamp.Add(t.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)))
		if _, offset := t.Zone(); offset != 0 {
			stamp.Time = stamp.In(time.FixedZone("", offset))
		}
	}
	return stamp, err
}

// parseClock also reads a leap second, as the start of the next; 24:00:00; and, without a date,
// the hours of a stopwatch.
func (p *dateParser) parseClock(text string, hasDate bool) (time.Time, bool) {
	if t, ok := firstLayout(&p.clock, clockLayouts, text); ok {
		return t, true
	}
	if hasDate && text == "24:00" {
		text += ":00"
	}
	m := lateClock.FindStringSubmatch(text)
	if m == nil {
		return time.Time{}, false
	}
	hours, err := strconv.Atoi(m[1])
	if err != nil || hours > 1e5 || hasDate && hours > 24 {
		return time.Time{}, false
	}
	late := time.Duration(hours-hours%24) * time.Hour
	if m[3] == "60" {
		m[3], m[4], late = "59", "", late+time.Second
	}
	t, ok := firstLayout(&p.clock, clockLayouts, strconv.Itoa(hours%24)+strings.Join(m[2:], ""))
	return t.Add(late), ok
}

// inCentury puts a year of two digits between 1950 and 2049, as RFC 5280 does.
func inCentury(t time.Time) time.Time {
	if t.Year() >= 2050 {
		return t.AddDate(-100, 0, 0)
	}
	return t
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
	p.yearFirst = time.Time{}
	if len(text) == len(time.DateOnly) && text[4] == '-' {
		if t, err := time.Parse(time.DateOnly, text); err == nil {
			return t, nil
		}
	}
	if !isDigit(text[0]) {
		text = weekday.ReplaceAllString(text, "")
	}
	if m := numericDate.FindStringSubmatch(text); m != nil {
		return p.parseNumeric(m[1], m[2], m[3], strings.Contains(text, "."))
	}
	if m := periodDate.FindStringSubmatch(text); m != nil {
		return periodStart(m[1], m[2], m[3])
	}
	if strings.ContainsAny(text, " ,") {
		text = monthNoise.Replace(ordinal.ReplaceAllString(text, "$1"))
	}
	if t, ok := firstLayout(&p.date, dateLayouts, text); ok && strings.Contains(p.date, "2006") {
		return t, nil
	} else if ok {
		return inCentury(t), nil
	}
	return time.Time{}, errNotDate
}

// parseNumeric reads a date whose parts could stand in several orders.
func (p *dateParser) parseNumeric(a, b, c string, dotted bool) (time.Time, error) {
	dayFirst, monthFirst := civil(c, b, a), civil(c, a, b)
	if len(a) == 2 && len(c) == 2 {
		p.yearFirst = civil(a, b, c)
	}
	switch day, month := !dayFirst.IsZero(), !monthFirst.IsZero(); {
	case p.order != 0:
	case day && dotted: // Countries that write dots put the day first.
		p.order = DayFirst
	case day && month && dayFirst.Equal(monthFirst):
		return dayFirst, nil
	case day && month:
		return dayFirst, ErrAmbiguous
	case day:
		p.order = DayFirst
	case month:
		p.order = MonthFirst
	case !p.yearFirst.IsZero():
		p.order = YearFirst
	}
	if t := [...]time.Time{DayFirst: dayFirst, MonthFirst: monthFirst, YearFirst: p.yearFirst}[p.order]; !t.IsZero() {
		return t, nil
	}
	return time.Time{}, errNotDate
}

// civil returns the zero time if there is no such day.
func civil(year, month, day string) time.Time {
	layout := "2006/1/2"
	if len(year) == 2 {
		layout = "06/1/2"
	}
	t, err := time.Parse(layout, year+"/"+month+"/"+day)
	if err != nil || len(year) > 2 {
		return t
	}
	return inCentury(t)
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
