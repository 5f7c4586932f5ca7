// Package parallel runs many short rounds of blocks on several goroutines.
//
// Each worker starts on its own range of blocks, which its cache still holds from the
// round before, and then steals from the far end of the others' ranges. A round waits only
// for blocks that have been claimed, so a worker that has lost its core does not hold it up.
package parallel

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

const (
	idleTime = 200 * time.Microsecond // a helper without work exits after this
	spinTime = 30 * time.Microsecond  // the caller then gives its core to a late helper
)

// A Task does one block. No two run at once with the same worker. The block that the
// worker will probably do next is a hint for prefetching.
type Task func(worker, block, next int)

// A Pool belongs to one goroutine, which is worker 0. It needs no closing.
type Pool struct {
	seats     []seat
	wake      chan struct{}
	task      Task
	blocks    int
	backwards bool // every other round, to start on the blocks that were touched last

	_        [64]byte
	pending  atomic.Int64
	panicked atomic.Pointer[Panic]
}

type seat struct {
	span  atomic.Uint64 // unclaimed blocks: first<<32 | end
	alive atomic.Bool
	start func()
	_     [104]byte // keeps seats on separate cache lines
}

// A Panic carries a panic from the goroutine that met it to the caller of [Pool.Run].
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Unwrap returns the value of the panic, if that is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

// New returns a pool of that many workers.
func New(workers int) *Pool {
	p := &Pool{seats: make([]seat, workers), wake: make(chan struct{}, 1)}
	for k := 1; k < workers; k++ {
		p.seats[k].start = func() { p.help(k) } // made once, so that `go` allocates nothing
	}
	return p
}

// Run does every block and returns when all are done. It recruits up to workers workers,
// though any of the pool's that is still awake may join in.
func (p *Pool) Run(workers, blocks int, task Task) {
	workers = min(workers, blocks, len(p.seats))
	p.task, p.blocks, p.backwards = task, blocks, !p.backwards
	if workers <= 1 {
		for i := range blocks {
			if p.backwards {
				i = blocks - 1 - i
			}
			p.do(0, i)
		}
		return
	}
	p.pending.Store(int64(blocks))
	for k := workers - 1; k >= 0; k-- {
		s := &p.seats[k]
		s.span.Store(uint64(blocks*k/workers)<<32 | uint64(blocks*(k+1)/workers) | p.direction())
		if k > 0 && !s.alive.Load() {
			s.alive.Store(true)
			go s.start()
		}
	}
	p.work(0)
	p.wait()
	if caught := p.panicked.Load(); caught != nil {
		p.panicked.Store(nil)
		panic(caught)
	}
}

// A span carries the round's direction, since a helper may read nothing else until it has
// claimed a block.
const fromEnd = 1 << 63

func (p *Pool) direction() uint64 {
	if p.backwards {
		return fromEnd
	}
	return 0
}

func (p *Pool) do(worker, block int) {
	next := min(block+1, p.blocks-1)
	if p.backwards {
		next = max(block-1, 0)
	}
	p.task(worker, block, next)
}

func (s *seat) claim(own bool) (block int, ok bool) {
	for {
		span := s.span.Load()
		first, end := int(span&^fromEnd>>32), int(uint32(span))
		switch {
		case first >= end:
			return 0, false
		case own == (span&fromEnd != 0):
			if s.span.CompareAndSwap(span, span-1) {
				return end - 1, true
			}
		case s.span.CompareAndSwap(span, span+1<<32):
			return first, true
		}
	}
}

// work does blocks until none is unclaimed, and says whether it found any.
func (p *Pool) work(worker int) bool {
	var done int64
	defer func() {
		if done > 0 && p.pending.Add(-done) == 0 && worker > 0 {
			select {
			case p.wake <- struct{}{}:
			default:
			}
		}
	}()
	for k := range p.seats {
		s := &p.seats[(worker+k)%len(p.seats)]
		for block, ok := s.claim(k == 0); ok; block, ok = s.claim(k == 0) {
			done++
			p.guarded(worker, block)
		}
	}
	return done > 0
}

func (p *Pool) guarded(worker, block int) {
	defer func() {
		if value := recover(); value != nil && p.panicked.Load() == nil {
			p.panicked.Store(&Panic{value, debug.Stack()})
		}
	}()
	if p.panicked.Load() == nil {
		p.do(worker, block)
	}
}

func (p *Pool) wait() {
	for start := time.Now(); p.pending.Load() != 0; {
		if time.Since(start) > spinTime {
			<-p.wake // a token left from an earlier round only repeats the loop
		}
	}
}

func (p *Pool) help(worker int) {
	s := &p.seats[worker]
	defer s.alive.Store(false)
	for since, polls := time.Now(), 1; ; polls++ {
		switch {
		case s.hasWork() && p.work(worker):
			since, polls = time.Now(), 0
		case polls%4096 != 0:
		case time.Since(since) > idleTime:
			return
		default:
			runtime.Gosched()
			yieldCore()
		}
	}
}

func (s *seat) hasWork() bool {
	span := s.span.Load()
	return uint32(span&^fromEnd>>32) < uint32(span)
}
