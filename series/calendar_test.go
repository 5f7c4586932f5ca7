package series

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/table"
)

func TestFutureDatesFollowTheCalendar(t *testing.T) {
	for _, c := range []struct {
		name, past, future string
		dt                 float64 // of the last
	}{
		{"months", "2022-10-01 2022-11-01 2022-12-01", "2023-01-01 2023-02-01 2023-03-01", 28},
		{"a month left out", "2022-07 2022-08 2022-10 2022-11", "2022-12 2023-01", 31},
		{"month ends", "2023-10-31 2023-11-30", "2023-12-31 2024-01-31 2024-02-29 2024-03-31", 31},
		{"the 30th", "2022-12-30 2023-01-30 2023-02-28", "2023-03-30 2023-04-30", 31},
		{"quarters", "2022-Q3 2022-Q4", "2023-Q1 2023-Q2", 90},
		{"quarter ends", "20220630 20220930", "20221231 20230331", 90},
		{"years", "2021-01-01 2022-01-01 2023-01-01", "2024-01-01 2025-01-01", 366},
		{"with a clock", "2023-01-15T09:00:00Z 2023-02-15T09:00:00Z", "2023-03-15T09:00:00Z", 28 * day},
		{"every four weeks", "2023-01-04 2023-02-01 2023-03-01", "2023-03-29", 28},
		{"last working days", "2024-01-31 2024-02-29 2024-03-28 2024-04-30 2024-05-31", "2024-06-28 2024-07-31 2024-08-30", 30},
		{"first working days", "2024-01-02 2024-02-01 2024-03-01 2024-04-01 2024-05-01", "2024-06-03 2024-07-01", 28},
		{"last working days of quarters", "2023-06-30 2023-09-29 2023-12-29", "2024-03-29 2024-06-28", 91},
		{
			"three days a week", "2024-01-01 2024-01-03 2024-01-05 2024-01-08 2024-01-10 2024-01-12 2024-01-15 2024-01-17 2024-01-19",
			"2024-01-22 2024-01-24 2024-01-26 2024-01-29", 3,
		},
		{"hours of one day", "2023-01-01T01:00:00Z 2023-01-01T02:00:00Z", "2023-01-01T03:00:00Z", 3600},
	} {
		t.Run(c.name, func(t *testing.T) {
			text := "date,y\n" + strings.ReplaceAll(c.past, " ", ",1\n") + ",1\n"
			rows, err := table.NewReader(strings.NewReader(text), "dates.csv", table.Options{})
			require.NoError(t, err)
			r, err := New(rows, Needs{Observed: []string{"y"}}, Options{})
			for err == nil {
				_, err = r.Next()
			}
			require.Equal(t, io.EOF, err)
			var row Row
			for k, want := range strings.Fields(c.future) {
				row = r.Future(k + 1)
				assert.Equal(t, want, row.Label)
			}
			assert.Equal(t, c.dt, row.DT)
		})
	}
}
