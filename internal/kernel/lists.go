package kernel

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
