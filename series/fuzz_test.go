package series_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/series"
)

// Whatever the times are, a series is refused or moves forward, and can be forecast.
func FuzzTimes(f *testing.F) {
	for i, short := range []string{
		"week: 202151|202201", "date,time: 20200101,23:00|20200103,1:00", "year,month: 2019,11|2020,Feb", "t: 0.1|0.2|0.4",
		"date: Fri, 1st March 2024|Mon, 4th March 2024", "time: 1/31/20 2:30 PM|1/31/20 3:30 PM", "t: 1700000000000000000|1700000000000000002",
	} {
		f.Add(timesTable(short), "", uint8(i))
	}
	f.Add(timesTable("t: 95959|100000|100002"), "hhmmss", uint8(0))
	f.Add(timesTable("t: 2019.09|2019.1"), "yyyy.mm", uint8(0))
	f.Fuzz(func(t *testing.T, text, format string, bits uint8) {
		needs := []series.Needs{stepwise, timed, dated, counter}[bits&3]
		got, err := readText(text, bits&4 != 0, needs, series.Options{TimeFormat: format, Skip: bits&8 != 0, Reverse: bits&16 != 0})
		if err != nil || len(got.rows) == 0 {
			return
		}
		for _, row := range append(got.rows, got.Future(1), got.Future(7)) {
			require.True(t, row.DT >= 0 && !math.IsInf(row.DT, 1), "dt %v at %s", row.DT, row.Label)
		}
	})
}
