// Package table reads tables as people save them, and writes CSV and JSON Lines.
//
// A [Reader] works out the separator, the header and the spelling of numbers and dates from
// the first rows, and then streams the rest in constant memory. It reads delimited or aligned
// text and JSON Lines, gzipped or not. Packages table/xlsx and table/parquet add their
// formats through [Options.Decoders], so that only programs that want them link them.
//
// Where a table could mean two things, the error wraps [ErrAmbiguous]. Messages name the
// flag of the kish command that settles the doubt; each is a field of [Options].
package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

const (
	maxLineBytes = 1 << 20
	maxColumns   = 10_000
)

// NoHeader is the value of [Options.Header] for a table whose first line is data.
const NoHeader = -1

// Quotes says what a quote is that is still open at the end of its line.
type Quotes int

// By default it opens a cell of several lines, unless those look like rows: its own row is
// then unreadable.
const (
	StrayQuotes     Quotes = iota + 1 // it is an ordinary character
	MultilineQuotes                   // it opens a cell of several lines, whatever they hold
)

// Options overrides what a Reader would work out for itself. The zero value suits most files.
type Options struct {
	Separator byte      // ' ' stands for any run of blanks
	Decimal   byte      // '.' or ','
	DateOrder DateOrder // for dates such as 03/04/2020
	Header    int       // the line of the column names, or NoHeader
	Quotes    Quotes    // for one that is still open at the end of its line
	// Missing are further codes for a missing value, such as "-999" or "n.d.". With "none"
	// among them, a number that only looks like such a code is taken as it stands.
	Missing []string

	Decoders []Decoder // for formats other than text
	Sheet    string    // of a workbook: a name, or a position from 1

	// Live settles the layout from the header and first row, so that the Reader never
	// waits for more input than the row it is about to return.
	Live bool
	// Growing leaves out a last line that has no line end, since it is still being written.
	Growing bool
	// Version1 is for the data of a run stored in format version 1, which must give the
	// numbers that it gave then, even where those were guesses.
	Version1 bool
	// Context, if not nil, ends the reading when it ends.
	Context context.Context
}

// Open reads the start of a file and settles its layout.
func Open(path string, o Options) (*Reader, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, readError(path, err)
	}
	in, again := &Input{Reader: f}, func() (*Reader, error) { return Open(path, o) }
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		in.whole = io.NewSectionReader(f, 0, info.Size())
	} else {
		again = nil
	}
	r, err := newReader(in, path, o, again)
	if err != nil {
		f.Close()
		return nil, err
	}
	r.closer = f
	return r, nil
}

// FromBytes is like [Open] for a file's contents. The name appears in errors.
func FromBytes(content []byte, name string, o Options) (*Reader, error) {
	b := bytes.NewReader(content)
	in := &Input{Reader: b, whole: io.NewSectionReader(b, 0, b.Size())}
	return newReader(in, name, o, func() (*Reader, error) { return FromBytes(content, name, o) })
}

// NewReader is like [Open] for input that can be read only once. The name appears in errors.
func NewReader(in io.Reader, name string, o Options) (*Reader, error) {
	return newReader(&Input{Reader: in}, name, o, nil)
}

func newReader(in *Input, name string, o Options, again func() (*Reader, error)) (*Reader, error) {
	r := &Reader{name: name, options: o, again: again, codes: newCodes(o)}
	if err := r.openLines(in); err != nil {
		return nil, readError(name, err)
	}
	if err := r.settle(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Reopen returns a second Reader at the first row of the same table, or
// [errors.ErrUnsupported] if the input can be read only once.
func (r *Reader) Reopen() (*Reader, error) {
	if r.again == nil {
		return nil, errors.ErrUnsupported
	}
	second, err := r.again()
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(r.columns, second.columns, func(a, b Column) bool { return a.Name == b.Name }) {
		second.Close()
		return nil, fmt.Errorf("%s changed while it was being read", r.name)
	}
	return second, nil
}

// Close releases the file that [Open] opened, and what a [Decoder] holds.
func (r *Reader) Close() (err error) {
	if r.decoded != nil {
		err = r.decoded.rows.Close()
	}
	if r.closer != nil {
		err = errors.Join(err, r.closer.Close())
	}
	return err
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
