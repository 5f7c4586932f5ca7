package track

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// MaxRows is how many rows a [Log] holds, or adds for [Settings.Every].
const MaxRows = 10_000_000

// A Log is a table of positions.
type Log struct {
	// These name the columns that were chosen. By and Accuracy may be empty.
	Time, X, Y, Accuracy, By string
	Degrees                  bool // X and Y are longitude and latitude

	table        *table.Reader
	records      *series.Records
	options      series.Options
	detections   bool
	trueX, trueY int // in series.Row.Truth, or -1
	rows         int
}

// An entry is a line of the log. Its coordinates are the table's own until they are projected.
type entry struct {
	Fix
	trueX, trueY float64
	label        string
	line         int
}

// Open chooses the columns of a log of one vehicle or a fleet. A column of identifiers splits the
// fleet, unless o.By says otherwise. Rows may be out of order.
func Open(t *table.Reader, o series.Options) (*Log, error) { return open(t, o, false) }

// OpenDetections is like [Open] for unlabelled detections. The rows of one time are a scan.
func OpenDetections(t *table.Reader, o series.Options) (*Log, error) {
	o.By = series.None
	return open(t, o, true)
}

func open(t *table.Reader, o series.Options, detections bool) (l *Log, err error) {
	if o.Warn == nil {
		o.Warn = func(string, string, ...any) {}
	}
	needs := series.Needs{
		Model: "a track", Observed: []string{"x", "y"}, Aliases: aliasesIn(t), UsesTime: true,
		Optional: gps.AccuracyNames(), Spelling: gps.ParseDegrees,
	}
	if o.By == "" {
		if o.By, err = findIdentifier(t, needs, o); err != nil {
			return nil, err
		}
	}
	l = &Log{table: t, options: o, detections: detections}
	if l.records, err = series.NewRecords(t, needs, o); err != nil {
		return nil, err
	}
	shape := l.records.Shape()
	l.Time, l.X, l.Y, l.Accuracy = shape.TimeName(), shape.Columns()[0], shape.Columns()[1], shape.OptionalColumn()
	l.By = shape.By()
	l.Degrees = gps.IsLongitude(l.X) && gps.IsLatitude(l.Y)
	l.trueX, l.trueY = shape.Truth("x"), shape.Truth("y")
	switch {
	case l.Degrees:
		l.trueX, l.trueY = max(shape.Truth(l.X), shape.Truth("lon")), max(shape.Truth(l.Y), shape.Truth("lat"))
	case slices.ContainsFunc(shape.Columns(), isDegrees):
		return nil, fmt.Errorf("%s: the columns %s and %s are not a longitude and a latitude; give --column x=LONGITUDE --column y=LATITUDE, or two columns of metres", t.Name(), l.X, l.Y)
	}
	if !shape.HasTime() && detections {
		return nil, fmt.Errorf("%s has no time column to tell the scans apart; give --time COLUMN", t.Name())
	} else if !shape.HasTime() {
		o.Warn("untimed", "%s has no times, so its rows are taken as a second apart, and the speeds are per row", t.Name())
	}
	return l, nil
}

func isDegrees(name string) bool { return gps.IsLatitude(name) || gps.IsLongitude(name) }

// aliasesIn adds the one column, if there is just one, whose name says that it is a latitude or a longitude.
func aliasesIn(t *table.Reader) map[string][]string {
	aliases := gps.Aliases()
	for axis, is := range map[string]func(string) bool{"x": gps.IsLongitude, "y": gps.IsLatitude} {
		var names []string
		for _, c := range t.Columns() {
			if is(c.Name) && !strings.HasPrefix(table.Fold(c.Name), "true") {
				names = append(names, c.Name)
			}
		}
		if len(names) == 1 {
			aliases[axis] = append(aliases[axis], names[0])
		}
	}
	return aliases
}

