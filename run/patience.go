package run

import (
	"context"
	"sync/atomic"
	"time"
)

// grace is how long an interrupted run waits for the rows in hand, if what they leave is kept.
const grace = time.Second

// rowContext returns the context that may break off a row.
func (j *job) rowContext(ctx context.Context) (_ context.Context, stop func()) {
	if j.saver == nil && !j.input.Live() {
		return ctx, func() {}
	}
	patient, cancel := context.WithCancel(context.WithoutCancel(ctx))
	forget := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return patient, func() { forget(); cancel() }
}

// A watchedContext notes whether a model has seen its end, since only that spoils a filter.
type watchedContext struct {
	context.Context
	seen atomic.Bool
}

func (c *watchedContext) Err() error {
	err := c.Context.Err()
	if err != nil {
		c.seen.Store(true)
	}
	return err
}
