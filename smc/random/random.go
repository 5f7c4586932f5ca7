// Package random gives seeded streams of random variates, singly or a slice at a time.
//
// Filling a slice runs on vector instructions and is several times as fast as drawing its
// elements one by one. Every draw is exact, the tails included, and has the same bits on
// every processor. A later release may draw differently. It is not for cryptography.
//
// [Stream.FillBinomial], [Stream.FillPoisson], [Stream.FillGamma] and the families built on them
// take slices of parameters, so that each particle of an epidemic has its own rates.
package random

import (
	"math/bits"

	"github.com/kish-smc/kish/internal/draw"
	"github.com/kish-smc/kish/internal/kernel"
)

// A Stream is a sequence of random draws, from xoshiro256++ generators (Blackman and Vigna
// 2021). It is also a math/rand/v2 Source, so it can drive gonum's distributions. It
// belongs to one goroutine. It takes 6 KB, so in a loop reuse one with [Stream.Seed].
type Stream struct {
	g    kernel.Generator
	work *workspace
	tape *draw.Tape
}

// Steer has the stream take its normal and uniform draws from a tape, or again from its own
// generator for nil. Package smc does so to rescue a row; no other can make a tape.
func (s *Stream) Steer(tape *draw.Tape) { s.tape = tape }

// New returns the stream for a seed and a path of indices, such as a purpose and a chain.
// Streams that differ in any of them are independent.
func New(seed uint64, path ...uint64) *Stream {
	s := new(Stream)
	s.Seed(seed, path...)
	return s
}

// Derive hashes a seed and a path of indices into an independent seed.
func Derive(seed uint64, path ...uint64) uint64 { return kernel.Key(seed, path...) }

// Seed restarts s as the stream that [New] returns.
func (s *Stream) Seed(seed uint64, path ...uint64) { s.g.Seed(kernel.Key(seed, path...)) }

// Uint64 returns 64 random bits.
func (s *Stream) Uint64() uint64 { return s.g.Uint64() }

// Float64 returns a uniform draw from the open interval (0, 1).
func (s *Stream) Float64() float64 {
	if s.tape != nil {
		return s.tape.Uniforms(&s.g, 1)[0]
	}
	return s.g.Uniform()
}

// IntN returns a uniform draw from 0, …, n−1 (Lemire 2019). It panics unless n > 0.
func (s *Stream) IntN(n int) int {
	if n <= 0 {
		panic("random: IntN needs n > 0")
	}
	for size := uint64(n); ; {
		if drawn, rest := bits.Mul64(s.g.Uint64(), size); rest >= size || rest >= -size%size {
			return int(drawn)
		}
	}
}

// Normal returns a draw with mean 0 and standard deviation 1.
func (s *Stream) Normal() float64 {
	if s.tape != nil {
		return s.tape.Normals(&s.g, 1, 1)[0]
	}
	return s.g.Normal()
}

// Exponential returns a draw with mean 1.
func (s *Stream) Exponential() float64 { return -kernel.LogOf(s.Float64()) }

// DeriveText is like [Derive] for a name, such as the key of a series.
func DeriveText(seed uint64, name string) uint64 {
	seed = Derive(seed, uint64(len(name)))
	for i := range len(name) {
		seed = Derive(seed, uint64(name[i]))
	}
	return seed
}
