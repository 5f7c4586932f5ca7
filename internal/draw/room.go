package draw

import (
	"iter"

	"github.com/kish-smc/kish/internal/kernel"
)

// A Room is the working memory for drawing slices, which go through it a piece at a time.
// It holds no pointer, so the allocator puts it at the start of a cache line.
type Room struct {
	result, variance, rest, mass           piece
	trials, chance, someTrials, someChance piece
	positions, doubts                      [kernel.Chunk]int
}

// The cache line to spare keeps the pieces from lying 4 KiB apart, where they would compete.
type piece = [kernel.Chunk + 8]float64

// pieces yields where each piece of n elements begins, and its size.
func pieces(n int) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for i := 0; i < n && yield(i, min(n-i, kernel.Chunk)); i += kernel.Chunk { //nolint:revive // yield is the body
		}
	}
}
