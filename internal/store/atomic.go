// Package store keeps files safe. It replaces them whole, so that a reader, or a run that
// was killed, finds the old contents or the new ones and never a mixture. And it frames
// stored formats with their name, version and checksum.
package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// File is the next version of a file. It takes the old one's place on [File.Commit].
type File struct {
	file   *os.File
	path   string // as the user gave it
	target string // after symbolic links; empty for a device or pipe, which is written in place

	borrowed bool // It is standard output or error, which stays open.
}

// Create starts the next version of path. It keeps the old file's permissions, follows
// symbolic links, and refuses a folder or a read-only file. It clears the folder of the
// unfinished versions that killed runs have left.
func Create(path string) (*File, error) {
	f := &File{path: path, target: path}
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.target = behindLinks(path)
	case err != nil:
		return nil, f.failed(err)
	case old.IsDir():
		return nil, f.failed(errors.New("it is a folder"))
	case standardStream(old) != nil:
		return &File{file: standardStream(old), path: path, borrowed: true}, nil
	default:
		err = patiently(isUnshared, time.Sleep, func() (err error) {
			f.file, err = os.OpenFile(path, os.O_WRONLY, 0)
			return err
		})
		if err != nil {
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
	sweep(f.target)
	if f.file, err = createTemporary(f.target); err != nil {
		return nil, f.failed(err)
	}
	if old != nil {
		_ = f.file.Chmod(old.Mode().Perm()) // Some file systems have no permissions.
	}
	return f, nil
}

// behindLinks returns where a file that is yet to be made would lie.
func behindLinks(path string) string {
	next, err := os.Readlink(path)
	if err != nil {
		return path
	} else if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(next) {
		next = filepath.Join(folder, next)
	}
	return behindLinks(next)
}

// Write adds to the new version.
func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.failed(err)
}

// Commit puts the new version on disk and in the old one's place.
func (f *File) Commit() error {
	if f.borrowed {
		return nil
	} else if f.target == "" {
		return f.failed(f.file.Close())
	}
	defer f.Discard()
	if err := f.file.Sync(); err != nil {
		return f.failed(err)
	}
	return f.failed(install(f.file, f.target))
}

// Divert has the new version take a free name beside the old file, such as out.partial.csv, in
// place of that file's own. It returns the new path.
func (f *File) Divert() string {
	extension := filepath.Ext(f.path)
	stem := f.target[:len(f.target)-len(filepath.Ext(f.target))]
	for k := 1; ; k++ {
		f.target = stem + ".partial" + extension
		if k > 1 {
			f.target = fmt.Sprint(stem, ".partial-", k, extension)
		}
		if _, err := os.Lstat(f.target); err != nil {
			f.path = f.target
			return f.path
		}
	}
}

// Replaces reports whether Commit would take the place of a file that holds something.
func (f *File) Replaces() bool {
	old, err := os.Stat(f.target)
	return err == nil && old.Size() > 0
}

// Discard drops the new version. After Commit it does nothing, so it can be deferred.
func (f *File) Discard() {
	if !f.borrowed {
		f.file.Close()
	}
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
