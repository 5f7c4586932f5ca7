// Package replay keeps transitions for off-policy learning, and measures by the
// effective sample size how much they still say about the current policy.
//
// [Buffer.Assess] tells how much information is left, overall and by age.
// [Buffer.Evict] drops what is too stale to keep. [P3O] gives a loss whose steps
// are as large as a batch supports.
//
// The ratios are those of single actions, r = π(a|s)/π_old(a|s). They do not see that
// an older policy also visited other states.
package replay

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/kish-smc/kish/internal/num"
)

// ErrNoData means that a buffer is empty, or that every token of a batch is masked.
var ErrNoData = errors.New("no data")

// Entry is a transition with a record of the policy that made it.
type Entry[T any] struct {
	Transition      T
	BehaviorLogProb float64 // log π_old(a|s), at the time of acting
	Version         int     // of that policy: any count that rises as it learns
}

// Buffer holds the latest entries, up to a capacity. It is safe for concurrent use.
// Transitions are copied shallowly, so what one points to must not change once added.
type Buffer[T any] struct {
	mutex    sync.RWMutex
	capacity int
	entries  []Entry[T] // a ring, once full
	oldest   int
}

// New returns an empty buffer. Its memory grows as it fills.
func New[T any](capacity int) (*Buffer[T], error) {
	if capacity < 1 {
		return nil, fmt.Errorf("a replay buffer needs a capacity of at least 1, not %d", capacity)
	}
	return &Buffer[T]{capacity: capacity}, nil
}

// Add appends entries, together and in order; in a full buffer each replaces the one
// that was added first. If a log-probability is not finite, none is added.
func (b *Buffer[T]) Add(entries ...Entry[T]) error {
	if b.capacity == 0 {
		return errors.New("a replay buffer must be made by New")
	}
	for i := range entries {
		if v := entries[i].BehaviorLogProb; !num.Finite(v) {
			return fmt.Errorf("entry %d has a behaviour log-probability of %v: an action that was taken must have a finite one", i, v)
		}
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, entry := range entries {
		if len(b.entries) < b.capacity {
			b.entries = append(b.entries, entry)
			continue
		}
		b.entries[b.oldest] = entry
		b.oldest = (b.oldest + 1) % b.capacity
	}
	return nil
}

// Len returns the number of entries.
func (b *Buffer[T]) Len() int {
	b.mutex.RLock()
	defer b.mutex.RUnlock()
	return len(b.entries)
}

// Entries returns a copy of the entries in the order they were added, reusing dst.
func (b *Buffer[T]) Entries(dst []Entry[T]) []Entry[T] {
	b.mutex.RLock()
	defer b.mutex.RUnlock()
	dst = slices.Grow(dst[:0], len(b.entries))
	return append(append(dst, b.entries[b.oldest:]...), b.entries[:b.oldest]...)
}

// Sample fills dst with entries drawn uniformly, with replacement. The length of dst is
// the count: it is never grown, so a nil or empty one draws nothing. The error is
// [ErrNoData] if the buffer is empty.
func (b *Buffer[T]) Sample(dst []Entry[T], src rand.Source) error {
	b.mutex.RLock()
	defer b.mutex.RUnlock()
	if len(b.entries) == 0 {
		return errEmpty
	}
	r := rand.New(src)
	for i := range dst {
		dst[i] = b.entries[r.IntN(len(b.entries))]
	}
	return nil
}

var errEmpty = fmt.Errorf("%w: the replay buffer is empty", ErrNoData)

// remove deletes the entries of some versions, and returns how many there were.
func (b *Buffer[T]) remove(versions map[int]bool) int {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	// Three reversals unroll the ring in place.
	slices.Reverse(b.entries[:b.oldest])
	slices.Reverse(b.entries[b.oldest:])
	slices.Reverse(b.entries)
	b.oldest = 0
	before := len(b.entries)
	b.entries = slices.DeleteFunc(b.entries, func(e Entry[T]) bool { return versions[e.Version] })
	return before - len(b.entries)
}
