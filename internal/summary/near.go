package summary

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
)

// A Bracket is where a quantile is expected to lie.
type Bracket struct{ Low, High float64 }

// QuantilesNear is [Weights.Quantiles] with a bracket for each level, such as the row before suggests.
// It searches only the values in the brackets, which is several times as fast if they are
// narrow. A bracket that misses costs time, never correctness.
func (w Weights) QuantilesNear(dst, x, levels []float64, brackets []Bracket) []float64 {
	if math.IsNaN(w.Total) {
		return w.Quantiles(dst, x, levels)
	}
	s := selectors.Get().(*selector)
	defer selectors.Put(s)
	s.sift(x, w.each, brackets)
	dst = slices.Grow(dst[:0], len(levels))[:len(levels)]
	for k, level := range levels {
		in, aim := &s.sieves[k], float64(level*shortOf(w.Total, len(x)))
		if inside, _ := kernel.Sum(in.w); !(level < 1 && aim > in.below && aim < in.below+inside) {
			return w.Quantiles(dst, x, levels)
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
	var room [chunk]uint16
	for start := 0; start < len(x); start += chunk {
		values, weights := x[start:min(start+chunk, len(x))], ones
		if w != nil {
			weights = w[start:]
		}
		for k, bracket := range brackets {
			inside, below := kernel.Sift(&room, values, weights, bracket.Low, max(bracket.Low, bracket.High))
			s.sieves[k].below += below
			s.sieves[k].keep(values, weights, inside)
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
