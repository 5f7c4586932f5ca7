// Package rundir keeps a long job in a folder: its settings, copies of its inputs, and a
// checkpoint for each of its units. Any number of processes may share the folder, and any
// of them may be killed at any moment. docs/formats.md describes the layout.
package rundir

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kish-smc/kish/internal/store"
)

// Version is the newest layout that this package reads, and the one that it writes.
const Version = 1

const (
	format       = "kish run folder"
	manifestFile = "run.json"
	lockFile     = "run.lock"
	inputDir     = "input"
	unitsDir     = "units"
)

// The names in a folder that its users write.
const (
	LogDir      = "logs"
	JobsFile    = "slurm.json"
	DrawsFile   = "draws.csv"
	PathsFile   = "paths.csv"
	SummaryText = "summary.txt"
	SummaryJSON = "summary.json"
	PlotFile    = "fit.png"
)

// ResultFiles hold the merged result, and can be made again from the units.
var ResultFiles = []string{DrawsFile, PathsFile, PlotFile, SummaryText, SummaryJSON}

// workFiles are the other names at the top of a folder.
var workFiles = []string{manifestFile, lockFile, inputDir, unitsDir, LogDir, JobsFile}

// ErrNoRun means that a path holds no run.
var ErrNoRun = errors.New("is not a run folder")

// Folder is the path of a run folder.
type Folder string

// Path returns the path of something in the folder.
func (f Folder) Path(names ...string) string {
	return filepath.Join(append([]string{string(f)}, names...)...)
}

// Run is what defines the work in a folder. S is a struct that JSON can hold.
type Run[S any] struct {
	Settings S
	Inputs   map[string][]byte // by plain file name
}

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

type manifest[S any] struct {
	header
	Inputs   map[string]string `json:"inputs"` // SHA-256 by name
	Settings S                 `json:"settings"`
}

// Read returns the folder's run, after checking its version and its inputs.
func Read[S any](f Folder) (Run[S], error) {
	var m manifest[S]
	if err := readVersioned(f.Path(manifestFile), format, &m); errors.Is(err, fs.ErrNotExist) {
		return Run[S]{}, fmt.Errorf("%s %w: it has no %s", f, ErrNoRun, manifestFile)
	} else if err != nil {
		return Run[S]{}, err
	}
	run := Run[S]{m.Settings, map[string][]byte{}}
	for name, sum := range m.Inputs {
		if !filepath.IsLocal(name) {
			return Run[S]{}, fmt.Errorf("%s is damaged: the input %q is outside the folder", f.Path(manifestFile), name)
		}
		path := f.Path(inputDir, name)
		content, err := store.ReadFile(path)
		if err != nil {
			return Run[S]{}, fmt.Errorf("the run has lost an input: %w", err)
		}
		if digest(content) != sum {
			return Run[S]{}, fmt.Errorf("%s has changed since the run began; put the original back, or start a new folder", path)
		}
		run.Inputs[name] = content
	}
	return run, nil
}

// readVersioned reads the header on its own first, since a later version may not fit value.
func readVersioned(path, format string, value any) error {
	text, err := store.ReadFile(path)
	if err != nil {
		return err
	}
	var h header
	switch err := json.Unmarshal(text, &h); {
	case err != nil:
		return fmt.Errorf("%s is damaged: %w", path, err)
	case h.Format != format || h.Version < 1:
		return fmt.Errorf("%s was not written by kish", path)
	case h.Version > Version:
		return fmt.Errorf("%s has version %d, and this kish reads up to version %d; upgrade kish", path, h.Version, Version)
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return store.WriteFile(path, append(text, '\n'))
}

// Write makes run the folder's run. The caller holds [Folder.Lock].
func Write[S any](f Folder, run Run[S]) error {
	if err := os.MkdirAll(f.Path(inputDir), 0o777); err != nil {
		return err
	}
	m := manifest[S]{header{format, Version}, map[string]string{}, run.Settings}
	for name, content := range run.Inputs {
		if err := store.WriteFile(f.Path(inputDir, name), content); err != nil {
			return err
		}
		m.Inputs[name] = digest(content)
	}
	// The manifest comes last: until it is there the folder counts as new.
	return writeJSON(f.Path(manifestFile), m)
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Lock makes the folder if need be, and waits for the sole right to change its settings or
// submit its jobs. It refuses a folder in which a run would overwrite other files.
func (f Folder) Lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the run folder: %w", err)
	}
	for _, name := range slices.Concat(workFiles, ResultFiles) {
		// In this order, as another process may be making the folder, and begins with the lock.
		if exists(f.Path(name)) && !exists(f.Path(lockFile)) && !exists(f.Path(manifestFile)) {
			return nil, fmt.Errorf("%s %w, and a run would overwrite its %s; choose a new folder", f, ErrNoRun, name)
		}
	}
	lock := newLock(f.Path(lockFile))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, lockFailed(lock.Path(), err)
	}
	return func() { lock.Close() }, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
