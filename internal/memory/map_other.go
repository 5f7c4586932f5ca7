//go:build !unix && !windows

package memory

// canMap knows only that WebAssembly addresses 4 GiB.
func canMap(bytes int) bool { return int64(bytes) < 1<<32 }
