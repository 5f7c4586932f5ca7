// Package store keeps files safe. It replaces them whole, so that a reader, or a run that
// was killed, finds the old contents or the new ones and never a mixture. And it frames
// stored formats with their name, version and checksum.
package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

// File is the next version of a file. It takes the old one's place on [File.Commit].
type File struct {
	file   *os.File
	path   string // as the user gave it
	target string // after symbolic links; empty for a device or pipe, which is written in place
}

// Create starts the next version of path. It keeps the old file's permissions, follows
// symbolic links, and refuses a folder or a read-only file.
func Create(path string) (*File, error) {
	f := &File{path: path, target: path}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, f.failed(err)
	case old.IsDir():
		return nil, f.failed(errors.New("it is a folder"))
	default:
		if f.file, err = os.OpenFile(path, os.O_WRONLY, 0); err != nil {
			return nil, f.failed(err)
		}
		if !old.Mode().IsRegular() {
			f.target = ""
			return f, nil
		}
		f.file.Close()
		if f.target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, f.failed(err)
		}
	}
	temporary := filepath.Join(filepath.Dir(f.target), temporaryPrefix(f.target)+rand.Text()[:12]+".tmp")
	if f.file, err = os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, f.failed(err)
	}
	if old != nil {
		_ = f.file.Chmod(old.Mode().Perm()) // Some file systems have no permissions.
	}
	return f, nil
}

// temporaryPrefix holds a hash of the name, which may itself be as long as a name can be.
func temporaryPrefix(target string) string {
	return fmt.Sprintf(".kish-%08x-", crc32.ChecksumIEEE([]byte(filepath.Base(target))))
}

// Sweep removes the unfinished versions of path that killed runs have left. The caller
// must know that nobody is writing one.
func Sweep(path string) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder, prefix := filepath.Dir(path), temporaryPrefix(path)
	entries, _ := os.ReadDir(folder) // What cannot be removed does no harm.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

// Write adds to the new version.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.failed(err)
}

// Commit puts the new version on disk and in the old one's place.
func (f *File) Commit() error {
	if f.target == "" {
		return f.failed(f.file.Close())
	}
	defer f.Discard()
	if err := f.file.Sync(); err != nil {
		return f.failed(err)
	}
	if err := f.file.Close(); err != nil {
		return f.failed(err)
	}
	return f.failed(atomic.ReplaceFile(f.file.Name(), f.target))
}

// Discard drops the new version. After Commit it does nothing, so it can be deferred.
func (f *File) Discard() {
	f.file.Close()
	if f.target != "" {
		os.Remove(f.file.Name())
	}
}

// failed words an error with the user's path, not the temporary one.
func (f *File) failed(err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}

// Write replaces path with what fill writes, unless fill fails. The writer is not buffered.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}

// WriteFile replaces path with data.
func WriteFile(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Check tells, before long work starts, whether path can be written. It changes nothing.
func Check(path string) error {
	if IsPipe(path) {
		return nil // Opening and closing a named pipe would end its reader.
	}
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	_, err = f.Write([]byte{0}) // A full disk still takes an empty file.
	return err
}
