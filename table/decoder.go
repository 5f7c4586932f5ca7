package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Decoder turns a format other than text into rows of cells. The [Reader] then finds the
// header and the kinds of the columns, as it does in text.
type Decoder interface {
	// Recognizes is given the start of the input: at least its first line, or 512 bytes.
	Recognizes(start []byte) bool
	// Decode opens an input that it has recognised.
	Decode(in *Input, o Options) (Rows, error)
}

// Rows are what a [Decoder] gives. Each counts as a line in messages. If they have a method
// Notes() []string, it adds to [Reader.Notes].
type Rows interface {
	// Read returns a row that is valid until the next call, or io.EOF. Numbers have a decimal
	// point, times are like "2020-01-31 14:30:00", and a missing value is empty.
	Read() ([]string, error)
	// Named reports whether the first row is sure to hold the column names.
	Named() bool
	// Typed reports whether a cell such as 1.234 in column k is sure to be a stored number, and
	// not text in which the point may stand between thousands.
	Typed(k int) bool
	// Progress returns the share of the rows that has been read, or 0 if that is not known.
	Progress() float64
	// Close releases what the rows hold.
	Close() error
}

// An Input is the bytes of a table, for a [Decoder] to stream or to take whole.
type Input struct {
	io.Reader
	whole *io.SectionReader // nil for a stream
	taken bool              // Whole was called
}

// Whole returns all the input, for a format that is not read from front to back. A stream is
// read into memory, up to 1 GiB. It must be called before Read.
func (in *Input) Whole() (*io.SectionReader, error) {
	const most = 1 << 30
	if in.taken = true; in.whole != nil {
		return in.whole, nil
	}
	content, err := io.ReadAll(io.LimitReader(in.Reader, most+1))
	if len(content) > most {
		return nil, errors.New("a pipe or a gzipped file in this format is held in memory, and it is over the limit of 1 GiB; give a plain file")
	}
	in.whole = io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
	return in.whole, err
}

// openLines finds the format, and makes the lines of text that stand for it.
func (r *Reader) openLines(in *Input) error {
	o := r.options
	l := &lines{raw: &counter{Reader: in.Reader}, growing: o.Growing, quotes: o.Quotes, ctx: o.Context, buffer: make([]byte, 0, chunk)}
	if o.Version1 {
		l.quotes = MultilineQuotes
	}
	if r.lines = l; in.whole != nil {
		l.size = in.whole.Size()
	}
	buffered := bufio.NewReaderSize(l.raw, chunk)
	start, err := peekStart(buffered)
	if l.compressed = bytes.HasPrefix(start, []byte("\x1f\x8b")); l.compressed && err == nil {
		var unzipped io.Reader
		if unzipped, err = gzip.NewReader(buffered); err == nil {
			buffered, in.whole = bufio.NewReader(unzipped), nil
			start, err = peekStart(buffered)
		}
	}
	if err != nil {
		return err
	}
	in.Reader = buffered
	for _, d := range o.Decoders {
		if d.Recognizes(start) {
			return r.decode(d, in)
		}
	}
	l.decoded = &counter{Reader: buffered}
	l.in = transform.NewReader(l.decoded, unicode.BOMOverride(transform.Nop))
	return nil
}

// peekStart waits for no more than the first line, so that it cannot hold up a live stream.
func peekStart(in *bufio.Reader) ([]byte, error) {
	const enough = 512
	for {
		start, _ := in.Peek(min(in.Buffered(), enough))
		if len(start) == enough || bytes.ContainsAny(start, "\r\n") {
			return start, nil
		}
		if start, err := in.Peek(len(start) + 1); err == io.EOF {
			return start, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func (r *Reader) decode(d Decoder, in *Input) error {
	rows, err := d.Decode(in, r.options)
	if err != nil {
		return err
	}
	o := &r.options
	if o.Separator, o.Live = ',', o.Live && !in.taken; rows.Named() {
		o.Header = 1
	}
	r.decoded = &rowText{rows: rows}
	if r.lines.in = r.decoded; !o.Live {
		r.decoded.survey()
	}
	return nil
}

// rowText spells decoded rows as CSV, a line for each.
type rowText struct {
	rows      Rows
	surveyed  [][]string // read, and not yet spelt
	width     int
	timeOfDay map[int]bool // the columns with a time other than midnight; nil without a survey
	text      bytes.Buffer
	err       error
}

const midnight = " 00:00:00"

// survey finds the width of ragged rows, and the columns of dates that a format stores as midnights.
func (t *rowText) survey() {
	t.timeOfDay = map[int]bool{}
	for cells := 0; len(t.surveyed) < sampleLines && cells < sampleBytes; {
		var row []string
		if row, t.err = t.rows.Read(); t.err != nil {
			return
		}
		t.surveyed, t.width, cells = append(t.surveyed, append([]string(nil), row...)), max(t.width, len(row)), cells+len(row)
		for k, cell := range row {
			if strings.Contains(cell, ":") && !strings.HasSuffix(cell, midnight) && isDate([]byte(cell)) {
				t.timeOfDay[k] = true
			}
		}
	}
}

func (t *rowText) Read(p []byte) (int, error) {
	for t.text.Len() == 0 {
		var row []string
		if len(t.surveyed) > 0 {
			row, t.surveyed = t.surveyed[0], t.surveyed[1:]
		} else if t.err != nil {
			return 0, t.err
		} else if row, t.err = t.rows.Read(); t.err != nil {
			return 0, t.err
		}
		t.spell(row)
	}
	return t.text.Read(p)
}

var oneLine = strings.NewReplacer(`"`, `""`, "\r\n", " ", "\n", " ", "\r", " ", "\x00", " ")

func (t *rowText) spell(row []string) {
	for k, cell := range row {
		if t.text.Len() > maxLineBytes {
			break // The line will be refused, and its cells may all share one long text.
		} else if k > 0 {
			t.text.WriteByte(',')
		}
		if date, cut := strings.CutSuffix(cell, midnight); cut && t.timeOfDay != nil && !t.timeOfDay[k] {
			cell = date
		}
		// Alone in its row, an empty cell needs quotes to differ from no row.
		if strings.ContainsAny(cell, ",\"\r\n\x00") || cell == "" && len(row) == 1 {
			cell = `"` + oneLine.Replace(cell) + `"`
		}
		t.text.WriteString(cell)
	}
	for range t.width - max(len(row), 1) {
		t.text.WriteByte(',')
	}
	t.text.WriteByte('\n')
}
