package cli

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/table"
)

// tableMark is the part of an --out table that a checkpoint vouches for.
type tableMark struct {
	Name    string   `json:"name"` // without its folder
	Columns []string `json:"columns"`
	JSONL   bool     `json:"jsonl"`
	Steps   int      `json:"steps"` // the filter's, at the table's last row
	Bytes   int64    `json:"bytes"`
	CRC32   uint32   `json:"crc32"`
}

// growingTable is the --out file of a checkpointed run. It replaces the old file at the
// first checkpoint, and from then on grows in place, since copying it at every save would
// take quadratic time. What lies beyond the last checkpoint's mark is cut off on resuming.
type growingTable struct {
	path  string
	first *store.File // until the first checkpoint
	file  *os.File    // from then on
	mark  tableMark   // of all that is written
	whole int64       // the length to go back to after a failure
}

// openGrowingTable continues the file if it is the table that the mark describes.
func openGrowingTable(out ui.OutFlags, columns []string, mark tableMark, steps int) (t *growingTable, continued bool, err error) {
	t = &growingTable{path: out.Path}
	t.mark = tableMark{Name: filepath.Base(out.Path), Columns: columns, JSONL: out.TableFormat() == table.JSONLines}
	matches, err := mark.describes(out.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && !matches && mark.Name != t.mark.Name:
		t.first, err = store.Create(out.Path)
		return t, false, err
	case err != nil:
		return nil, false, t.failed(err)
	case !matches:
		err = errors.New("it has been changed")
	case mark.Steps != steps:
		err = errors.New("it lacks rows that were taken since")
	case mark.JSONL != t.mark.JSONL || !slices.EqualFunc(mark.Columns, columns, func(a, b string) bool { return table.Fold(a) == table.Fold(b) }):
		err = errors.New("it has other columns or another format")
	}
	if err != nil {
		return nil, false, fmt.Errorf("cannot add to %s, the checkpoint's table: %w; give --out another name for the new rows", out.Path, err)
	}
	t.mark.Bytes, t.mark.CRC32, t.whole = mark.Bytes, mark.CRC32, mark.Bytes
	if err := os.Truncate(out.Path, mark.Bytes); err != nil {
		return nil, false, t.failed(err)
	}
	return t, true, t.reopen()
}

// describes tells whether the file starts with the marked bytes.
func (m tableMark) describes(path string) (bool, error) {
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

func (t *growingTable) reopen() (err error) {
	t.file, err = os.OpenFile(t.path, os.O_WRONLY|os.O_APPEND, 0)
	return t.failed(err)
}

func (t *growingTable) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", t.path, cmp.Or(errors.Unwrap(err), err))
}

func (t *growingTable) Write(p []byte) (int, error) {
	t.mark.Bytes, t.mark.CRC32 = t.mark.Bytes+int64(len(p)), crc32.Update(t.mark.CRC32, crc32.IEEETable, p)
	if t.first != nil {
		return t.first.Write(p)
	}
	n, err := t.file.Write(p)
	return n, t.failed(err)
}

// secure puts what is written on disk, and returns its mark.
func (t *growingTable) secure(steps int) (tableMark, error) {
	t.mark.Steps = steps
	return t.mark, t.Commit()
}

// Commit makes what is written the table.
func (t *growingTable) Commit() error {
	var err error
	if first := t.first; first == nil {
		err = t.failed(t.file.Sync())
	} else if err = first.Commit(); err == nil {
		t.first, err = nil, t.reopen()
	}
	if err == nil {
		t.whole = t.mark.Bytes
	}
	return err
}

// Discard closes the table, and drops what was written since the last Commit.
func (t *growingTable) Discard() {
	if t.first != nil {
		t.first.Discard()
		return
	}
	t.file.Close()
	if t.whole < t.mark.Bytes {
		_ = os.Truncate(t.path, t.whole) // If this fails, the next run does it.
	}
}
