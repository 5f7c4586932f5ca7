package series_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// What a model may ask of the time.
var (
	stepwise = series.Needs{Model: "m", Observed: []string{"y"}}
	timed    = series.Needs{Model: "m", Observed: []string{"y"}, UsesTime: true}
	dated    = series.Needs{Model: "m", Observed: []string{"y"}, UsesTime: true, Dated: true}
	counter  = series.Needs{Model: "m", Observed: []string{"y"}, UsesTime: true, Counts: true}
)

// A reading is all that a table gave.
type reading struct {
	*series.Reader
	rows     []series.Row
	warnings string
}

func readText(text string, live bool, needs series.Needs, o series.Options) (got reading, _ error) {
	t, err := table.FromBytes([]byte(text), "f", table.Options{Live: live})
	if err != nil {
		return got, err
	}
	o.Warn = func(_, format string, args ...any) { got.warnings += fmt.Sprintf(format+"\n", args...) }
	for got.Reader, err = series.New(t, needs, o); err == nil || err == series.ErrNoRow; {
		var row series.Row
		if row, err = got.Next(); err == nil {
			got.rows = append(got.rows, row)
		}
	}
	if err == io.EOF {
		err = nil
	}
	return got, err
}

// readBothWays reads a file, and checks that a pipe gives the same rows or asks.
func readBothWays(t *testing.T, text string, needs series.Needs, o series.Options) (_ reading, pipeAsks bool) {
	t.Helper()
	file, err := readText(text, false, needs, o)
	require.NoError(t, err, text)
	pipe, err := readText(text, true, needs, o)
	if err != nil {
		require.ErrorIs(t, err, table.ErrAmbiguous, text)
		require.ErrorContains(t, err, " --", text)
	} else {
		require.Equal(t, file.steps(), pipe.steps(), text)
	}
	return file, err != nil
}

func (r reading) steps() (text string) {
	for _, row := range r.rows {
		text += fmt.Sprintln(row.Label, row.DT, row.Values)
	}
	return text
}

func (r reading) dts() string {
	var cells []string
	for _, row := range r.rows[1:] {
		cells = append(cells, fmt.Sprint(row.DT))
	}
	return strings.TrimSpace(strings.Join(cells, " ") + " " + r.Unit())
}

// timesTable turns "week: 1|2" into a table with that header, those times and a column y.
func timesTable(short string) string {
	name, times, _ := strings.Cut(short, ": ")
	text := name + ",y\n"
	for i, time := range strings.Split(times, "|") {
		text += fmt.Sprintf("%s,%d\n", time, i*7%5+1)
	}
	return text
}

func TestTimesAreReadAsTheyAreMeant(t *testing.T) {
	for short, want := range map[string]string{
		"week: 202151|202152|202201":                                           "1 1 weeks",
		"epiweek_end,week: a,202052|b,202053|c,202101":                         "1 1 weeks",
		"week: 201452|201453|201501":                                           "1 1 weeks",
		"week: 2014-W52|2014-W53|2015-W01|2015-W02":                            "7 7 7 days",
		"week: 2020-W52|2020-W53|2021-W01":                                     "7 7 days",
		"week: 2021-51|2021-52|2022-01":                                        "1 1 weeks",
		"epiweek: 2022-01|2022-02|2022-03":                                     "1 1 weeks",
		"t: 0.00|0.50|1.00|1.25|2.10":                                          "0.5 0.5 0.25 0.85",
		"month: 201911|201912|202001":                                          "1 1 months",
		"quarter: 20193|20194|20201":                                           "1 1 quarters",
		"date: 20210227.0|20210228.0|20210301.0":                               "1 1 days",
		"timestamp: 20210227235959|20210228000000":                             "1 seconds",
		"time: 202102272359|202102280000":                                      "60 seconds",
		"time: 00:59.5|01:00.0":                                                "0.5 seconds",
		"time: 23:59:59|24:00:00|25:00:00":                                     "1 3600 seconds",
		"time: 2024-05-01|2024-05-01 00:00:01|2024-05-01 00:00:02":             "1 1 seconds",
		"date,time: 20200101,23:00:00|20200102,23:30:00":                       "88200 seconds",
		"time,date: 23:00,2020-01-01|23:30,2020-01-02":                         "88200 seconds",
		"date,hour: 2020-01-01,22|2020-01-01,23|2020-01-02,0":                  "3600 3600 seconds",
		"year,month: 2019,11|2019,12|2020,1":                                   "1 1 months",
		"year,month,day: 2020,Feb,28|2020,Feb,29|2020,Mar,1":                   "1 1 days",
		"year,week: 2021,51|2021,52|2022,1":                                    "1 1 weeks",
		"date: 31-Dec-67|31-Dec-68|31-Dec-69":                                  "366 365 days",
		"time: 2016-12-31T23:59:59Z|2016-12-31T23:59:60Z|2017-01-01T00:00:01Z": "1 1 seconds",
		"t: 9.7|9.8|9.9|10.2":                                                  "0.1 0.1 0.3",
		"t: 1000000.01|1000000.02|1000000.09":                                  "0.01 0.07",
		"t: 0|100|400|900":                                                     "100 300 500",
		"t: 1.00|4.00|9.00":                                                    "3 5",
		"t: 1.4|1.5|2.0":                                                       "0.1 0.5",
		"t: 1058|1059|1060|1101":                                               "1 1 41",
		"year: 1900|1950|2000|2050":                                            "50 50 50",
	} {
		got, _ := readBothWays(t, timesTable(short), timed, series.Options{})
		assert.Equal(t, want, got.dts(), short)
	}
}

