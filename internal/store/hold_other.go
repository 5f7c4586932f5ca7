//go:build !(linux || darwin || freebsd || netbsd || openbsd)

package store

import (
	"os"
	"runtime"
	"time"

	"github.com/natefinch/atomic"
)

func hold(*os.File) bool { return true }

// removeUnheld counts on Windows, which removes no open file. A young one may be between its
// closing and its renaming.
func removeUnheld(path string, age time.Duration) {
	if runtime.GOOS == "windows" && age > time.Minute {
		os.Remove(path)
	}
}

func install(file *os.File, target string) error {
	if err := file.Close(); err != nil {
		return err
	}
	return patiently(isDenied, time.Sleep, func() error { return atomic.ReplaceFile(file.Name(), target) })
}