// next returns the next usable line and whose it is, or io.EOF.
func (l *Log) next() (string, entry, error) {
	for {
		r, err := l.records.Next()
		if err != nil {
			return "", entry{}, err
		}
		e := entry{Fix{r.Time, r.Values[0], r.Values[1], r.Optional}, math.NaN(), math.NaN(), r.Label, r.Line}
		if l.trueX >= 0 && l.trueY >= 0 {
			e.trueX, e.trueY = r.Truth[l.trueX], r.Truth[l.trueY]
		}
		if e.Time *= l.secondsPerUnit(); !l.records.Shape().HasTime() {
			e.Time, e.label = float64(l.rows), fmt.Sprint(l.rows)
		}
		switch err = cmp.Or(r.Err, l.vet(r.Key, &e)); {
		case err == nil:
			l.rows++
			return r.Key, e, nil
		case errors.Is(err, series.ErrNoRow):
			l.options.Warn("no time", "left out: %s, line %d has no time", l.table.Name(), r.Line)
		case l.options.Skip:
			l.options.Warn("skipped", "left out: %v", err)
		default:
			return "", entry{}, fmt.Errorf("%w; --on-error skip leaves such rows out", err)
		}
	}
}

func (l *Log) secondsPerUnit() float64 { return series.Seconds(l.records.Shape().Unit()) }

func (l *Log) vet(key string, e *entry) error {
	switch {
	case l.By != "" && key == "":
		return l.table.Errorf(-1, "column %s is empty, so the row belongs to no track; fill it in, or give --by none", l.By)
	case l.Degrees && (e.X == 0 && e.Y == 0 || e.X == 181 || e.Y == 91): // Receivers and AIS write these for no fix.
		e.X = math.NaN()
	case l.Degrees && (math.Abs(e.Y) > 90 || math.Abs(e.X) > 360):
		return l.table.Errorf(-1, "%v, %v is not a latitude and a longitude; give decimal degrees, such as 48.1173 (not 4807.038 or 481173000)", e.Y, e.X)
	case math.Abs(e.X) > 1e10 || math.Abs(e.Y) > 1e10 || math.Abs(e.Time) > 1e14 || e.Accuracy > 1e10:
		return l.table.Errorf(-1, "a number is too large for metres and seconds")
	}
	if !e.present() {
		e.X, e.Y = math.NaN(), math.NaN()
	}
	return nil
}

// A vehicle is the lines of one identifier.
type vehicle struct {
	name    string
	entries []entry
}

// all reads the whole log, and sorts each vehicle's lines by time.
func (l *Log) all() (fleet []*vehicle, _ error) {
	byName := map[string]*vehicle{}
	for {
		key, e, err := l.next()
		switch {
		case err == io.EOF:
			for _, v := range fleet {
				v.entries = l.withoutStrays(v.entries)
				sortByTime(v.entries)
			}
			l.warnOfDegrees(fleet)
			return fleet, l.checkUnit(fleet)
		case err != nil:
			return nil, err
		case l.rows > MaxRows:
			return nil, fmt.Errorf("%s has more rows than the limit of %s; split it, or pipe it in to be filtered", l.table.Name(), words.Count(MaxRows))
		case byName[key] == nil && len(fleet) == series.MaxSeries:
			return nil, l.tooMany()
		case byName[key] == nil:
			byName[key] = &vehicle{name: key}
			fleet = append(fleet, byName[key])
		}
		byName[key].entries = append(byName[key].entries, e)
	}
}

func (l *Log) tooMany() error {
	return fmt.Errorf("%s: column %s names more tracks than the limit of %s; give --by another column, or none", l.table.Name(), l.By, words.Count(series.MaxSeries))
}

// checkUnit asks about bare numbers that are unlikely to be seconds.
func (l *Log) checkUnit(fleet []*vehicle) error {
	var gaps []float64
	for _, v := range fleet[:min(len(fleet), 100)] {
		for i := 1; i < min(len(v.entries), 100); i++ {
			gaps = append(gaps, v.entries[i].Time-v.entries[i-1].Time)
		}
	}
	if !l.Degrees || len(gaps) == 0 {
		return nil
	}
	return l.records.Shape().CheckSeconds(median(gaps))
}