func TestDoubtsAboutTheTimeNameAFlagThatSettlesThem(t *testing.T) {
	for _, c := range []struct {
		short, flag string
		needs       series.Needs
		answer      series.Options
		want        string
	}{
		{"week: 202151|202152|202201", "--time-format yyyyww", dated, series.Options{TimeFormat: "yyyyww"}, "1 1 weeks"},
		{"t: 201911|201912|202001", "--time-format yyyymm", timed, series.Options{TimeFormat: "yyyymm"}, "1 1 months"},
		{"t: 201911|201912|202001", "--time-format number", timed, series.Options{TimeFormat: "number"}, "1 89"},
		{"t: 2019.11|2019.12|2020.01", "--time-format yyyy.mm", timed, series.Options{TimeFormat: "yyyy.mm"}, "1 1 months"},
		{"day: 2019364|2019365|2020001", "--time-format yyyyddd", timed, series.Options{TimeFormat: "yyyyddd"}, "1 1 days"},
		{"date: 210227|210228|210301", "--time-format yymmdd", timed, series.Options{TimeFormat: "yymmdd"}, "1 1 days"},
		{"time: 123458.00|123459.00|123500.00", "--time-format hhmmss", timed, series.Options{TimeFormat: "hhmmss"}, "1 1 seconds"},
		{"time: 95958|95959|100000", "--time-format hhmmss", timed, series.Options{TimeFormat: "hhmmss"}, "1 1 seconds"},
		{"time: 930|945|1000", "--time-format hhmm", timed, series.Options{TimeFormat: "hhmm"}, "900 900 seconds"},
		{"month: 2111|2112|2201", "--time-format yymm", timed, series.Options{TimeFormat: "yymm"}, "1 1 months"},
		{"time: 95800|95900|100000", "--time-format hhmmss", timed, series.Options{TimeFormat: "hhmmss"}, "60 60 seconds"},
		{"time: 9.30|9.45|10.00", "--time-format hh.mm", timed, series.Options{TimeFormat: "hh.mm"}, "900 900 seconds"},
		{"date,time: 2020-01-01,2330|2020-01-02,15", "--time time --time-format hhmm", timed, series.Options{Time: "time", TimeFormat: "hhmm"}, "2700 seconds"},
		{"time: 00:55|01:00|01:05", "--time-format mm:ss", timed, series.Options{TimeFormat: "mm:ss"}, "5 5 seconds"},
		{"time: 12:55|13:00|13:05", "--time-format hh:mm", timed, series.Options{TimeFormat: "hh:mm"}, "300 300 seconds"},
		{"elapsed: 0|0.2|0.4|0.6", "--time elapsed", timed, series.Options{Time: "elapsed"}, "0.2 0.2 0.2"},
		{"Zeit: 0.1|0.35|0.4|0.9|1.4", "--time Zeit", timed, series.Options{Time: "Zeit"}, "0.25 0.05 0.5 0.5"},
		{"Period: 5|4|3|2", "--time Period --reverse", stepwise, series.Options{Time: "Period", Reverse: true}, "1 1 1"},
		{"stock: 90|70|65|20|5", "--time none", stepwise, series.Options{Time: series.None}, "1 1 1 1"},
		{"time,date: 1950.01,1950-01-06|1950.03,1950-01-13|1950.05,1950-01-20", "time and date", timed, series.Options{Time: "date"}, "7 7 days"},
		{"time,date: 1,2020-01-06|2,2020-01-13|3,2020-01-20", "time and date", timed, series.Options{Time: "time"}, "1 1"},
	} {
		text := timesTable(c.short)
		for _, live := range []bool{false, true} {
			_, err := readText(text, live, c.needs, series.Options{Skip: true})
			assert.ErrorIs(t, err, table.ErrAmbiguous, "%s, live %v", c.short, live)
			assert.ErrorContains(t, err, c.flag, "%s, live %v", c.short, live)
		}
		got, pipeAsks := readBothWays(t, text, c.needs, c.answer)
		assert.Equal(t, c.want, got.dts(), c.short)
		assert.False(t, pipeAsks, c.short)
	}
}

