// Package output writes a table to its file or stream, so that neither a failure nor a kill
// loses what was there.
package output

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/table"
)

// A Destination is where a table goes.
type Destination struct {
	Path   string    // a file, which is replaced whole
	Writer io.Writer // or else a stream
	Format table.Format
}

// A Table replaces the old file at its first Commit. From then on it grows in place, since
// copying it at every checkpoint would take quadratic time.
type Table struct {
	*table.Writer
	path  string
	next  *store.File // until the first Commit
	file  *os.File    // for what is written after that
	mark  Mark        // of all that is written
	whole int64       // the length to go back to after a failure
}

// A Mark is the part of a table that a checkpoint vouches for.
type Mark struct {
	Name    string   `json:"name"` // without its folder
	Columns []string `json:"columns"`
	JSONL   bool     `json:"jsonl"`
	Steps   int      `json:"steps"` // the filter's, at the table's last row
	Bytes   int64    `json:"bytes"`
	CRC32   uint32   `json:"crc32"`
}

func newTable(d Destination, columns []string) *Table {
	return &Table{path: d.Path, mark: Mark{Name: filepath.Base(d.Path), Columns: columns, JSONL: d.Format == table.JSONLines}}
}

// Create starts a new table.
func Create(d Destination, columns []string) (t *Table, err error) {
	if d.Path == "" {
		return &Table{Writer: table.NewWriter(d.Writer, d.Format, columns)}, nil
	}
	t = newTable(d, columns)
	t.Writer = table.NewWriter((*sink)(t), d.Format, columns)
	t.next, err = store.Create(d.Path)
	return t, err
}

// Continue adds to the file, after so many steps, if it is the table that the mark describes,
// and cuts off what lies beyond the mark. If there is no file, or it has no rows, the Table is
// nil. Any other file is refused, since a run that goes on cannot make earlier rows again.
func Continue(d Destination, columns []string, mark Mark, steps int) (*Table, error) {
	t := newTable(d, columns)
	matches, err := mark.describes(d.Path)
	switch {
	case !matches && hasNoRows(d, columns):
		return nil, nil
	case err != nil:
		return nil, t.failed(err)
	case !matches && mark.Name != t.mark.Name:
		return nil, fmt.Errorf("%s is not the checkpoint's table, and a table of only the new rows would replace it; give --out a new name, or remove the file", d.Path)
	case !matches:
		err = errors.New("it has been changed")
	case mark.Steps != steps:
		err = errors.New("it lacks rows that were taken since")
	case mark.JSONL != t.mark.JSONL || !slices.EqualFunc(mark.Columns, columns, func(a, b string) bool { return table.Fold(a) == table.Fold(b) }):
		err = errors.New("it has other columns or another format")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot add to %s, the checkpoint's table: %w; give --out another name for the new rows", d.Path, err)
	}
	t.mark.Bytes, t.mark.CRC32, t.whole = mark.Bytes, mark.CRC32, mark.Bytes
	t.Writer = table.ResumeWriter((*sink)(t), d.Format, columns)
	return t, t.failed(os.Truncate(d.Path, mark.Bytes))
}

// hasNoRows tells whether the file is absent, or holds at most the header of these columns.
func hasNoRows(d Destination, columns []string) bool {
	var header bytes.Buffer
	_ = table.NewWriter(&header, d.Format, columns).Flush() // A buffer takes everything.
	info, err := os.Stat(d.Path)
	if err != nil || info.Size() > int64(header.Len()) {
		return errors.Is(err, fs.ErrNotExist)
	}
	content, err := os.ReadFile(d.Path)
	return err == nil && bytes.HasPrefix(header.Bytes(), content)
}

// describes tells whether the file starts with the marked bytes.
func (m Mark) describes(path string) (bool, error) {
	if m.Bytes <= 0 {
		return false, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close()
	checksum := crc32.NewIEEE()
	n, err := io.Copy(checksum, io.LimitReader(f, m.Bytes))
	return n == m.Bytes && checksum.Sum32() == m.CRC32, err
}

func (t *Table) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", t.path, cmp.Or(errors.Unwrap(err), err))
}

// A sink takes a table's bytes.
type sink Table

func (t *sink) Write(p []byte) (n int, err error) {
	t.mark.Bytes, t.mark.CRC32 = t.mark.Bytes+int64(len(p)), crc32.Update(t.mark.CRC32, crc32.IEEETable, p)
	if t.next != nil {
		return t.next.Write(p)
	}
	if t.file == nil {
		t.file, err = os.OpenFile(t.path, os.O_WRONLY|os.O_APPEND, 0)
	}
	if err == nil {
		n, err = t.file.Write(p)
	}
	return n, (*Table)(t).failed(err)
}

// Mark describes what has been written, as the table of so many steps.
func (t *Table) Mark(steps int) Mark {
	t.mark.Steps = steps
	return t.mark
}

// Replaces reports whether Commit would take the place of an old file.
func (t *Table) Replaces() bool { return t.next != nil && t.next.Replaces() }

// Divert spares the file that the table [Table.Replaces], and returns the table's new path.
func (t *Table) Divert() string {
	t.path = t.next.Divert()
	t.mark.Name = filepath.Base(t.path)
	return t.path
}

// Commit makes what is written the table, and puts it on disk.
func (t *Table) Commit() error {
	err := t.Flush()
	if err == nil && t.next != nil {
		if err = t.next.Commit(); err == nil {
			t.next = nil
		}
	} else if err == nil && t.file != nil {
		err = t.failed(t.file.Sync())
	}
	if err == nil {
		t.whole = t.mark.Bytes
	}
	return err
}

// Discard closes the table, and drops what was written since the last Commit.
func (t *Table) Discard() {
	if t.next != nil {
		t.next.Discard()
	} else if t.file.Close() == nil && t.whole < t.mark.Bytes {
		_ = os.Truncate(t.path, t.whole) // If this fails, the next run does it.
	}
}
