package xlsx

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// What a cell shows once its style has been marked.
const (
	dateMark  = "(date)"
	clockMark = "(clock)"
)

// markDates restyles the workbook in memory, so that a date or a time shows only its mark, and
// any other number has no format.
func (b *book) markDates() error {
	if b.Styles == nil || b.Styles.CellXfs == nil {
		return nil
	}
	codes := map[int]string{}
	if b.Styles.NumFmts != nil {
		for _, f := range b.Styles.NumFmts.NumFmt {
			codes[f.NumFmtID] = f.FormatCode
		}
	}
	styles := b.Styles.CellXfs.Xf
	marks := make([]string, len(styles))
	for i, style := range styles {
		if style.NumFmtID != nil {
			marks[i] = markOf(*style.NumFmtID, codes)
		}
	}
	formats := map[string]*int{"": new(0)}
	for _, mark := range []string{dateMark, clockMark} {
		id, err := b.NewStyle(&excelize.Style{CustomNumFmt: new(`"` + mark + `"`)})
		if err != nil {
			return err
		}
		formats[mark] = b.Styles.CellXfs.Xf[id].NumFmtID
	}
	for i, mark := range marks {
		b.Styles.CellXfs.Xf[i].NumFmtID, b.hasDates = formats[mark], b.hasDates || mark != ""
	}
	return nil
}

// ornament is what a format code shows as it stands, and its colours and locales.
var ornament = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general|am/pm|a/p`)

// markOf goes by the code of a number format, or by its id in ECMA-376, part 1, 18.8.30.
func markOf(id int, codes map[int]string) string {
	code, custom := codes[id]
	code = ornament.ReplaceAllString(strings.ToLower(code), "")
	switch {
	case custom && strings.ContainsAny(code, "yd"):
		return dateMark
	case custom && strings.ContainsAny(code, "hs"):
		return clockMark
	case custom && strings.Contains(code, "m"):
		return dateMark
	case custom:
	case id >= 18 && id <= 21, id >= 32 && id <= 33, id >= 45 && id <= 47:
		return clockMark
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return dateMark
	}
	return ""
}

// typed spells a cell that shows something other than its value.
func (b *book) typed(value, shown string) string {
	const (
		millisADay = 86_400_000
		aYear      = 366 // Above it, a time of day hides a date. Below, it is a stopwatch's.
	)
	days, err := strconv.ParseFloat(value, 64)
	if err != nil || shown != dateMark && shown != clockMark || !(days >= 0 && days < 3e6) {
		return shortest(value)
	}
	// A serial number is exact to about a microsecond, and Excel keeps milliseconds.
	millis := int64(math.Round(days * millisADay))
	if shown == clockMark && days < aYear || days < 1 && !b.from1904 {
		return fmt.Sprintf("%02d", millis/3_600_000) + time.UnixMilli(millis).UTC().Format(":04:05.999")
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if b.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Excel counts a 29 February 1900.
		epoch = epoch.AddDate(0, 0, 1)
	}
	return time.UnixMilli(epoch.UnixMilli() + millis).UTC().Format("2006-01-02 15:04:05.999")
}
