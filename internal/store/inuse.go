package store

import (
	"errors"
	"os"
	"time"
)

// ErrInUse means that another program has kept a file open, which on Windows stops it from being
// replaced. The old version is then as it was, and a later try may succeed.
var ErrInUse = errors.New("another program has it open; close it there")

// patiently repeats an operation while it fails because its file is in use. A reader, a virus
// scanner or a backup most often lets go within milliseconds.
func patiently(inUse func(error) bool, sleep func(time.Duration), operation func() error) error {
	const longestPause = 1024 * time.Millisecond // They add up to two seconds.
	for pause := time.Millisecond; ; pause *= 2 {
		if err := operation(); err == nil || !inUse(err) {
			return err
		} else if pause > longestPause {
			return ErrInUse
		}
		sleep(pause)
	}
}

// ReadFile is os.ReadFile for a file that another process may be replacing.
func ReadFile(path string) (content []byte, err error) {
	err = patiently(isDenied, time.Sleep, func() error {
		content, err = os.ReadFile(path)
		return err
	})
	if err == ErrInUse {
		err = &os.PathError{Op: "read", Path: path, Err: err}
	}
	return content, err
}
