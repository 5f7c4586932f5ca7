// Package nmea reads the fixes of an NMEA 0183 log as a table.
//
// The columns are time, lat, lon and accuracy, with one row for each instant that has a fix in an
// RMC, GGA, GNS or GLL sentence. Where they differ, RMC is believed first and GLL last. The accuracy
// is from GST, or else 3 m times the HDOP. Dates come from RMC and ZDA, and move on at midnight; a
// log with none counts from 1970-01-01. Damaged sentences are counted and left out.
package nmea

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/table"
)

// Decoder reads NMEA 0183, when it is among [table.Options.Decoders].
type Decoder struct{}

// A capture from a serial port may start with the end of a sentence.
var sentenceShape = regexp.MustCompile(`(?m)^[^,;\n]{0,60}[$!][A-Z][A-Z0-9]{3,6},.*\*[0-9A-Fa-f]{2}|^\$G[A-Z](RMC|GGA|GLL|GNS),|\A[\w,.-]*\*[0-9A-F]{2}\n`)

// Recognizes looks for a sentence.
func (Decoder) Recognizes(start []byte) bool {
	return sentenceShape.MatchString(strings.NewReplacer("\x00", "", "\r", "\n").Replace(string(start)))
}

const (
	maxLineBytes = 1 << 20
	// dateWait and liveDateWait are how many instants are held back for a first date.
	dateWait, liveDateWait = 1000, 5
	day                    = 24 * time.Hour
)

// Decode reads up to the first fix.
func (Decoder) Decode(in *table.Input, o table.Options) (table.Rows, error) {
	r := &rows{lines: bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(transform.Nop))), wait: dateWait, live: o.Live}
	if r.lines.Buffer(nil, maxLineBytes); o.Live {
		r.wait = liveDateWait
	}
	r.lines.Split(splitLines)
	if err := r.fill(); err == io.EOF {
		return nil, fmt.Errorf("it is NMEA, but has no fix in an RMC, GGA, GNS or GLL sentence, and %s; AIS messages must first be decoded to a table",
			words.Plural(r.damaged, "damaged sentence"))
	} else if err != nil {
		return nil, err
	}
	return r, nil
}

func splitLines(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	return bufio.ScanLines(data, atEOF)
}

type rows struct {
	lines   *bufio.Scanner
	live    bool
	started bool

	open    bool
	before  report        // the instant before, whose accuracy stands in for one that is yet to come
	current report        // all that has been said of the latest instant
	given   bool          // it has been queued
	elapsed time.Duration // of that instant, since the log's first midnight
	origin  time.Time     // that midnight, or zero
	wait    int
	queue   []fix

	line, damaged, firstDamaged int
	undated                     bool
}

type fix struct {
	report
	elapsed time.Duration
}

// fill reads until a fix can be given.
func (r *rows) fill() error {
	for len(r.queue) == 0 || r.origin.IsZero() && !r.undated {
		if r.undated = r.undated || len(r.queue) > r.wait; r.undated && len(r.queue) > 0 {
			break
		}
		if !r.lines.Scan() {
			return r.end()
		}
		line := r.lines.Bytes()
		if next, err := parse(line); err != nil {
			if r.damaged++; r.damaged == 1 {
				r.firstDamaged = r.line + 1
			}
		} else if next.timed {
			r.take(next)
		}
		if bytes.HasSuffix(line, []byte("\n")) {
			r.line++
		}
	}
	return nil
}

func (r *rows) end() error {
	if err := r.lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of 1 MiB; is this an NMEA log?", r.line+1)
	} else if err != nil {
		return err
	}
	if r.give(); len(r.queue) == 0 {
		return io.EOF
	}
	r.undated = r.undated || r.origin.IsZero()
	return nil
}

// take joins a sentence to its instant. The clock is taken to have moved by under half a day.
func (r *rows) take(next report) {
	switch step := (next.clock-r.current.clock+day+day/2)%day - day/2; {
	case !r.open:
		r.open, r.elapsed, r.current = true, next.clock, next
	case step == 0 && (next.date.IsZero() || r.current.date.IsZero() || next.date.Equal(r.current.date)):
		r.current.merge(next)
	case step < 0 && step > -2*time.Second && next.date.IsZero():
		return // A straggler from the instant before.
	default:
		r.give()
		if r.live {
			r.before = r.current
		}
		r.elapsed, r.current, r.given = r.elapsed+step, next, false
	}
	if !next.date.IsZero() && !r.undated {
		if r.origin.IsZero() {
			r.origin = next.date.Add(next.clock - r.elapsed)
		}
		r.elapsed = next.date.Add(next.clock).Sub(r.origin)
	}
	if r.live {
		r.give() // It cannot wait for the instant's other sentences.
	}
}

func (r *rows) give() {
	if r.current.placed && !r.given {
		f := fix{r.current, r.elapsed}
		f.sd, f.hdop = cmp.Or(f.sd, r.before.sd), cmp.Or(f.hdop, r.before.hdop)
		r.queue, r.given = append(r.queue, f), true
	}
}

func (r *rows) Read() ([]string, error) {
	if !r.started {
		r.started = true
		return []string{"time", "lat", "lon", "accuracy"}, nil
	}
	if err := r.fill(); err != nil {
		return nil, err
	}
	f, origin, accuracy := r.queue[0], r.origin, ""
	if r.queue = r.queue[1:]; r.undated {
		origin = time.Unix(0, 0).UTC()
	}
	if sd := f.accuracy(); sd > 0 {
		accuracy = strconv.FormatFloat(sd, 'g', 4, 64)
	}
	return []string{origin.Add(f.elapsed).Format(time.RFC3339Nano), strconv.FormatFloat(f.lat, 'f', 9, 64), strconv.FormatFloat(f.lon, 'f', 9, 64), accuracy}, nil
}

func (r *rows) Notes() (notes []string) {
	if r.damaged > 0 {
		notes = append(notes, fmt.Sprintf("left out %s, the first at line %d", words.Plural(r.damaged, "damaged sentence"), r.firstDamaged))
	}
	if r.undated {
		notes = append(notes, "no RMC or ZDA sentence gives the date at the start, so the days count from 1970-01-01")
	}
	return notes
}

func (*rows) Named() bool       { return true }
func (*rows) Typed(int) bool    { return true }
func (*rows) Progress() float64 { return 0 }
func (*rows) Close() error      { return nil }
