//go:build !unix

package ui

import (
	"errors"
	"runtime"
	"syscall"
)

func surviveClosedPipes() {}

func isClosedPipe(err error) bool {
	const brokenPipe, noData = syscall.Errno(109), syscall.Errno(232) // Windows's ERROR_BROKEN_PIPE and ERROR_NO_DATA
	return runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, noData))
}
