package ir

import (
	"fmt"
	"math"
)

// Limits on repeat: the passes of a loop in one step, times those of the loops around it,
// and how many loops may be around each other.
const (
	MaxRepeats     = 100_000
	MaxRepeatDepth = 10
)

// UnevenRepeats is the complaint about a loop whose Count is a vector.
const UnevenRepeats = "the number of repeats must be the same for every particle"

// CheckRepeats says what is wrong with a loop's Count and Total, or returns "".
func CheckRepeats(count, total float64) string {
	// A count such as 10*dt may be a rounding away from whole.
	if !(count >= 0) || math.Abs(count-math.Round(count)) > 1e-6 {
		return fmt.Sprintf("the number of repeats is %v, but must be a whole number, not negative; ceil(…) rounds up", count)
	}
	if total > MaxRepeats {
		return fmt.Sprintf("this would repeat %.10g times in one step, and the limit is %d", total, MaxRepeats)
	}
	return ""
}
