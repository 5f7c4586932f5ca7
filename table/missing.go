package table

import (
	"bytes"
	"math"
	"slices"
	"strings"
)

func isMissing(cell []byte) bool {
	if len(cell) == 0 {
		return true
	}
	if len(cell) > 4 || isDigit(cell[len(cell)-1]) {
		return false
	}
	for _, spelling := range [...]string{"NA", "NaN", "-NaN", "null", "N/A", "#N/A", "None", "<NA>", "NaT", `\N`, "."} {
		if strings.EqualFold(string(cell), spelling) {
			return true
		}
	}
	return false
}

// codes are the user's further spellings of a missing value.
type codes struct {
	texts    []string
	numbers  []float64 // so that -999 also covers -999.0
	complete bool      // nothing else is a code
}

func newCodes(o Options) codes {
	c := codes{complete: o.Version1}
	for _, text := range o.Missing {
		text = strings.TrimSpace(text)
		if v, ok := parsePlain([]byte(strings.Replace(text, ",", ".", 1))); ok {
			c.numbers = append(c.numbers, v)
		} else if strings.EqualFold(text, "none") {
			c.complete = true
		} else {
			c.texts = append(c.texts, text)
		}
	}
	return c
}

// spells tells whether a cell is missing by its text.
func (c *codes) spells(cell []byte) bool {
	return isMissing(cell) || slices.ContainsFunc(c.texts, func(text string) bool { return bytes.EqualFold(cell, []byte(text)) })
}

// Missing reports whether cell k is empty, spelt like NA or null, or one of [Options.Missing].
func (r *Reader) Missing(k int) bool {
	if r.malformed != nil {
		return false
	} else if r.codes.spells(r.cells[k]) {
		return true
	} else if r.codes.numbers == nil {
		return false
	}
	v, ok := r.columns[k].marks.parse(r.cells[k])
	return ok && slices.Contains(r.codes.numbers, v)
}

// extent is the range of a column's numbers, against which one that may be a code is judged.
type extent struct {
	count     int
	low, high float64
	suspects  []suspect // that came before there was enough to judge them by
}

type suspect struct {
	value float64
	text  string
	line  int
}

func (e *extent) add(v float64) {
	if e.count++; e.count == 1 {
		e.low, e.high = v, v
	} else if v < e.low {
		e.low = v
	} else if v > e.high {
		e.high = v
	}
}

// The usual codes are runs of nines, and the fill values of netCDF, of GRIB and of 16-bit loggers.
var usualCodes = func() map[float64]bool {
	usual := map[float64]bool{-32768: true, -32767: true, 32767: true, 65535: true, 9.999e20: true, 9.96921e36: true, -9.99e33: true}
	for nines := "99"; len(nines) <= 10; nines += "9" {
		for _, fraction := range []string{"", ".9", ".99", ".999", ".9999"} {
			v, _ := parsePlain([]byte(nines + fraction))
			usual[v], usual[-v] = true, true
		}
	}
	return usual
}()

func looksLikeCode(cell []byte, v float64) bool {
	return (math.Abs(v) > 3e4 && math.Abs(v) < 7e4 || bytes.Contains(cell, []byte("99")) || math.Abs(v) > 1e20) && usualCodes[v]
}

// excludes tells whether v is too far from the other numbers to be one of them.
func (e *extent) excludes(v float64) bool {
	reach := 3 * max(e.high-e.low, math.Abs(e.low)/10, math.Abs(e.high)/10)
	if math.Abs(v) < 100 {
		reach *= 3 // 99 is an ordinary count.
	}
	return v < 0 && e.low >= 0 || v < e.low-reach || v > e.high+reach
}

// screen takes a code as missing, and asks about a number that looks like one.
func (r *Reader) screen(k int, v float64) (float64, error) {
	const enough, mostSuspects = 5, 8
	e := &r.columns[k].extent
	switch {
	case slices.Contains(r.codes.numbers, v):
		return math.NaN(), nil
	case r.codes.complete || math.IsNaN(v) || math.IsInf(v, 0):
		return v, nil
	case !looksLikeCode(r.cells[k], v):
		e.add(v)
	case len(e.suspects) < mostSuspects && !slices.ContainsFunc(e.suspects, func(s suspect) bool { return s.value == v }):
		e.suspects = append(e.suspects, suspect{v, r.Text(k), r.line})
	}
	if e.suspects == nil || e.count < enough {
		return v, nil
	}
	return v, r.judgeSuspects(k, true)
}

// judgeSuspects needs enough numbers for all but a negative code.
func (r *Reader) judgeSuspects(k int, enough bool) error {
	e := &r.columns[k].extent
	suspects := e.suspects
	e.suspects = nil
	for _, s := range suspects {
		if e.count > 0 && (enough || s.value < -100) && e.excludes(s.value) {
			return doubt{r.errorAt(s.line, k, "%s is far from the other values, and looks like a code for a missing one; give --missing %[1]s if it is, or --missing none",
				clip(s.text))}
		}
	}
	return nil
}
