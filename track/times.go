package track

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
)

// sortByTime keeps rows of one time in the order in which they were made.
func sortByTime(entries []entry) {
	rises := 0
	for i := 1; i < len(entries); i++ {
		rises += cmp.Compare(entries[i].Time, entries[i-1].Time)
	}
	if rises < 0 {
		slices.Reverse(entries)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.Time, b.Time) })
}

// spreadSeconds restores times that were cut to whole seconds or minutes, by spreading the rows of
// each evenly over it. It reports whether they seemed to be: a tenth of them share a time with
// another place.
func spreadSeconds(entries []entry) bool {
	var runs [][]entry
	var lengths []float64
	start, shared, tick := 0, 0, 60.0
	for i, e := range entries {
		if e.Time != math.Floor(e.Time) {
			return false
		} else if math.Mod(e.Time, 60) != 0 {
			tick = 1
		}
		if i > start && (e.X != entries[i-1].X || e.Y != entries[i-1].Y) && e.present() {
			shared++
		}
		if i == len(entries)-1 || entries[i+1].Time != e.Time {
			runs, lengths, start = append(runs, entries[start:i+1]), append(lengths, float64(i+1-start)), i+1
		}
	}
	follows := func(k int) bool { return k > 0 && k < len(runs) && runs[k][0].Time-runs[k-1][0].Time == tick }
	adjacent, count := make([]bool, len(runs)+1), 0
	for k := range adjacent {
		if adjacent[k] = follows(k); adjacent[k] {
			count++
		}
	}
	if 10*shared < len(entries) || 2*count < len(runs) {
		return false
	}
	rate := median(lengths)
	for k, run := range runs {
		n, skipped := float64(len(run)), 0.0
		if !adjacent[k] && adjacent[k+1] { // The log starts, or starts again, within this second.
			n, skipped = max(n, rate), max(0, rate-n)
		} else if !adjacent[k+1] {
			n = max(n, rate)
		}
		for i := range run {
			run[i].Time += tick * (skipped + float64(i)) / n
		}
	}
	return true
}

// A ticker is spreadSeconds for rows as they come, which goes by how many the second before had.
type ticker struct {
	second      float64
	count, rate float64
	x, y        float64
}

func (t *ticker) spread(f *Fix) {
	switch {
	case f.Time != t.second || t.count == 0:
		if f.Time == t.second+1 && f.Time == math.Floor(f.Time) {
			t.rate = t.count
		}
		t.second, t.count = f.Time, 1
	case t.rate > 1 || f.X != t.x || f.Y != t.y:
		f.Time += min(t.count/max(t.rate, 1), 1) * min(1, max(t.rate-1, 0))
		t.count++
	}
	t.x, t.y = f.X, f.Y
}

// grid returns rows without a fix at the multiples of every, after one time and up to another.
// Their line is 0.
func (l *Log) grid(after, until, every float64) (rows []entry, _ error) {
	if (until-after)/every > MaxRows || math.Abs(until)/every > 1e14 {
		return nil, gridError()
	}
	nan := math.NaN()
	for k := math.Floor(after / every); ; k++ {
		if at := math.Round(k*every*1e6) / 1e6; at > until {
			return rows, nil
		} else if at > after {
			rows = append(rows, entry{Fix: Fix{Time: at, X: nan, Y: nan}, trueX: nan, trueY: nan, label: l.label(at)})
		}
	}
}

func gridError() error {
	return usage.Mark(fmt.Errorf("--every would make more rows than the limit of %s; give a longer time", words.Count(MaxRows)))
}

// label spells a time that no line has.
func (l *Log) label(at float64) string {
	if l.dated(at) {
		return instant(at).Format(time.RFC3339Nano)
	} else if l.records.Shape().HasDates() {
		return instant(at).Format("15:04:05.999999")
	}
	return strconv.FormatFloat(at/l.secondsPerUnit(), 'f', -1, 64)
}

// dated reports whether a time counts from 1970, and is not just a time of day or a number.
func (l *Log) dated(at float64) bool {
	const year1973, year9999 = 1e8, 2.5e11
	shape := l.records.Shape()
	return shape.HasDates() && l.records.HasDays() || !shape.HasDates() && shape.Unit() == "seconds" && at > year1973 && at < year9999
}

func instant(at float64) time.Time { return time.UnixMicro(int64(math.Round(at * 1e6))).UTC() }
