// Package kernel holds the vector loops of kish and all its assembly.
//
// Plain Go defines each kernel. It first calls a generated nameBulk function, which does
// as much of a prefix as the processor's vectors allow and returns how much; the Go loop
// does the rest, so on the portable path it does everything. All paths give the same bits:
// they use the same fused multiply-adds, and element i of a sum goes to lane i mod 8.
// Any other product that feeds a sum is wrapped in float64(), or the compiler would fuse
// it on some architectures.
//
// The first slice argument sets the length, and a shorter one among the others panics.
// Memory called soon is only prefetched: it may have any length.
package kernel

import "slices"

//go:generate go run -C gen . -out ../bulk_amd64.s -pkg kernel

// A Path is one implementation of the kernels.
type Path uint8

// The assembly relies on these values.
const (
	Portable Path = iota
	AVX2
	AVX512
	NEON
)

func (p Path) String() string { return [...]string{"portable", "avx2", "avx512", "neon"}[p] }

var active = Paths()[len(Paths())-1]

// Paths lists the paths that this processor can run, the fastest last.
func Paths() []Path { return append([]Path{Portable}, vectorPaths()...) }

// Use selects a path, or the fastest one if the processor lacks that, and returns what
// restores the previous choice. It is for tests and benchmarks: no kernel may be running.
func Use(p Path) (restore func()) {
	previous, paths := active, Paths()
	if active = p; !slices.Contains(paths, p) {
		active = paths[len(paths)-1]
	}
	return func() { active = previous }
}
