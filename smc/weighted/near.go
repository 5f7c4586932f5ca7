package weighted

import (
	"math"
	"math/bits"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// A Bracket is where a quantile is expected to lie.
type Bracket struct{ Low, High float64 }

// QuantilesNear is [Quantiles] with a bracket for each level, such as the row before suggests.
// It searches only the values in the brackets, which is several times as fast if they are
// narrow. A bracket that misses costs time, never correctness.
func QuantilesNear(dst, x, w []float64, brackets []Bracket, levels ...float64) []float64 {
	requireLength(levels, len(brackets))
	w, total := checked(w, len(x))
	if math.IsNaN(total) {
		return Quantiles(dst, x, w, levels...)
	}
	s := selectors.Get().(*selector)
	defer selectors.Put(s)
	s.sift(x, w, brackets)
	dst = slices.Grow(dst[:0], len(levels))[:len(levels)]
	for k, level := range levels {
		in, aim := &s.sieves[k], float64(level*shortOf(total, len(x)))
		if inside, _ := kernel.Sum(in.w); !(level < 1 && aim > in.below && aim < in.below+inside) {
			return Quantiles(dst, x, w, levels...)
		}
		s.targets, dst[k] = append(s.targets[:0], target{aim - in.below, k}), math.NaN()
		s.find(dst, in.x, in.w)
	}
	return dst
}

// A sieve holds the points in a bracket, and the weight of those below it.
type sieve struct {
	x, w  []float64
	below float64
}

// sift goes a chunk at a time, so that all brackets share one reading of the memory.
func (s *selector) sift(x, w []float64, brackets []Bracket) {
	s.sieves = num.Resize(s.sieves, len(brackets))
	for k, in := range s.sieves {
		s.sieves[k] = sieve{x: in.x[:0], w: in.w[:0]}
	}
	var inside [chunk / 64]uint64
	var positions [chunk + 4]uint16
	for start := 0; start < len(x); start += chunk {
		values, weights := x[start:min(start+chunk, len(x))], ones
		if w != nil {
			weights = w[start:]
		}
		for k, bracket := range brackets {
			in := &s.sieves[k]
			in.below += kernel.Sift(&inside, values, weights, bracket.Low, bracket.High)
			in.keep(values, weights, setBits(&positions, &inside))
		}
	}
}

func (s *sieve) keep(x, w []float64, positions []uint16) {
	held := len(s.x)
	s.x, s.w = slices.Grow(s.x, chunk)[:held+len(positions)], slices.Grow(s.w, chunk)[:held+len(positions)]
	keptX, keptW := s.x[held:], s.w[held:]
	for k, i := range positions {
		keptX[k], keptW[k] = x[i], w[i]
	}
}

// setBits lists the bits that are set. It writes four for each word whether or not there are so
// many, since a branch for each could not be predicted (Langdale and Lemire 2019).
func setBits(room *[chunk + 4]uint16, words *[chunk / 64]uint64) []uint16 {
	count := 0
	for j, word := range words {
		at := count
		for count += bits.OnesCount64(word); ; at += 4 {
			second := word & (word - 1)
			third := second & (second - 1)
			fourth := third & (third - 1)
			to := room[at:][:4]
			to[0], to[1] = uint16(64*j+bits.TrailingZeros64(word)), uint16(64*j+bits.TrailingZeros64(second))
			to[2], to[3] = uint16(64*j+bits.TrailingZeros64(third)), uint16(64*j+bits.TrailingZeros64(fourth))
			if word = fourth & (fourth - 1); word == 0 {
				break
			}
		}
	}
	return room[:count]
}
