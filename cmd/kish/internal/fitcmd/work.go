package fitcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/smc/fit"
)

// fitMeter shows on one bar how much of the work that was left has been done.
type fitMeter struct {
	bar        *ui.Progress
	mu         sync.Mutex
	shares     []float64 // done, of each unit
	done, left float64
}

func newFitMeter(a *ui.App, units []*fit.Unit) *fitMeter {
	m := &fitMeter{bar: a.Progress("fitting"), shares: make([]float64, len(units))}
	for i, unit := range units {
		m.shares[i] = shareDone(unit)
		m.left += 1 - m.shares[i]
	}
	return m
}

func shareDone(unit *fit.Unit) float64 {
	done, total := unit.Progress()
	return min(float64(done)/float64(max(total, 1)), 1)
}

func (m *fitMeter) update(unit *fit.Unit) {
	m.mu.Lock()
	defer m.mu.Unlock()
	share := shareDone(unit)
	m.done += share - m.shares[unit.Index()]
	m.shares[unit.Index()] = share
	m.bar.Set(m.done / m.left)
}

// workInMemory runs the whole fit. After an interrupt the units hold what was done.
func (r *fitRun) workInMemory(ctx context.Context) ([]*fit.Unit, error) {
	units := make([]*fit.Unit, r.plan.Len())
	for i := range units {
		units[i] = r.plan.NewUnit(i)
	}
	meter := newFitMeter(r.a, units)
	defer meter.bar.Done()
	for i := range r.watchers {
		r.watchers[i] = meter.update
	}
	return units, r.plan.Run(ctx, units)
}

// workInFolder finishes the folder's units, and then any that a review of them reopens.
func (r *fitRun) workInFolder(ctx context.Context, every time.Duration) error {
	for {
		if err := r.finishUnits(ctx, every); err != nil {
			return err
		}
		if reopened, err := r.review(ctx); err != nil || !reopened {
			return err
		}
	}
}

// review saves the units that a profile reopens. The folder's lock keeps two processes from both doing so.
func (r *fitRun) review(ctx context.Context) (reopened bool, _ error) {
	if r.plan.Options().Profile == "" {
		return false, nil
	}
	unlock, err := r.folder.Lock(ctx)
	if err != nil {
		return false, err
	}
	defer unlock()
	units, err := r.loadUnits()
	if err != nil {
		return false, err
	}
	for _, unit := range r.plan.Review(units) {
		claim, err := r.folder.Claim(unit.Index() + 1)
		if errors.Is(err, rundir.ErrBusy) { // Another process is seeing that it has finished.
			return true, pauseFit(ctx)
		} else if err != nil {
			return false, err
		}
		err = claim.Save(unit.Save)
		if claim.Release(); err != nil {
			return false, err
		}
	}
	return len(unfinished(units)) > 0, nil
}

// finishUnits leaves those that other processes have claimed till last, and then waits for them.
func (r *fitRun) finishUnits(ctx context.Context, every time.Duration) error {
	units, err := r.loadUnits()
	if err != nil {
		return err
	}
	meter := newFitMeter(r.a, units)
	defer meter.bar.Done()
	todo := unfinished(units)
	if len(todo) > 0 && meter.left < float64(len(units)) && !r.working {
		fmt.Fprintf(r.a.Stderr, "Going on from %.0f%% in %s.\n", 100*(1-meter.left/float64(len(units))), ui.Printable(string(r.folder)))
	}
	r.working = true
	for pass := 0; len(todo) > 0; pass++ {
		if todo, err = r.workOnAll(ctx, todo, every, meter.update); err != nil || len(todo) == 0 {
			return err
		}
		if pass == 0 {
			fmt.Fprintf(r.a.Stderr, "Waiting for another process to finish %s.\n", unitList(todo))
		}
		if err := pauseFit(ctx); err != nil {
			return err
		}
	}
	return nil
}

// pauseFit waits between two looks at what another process is doing.
func pauseFit(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Second):
		return nil
	}
}

// workOnAll shares the workers among some units, and returns those that were busy.
func (r *fitRun) workOnAll(ctx context.Context, numbers []int, every time.Duration, watch func(*fit.Unit)) (busy []int, err error) {
	workers := r.plan.Options().Workers
	atOnce := min(workers, len(numbers))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	isBusy := make([]bool, len(numbers))
	failures := make([]error, len(numbers))
	for i, number := range numbers {
		group.Go(func() error {
			err := r.workOn(ctx, number, workers/atOnce, every, watch)
			if isBusy[i] = errors.Is(err, rundir.ErrBusy); !isBusy[i] {
				failures[i] = err
			}
			return failures[i]
		})
	}
	err = group.Wait()
	for i, number := range numbers {
		if isBusy[i] {
			busy = append(busy, number)
		}
		// An interrupt must not hide that a unit could not be saved.
		if failures[i] != nil && errors.Is(err, context.Canceled) {
			err = failures[i]
		}
	}
	return busy, err
}

// workOn runs one unit from its checkpoint. It saves at intervals, at the end, and on an interrupt.
func (r *fitRun) workOn(ctx context.Context, number, workers int, every time.Duration, watch func(*fit.Unit)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	claim, err := r.folder.Claim(number)
	if err != nil {
		return err
	}
	defer claim.Release()
	unit, err := r.loadUnit(number) // Only now, as another process may have been at it.
	if err != nil || unit.Done() {
		return err
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var saveErr error
	var waiting sync.Once
	saved := time.Now()
	r.watchers[unit.Index()] = func(unit *fit.Unit) {
		watch(unit)
		if saveErr == nil && time.Since(saved) >= every && !unit.Done() { // The last save follows.
			// A checkpoint that another program has open can wait for the next time.
			if err := claim.Save(unit.Save); err != nil && !errors.Is(err, store.ErrInUse) {
				saveErr = err
				stop()
			}
			saved = time.Now()
		}
	}
	err = unit.Run(ctx, workers)
	if saveErr == nil && (err == nil || errors.Is(err, context.Canceled)) {
		// The last has no next time, so it waits for as long as the user does.
		for saveErr = claim.Save(unit.Save); errors.Is(saveErr, store.ErrInUse) && ctx.Err() == nil; saveErr = claim.Save(unit.Save) {
			waiting.Do(func() { fmt.Fprintf(r.a.Stderr, "Waiting, as kish %s.\n", ui.Printable(saveErr.Error())) })
		}
	}
	return cmp.Or(saveErr, err)
}
