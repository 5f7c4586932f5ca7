package table

import (
	"encoding/json"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Format is a way of writing a table.
type Format int

// The formats.
const (
	CSV Format = iota
	JSONLines
)

// A Writer writes a table cell by cell. Its methods keep the first error for
// [Writer.EndRow] and [Writer.Flush] to return.
type Writer struct {
	out    io.Writer
	keys   [][]byte // for JSON Lines: each name, quoted
	width  int
	buffer []byte
	column int
	err    error
}

// NewWriter starts a table with these column names.
func NewWriter(out io.Writer, format Format, names []string) *Writer {
	w := ResumeWriter(out, format, names)
	if format == CSV {
		for _, name := range names {
			w.Text(name)
		}
		_ = w.EndRow() // The next call returns the error.
	}
	return w
}

// ResumeWriter is like [NewWriter] for a table whose header is already written.
func ResumeWriter(out io.Writer, format Format, names []string) *Writer {
	w := &Writer{out: out, width: len(names)}
	if format == JSONLines {
		for _, name := range names {
			key, _ := json.Marshal(name)
			w.keys = append(w.keys, append(key, ':'))
		}
	}
	return w
}

func (w *Writer) startCell() {
	if w.column > 0 {
		w.buffer = append(w.buffer, ',')
	} else if w.keys != nil {
		w.buffer = append(w.buffer, '{')
	}
	if w.keys != nil {
		w.buffer = append(w.buffer, w.keys[w.column]...)
	}
	w.column++
}

// Empty writes a missing value.
func (w *Writer) Empty() {
	w.startCell()
	if w.keys != nil {
		w.buffer = append(w.buffer, "null"...)
	} else if w.width == 1 {
		w.buffer = append(w.buffer, `""`...) // A blank line would be passed over.
	}
}

// Float writes the shortest text that reads back as v. NaN is missing, and so are the
// infinities in JSON.
func (w *Writer) Float(v float64) {
	if math.IsNaN(v) || math.IsInf(v, 0) && w.keys != nil {
		w.Empty()
		return
	}
	w.startCell()
	switch size := math.Abs(v); {
	case math.IsInf(v, 1):
		w.buffer = append(w.buffer, "Inf"...)
	case size == 0 || size >= 1e-5 && size < 1e16:
		w.buffer = strconv.AppendFloat(w.buffer, v, 'f', -1, 64)
	default:
		w.buffer = strconv.AppendFloat(w.buffer, v, 'g', -1, 64)
	}
}

// Int writes a whole number.
func (w *Writer) Int(n int) {
	w.startCell()
	w.buffer = strconv.AppendInt(w.buffer, int64(n), 10)
}

// Text writes text. In CSV, an apostrophe goes before text that a spreadsheet would
// run as a formula.
func (w *Writer) Text(s string) {
	if s == "" {
		w.Empty()
		return
	}
	w.startCell()
	if w.keys != nil {
		quoted, _ := json.Marshal(s)
		w.buffer = append(w.buffer, quoted...)
		return
	}
	if start := strings.TrimLeft(s, " \n"); start != "" && strings.IndexByte("=+-@\t\r", start[0]) >= 0 {
		s = "'" + s
	}
	// Semicolons and tabs are quoted too, since a spreadsheet may split at them.
	if strings.ContainsAny(s, ",;\t\"\r\n") {
		s = `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	w.buffer = append(w.buffer, s...)
}

// codeSpelling is a leading zero, a telephone number, or digits around a bare E.
var codeSpelling = regexp.MustCompile(`^([-+]?0\d|\+\d+$|\d+[eE]\d+$)`)

// IsCode reports whether a cell reads as a number, but has text that the number would lose:
// 02134, +4420, 1E1, or a whole number too long for a float64 to hold.
func IsCode(cell string) bool {
	v, ok := parsePlain([]byte(cell))
	return ok && (codeSpelling.MatchString(cell) || math.Abs(v) >= 1<<53 && !strings.ContainsAny(cell, ".eE"))
}

// Cell writes a cell as it was read: as a number if it is a plain one, or else as text.
// In JSON Lines a code is text too: see [IsCode].
func (w *Writer) Cell(s string) {
	v, ok := parsePlain([]byte(s))
	switch {
	case !ok, w.keys != nil && IsCode(s):
		w.Text(s)
	case w.keys != nil && !json.Valid([]byte(s)):
		w.Float(v)
	default:
		w.startCell()
		w.buffer = append(w.buffer, s...)
	}
}

// EndRow finishes the row, leaving any further cells empty.
func (w *Writer) EndRow() error {
	for w.column < w.width {
		w.Empty()
	}
	if w.keys != nil {
		w.buffer = append(w.buffer, '}')
	}
	w.buffer, w.column = append(w.buffer, '\n'), 0
	if len(w.buffer) >= chunk {
		return w.Flush()
	}
	return w.err
}

// Rows adds whole rows that another Writer of the same columns and format has written.
func (w *Writer) Rows(text []byte) error {
	if w.buffer = append(w.buffer, text...); len(w.buffer) >= chunk {
		return w.Flush()
	}
	return w.err
}

// Flush writes out the finished rows.
func (w *Writer) Flush() error {
	if w.err == nil && len(w.buffer) > 0 {
		_, w.err = w.out.Write(w.buffer)
	}
	w.buffer = w.buffer[:0]
	return w.err
}
