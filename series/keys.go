package series

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/kish-smc/kish/table"
)

// FindKey returns the name of the column by which t holds several series, or "" if it holds
// one. That is the column that [New] would ask about: one by whose values the times repeat or
// restart, or whose values take turns, or which without times is named like an identifier.
//
// It reads a file through, and leaves t at its start. Of input that can be read only once, it
// goes by the names of the columns alone.
func FindKey(t *table.Reader, needs Needs, o Options) (string, error) {
	o.By, o.Warn, o.Version1 = "", nil, false
	again, err := t.Reopen()
	if once := errors.Is(err, errors.ErrUnsupported); once {
		again = t
	} else if err != nil {
		return "", err
	} else {
		defer again.Close()
	}
	s, err := newSource(again, needs, o)
	if err != nil || s.keys == nil {
		return "", err
	}
	w := s.keys
	if s.trends = nil; again == t && w.candidates[0].named {
		return t.Columns()[w.candidates[0].column].Name, nil
	} else if again == t {
		return "", nil
	}
	for s.keys != nil && s.advance() {
		e := s.parse(again)
		s.ended = w.see(&e)
	}
	if w.found != "" || s.ended == io.EOF {
		return w.found, nil
	}
	return "", s.ended
}

var (
	keyName = regexp.MustCompile(`(?i)(^|[^a-z])(id|mmsi|imo|icao(24)?|callsign|key|series|group|unit|site|station|plot|location|` +
		`country|region|state|county|city|town|store|ticker|symbol|subject|patient|participant|individual|animal|tag|` +
		`ship|vessel|vehicle|truck|bus|aircraft|drone|target|track|device|sensor|replicate|run|trial)([ _.-]?(id|name|code|no|number))?$|identifier|(?-i:[a-z]I[Dd])$`)
	calendarName = regexp.MustCompile(`^(year|half|season|quarter|month(name)?|week|weekday|day(ofweek|name)?|dow|hour|minute|second|millisecond|ms|period)$`)
)

// A keyWatch follows the unused columns that could tell several series apart. It judges them
// by blocks of rows, and a live table sooner too. A nil one does nothing.
type keyWatch struct {
	*source
	candidates []*candidate // the likeliest first
	rows       int
	latest     float64   // of the times
	previous   []float64 // the observations of the row before
	found      string
}

type candidate struct {
	column      int
	named, text bool
	seen        map[string]*sighting
	previous    *sighting
	evidence
}

// evidence counts the rows of a block.
type evidence struct {
	rows      int
	overlaps  int // at no later a time than some row above
	clashes   int // at no later a time than the last with the same key
	recurring int // overlaps whose key had been seen
	turns     int // that go back to an earlier key
	apart     int // turns at which the observations jump back to that key's
}

type sighting struct {
	at       float64
	observed []float64
}

func (s *source) watchKeys() *keyWatch {
	const mostCandidates = 10
	if s.options.By != "" {
		return nil
	}
	w := &keyWatch{source: s, latest: math.Inf(-1)}
	isFraction := func(cell string) bool { return cell != "" && roughly(cell) != math.Floor(roughly(cell)) }
	for _, k := range s.free(table.Text, table.Number) {
		column := s.table.Columns()[k]
		c := &candidate{column: k, named: keyName.MatchString(column.Name), text: column.Kind == table.Text, seen: map[string]*sighting{}}
		if calendarName.MatchString(table.Fold(column.Name)) || !c.text && (!c.named && !w.isTimed() || slices.ContainsFunc(s.table.Sample(k), isFraction)) {
			continue
		}
		w.candidates = append(w.candidates, c)
	}
	if w.candidates == nil {
		return nil
	}
	slices.SortStableFunc(w.candidates, func(a, b *candidate) int { return b.rank() - a.rank() })
	w.candidates = w.candidates[:min(len(w.candidates), mostCandidates)]
	return w
}

func (c *candidate) rank() int {
	if c.named {
		return 2
	} else if c.text {
		return 1
	}
	return 0
}

func (w *keyWatch) isTimed() bool { return w.clock.exists() && w.clock.kind != labels }