func TestAnUnusedColumnThatChangesNothingGetsAtMostAWarning(t *testing.T) {
	got, _ := readBothWays(t, timesTable("n: 1|2|3|4|5"), timed, series.Options{})
	assert.Contains(t, got.warnings, "column n runs steadily")
	got, _ = readBothWays(t, timesTable("speed: 3|1|4|1|5|9|2"), timed, series.Options{})
	assert.Empty(t, got.warnings)
}

func TestALongUnitSettlesATimeOfDayButNotAStopwatch(t *testing.T) {
	got, _ := readBothWays(t, timesTable("time: 10:00|10:02"), timed, series.Options{TimeUnit: "minutes"})
	assert.Equal(t, "2 minutes", got.dts())
	_, err := readText(timesTable("time: 00:00|00:30"), false, timed, series.Options{TimeUnit: "minutes"})
	assert.ErrorContains(t, err, "--time-format mm:ss")
}

func TestAPipeThatMeetsAClockLateAsks(t *testing.T) {
	got, pipeAsks := readBothWays(t, timesTable("time: 2024-05-01|2024-05-02|2024-05-02 12:00"), timed, series.Options{})
	assert.Equal(t, "86400 43200 seconds", got.dts())
	assert.True(t, pipeAsks)
}

func TestOneLateRowIsNotAReversedTable(t *testing.T) {
	for _, short := range []string{"t: 5|4|6|7|8", "t: 4|6|5|7|8"} {
		got, pipeAsks := readBothWays(t, timesTable(short), timed, series.Options{Skip: true})
		assert.Equal(t, 1, got.State().Skipped, short)
		assert.False(t, pipeAsks, short)
	}
	_, err := readText(timesTable("time: 23:59:58|23:59:59|00:00:00|00:00:01"), false, timed, series.Options{})
	assert.ErrorContains(t, err, "passes midnight")
}

func TestDTIsFreeOfRounding(t *testing.T) {
	for format, step := range map[string]float64{"%.1f": 0.1, "%.3f": 0.025, "%.15g": 1.0 / 12, "%v": 1.0 / 7} {
		text := "t,y\n"
		for i := range 300 {
			text += fmt.Sprintf(format+",1\n", 1950+float64(i)*step)
		}
		got, _ := readBothWays(t, text, timed, series.Options{})
		for _, row := range got.rows[1:] {
			require.Equal(t, step, row.DT, row.Label)
		}
	}
	got, _ := readBothWays(t, timesTable(fmt.Sprint("t: 0|", math.Pi)), timed, series.Options{})
	assert.InDelta(t, math.Pi, got.rows[1].DT, 1e-14)
}

func TestForecastTimesAreSpeltLikeTheInput(t *testing.T) {
	for short, want := range map[string]string{
		"time: 2020-01-01 22:00:00|2020-01-01 23:00:00":                     "2020-01-02 00:00:00|2020-01-02 01:00:00",
		"time: 2020-01-01T10:00+05:30|2020-01-01T11:00+05:30":               "2020-01-01T12:00+05:30|2020-01-01T13:00+05:30",
		"time: 1/31/2020 10:30 AM|1/31/2020 11:30 AM":                       "1/31/2020 12:30 PM|1/31/2020 1:30 PM",
		"time: 2020-01-01 10:00:00.250|2020-01-01 10:00:00.750":             "2020-01-01 10:00:01.250|2020-01-01 10:00:01.750",
		"date: 29.01.2020|30.01.2020":                                       "31.01.2020|01.02.2020",
		"date: 30-JAN-20|31-JAN-20":                                         "01-FEB-20|02-FEB-20",
		"date: March 2020|April 2020":                                       "May 2020|June 2020",
		"date: 20200130|20200131":                                           "20200201|20200202",
		"date,time: 2020-01-31,22:00|2020-01-31,23:00":                      "2020-02-01 00:00|2020-02-01 01:00",
		"week: 202150|202151":                                               "202152|202201",
		"week: 2021-W50|2021-W51":                                           "2021-W52|2022-W01",
		"time: 09:59:58|09:59:59":                                           "10:00:00|10:00:01",
		"time: 09:50|09:55":                                                 "10:00|10:05",
		"t: 0.10|0.20":                                                      "0.30|0.40",
		"date: 2024-01-05|2024-01-08|2024-01-09|2024-01-10|2024-01-11":      "2024-01-12|2024-01-15",
		"date: 45296|45299|45300|45301|45302|45303|45306|45307|45308|45309": "45310|45313",
	} {
		got, err := readText(timesTable(short), false, stepwise, series.Options{})
		require.NoError(t, err, short)
		assert.Equal(t, want, got.Future(1).Label+"|"+got.Future(2).Label, short)
	}
}

