// Package parquet lets package table read Parquet files.
//
// Give [Decoder] in table.Options.Decoders. Dates, times and decimals are read as what they
// stand for. A field of a struct becomes a column such as "position.lat". A list, a map or
// bytes that are not text become a column of text that says so. In messages the column names
// count as line 1.
package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/kish-smc/kish/table"
)

// A column is unpacked a page at a time, and a page may be all of it in its row group.
const maxChunkBytes = 1 << 30

// Decoder is the [table.Decoder] of Parquet files.
type Decoder struct{}

// Recognizes tells the magic number from a column called PAR1 by the binary byte after it.
func (Decoder) Recognizes(start []byte) bool {
	return bytes.HasPrefix(start, []byte("PAR1")) && len(start) > 4 && start[4] < ' ' && !bytes.ContainsAny(start[4:5], "\t\r\n")
}

// Decode opens the file.
func (Decoder) Decode(in *table.Input, _ table.Options) (_ table.Rows, err error) {
	defer survive(&err)
	whole, err := in.Whole()
	if err != nil {
		return nil, err
	}
	if err := checkFooter(whole); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			if chunk.MetaData.TotalUncompressedSize > maxChunkBytes {
				return nil, errors.New("a column of one row group unpacks to over the limit of 1 GiB; write the file with smaller row groups")
			}
		}
	}
	r := &rows{groups: file.RowGroups(), total: file.NumRows()}
	r.addLeaves(file.Root())
	// pandas puts its index last, and in text it comes first.
	if i := slices.IndexFunc(r.columns, func(c column) bool { return c.name == "__index_level_0__" }); i >= 0 {
		index := r.columns[i]
		index.name = ""
		r.columns = slices.Insert(slices.Delete(r.columns, i, i+1), 0, index)
	}
	r.places, r.cells = make([]int, len(r.columns)), make([]string, len(r.columns))
	for k, c := range r.columns {
		r.places[c.leaf] = k
	}
	return r, nil
}

// checkFooter refuses a length that the library would allocate before it found it wrong.
func checkFooter(whole *io.SectionReader) error {
	var end [8]byte
	if _, err := whole.ReadAt(end[:], whole.Size()-8); err != nil || string(end[4:]) != "PAR1" || int64(binary.LittleEndian.Uint32(end[:])) > whole.Size() {
		return errors.New("the Parquet file is cut short, or is still being written")
	}
	return nil
}

func damaged(cause error) error { return fmt.Errorf("the Parquet file is damaged: %v", cause) }

// survive turns a panic of the library over a damaged file into an error.
func survive(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}

type rows struct {
	columns []column
	places  []int // of each leaf among them
	cells   []string
	named   bool // the names have been read

	groups      []parquet.RowGroup // still to be opened
	group       parquet.Rows       // nil between them
	buffer      [256]parquet.Row
	batch       []parquet.Row
	read, total int64
}

type column struct {
	name  string
	leaf  int
	text  bool
	spell func(parquet.Value) string
}

func (r *rows) addLeaves(c *parquet.Column) {
	for _, child := range c.Columns() {
		if !child.Leaf() {
			r.addLeaves(child)
			continue
		}
		name := strings.Join(child.Path(), ".")
		for _, wrapper := range []string{".list.element", ".list.item", ".key_value"} {
			name = strings.ReplaceAll(name, wrapper, "")
		}
		r.columns = append(r.columns, column{name, child.Index(), isText(child), speller(child)})
	}
}

func (r *rows) Read() (_ []string, err error) {
	defer survive(&err)
	if !r.named {
		for k, c := range r.columns {
			r.cells[k] = c.name
		}
		r.named = true
		return r.cells, nil
	}
	for len(r.batch) == 0 {
		if err := r.readBatch(); err != nil {
			return nil, err
		}
	}
	clear(r.cells)
	for _, v := range r.batch[0] {
		if k := r.places[v.Column()]; !v.IsNull() {
			r.cells[k] = r.columns[k].spell(v)
		}
	}
	r.batch, r.read = r.batch[1:], r.read+1
	return r.cells, nil
}

func (r *rows) readBatch() error {
	if r.group == nil && len(r.groups) == 0 && r.read != r.total {
		return damaged(fmt.Errorf("it has %d of its %d rows", r.read, r.total))
	} else if r.group == nil && len(r.groups) == 0 {
		return io.EOF
	} else if r.group == nil {
		r.group, r.groups = r.groups[0].Rows(), r.groups[1:]
	}
	n, err := r.group.ReadRows(r.buffer[:])
	if r.batch = r.buffer[:n]; err != nil && err != io.EOF {
		return damaged(err)
	} else if n == 0 { // Only now, since closing frees the memory of the values.
		return r.Close()
	}
	return nil
}

func (r *rows) Named() bool { return true }

func (r *rows) Typed(k int) bool { return k < len(r.columns) && !r.columns[k].text }

func (r *rows) Progress() float64 { return float64(r.read) / float64(max(1, r.total)) }

func (r *rows) Close() (err error) {
	if r.group != nil {
		err, r.group = r.group.Close(), nil
	}
	return err
}
