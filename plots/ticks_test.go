package plots

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func tickLabels(t *testing.T, a Axis) string {
	s, err := a.covering(nil, 0)
	require.NoError(t, err)
	var labels []string
	for _, tick := range s.ticks(4) {
		labels = append(labels, tick.label)
	}
	return strings.Join(labels, "|")
}

func TestNumberTicks(t *testing.T) {
	for want, axis := range map[string]Axis{
		"0|0.1|0.2|0.3":                    {Max: 0.3},
		"-5|0|5":                           {Min: -7, Max: 9},
		"1900|1950":                        {Min: 1871, Max: 1970},
		"0|5e6|1.0e7":                      {Max: 1.2e7},
		"0|1e-6|2e-6|3e-6":                 {Max: 3e-6},
		"1000000000|1000000001|1000000002": {Min: 1e9, Max: 1e9 + 2.5},
		"0%|50%|100%":                      {Max: 1, Percent: true},
		"0.01%|0.1%|1%|10%|100%":           {Min: 1e-4, Max: 1, Percent: true, Log: true},
		"2|5|10|20":                        {Min: 2, Max: 30, Log: true},
		"1|1000|1e6|1e9":                   {Min: 1, Max: 1e10, Log: true},
		"a|b":                              {Names: []string{"a", "b"}},
	} {
		assert.Equal(t, want, tickLabels(t, axis))
	}
}

func TestDateTicks(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	for _, c := range []struct{ from, to, want string }{
		{"1871-01-01 00:00:00", "1970-01-01 00:00:00", "1900|1950"},
		{"1991-07-01 00:00:00", "1998-08-14 00:00:00", "1992|1994|1996|1998"},
		{"2023-11-15 00:00:00", "2024-08-01 00:00:00", "Jan 2024|Apr 2024|Jul 2024"},
		{"2024-02-27 12:00:00", "2024-03-01 12:00:00", "2024-02-28|2024-02-29|2024-03-01"},
		{"2024-05-01 21:10:00", "2024-05-02 01:00:00", "2024-05-01 22:00|23:00|2024-05-02 00:00|01:00"},
		{"2024-03-31 00:00:00", "2024-03-31 04:00:00", "2024-03-31 00:00|01:00|03:00|04:00"}, // The clocks go forward.
		{"2024-05-01 09:00:01", "2024-05-01 09:00:31", "2024-05-01 09:00:10|09:00:20|09:00:30"},
		{"2024-05-01 09:00:01", "2024-05-01 09:00:02", "2024-05-01 09:00:01.000|09:00:01.500|09:00:02.000"},
	} {
		unix := func(s string) float64 {
			at, err := time.ParseInLocation(time.DateTime, s, berlin)
			require.NoError(t, err)
			return float64(at.Unix())
		}
		assert.Equal(t, c.want, tickLabels(t, Axis{Min: unix(c.from), Max: unix(c.to), Dates: true, Location: berlin}))
	}
}

func TestLongLabelsDoNotTouch(t *testing.T) {
	s, err := Axis{Min: 1e9, Max: 1e9 + 4}.covering(nil, 0)
	require.NoError(t, err)
	const length = 150
	ticks := s.horizontalTicks(length)
	require.Greater(t, len(ticks), 1)
	assert.Greater(t, length*(s.fraction(ticks[1].value)-s.fraction(ticks[0].value)), float64(textWidth(ticks[0].label, smallSize)))
}
