package rundir

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/kish-smc/kish/internal/store"
)

// ErrBusy means that another process has claimed a unit.
var ErrBusy = errors.New("another process is working on it")

// Checkpoint returns the path of a unit's checkpoint, which at the end is its result.
func (f Folder) Checkpoint(unit int) string {
	return f.Path(unitsDir, strconv.Itoa(unit), "checkpoint")
}

func (f Folder) unitLock(unit int) string { return f.Path(unitsDir, strconv.Itoa(unit), "lock") }

// Claim is the sole right to work on a unit. The operating system takes it back from a
// process that dies, so there are no stale locks.
type Claim struct {
	lock       *flock.Flock
	checkpoint string
}

// Claim takes a unit, or returns [ErrBusy].
func (f Folder) Claim(unit int) (*Claim, error) {
	dir := filepath.Dir(f.unitLock(unit))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	lock := newLock(f.unitLock(unit))
	// Busy holds the lock for an instant, so one failure proves nothing.
	for tries := 5; ; tries-- {
		got, err := lock.TryLock()
		if err != nil {
			return nil, lockFailed(lock.Path(), err)
		}
		if got {
			break
		}
		if tries == 0 {
			return nil, ErrBusy
		}
		time.Sleep(20 * time.Millisecond)
	}
	// A writer that was killed leaves its half-written file.
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".tmp") {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
	return &Claim{lock, f.Checkpoint(unit)}, nil
}

// Save replaces the unit's checkpoint with what write writes.
func (c *Claim) Save(write func(io.Writer) error) error {
	return store.Write(c.checkpoint, func(file io.Writer) error {
		buffer := bufio.NewWriter(file)
		if err := write(buffer); err != nil {
			return err
		}
		return buffer.Flush()
	})
}

// Release gives the unit up.
func (c *Claim) Release() { c.lock.Close() }

// Busy reports whether a unit is claimed. It needs no right to write.
func (f Folder) Busy(unit int) bool {
	lock := flock.New(f.unitLock(unit), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// newLock opens for writing, which an exclusive lock needs on NFS.
func newLock(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

func lockFailed(path string, err error) error {
	if _, opening := errors.AsType[*fs.PathError](err); opening || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("cannot lock %s: %w; a run folder needs a file system with locks (on Lustre, the flock mount option)", path, err)
}
