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

// setLanes[mask] lists the lanes themselves.
//
//nolint:unused // read by the assembly
var setLanes = func() (lanes [16][4]uint16) {
	for mask, order := range packOrders {
		for k := range lanes[mask] {
			lanes[mask][k] = uint16(order[2*k] / 2)
		}
	}
	return lanes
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

// Sift lists, in room, where x is NaN or in [low, high], and sums w where x < low. It takes up to
// Chunk elements, and low must not exceed high.
func Sift(room *[Chunk]uint16, x, w []float64, low, high float64) (inside []uint16, below float64) {
	w, inside = w[:len(x):len(w)], room[:len(x)]
	var sums lanes
	var found int
	for i := siftBulk(room, x, w, low, high, &found, &sums); i < len(x); i++ {
		var under, over uint64 // a branch could not be predicted
		if x[i] < low {
			under = 1
		}
		if x[i] > high {
			over = 1
		}
		inside[found] = uint16(i)
		found += int(1 ^ (under | over))
		sums[i&7] += math.Float64frombits(math.Float64bits(w[i]) & -under)
	}
	return inside[:found], total(&sums)
}
