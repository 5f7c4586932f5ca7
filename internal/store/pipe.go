package store

import (
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"
)

// IsPipe tells whether a path is a named pipe, a device, or where standard output or error goes.
func IsPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (!info.Mode().IsRegular() && !info.IsDir() || standardStream(info) != nil)
}

// standardStream returns the one that goes to a regular file, if any does. Replacing that file,
// as /dev/stdout would lead to, loses what the shell has appended to.
func standardStream(file os.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if info, err := stream.Stat(); err == nil && file.Mode().IsRegular() && os.SameFile(file, info) {
			return stream
		}
	}
	return nil
}

// IsClosedPipe tells whether a write failed because its reader, such as head, has gone.
func IsClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // Windows's ERROR_BROKEN_PIPE and ERROR_NO_DATA
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe) ||
		runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
