package catalog

import (
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// covariates are read when the first series is known, since their times count in its unit.
type covariates struct {
	File
	once  sync.Once
	byKey map[string]knots // with the key "" if all series share them
	dated bool
	err   error
}

// knots are the lines of one series' covariates, as lang.Row has them.
type knots struct {
	width   int
	numbers []float64
}

func (k knots) lines() int            { return len(k.numbers) / max(k.width, 1) }
func (k knots) time(line int) float64 { return k.numbers[line*k.width] }

// linesTo counts the lines up to the first that is at or after a time.
func (k knots) linesTo(time float64) int {
	return min(sort.Search(k.lines(), func(line int) bool { return k.time(line) >= time })+1, k.lines())
}

// A Prefix stands for the lines of the covariates that a series has used. A table may grow after them.
type Prefix struct {
	Lines int    `json:"lines"`
	Sum   string `json:"sum"`
}

func (k knots) prefix(lines int) Prefix {
	if lines = min(lines, k.lines()); lines <= 0 {
		return Prefix{}
	}
	return Prefix{lines, checksum(k.numbers[:lines*k.width])}
}

// Remembered returns the Track to give to a later run.
func (s *Series) Remembered() Track {
	track := s.Track
	track.Covariates = s.knots.prefix(track.Covariates.Lines)
	return track
}

func (s *Series) findCovariates() (err error) {
	if s.knots, err = s.knotsOf(s.Rows, s.options); err != nil || s.knots.lines() == 0 {
		return err
	}
	name, last := s.covariates.Name, s.knots.time(s.knots.lines()-1)
	switch used := s.Track.Covariates; {
	case used != s.knots.prefix(used.Lines):
		return fmt.Errorf("the first %d rows of %s are not the covariates that the checkpoint was made with; put them back, or start again", used.Lines, name)
	case !s.resumed && len(s.head) > 0 && s.head[0].Time > last && s.knots.lines() > 1:
		return fmt.Errorf("%s ends at time %.10g, before %s begins, at %.10g; give both the same kind of time", name, last, s.Rows.Name(), s.head[0].Time)
	}
	return nil
}

// knotsOf returns the covariates of a series, whose rows are nil if there is no table of them.
func (m *Model) knotsOf(rows *series.Reader, o series.Options) (knots, error) {
	c, names := m.covariates, m.Text.Covariates()
	if len(names) == 0 {
		return knots{}, nil
	} else if c == nil {
		return knots{}, usage.Errorf("%s reads the covariates %s; give a table of them, with its own times, as --covariates FILE", m.Name, strings.Join(names, ", "))
	}
	c.once.Do(func() { c.err = c.read(func(t *table.Reader) error { return c.load(m, t, rows, o) }) })
	own, ok := c.byKey[""]
	if c.err != nil || rows == nil {
		return own, c.err
	} else if !ok {
		own, ok = c.byKey[rows.Key()]
	}
	switch {
	case !rows.HasTime():
		return own, fmt.Errorf("%s has no time column, by which to find its covariates; name one with --time", rows.Table().Name())
	case rows.HasDates() != c.dated:
		return own, fmt.Errorf("only one of %s and %s has dates for its times; give both dates, or both numbers", rows.Table().Name(), c.Name)
	case !ok:
		return own, fmt.Errorf("%s has no rows for %s %.40s", c.Name, rows.By(), rows.Key())
	}
	return own, nil
}

func (c *covariates) load(m *Model, t *table.Reader, rows *series.Reader, given series.Options) error {
	names := m.Text.Covariates()
	o := series.Options{Columns: map[string]string{}, TimeUnit: given.TimeUnit, TimeFormat: given.TimeFormat, Interval: series.None, Warn: given.Warn}
	for name, column := range given.Columns {
		if slices.Contains(names, name) {
			o.Columns[name] = column
		}
	}
	if rows != nil {
		if o.TimeUnit = rows.Unit(); t.Find(rows.TimeName()) >= 0 {
			o.Time = rows.TimeName()
		}
		if keys, _ := series.Keys(t, given.By); keys != nil {
			o.By = given.By
		}
	}
	panel, err := series.Split(t, series.Needs{Model: m.Name, Observed: names, Aliases: m.otherNames(), UsesTime: true, Dated: true}, o)
	for err == nil {
		_, err = panel.Next()
	}
	if err != io.EOF {
		return err
	}
	c.byKey = map[string]knots{}
	for _, own := range panel.Series() {
		if c.dated = own.HasDates(); !own.HasTime() {
			return fmt.Errorf("%s has no time column, and covariates need one; call it time", c.Name)
		}
		lines, err := own.Peek(math.MaxInt)
		if err != nil {
			return err
		}
		k := knots{width: 1 + len(names)}
		for _, line := range withoutGaps(lines, len(names)) {
			k.numbers = append(append(k.numbers, line.Time), line.Values...)
		}
		if c.byKey[own.Key()] = k; k.lines() == 0 {
			return fmt.Errorf("%s has no time at which all of %s are known", own.Name(), strings.Join(names, ", "))
		}
	}
	return nil
}

// withoutGaps fills each empty cell from those above and below it, and drops the lines at the ends where it cannot.
func withoutGaps(lines []series.Row, columns int) []series.Row {
	for k := range columns {
		known := -1
		for i, line := range lines {
			if math.IsNaN(line.Values[k]) {
				continue
			}
			for gap := known + 1; gap < i && known >= 0; gap++ {
				from := lines[known]
				lines[gap].Values[k] = from.Values[k] + float64((lines[gap].Time-from.Time)/(line.Time-from.Time)*(line.Values[k]-from.Values[k]))
			}
			known = i
		}
	}
	return slices.DeleteFunc(lines, func(line series.Row) bool { return slices.ContainsFunc(line.Values, math.IsNaN) })
}

// linesFor counts those on which the values up to a time depend.
func (k knots) linesFor(time float64) int {
	end := k.linesTo(time)
	for end < k.lines() && k.time(end) == time { // Two lines of one time are a jump.
		end++
	}
	return end
}

// cover gives a row the lines that its move needs. It reports whether the row is past them all.
func (k knots) cover(row *series.Row) (past bool) {
	if k.lines() == 0 {
		return false
	}
	first, end := 0, k.linesFor(row.Time) // A first row's move may start at any time before it.
	if row.DT > 0 {
		first = max(k.linesTo(row.Time-row.DT)-2, 0)
	}
	row.Covariates = k.numbers[first*k.width : end*k.width]
	return row.Time-k.time(end-1) > 1e-6*row.DT
}

const pastCovariates = "%s ends at time %.10g, so later rows keep its last values; add rows to it for others"

func (s *Series) cover(row *series.Row) {
	if s.knots.cover(row) && !s.pastKnots {
		s.pastKnots = true
		s.warn("covariates end", pastCovariates, s.covariates.Name, s.knots.time(s.knots.lines()-1))
	}
}

// Cover returns a function that gives covariates to the rows of a simulation, which are those
// of a reader or, if that is nil, made up. It also returns the time at which they begin, or 0.
func (m *Model) Cover(rows *series.Reader, o series.Options) (cover func(*series.Row), first float64, _ error) {
	k, err := m.knotsOf(rows, o)
	if k.lines() > 0 {
		first = k.time(0)
	}
	warned := o.Warn == nil
	return func(row *series.Row) {
		if k.cover(row) && !warned {
			warned = true
			o.Warn("covariates end", pastCovariates, m.covariates.Name, k.time(k.lines()-1))
		}
	}, first, err
}
