package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A Reader streams the rows of a table. Call [Reader.Next] before each, and [Reader.Err] at the end.
type Reader struct {
	name    string
	options Options
	codes   codes
	lines   *lines
	decoded *rowText // nil for text
	closer  io.Closer
	again   func() (*Reader, error) // nil unless the input can be read twice

	layout  layout
	columns []Column
	pending []record   // read while settling the layout, and not yet returned
	sample  [][][]byte // the cells of those, once Sample has been called

	line, rows  int
	cells       [][]byte
	malformed   error // why this row's cells cannot be trusted
	blank, bare int
	rowNumber   int // the last of layout.numbered
	footer      footer
	err         error
}

// Name returns the input's name.
func (r *Reader) Name() string { return r.name }

// Next moves to the next row. A row with the wrong number of cells does not end the
// table: reading its cells is the error, so that the caller can skip it.
func (r *Reader) Next() bool {
	r.blank, r.bare = 0, 0
	for {
		rec, ok := r.nextRecord()
		if !ok {
			r.err = cmp.Or(r.err, r.lastDoubt())
			return false
		}
		text := trim(rec.text)
		if len(text) == 0 {
			r.blank++
			continue
		}
		if isComment(text) && !r.startsWithText(rec.text) {
			continue
		}
		r.line = rec.line
		r.cells, r.malformed = r.layout.cells(r.cells[:0], rec.text)
		switch first := firstFilled(r.cells); {
		case r.layout.separator == jsonLines:
		case first == nil && r.malformed == nil && len(r.columns) > 1:
			r.bare++
			continue
		case len(first) > 0 && first[0] <= '9' && first[len(first)-1] <= '9' && r.columns[0].Kind != Text:
			// The usual row starts with a number.
		case r.repeatsHeader():
			r.rowNumber = 0
			continue
		case r.sumsUp(first):
			continue
		}
		if r.layout.numbered && r.malformed == nil && !followsOn(r.cells[0], &r.rowNumber) {
			r.pending, r.err = nil, r.lacksName(r.line)
			return false
		}
		r.rows++
		return true
	}
}

// lastDoubt returns what only the end of the table could show.
func (r *Reader) lastDoubt() error {
	err := r.strayTotal()
	for k := range r.columns {
		err = cmp.Or(err, r.judgeSuspects(k, false))
	}
	return err
}

func (r *Reader) nextRecord() (record, bool) {
	if len(r.pending) > 0 {
		rec := r.pending[0]
		r.pending = r.pending[1:]
		return rec, true
	}
	if r.err != nil {
		return record{}, false
	}
	rec, err := r.lines.next(r.layout.multiline)
	if err != nil && err != io.EOF {
		r.err = readError(r.name, err)
	}
	return rec, err == nil
}

// startsWithText tells a row such as "#12,0.5" from a comment.
func (r *Reader) startsWithText(line []byte) bool {
	if r.layout.separator == jsonLines || r.columns[0].Kind != Text {
		return false
	}
	cells, err := r.layout.cells(nil, line)
	return err == nil && countValues(cells) > 0
}

// repeatsHeader finds the seam where two files were joined.
func (r *Reader) repeatsHeader() bool {
	if r.malformed != nil || !r.layout.named {
		return false
	}
	for k, c := range r.columns {
		if string(r.cells[k]) != c.Name && !c.Index {
			return false
		}
	}
	return true
}

// Err returns what ended the table early, if anything.
func (r *Reader) Err() error { return r.err }

// Line returns the current row's line number, from 1.
func (r *Reader) Line() int { return r.line }

// Gap counts the empty lines, and the lines of separators alone, just before the current row.
func (r *Reader) Gap() (blank, bare int) { return r.blank, r.bare }

// Notes says, once the table has ended, what was left out of it.
func (r *Reader) Notes() []string {
	notes := r.footer.notes(r.name)
	if r.decoded != nil {
		if noter, ok := r.decoded.rows.(interface{ Notes() []string }); ok {
			for _, note := range noter.Notes() {
				notes = append(notes, r.name+": "+note)
			}
		}
	}
	if r.lines.held {
		notes = append(notes, fmt.Sprintf("%s, line %d has no line end yet, so it waits for the next run",
			r.name, r.lines.count+1))
	}
	return notes
}

// Progress returns about what share of a file has been read, and 0 for other input.
func (r *Reader) Progress() float64 {
	if r.decoded != nil {
		return r.decoded.rows.Progress()
	}
	unread := 0
	if len(r.pending) > 0 {
		unread = len(r.pending) * (len(r.pending[0].text) + 1)
	}
	return r.lines.progress(unread)
}

// Bytes returns cell k of the current row, without quotes or outer spaces. It is
// valid until the next call of Next.
func (r *Reader) Bytes(k int) []byte {
	if k >= len(r.cells) {
		return nil
	}
	return r.cells[k]
}

// Text returns a copy of cell k.
func (r *Reader) Text(k int) string { return string(r.Bytes(k)) }

// RowErr returns why the current row's cells cannot be trusted, or nil. Float reports
// this itself; a caller that reads only text must ask.
func (r *Reader) RowErr() error {
	if r.malformed == nil {
		return nil
	}
	return r.Errorf(-1, "%w", r.malformed)
}

// Errorf returns an error that points at cell k of the current row, or at the whole
// row if k is negative.
func (r *Reader) Errorf(k int, format string, args ...any) error {
	return r.errorAt(r.line, k, format, args...)
}

func (r *Reader) errorAt(line, k int, format string, args ...any) error {
	where := fmt.Sprintf("%s, line %d", r.name, line)
	if k >= 0 {
		where += ", column " + clip(r.columns[k].Name)
	}
	return fmt.Errorf("%s: %w", where, fmt.Errorf(format, args...))
}

// ErrAmbiguous marks input that could be read in two ways. Skipping its row would not help.
var ErrAmbiguous = errors.New("ambiguous")

// A doubt is an [ErrAmbiguous] in other words.
type doubt struct{ error }

func (doubt) Is(target error) bool { return target == ErrAmbiguous }

// clip shortens text from the input for a message.
func clip[T string | []byte](text T) string {
	const most = 40
	if len(text) > most {
		return strings.ToValidUTF8(string(text[:most]), "") + "…"
	}
	return string(text)
}

// Live reports whether rows are taken as they arrive: see [Options].
func (r *Reader) Live() bool { return r.options.Live }

// Growing reports whether the table is a file that may still grow: see [Options].
func (r *Reader) Growing() bool { return r.options.Growing }

// Options returns those that the table is read by.
func (r *Reader) Options() Options { return r.options }
