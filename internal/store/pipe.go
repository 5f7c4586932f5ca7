package store

import (
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"
)

// IsPipe tells whether a path is a named pipe or a device.
func IsPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// IsClosedPipe tells whether a write failed because its reader, such as head, has gone.
func IsClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // Windows's ERROR_BROKEN_PIPE and ERROR_NO_DATA
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe) ||
		runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
