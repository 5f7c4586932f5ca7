//go:build unix

package slurm

import (
	"os"
	"syscall"
)

var timeWarning os.Signal = syscall.SIGUSR1
