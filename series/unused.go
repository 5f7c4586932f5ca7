package series

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/kish-smc/kish/table"
)

// A trendWatch follows the unused columns that could be the time: any, if none was chosen,
// or else those with such a name beside a column of dates. A nil one does nothing.
type trendWatch struct {
	*source
	columns []trend
	pairs   int // of rows in a row
}

// enoughInAPipe is how many rows a live table gets before it is judged.
const enoughInAPipe = 10

type trend struct {
	column              int
	rises, falls, level int
	least, most         float64 // of the rises or falls
	atLeast             int     // how many were the least
	differs             bool    // from the dt of the dates
}

func (s *source) watchTrends() *trendWatch {
	const mostColumns = 100
	var ks []int
	switch {
	case s.options.Time != "":
	case !s.clock.exists():
		ks = s.free(table.Number)
	case s.clock.kind == dates && s.needs.UsesTime && !s.clock.parts[0].joined:
		ks = slices.DeleteFunc(s.named(slices.Concat(timeNames, otherTimeNames), table.Number), func(k int) bool {
			return slices.ContainsFunc(s.table.Sample(k), isUnixTime) // That is the same time again.
		})
	}
	if len(ks) == 0 {
		return nil
	}
	w := &trendWatch{source: s}
	for _, k := range ks[:min(len(ks), mostColumns)] {
		w.columns = append(w.columns, trend{column: k, least: math.Inf(1)})
	}
	return w
}

// see takes the table's current row, which is e of series r.
func (w *trendWatch) see(r *Reader, e entry) error {
	if w == nil || w.table.RowErr() != nil {
		return nil
	}
	first, n := r.unused == nil, len(w.columns)
	if first {
		r.unused = slices.Repeat([]float64{math.NaN()}, n+1)
	}
	now := e.at.minus(instant{}) / w.clock.divisor
	for i := range w.columns {
		if v, err := w.table.Number(w.columns[i].column); err == nil && !math.IsNaN(v) {
			w.columns[i].add(v-r.unused[i], now-r.unused[n])
			r.unused[i] = v
		}
	}
	if r.unused[n] = now; !first {
		w.pairs++
	}
	if w.pairs >= sampleLines {
		return w.close()
	} else if w.table.Live() && w.pairs >= enoughInAPipe {
		return w.verdict(w.pairs == enoughInAPipe)
	}
	return nil
}

func (t *trend) add(change, dt float64) {
	switch {
	case change > 0:
		t.rises++
	case change < 0:
		t.falls++
	case change == 0:
		t.level++
		return
	default: // It is the first.
		return
	}
	t.differs = t.differs || math.Abs(change-dt) > 1e-3*math.Abs(dt)
	size := math.Abs(change)
	if t.most = max(t.most, size); size < t.least*(1-jitter) {
		t.atLeast = 0
	}
	if t.least = min(t.least, size); size < t.least*(1+jitter) {
		t.atLeast++
	}
}

// close gives the last verdict.
func (w *trendWatch) close() error {
	if w == nil {
		return nil
	}
	w.trends = nil
	return w.verdict(!w.table.Live() || w.pairs < enoughInAPipe)
}

func (w *trendWatch) verdict(warn bool) error {
	for _, t := range w.columns {
		moves, against := max(t.rises, t.falls), min(t.rises, t.falls)
		if 20*against > moves || moves < 4 && (moves < 2 || t.atLeast < moves || t.level > 0) {
			continue
		}
		name, word, falls := w.name(t.column), shellWord(w.table.Columns()[t.column].Name), t.falls > t.rises != w.options.Reverse
		counts := t.least == 1 && t.most == 1 && t.level == 0
		switch file := w.table.Name(); {
		case w.clock.exists():
			if !falls && moves > t.level && (t.differs || w.needs.Dated) {
				return doubt{fmt.Errorf("%s has two columns that could be the time, in different units: %s and %s; choose one with --time COLUMN",
					file, name, w.clock.name)}
			}
		case falls && !w.options.Reverse:
			return doubt{fmt.Errorf("%s: column %s falls steadily, so the newest row may come first; give --time %s --reverse if so, or else --time none",
				file, name, word)}
		case falls:
		case w.needs.UsesTime && (w.needs.Dated || !counts) || t.atLeast < moves && 2*t.atLeast > moves:
			return doubt{fmt.Errorf("%s: column %s runs steadily one way, so it may be the time; give --time %s if so, or --time none to take one step a row",
				file, name, word)}
		case warn:
			w.options.Warn("rising", "%s: column %s runs steadily one way, but is not used, and each row is one step; give --time %s if it is the time, or else --time none",
				file, name, word)
		}
	}
	return nil
}

var plainWord = regexp.MustCompile(`^[\pL\d_.-]+$`)

// shellWord quotes a column's name, if a command line would need that.
func shellWord(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
