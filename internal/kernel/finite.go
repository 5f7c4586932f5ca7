package kernel

// AllFinite reports whether no element is NaN or infinite, which is when every 0·x is 0.
func AllFinite(x []float64) bool {
	var zeros lanes
	done := allFiniteBulk(x, &zeros)
	sum := total(&zeros)
	for _, v := range x[done:] {
		sum += 0 * v
	}
	return sum == 0
}
