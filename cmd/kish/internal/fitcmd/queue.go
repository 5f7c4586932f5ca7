package fitcmd

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/slurm"
)

// fitQueue is what Slurm still holds of a folder's jobs.
type fitQueue struct {
	jobs  []rundir.Submission
	tasks map[int]slurm.Entry // by unit
}

func readFitQueue(ctx context.Context, folder rundir.Folder) (fitQueue, error) {
	queue := fitQueue{tasks: map[int]slurm.Entry{}}
	submissions, err := folder.Submissions()
	if err != nil {
		return queue, err
	}
	entries, err := slurm.Queue(ctx, string(folder), jobsOf(submissions))
	if err != nil {
		return queue, fmt.Errorf("cannot tell which jobs of %s are still queued: %w", folder.Path(rundir.JobsFile), err)
	}
	for _, submission := range submissions {
		live := map[int]slurm.Entry{}
		for _, entry := range entries {
			if entry.Job == submission.Job {
				live[entry.Task] = entry
			}
		}
		if len(live) > 0 {
			queue.jobs = append(queue.jobs, submission)
		}
		for _, unit := range submission.Units {
			if entry, ok := live[slurm.Task(unit, max(submission.MaxIndex, 1))]; ok {
				queue.tasks[unit] = entry
			}
		}
	}
	return queue, nil
}

// stopping tells whether a unit's task has been told to end. Slurm shows only afterwards
// whether it was cancelled or requeued.
func (q fitQueue) stopping(unit int) bool { return q.tasks[unit].State == "COMPLETING" }

// queueAndLeft returns the queue and the unfinished units, once none of those is stopping.
func (r *fitRun) queueAndLeft(ctx context.Context) (queue fitQueue, left []int, err error) {
	const patience = 45 * time.Second // By default Slurm kills a task after 30 s.
	for start := time.Now(); ; {
		// The queue comes first: a task that has left it has saved all that it will.
		if queue, err = readFitQueue(ctx, r.folder); err != nil {
			return queue, nil, err
		}
		units, err := r.loadUnits()
		if err != nil {
			return queue, nil, err
		}
		if left = unfinished(units); !slices.ContainsFunc(left, queue.stopping) || time.Since(start) > patience {
			return queue, left, nil
		}
		if err := pauseFit(ctx); err != nil {
			return queue, nil, err
		}
	}
}

func jobsOf(submissions []rundir.Submission) []slurm.Job {
	jobs := make([]slurm.Job, len(submissions))
	for i, submission := range submissions {
		jobs[i] = submission.Job
	}
	return jobs
}

func (q fitQueue) arrays() []slurm.Job {
	return jobsOf(slices.DeleteFunc(slices.Clone(q.jobs), func(s rundir.Submission) bool { return len(s.Units) == 0 }))
}
