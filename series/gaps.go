package series

import (
	"maps"
	"math"
	"slices"
)

// gaps counts the times between rows in bounded memory. It is exact up to maxGaps
// distinct values, and then merges neighbours by dropping their last bits.
type gaps struct {
	Counts map[uint64]int `json:"counts"` // by the bits of the float64, shifted right
	Shift  int            `json:"shift"`
}

const maxGaps = 4096

func (g *gaps) valid() bool { return g.Shift >= 0 && g.Shift < 64 && len(g.Counts) <= maxGaps }

func (g *gaps) add(dt float64) {
	if g.Counts == nil {
		g.Counts = map[uint64]int{}
	}
	g.Counts[math.Float64bits(math.Abs(dt))>>g.Shift]++
	for len(g.Counts) > maxGaps {
		merged := make(map[uint64]int, maxGaps)
		for key, n := range g.Counts {
			merged[key>>1] += n
		}
		g.Counts, g.Shift = merged, g.Shift+1
	}
}

// at returns the gap at a fraction of the way through the sorted gaps, or 1 if there are none.
func (g *gaps) at(fraction float64) float64 {
	total := 0
	for _, n := range g.Counts {
		total += n
	}
	keys := slices.Sorted(maps.Keys(g.Counts))
	ranked := func(rank float64) float64 {
		for _, key := range keys {
			if rank -= float64(g.Counts[key]); rank < 0 {
				return math.Float64frombits(key<<g.Shift | 1<<g.Shift>>1)
			}
		}
		return 1
	}
	rank := fraction * float64(total-1)
	return (ranked(math.Floor(rank)) + ranked(math.Ceil(rank))) / 2
}

// MedianDT returns the median time between the rows taken so far.
func (r *Reader) MedianDT() float64 { return r.state.Gaps.at(0.5) }

// RangeDT returns the least and the greatest time between the rows taken so far.
func (r *Reader) RangeDT() (least, most float64) { return r.state.Gaps.at(0), r.state.Gaps.at(1) }

// Uneven reports whether the rows taken so far are at uneven times. Months and weekdays are even.
func (r *Reader) Uneven() bool {
	const slack = 1.25
	least, most := r.RangeDT()
	return most > slack*least && !(r.rhythm().Weekdays && least > 0)
}
