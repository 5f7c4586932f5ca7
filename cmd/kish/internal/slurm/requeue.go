package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
)

// ErrOutOfTime is the cause with which the context of [UntilOutOfTime] ends.
var ErrOutOfTime = errors.New("the task is out of time")

// ownTask names the task that this process is, or is empty outside a job. The number of an
// array's last task is also that of the whole array, so it will not do.
func ownTask() string {
	if array, task := os.Getenv("SLURM_ARRAY_JOB_ID"), os.Getenv("SLURM_ARRAY_TASK_ID"); array != "" && task != "" {
		return array + "_" + task
	}
	return os.Getenv("SLURM_JOB_ID")
}

// UntilOutOfTime returns a context that also ends when Slurm warns this task of its time limit.
// The warning is a signal of its own, since SIGTERM may also mean that the task is cancelled.
func UntilOutOfTime(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	warned := make(chan os.Signal, 1)
	if timeWarning != nil && ownTask() != "" {
		signal.Notify(warned, timeWarning)
	}
	go func() {
		select {
		case <-warned:
			cancel(ErrOutOfTime)
		case <-ctx.Done():
		}
	}()
	return ctx, func() { signal.Stop(warned); cancel(nil) }
}

// Requeue puts this task back in the queue, which Slurm does not do at a time limit. Slurm then
// sends the process SIGTERM.
func Requeue(ctx context.Context) error {
	if _, err := run(ctx, "", "scontrol", "requeue", ownTask()); err != nil {
		return fmt.Errorf("scontrol did not requeue job %s: %w", ownTask(), err)
	}
	return nil
}
