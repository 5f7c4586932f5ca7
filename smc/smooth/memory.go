package smooth

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
)

// DefaultMaxBytes is the default limit on a smoother's memory: 2 GB.
const DefaultMaxBytes = 2_000_000_000

// A MemoryError says that smoothing would take more memory than Options.MaxBytes allows.
type MemoryError struct {
	Bytes, MaxBytes int64
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("smoothing needs %d bytes, over the limit of %d; use fewer particles or a (shorter) fixed lag, or raise MaxBytes",
		e.Bytes, e.MaxBytes)
}

func (o Options) allow(bytes int64) error {
	if limit := cmp.Or(o.MaxBytes, DefaultMaxBytes); bytes > limit {
		return &MemoryError{bytes, limit}
	}
	return nil
}

// frameBytes is the size of one stored row: the particles, and two indices for each.
func (r *recorder[S, Y]) frameBytes() int64 {
	_, own := r.filter.Own()
	return int64(len(own))*int64(reflect.TypeFor[S]().Size()) + 8*int64(len(own)/r.width) + int64(reflect.TypeFor[frame[S]]().Size())
}

// times multiplies without overflowing.
func times(rows int, bytes int64) int64 {
	if int64(rows) > math.MaxInt64/bytes {
		return math.MaxInt64
	}
	return int64(rows) * bytes
}
