package kernel

import "math"

// packOrders[mask] lists the halves of the lanes in a mask of four, for AVX2's permute.
//
//nolint:unused // read by the assembly
var packOrders = func() (orders [16][8]uint8) {
	for mask := range orders {
		order := orders[mask][:0]
		for lane := range uint8(4) {
			if mask>>lane&1 == 1 {
				order = append(order, 2*lane, 2*lane+1)
			}
		}
	}
	return orders
}()

var firstLanes = [8]int{0, 1, 2, 3, 4, 5, 6, 7}

// Below lists, in room as long as x, where x is NaN or below the limit.
func Below(room []int, x []float64, limit float64) []int {
	room, found := room[:len(x):len(room)], 0
	for i := belowBulk(room, x, limit, &found, &firstLanes); i < len(x); i++ {
		if !(x[i] >= limit) {
			room[found] = i
			found++
		}
	}
	return room[:found]
}

// Sift sets bit i of inside if x[i] is NaN or in [low, high], and returns the sum of w where
// x < low. It takes up to Chunk elements.
func Sift(inside *[Chunk / 64]uint64, x, w []float64, low, high float64) (below float64) {
	*inside, w = [Chunk / 64]uint64{}, w[:len(x):len(w)]
	_ = inside[max(len(x)-1, 0)/64]
	var sums lanes
	for i := siftBulk(inside, x, w, low, high, &sums); i < len(x); i++ {
		var under, over uint64 // a branch could not be predicted
		if x[i] < low {
			under = 1
		}
		if x[i] > high {
			over = 1
		}
		inside[i/64] |= (1 ^ (under | over)) << (i % 64)
		sums[i&7] += math.Float64frombits(math.Float64bits(w[i]) & -under)
	}
	return total(&sums)
}
