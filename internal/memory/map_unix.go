//go:build unix

package memory

import "golang.org/x/sys/unix"

// canMap asks for the pages without touching them, which finds ulimit -v and -d.
func canMap(bytes int) bool {
	pages, err := unix.Mmap(-1, 0, bytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	return err == nil && unix.Munmap(pages) == nil
}
