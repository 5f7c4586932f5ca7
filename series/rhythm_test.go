package series_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// regularTimes give the label of row i.
var regularTimes = func() map[string]func(i int) string {
	monday := time.Date(2019, 12, 2, 0, 0, 0, 0, time.UTC)
	return map[string]func(int) string{
		"t":              func(i int) string { return fmt.Sprint(i + 1) },
		"t (tenths)":     func(i int) string { return fmt.Sprintf("%.1f", float64(i)/10) },
		"date":           func(i int) string { return monday.AddDate(0, 0, i).Format(time.DateOnly) },
		"date (weekly)":  func(i int) string { return monday.AddDate(0, 0, 7*i).Format("02.01.2006") },
		"date (trading)": func(i int) string { return monday.AddDate(0, 0, i/5*7+i%5).Format(time.DateOnly) },
		"date (monthly)": func(i int) string {
			return time.Date(2019, time.Month(i+2), 0, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		},
		"time":  func(i int) string { return monday.Add(time.Duration(i) * time.Hour).Format(time.DateTime) },
		"month": func(i int) string { return monday.AddDate(0, i, 0).Format("200601") },
		"week": func(i int) string {
			year, week := monday.AddDate(0, 0, 7*i).ISOWeek()
			return fmt.Sprint(100*year + week)
		},
	}
}()

// withGaps returns a regular table in which some rows are absent, and one in which those are empty.
func withGaps(name string, rows int, r *rand.Rand) (absent, empty string) {
	absent, empty = name+",y\n", name+",y\n"
	for i := range rows {
		label := regularTimes[name](i)
		if line := fmt.Sprintf("%s,%d\n", label, r.IntN(50)); i == 0 || i == rows-1 || r.IntN(8) > 0 {
			absent, empty = absent+line, empty+line
		} else {
			empty += label + ",\n"
		}
	}
	return absent, empty
}

func TestAbsentRowsEqualEmptyOnes(t *testing.T) {
	for name := range regularTimes {
		r, answered := rand.New(rand.NewPCG(1, 2)), 0
		const tables = 12
		for i := range tables {
			absent, empty := withGaps(name, 30+12*i, r)
			needs := []series.Needs{stepwise, counter}[i%2]
			want, _ := readBothWays(t, empty, needs, series.Options{})
			got, pipeAsks := readBothWays(t, absent, needs, series.Options{})
			require.Equal(t, want.steps(), got.steps(), absent)
			require.Equal(t, strings.Count(empty, ",\n"), got.State().Absent)
			require.Empty(t, want.warnings)
			require.False(t, got.Uneven())
			if !pipeAsks {
				answered++
			}
		}
		assert.Greater(t, answered, tables/2, name)
	}
}

func TestRowsAreNotMadeUp(t *testing.T) {
	for _, c := range []struct {
		why, short string
		needs      series.Needs
		options    series.Options
	}{
		{"the model crosses any gap", "t: 1|2|3|7|8", timed, series.Options{}},
		{"the user says so", "t: 1|2|3|7|8", stepwise, series.Options{Interval: series.None}},
		{"there is no common step", "t: 0|1.3|1.9|4.7|5.5|9.9", stepwise, series.Options{}},
		{"the clock jitters", "t: 0|1.02|1.99|3.01|3.97|5", stepwise, series.Options{}},
		{"clocks change", "time: 2024-03-29T00:00+01:00|2024-03-30T00:00+01:00|2024-03-31T00:00+01:00|2024-04-01T00:00+02:00", stepwise, series.Options{}},
		{"numbered weekdays", "date: 45295|45296|45299|45300|45301|45302|45303|45306", stepwise, series.Options{}},
		{"Sunday to Thursday", "date: 2024-01-04|2024-01-07|2024-01-08|2024-01-09|2024-01-10|2024-01-11|2024-01-14", stepwise, series.Options{}},
		{"a market's holiday", "date: 2024-03-26|2024-03-27|2024-03-28|2024-04-02|2024-04-03", stepwise, series.Options{Returns: true}},
	} {
		got, _ := readBothWays(t, timesTable(c.short), c.needs, c.options)
		assert.Zero(t, got.State().Absent, c.why)
	}
}

func TestAGivenIntervalSettlesAPipe(t *testing.T) {
	text := timesTable("t: 0|2|3|4|5")
	want, pipeAsks := readBothWays(t, text, stepwise, series.Options{})
	require.True(t, pipeAsks)
	got, pipeAsks := readBothWays(t, text, stepwise, series.Options{Interval: "1"})
	assert.False(t, pipeAsks)
	assert.Equal(t, "1 1 1 1 1", got.dts())
	assert.Equal(t, want.steps(), got.steps())
}

func TestAMistypedTimeIsNoEndlessGap(t *testing.T) {
	_, err := readText(timesTable("t: 1|2|3|4|500000"), false, stepwise, series.Options{})
	assert.ErrorIs(t, err, table.ErrAmbiguous)
	assert.ErrorContains(t, err, "line 6: t 500000 is")
}

func TestAnAbsentRowHasNoInputs(t *testing.T) {
	driven := series.Needs{Model: "m", Observed: []string{"y"}, Inputs: []string{"u"}, Driven: true}
	_, err := readText(timesTable("t,u: 1,5|2,6|3,5|5,8"), false, driven, series.Options{})
	assert.ErrorContains(t, err, "no row for t 4")
}

// The run may stop at any row, even in a gap.
func TestAResumedSeriesFillsTheSameRows(t *testing.T) {
	for name := range regularTimes {
		text, _ := withGaps(name, 130, rand.New(rand.NewPCG(3, 4)))
		whole, err := readText(text, false, stepwise, series.Options{})
		require.NoError(t, err)
		var got reading
		var saved []byte
		for stopAfter := 1; err != io.EOF; stopAfter = stopAfter%7 + 1 {
			rows, _ := table.FromBytes([]byte(text), "f", table.Options{Growing: true})
			r, newErr := series.New(rows, stepwise, series.Options{})
			require.NoError(t, newErr)
			if saved != nil {
				var state series.State
				require.NoError(t, json.Unmarshal(saved, &state))
				require.NoError(t, r.Resume(state))
			}
			for i := 0; i < stopAfter && err != io.EOF; i++ {
				var row series.Row
				if row, err = r.Next(); err != io.EOF {
					require.NoError(t, err, name)
					got.rows = append(got.rows, row)
				}
			}
			saved, _ = json.Marshal(r.State())
		}
		assert.Equal(t, whole.steps(), got.steps(), name)
	}
}