// see takes the table's current row, which is e.
func (w *keyWatch) see(e *entry) error {
	if w == nil || w.table.RowErr() != nil || w.isTimed() && !e.timed {
		return nil
	}
	at, observed := float64(w.rows), e.values[:len(w.needs.Observed)]
	if w.isTimed() {
		if at = e.at.minus(instant{}); w.options.Reverse {
			at = -at
		}
	}
	for _, c := range w.candidates {
		if c.see(w, at, observed) && at < w.latest && e.key == "" && c.rank() > 0 {
			e.troubled().key = w.table.Columns()[c.column].Name
		}
	}
	w.rows, w.latest, w.previous = w.rows+1, max(w.latest, at), observed
	if w.rows%sampleLines == 0 {
		defer w.startBlock()
		return w.verdict()
	} else if w.table.Live() && w.rows < sampleLines && w.rows%enoughInAPipe == 0 {
		return w.verdict()
	}
	return nil
}

// see reports whether the row comes in order among those of its key.
func (c *candidate) see(w *keyWatch, at float64, observed []float64) bool {
	const farther = 10
	cell := w.table.Bytes(c.column)
	own, overlaps := c.seen[string(cell)], at <= w.latest
	inOrder := len(cell) > 0 && (own == nil || at > own.at)
	if c.rows++; overlaps {
		c.overlaps++
	}
	switch {
	case !inOrder && overlaps:
		c.clashes++
	case overlaps && own != nil:
		c.recurring++
	}
	if own != nil && own != c.previous {
		c.turns++
		if within := distance(observed, own.observed); within > 0 && distance(observed, w.previous) > farther*within {
			c.apart++
		}
	}
	if own == nil && len(cell) > 0 {
		own = new(sighting)
		c.seen[string(cell)] = own
	}
	if c.previous = own; own != nil {
		own.at, own.observed = at, observed
	}
	return inOrder
}

func distance(a, b []float64) (sum float64) {
	for k := range a {
		sum += math.Abs(a[k] - b[k])
	}
	return sum
}

// startBlock drops the candidates that are not worth their memory or time.
func (w *keyWatch) startBlock() {
	w.candidates = slices.DeleteFunc(w.candidates, func(c *candidate) bool {
		hopeless := c.overlaps == c.clashes && (c.rank() == 0 || !c.named && 2*len(c.seen) > w.rows)
		c.evidence = evidence{}
		return hopeless || len(c.seen) > MaxSeries
	})
	if len(w.candidates) == 0 {
		w.keys = nil
	}
}

func (w *keyWatch) verdict() error {
	if w == nil {
		return nil
	}
	var best *candidate
	for _, c := range w.candidates {
		if c.divides(w) && (best == nil || c.rank() == best.rank() && c.clashes < best.clashes) {
			best = c
		}
	}
	if best == nil {
		return nil
	}
	w.found = w.table.Columns()[best.column].Name
	keys := slices.Sorted(maps.Keys(best.seen))
	return doubt{fmt.Errorf("%s seems to hold several series, told apart by column %s (%.20s, %.20s%s); give --by %s to take each on its own, or --by none if it is one series",
		w.table.Name(), w.name(best.column), keys[0], keys[1], strings.Repeat(", …", min(1, len(keys)-2)), shellWord(w.found))}
}

// divides tells whether the column's values name several series.
func (c *candidate) divides(w *keyWatch) bool {
	const enoughTurns = 6
	explained := c.overlaps - c.clashes
	takeTurns := c.turns >= enoughTurns && 5*c.turns >= c.rows
	switch {
	case len(c.seen) < 2 || 10*c.clashes > c.overlaps+c.turns/10:
		return false
	case c.rank() == 0:
		return c.clashes == 0 && c.recurring >= 3 && 2*c.recurring >= explained && 5*explained >= c.rows
	case explained >= 2 && 3*c.recurring >= explained && 5*explained >= c.rows:
		return true
	case c.named:
		return takeTurns || !w.isTimed() && w.rows >= 3*len(c.seen)
	}
	return takeTurns && 5*c.apart >= 4*c.turns
}
