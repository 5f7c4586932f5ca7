//go:build unix

package ui

import (
	"os"
	"os/signal"
	"syscall"
)

// surviveClosedPipes turns SIGPIPE into a write error, so that a checkpoint can still be
// saved. Ignoring the signal instead would be inherited by child processes.
func surviveClosedPipes() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
