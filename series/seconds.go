package series

import (
	"fmt"
	"regexp"

	"github.com/kish-smc/kish/table"
)

// Seconds returns the length of a [Reader.Unit], and 1 if there is none.
func Seconds(unit string) float64 {
	if u := findUnit(unit); u.name != "" {
		return u.seconds / u.per
	}
	return 1
}

var subsecondName = regexp.MustCompile(`(?i)(^|[^a-z])[munµ]s(ec)?([^a-z]|$)|milli|micro|nano|(?-i:[a-z][MUN][Ss]$)`)

// CheckSeconds asks about bare numbers that are unlikely to be seconds, given the usual time
// between the fixes of a receiver. Loggers often count milliseconds.
func (r *Reader) CheckSeconds(dt float64) error {
	const fastInMilliseconds = 100 // 10 Hz
	if !r.HasTime() || r.Unit() != "" || r.options.Version1 || dt < fastInMilliseconds && !subsecondName.MatchString(r.TimeName()) {
		return nil
	}
	return fmt.Errorf("%s, column %s: the unit is %w, since the numbers may not be seconds; give --time-unit ms, us or s",
		r.table.Name(), r.TimeName(), table.ErrAmbiguous)
}
