package summary

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/kish-smc/kish/internal/kernel"
)

// Quantiles is weighted.Quantiles. A histogram finds the bins that hold the levels, and only
// their values are searched.
func (w Weights) Quantiles(dst, x, levels []float64) []float64 {
	s := selectors.Get().(*selector)
	defer selectors.Put(s)
	s.aim(levels, w.Total, len(x))
	dst = slices.Grow(dst[:0], len(levels))[:len(levels)]
	kernel.Fill(dst, math.NaN())
	if len(s.targets) > 0 && !math.IsNaN(w.Total) {
		s.find(dst, x, w.each)
	}
	return dst
}

// find puts the value of each target in dst, unless a NaN has weight.
func (s *selector) find(dst, x, w []float64) {
	g := gridFor(x)
	if !s.weighBins(g, x, w) {
		return
	}
	s.chooseBins(g)
	s.collect(x, w)
	for _, b := range s.chosen {
		pick(dst, b.points, b.below, b.targets)
	}
}

const maxBins = 2048

// A selector holds the buffers of one call.
type selector struct {
	mass    [maxBins]float64 // the weight in each bin
	slot    [maxBins]uint16  // 1 + a bin's index in chosen, or 0
	targets []target         // in increasing order
	chosen  []chosenBin
	sieves  []sieve

	positions [chunk]float64
	bins      []uint16 // of each value
}

var selectors = sync.Pool{New: func() any { return new(selector) }}

// A target is the cumulative weight at which result number index lies.
type target struct {
	weight float64
	index  int
}

type chosenBin struct {
	below   float64 // the weight of all lower bins
	targets []target
	points  []point
}

type point struct{ x, w float64 }

// shortOf lowers a total by its rounding error: three of six weights of 1/6 must reach one half.
func shortOf(total float64, n int) float64 { return total * (1 - float64(float64(n+2)*0x1p-53)) }

func (s *selector) aim(levels []float64, total float64, n int) {
	total = shortOf(total, n)
	s.targets = s.targets[:0]
	for i, level := range levels {
		if level == 1 {
			s.targets = append(s.targets, target{math.Inf(1), i})
		} else if level >= 0 && level < 1 {
			s.targets = append(s.targets, target{level * total, i})
		}
	}
	slices.SortFunc(s.targets, func(a, b target) int { return cmp.Compare(a.weight, b.weight) })
}

// A grid cuts the line into equal bins, of which the first and last are unbounded.
// The bin of x is in the low bits of scale·x + offset, which lies just above 2⁵².
type grid struct {
	scale, offset float64
	last          int
}

// gridFor spans the bulk of a small sample, so that outliers cannot stretch the bins.
// A poor grid costs time, never correctness.
func gridFor(x []float64) grid {
	var sample [16]float64
	for i := range sample {
		sample[i] = x[kernel.Hash(0, uint64(i))%uint64(len(x))]
	}
	slices.Sort(sample[:])
	low, high := sample[1], sample[len(sample)-2]
	if low == high {
		low, high = low-1, high+1
	}
	bins := min(len(x)/4+1, maxBins)
	scale := float64(bins) / (3 * (high - low))
	offset := 0x1p52 - float64((low-(high-low))*scale)
	if !(scale > 0 && math.Abs(offset) <= math.MaxFloat64) {
		return grid{scale: 1}
	}
	return grid{scale, offset, bins - 1}
}

// weighBins fills the histogram, and reports false if a NaN has weight.
func (s *selector) weighBins(g grid, x, w []float64) bool {
	clear(s.mass[:g.last+1])
	s.bins = slices.Grow(s.bins[:0], len(x))[:len(x)]
	for start := 0; start < len(x); start += chunk {
		end := min(start+chunk, len(x))
		positions, weights := s.positions[:end-start], ones
		if w != nil {
			weights = w[start:]
		}
		kernel.Affine(positions, x[start:end], g.scale, g.offset)
		if !s.tally(s.bins[start:end], positions, weights, uint64(g.last)) {
			return false
		}
	}
	return true
}

func (s *selector) tally(bins []uint16, positions, w []float64, last uint64) bool {
	bins, w = bins[:len(positions)], w[:len(positions)]
	for i, position := range positions {
		bin := math.Float64bits(position) - math.Float64bits(0x1p52)
		if bin > last {
			if math.IsNaN(position) && w[i] > 0 {
				return false
			}
			if bin = last; position < 0x1p52 {
				bin = 0
			}
		}
		bins[i] = uint16(bin)
		s.mass[bin%maxBins] += w[i]
	}
	return true
}

// chooseBins hands each target to the bin that holds it.
func (s *selector) chooseBins(g grid) {
	clear(s.slot[:g.last+1])
	top := g.last
	for s.mass[top] == 0 {
		top--
	}
	s.chosen = s.chosen[:0]
	below, left := 0.0, s.targets
	for bin := 0; len(left) > 0; bin++ {
		through := below + s.mass[bin]
		if bin == top {
			through = math.Inf(1)
		}
		if left[0].weight <= through && s.mass[bin] > 0 {
			k, count := len(s.chosen), reached(left, through)
			s.chosen = slices.Grow(s.chosen, 1)[:k+1]
			s.chosen[k] = chosenBin{below, left[:count], s.chosen[k].points[:0]}
			s.slot[bin], left = uint16(k+1), left[count:]
		}
		below = through
	}
}

// reached counts the targets at or below a cumulative weight.
func reached(targets []target, weight float64) (count int) {
	for count < len(targets) && targets[count].weight <= weight {
		count++
	}
	return count
}

// collect copies out the points of the chosen bins, merging runs of equal values.
func (s *selector) collect(x, w []float64) {
	for i := s.nextChosen(0); i < len(x); i = s.nextChosen(i + 1) {
		b, weight := &s.chosen[s.slot[s.bins[i]]-1], at(w, i)
		if last := len(b.points) - 1; last >= 0 && b.points[last].x == x[i] {
			b.points[last].w += weight
		} else if weight > 0 {
			b.points = append(b.points, point{x[i], weight})
		}
	}
}

// nextChosen returns the first index from i on whose bin is chosen, or the length.
func (s *selector) nextChosen(i int) int {
	for k, bin := range s.bins[i:] {
		if s.slot[bin%maxBins] != 0 {
			return i + k
		}
	}
	return len(s.bins)
}

// pick is quickselect for several targets at once, on points of positive weight.
func pick(dst []float64, points []point, below float64, targets []target) {
	for len(targets) > 0 {
		pivot := points[kernel.Hash(1, uint64(len(points)))%uint64(len(points))].x
		lower, upper, lowerWeight, pivotWeight := partition(points, pivot)
		if len(lower) > 0 {
			count := reached(targets, below+lowerWeight)
			pick(dst, lower, below, targets[:count])
			targets = targets[count:]
		}
		below += lowerWeight + pivotWeight
		for len(targets) > 0 && (targets[0].weight <= below || len(upper) == 0) {
			dst[targets[0].index], targets = pivot, targets[1:]
		}
		points = upper
	}
}

// partition splits three ways, which is what keeps ties linear.
func partition(points []point, pivot float64) (lower, upper []point, lowerWeight, pivotWeight float64) {
	low, high := 0, len(points)
	for i := 0; i < high; {
		switch p := points[i]; {
		case p.x < pivot:
			points[i], points[low] = points[low], p
			lowerWeight += p.w
			low++
			i++
		case p.x > pivot:
			high--
			points[i], points[high] = points[high], p
		default:
			pivotWeight += p.w
			i++
		}
	}
	return points[:low], points[high:], lowerWeight, pivotWeight
}
