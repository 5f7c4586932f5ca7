// Package table reads and writes the tables of the kish command.
//
// A [Reader] takes files as people save them. It settles the layout (separator, header,
// decimal mark) from a sample at the start, and then streams rows in constant memory.
// What the file leaves in doubt is an error that names the flag which settles it.
package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
)

// Limits on the input.
const (
	MaxLineBytes = 1 << 20
	MaxColumns   = 10_000
)

// NoHeader is the value of [Options.Header] for a table whose first line is data.
const NoHeader = -1

// Options overrides what a Reader would work out for itself.
type Options struct {
	Separator byte      // ' ' stands for any run of blanks
	Decimal   byte      // '.' or ','
	DateOrder DateOrder // for dates such as 03/04/2020
	Header    int       // the line of the column names, or NoHeader

	// Live settles the layout from the header and first row, so that the Reader never
	// waits for more input than the row it is about to return.
	Live bool
	// Growing leaves out a last line that has no line end, since it is still being written.
	Growing bool
	// Context, if not nil, ends the reading when it ends.
	Context context.Context
}

// Reader streams the rows of a table.
type Reader struct {
	name    string
	options Options
	lines   *lines
	closer  io.Closer
	reopen  func() (*Reader, error) // nil unless the input can be read twice

	layout  layout
	columns []Column
	pending []record // read while settling the layout, and not yet returned

	line      int
	cells     [][]byte
	malformed error // why this row's cells cannot be trusted
	gap       Gap
	sawTotal  bool
	totalLine int
	err       error
}

// Gap counts the empty rows that a Reader passed over.
type Gap struct {
	Blank int // empty lines
	Bare  int // lines of separators alone
}

// Open reads the start of a file and settles its layout.
func Open(path string, o Options) (*Reader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, readError(path, err)
	}
	r, err := NewReader(f, path, o)
	if err != nil {
		f.Close()
		return nil, err
	}
	r.closer = f
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		r.lines.size = info.Size()
		r.reopen = func() (*Reader, error) { return Open(path, o) }
	}
	return r, nil
}

// NewReader is like [Open] for any input. The name appears in errors.
func NewReader(in io.Reader, name string, o Options) (*Reader, error) {
	lines, err := newLines(in, o)
	if err != nil {
		return nil, readError(name, err)
	}
	r := &Reader{name: name, options: o, lines: lines}
	if err := r.settle(); err != nil {
		return nil, err
	}
	return r, nil
}

func readError(name string, err error) error {
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("cannot read %s: the compressed data is cut short", name)
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

// Close closes the file that [Open] opened.
func (r *Reader) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Name returns the input's name.
func (r *Reader) Name() string { return r.name }

// Next moves to the next row. A row with the wrong number of cells does not end the
// table: reading its cells is the error, so that the caller can skip it.
func (r *Reader) Next() bool {
	r.gap = Gap{}
	for {
		rec, ok := r.nextRecord()
		if !ok {
			return false
		}
		text := trim(rec.text)
		if len(text) == 0 {
			r.gap.Blank++
			continue
		}
		if isComment(text) && !r.startsWithText(rec.text) {
			continue
		}
		r.line = rec.line
		r.cells, r.malformed = r.layout.cells(r.cells[:0], rec.text)
		first := firstFilled(r.cells)
		switch {
		case r.layout.separator == jsonLines:
			return true
		case first == nil && r.malformed == nil && len(r.columns) > 1:
			r.gap.Bare++
		case len(first) > 0 && first[0] <= '9':
			return true // The usual row starts with a number.
		case !r.repeatsHeader() && !r.isLastTotal(first):
			return true
		}
	}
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

// isLastTotal finds a spreadsheet's totals row, which is the last and the only one so labelled.
func (r *Reader) isLastTotal(label []byte) bool {
	if r.sawTotal || !isTotalLabel(label) {
		return false
	}
	r.sawTotal = true
	for k, cell := range r.cells {
		r.cells[k] = []byte(string(cell)) // Reading on overwrites the line.
	}
	for {
		rec, ok := r.nextRecord()
		if !ok {
			r.totalLine = r.line
			return true
		}
		if !isEmptyRow(rec.text) && !isComment(trim(rec.text)) {
			r.pending = append([]record{rec.clone()}, r.pending...)
			return false
		}
	}
}

func isTotalLabel(cell []byte) bool {
	for _, label := range [...]string{"total", "totals", "total:", "grand total", "sum"} {
		if len(cell) == len(label) && strings.EqualFold(string(cell), label) {
			return true
		}
	}
	return false
}

// Err returns what ended the table early, if anything.
func (r *Reader) Err() error { return r.err }

// Line returns the current row's line number, from 1.
func (r *Reader) Line() int { return r.line }

// Gap returns the empty rows just before the current one.
func (r *Reader) Gap() Gap { return r.gap }

// Notes says, once the table has ended, what was left out of it.
func (r *Reader) Notes() []string {
	var notes []string
	if r.totalLine > 0 {
		notes = append(notes, fmt.Sprintf("%s, line %d: left out the totals row", r.name, r.totalLine))
	}
	if r.lines.held {
		notes = append(notes, fmt.Sprintf("%s, line %d has no line end yet, so it waits for the next run",
			r.name, r.lines.count+1))
	}
	return notes
}

// Progress returns about what share of a file has been read, and 0 for other input.
func (r *Reader) Progress() float64 {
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

// Missing reports whether cell k is empty, or spelt like NA or null.
func (r *Reader) Missing(k int) bool { return r.malformed == nil && isMissing(r.cells[k]) }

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
	where := fmt.Sprintf("%s, line %d", r.name, r.line)
	if k >= 0 {
		where += ", column " + clip(r.columns[k].Name)
	}
	return fmt.Errorf("%s: %w", where, fmt.Errorf(format, args...))
}

// ErrAmbiguous marks a cell that could be read in two ways. Skipping its row would not help.
var ErrAmbiguous = errors.New("ambiguous")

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