func TestAStoredRunKeepsTheTimesThatItHad(t *testing.T) {
	for short, want := range map[string]string{
		"month: 201911|201912|202001":                    "1 89",
		"time: 00:00|00:05":                              "300 seconds",
		"elapsed: 0|0.2|0.4|0.6":                         "1 1 1",
		"date,time: 20200101,23:00:00|20200102,23:30:00": "1800 seconds",
	} {
		got, err := readText(timesTable(short), false, timed, series.Options{Version1: true})
		require.NoError(t, err, short)
		assert.Equal(t, want, got.dts(), short)
	}
}

func TestPlainUnevenTimesAreAskedNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for _, format := range []string{"%.0f", "%.1f", "%.2f"} {
		for _, scale := range []float64{0.3, 2, 20} {
			text, now := "t,y\n", 0.0
			for range 200 {
				now += scale * r.ExpFloat64()
				text += fmt.Sprintf(format+",1\n", now)
			}
			_, pipeAsks := readBothWays(t, text, timed, series.Options{})
			assert.False(t, pipeAsks, "%s, %v", format, scale)
		}
	}
}

func TestPeriodsAsSpreadsheetsSpellThem(t *testing.T) {
	for want, text := range map[string]string{
		"Nov-19 Dec-19 Jan-20 Feb-20 Mar-20 Apr-20":       "Month,y\nNov-19,1\nDec-19,2\nJan-20,3\nMar-20,4\n",
		"19-Nov 19-Dec 20-Jan 20-Feb 20-Mar 20-Apr":       "when,y\n19-Nov,1\n19-Dec,2\n20-Jan,3\n20-Mar,4\n",
		"Q3 2019 Q4 2019 Q1 2020 Q2 2020 Q3 2020 Q4 2020": "Quarter,y\nQ3 2019,1\nQ4 2019,2\nQ1 2020,3\nQ3 2020,4\n",
		"2009-10 2010-11 2011-12 2012-13 2013-14 2014-15": "year,y\n2009-10,1\n2010-11,2\n2011-12,3\n2013-14,4\n",
		"2001/02 2002/03 2003/04 2004/05 2005/06 2006/07": "season,y\n2001/02,1\n2002/03,2\n2003/04,3\n2005/06,4\n",
	} {
		got, err := readText(text, false, stepwise, series.Options{})
		require.NoError(t, err, text)
		var labels []string
		for _, row := range append(got.rows, got.Future(1)) {
			labels = append(labels, row.Label)
		}
		assert.Equal(t, want, strings.Join(labels, " "))
	}
	for _, text := range []string{"Month,y\nJan-01,1\nJan-02,2\nJan-03,3\n", "Month,y\nspring,1\nsummer,2\n"} {
		got, err := readText(text, false, stepwise, series.Options{})
		require.NoError(t, err)
		assert.Contains(t, got.warnings, "not times that kish can read", text)
	}
	got, err := readText("month,y\n2001-02,1\n2001-03,2\n2001-04,3\n", false, timed, series.Options{})
	require.NoError(t, err)
	assert.Equal(t, 28.0, got.rows[1].DT, "these are months")
}

func TestAnEmptyRowNeedsNoInputsUnlessTheStepReadsThem(t *testing.T) {
	needs := series.Needs{Model: "m", Observed: []string{"y"}, Inputs: []string{"x"}}
	for _, text := range []string{"t,x,y\n1,5,1\n2,,\n3,6,2\n4,7,3\n", "x,y\n5,1\n,\n6,2\n7,3\n"} {
		needs.Driven = false
		got, err := readText(text, false, needs, series.Options{})
		require.NoError(t, err)
		assert.Equal(t, "[NaN 5]", fmt.Sprint(got.rows[1].Values))
		needs.Driven = true
		_, err = readText(text, false, needs, series.Options{})
		assert.ErrorContains(t, err, "line 3")
	}
	_, err := readText("t,x,y\n1,5,1\n2,,4\n", false, series.Needs{Model: "m", Observed: needs.Observed, Inputs: needs.Inputs}, series.Options{})
	assert.ErrorContains(t, err, "the input is missing")
}
