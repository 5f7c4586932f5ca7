package store

import (
	"errors"

	"golang.org/x/sys/windows"
)

// isUnshared tells whether a file could not be opened because of how another program has opened it.
func isUnshared(err error) bool { return errors.Is(err, windows.ERROR_SHARING_VIOLATION) }

// isDenied also covers a rename onto an open file, and the opening of one that is being replaced.
func isDenied(err error) bool { return isUnshared(err) || errors.Is(err, windows.ERROR_ACCESS_DENIED) }
