//go:build !unix

package slurm

import "os"

var timeWarning os.Signal
