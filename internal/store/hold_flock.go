//go:build linux || darwin || freebsd || netbsd || openbsd

package store

import (
	"errors"
	"os"
	"syscall"
	"time"
)

// hold locks a new file until it is closed, or its process dies. It reports false if a sweep
// came first. Where there are no locks, no sweep removes the file either.
func hold(file *os.File) bool {
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return !errors.Is(err, syscall.EWOULDBLOCK)
	}
	_, err := os.Stat(file.Name())
	return !errors.Is(err, os.ErrNotExist)
}

func removeUnheld(path string, _ time.Duration) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0) // NFS locks only what is open for writing.
	if err != nil {
		return
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		os.Remove(path)
	}
}

// install renames the file while it is still held.
func install(file *os.File, target string) error {
	if err := os.Rename(file.Name(), target); err != nil {
		return err
	}
	return file.Close()
}
