package fitcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/slurm"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
)

// fitBatch is what --slurm sends: an array of the units that need a task, and a job that
// merges once no task is left.
type fitBatch struct {
	run          *fitRun
	queue        fitQueue
	left         []int // the unfinished units
	array, merge slurm.Script
	wantsFiles   bool // from the merge, besides those of the folder
}

// printBatch is --dry-run.
func (r *fitRun) printBatch(ctx context.Context, f *fitFlags) error {
	if _, err := r.compareWithFolder(); err != nil {
		return err
	}
	b, err := r.newBatch(ctx, f)
	if err != nil {
		return err
	}
	return b.print()
}

// workOnSlurm is --slurm. A fit that is already finished gives its result at once.
func (r *fitRun) workOnSlurm(ctx context.Context, f *fitFlags) error {
	b, err := r.submitBatch(ctx, f)
	switch {
	case err != nil:
		return err
	case len(b.left) > 0 && !f.wait:
		return r.a.Report(b.result(), b.describe)
	case len(b.left) > 0:
		b.describe(r.a.Stderr)
		if err := b.wait(ctx); err != nil {
			return err
		}
	}
	units, err := r.loadUnits()
	if err != nil {
		return err
	}
	// Only the units' files say whether they finished: a job can end well without its work.
	if left := unfinished(units); len(left) > 0 {
		return fmt.Errorf("the jobs ended without finishing %s; the logs in %s say why, and the same command goes on from the checkpoints",
			unitList(left), r.folder.Path(rundir.LogDir))
	}
	return r.reviewAndConclude(ctx, units, f.out)
}

// submitBatch holds the folder's lock, so that two commands never queue one unit twice.
func (r *fitRun) submitBatch(ctx context.Context, f *fitFlags) (*fitBatch, error) {
	unlock, err := r.folder.Lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	b, err := r.newBatch(ctx, f)
	if err != nil || len(b.left) == 0 {
		return b, err
	}
	return b, b.submit(ctx)
}

func (r *fitRun) newBatch(ctx context.Context, f *fitFlags) (*fitBatch, error) {
	queue, left, err := r.queueAndLeft(ctx)
	if err != nil {
		return nil, err
	}
	kish, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot tell the jobs where kish is: %w", err)
	}
	dir, err := filepath.Abs(string(r.folder))
	if err != nil {
		return nil, err
	}
	outFlags, err := f.out.absoluteFlags()
	if err != nil {
		return nil, err
	}
	script := func(name string, args ...string) slurm.Script {
		return slurm.Script{
			Name: "kish-" + name, Dir: dir, Log: filepath.Join(dir, rundir.LogDir, name), Options: f.sbatchOptions,
			Command: slices.Concat([]string{kish, name}, args, []string{dir}),
		}
	}
	b := &fitBatch{
		run: r, queue: queue, left: left, wantsFiles: len(outFlags) > 0,
		array: script("unit", "--checkpoint-every="+f.every.String()), merge: script("merge", outFlags...),
	}
	b.array.MaxIndex, b.array.Throttle = slurm.MaxIndex(ctx), f.throttle
	b.array.Items = slices.DeleteFunc(slices.Clone(b.left), func(unit int) bool {
		_, queued := queue.tasks[unit]
		return queued && !queue.stopping(unit)
	})
	return b, nil
}

// print writes both scripts. The merge's follows an exec, so the whole still works as the array's.
func (b *fitBatch) print() error {
	var array, merge string
	var err error
	b.merge.After = b.queue.arrays()
	if len(b.array.Items) > 0 {
		if array, err = b.array.Text(); err != nil {
			return err
		}
		b.merge.After = append(b.merge.After, slurm.Job{ID: "ARRAY_JOB_ID"})
	}
	if len(b.left) > 0 {
		if merge, err = b.merge.Text(); err != nil {
			return err
		}
	}
	a := b.run.a
	switch {
	case a.JSON:
		return a.Report(ui.Object{"array_script": array, "merge_script": merge}, nil)
	case array == "":
		_, err = fmt.Fprintln(a.Stdout, "# Every unit is finished or already queued.")
	default:
		_, err = fmt.Fprintf(a.Stdout, "%s\n# A second job then merges the units:\n%s", array, merge)
	}
	return err
}

// submit sends the jobs and records each at once. The caller holds the folder's lock.
func (b *fitBatch) submit(ctx context.Context) error {
	if err := os.MkdirAll(b.run.folder.Path(rundir.LogDir), 0o777); err != nil {
		return err
	}
	if len(b.array.Items) > 0 {
		if err := b.send(ctx, b.array); err != nil {
			return err
		}
	}
	// A merge that comes after every array will do, unless this command asks for more files.
	if last := b.queue.jobs[len(b.queue.jobs)-1]; len(last.Units) == 0 && !b.wantsFiles {
		return nil
	}
	b.merge.After = b.queue.arrays()
	if err := b.send(ctx, b.merge); err != nil {
		return fmt.Errorf("the units are queued, but not their merge; run kish merge when they are done: %w", err)
	}
	return nil
}

func (b *fitBatch) send(ctx context.Context, script slurm.Script) error {
	job, err := slurm.Submit(ctx, script)
	if err != nil {
		return err
	}
	b.queue.jobs = append(b.queue.jobs, rundir.Submission{Job: job, Units: script.Items, MaxIndex: script.MaxIndex})
	return b.run.folder.SetSubmissions(b.queue.jobs)
}

// describe says what submit did.
func (b *fitBatch) describe(w io.Writer) {
	jobs := b.queue.jobs
	if len(b.array.Items) > 0 {
		fmt.Fprintf(w, "Submitted %s as job array %s.\n", unitList(b.array.Items), jobs[len(jobs)-2].ID)
	}
	if queued := slices.DeleteFunc(slices.Clone(b.left), func(unit int) bool { return slices.Contains(b.array.Items, unit) }); len(queued) > 0 {
		fmt.Fprintf(w, "Already in the queue: %s.\n", unitList(queued))
	}
	fmt.Fprintf(w, "Job %s will merge them. To see how far they are: kish status %s\n", jobs[len(jobs)-1].ID, shellPath(b.run.folder))
}

func (b *fitBatch) result() ui.Object {
	jobs := b.queue.jobs
	result := ui.Object{
		"submitted": append([]int{}, b.array.Items...), "array_job": nil, "merge_job": jobs[len(jobs)-1].ID,
		"warnings": b.run.a.Warnings(),
	}
	if len(b.array.Items) > 0 {
		result["array_job"] = jobs[len(jobs)-2].ID
	}
	return result
}

// wait returns once the jobs have ended.
func (b *fitBatch) wait(ctx context.Context) error {
	r := b.run
	units, err := r.loadUnits()
	if err != nil {
		return err
	}
	meter := newFitMeter(r.a, units)
	defer meter.bar.Done()
	err = slurm.Wait(ctx, string(r.folder), jobsOf(b.queue.jobs), func() {
		if !meter.bar.Shown {
			return
		}
		for _, number := range b.left {
			if unit, err := r.loadUnit(number); err == nil {
				meter.update(unit)
			}
		}
	})
	if errors.Is(err, context.Canceled) {
		return errors.New("stopped waiting; the jobs go on, and the same command waits again")
	}
	return err
}

// shellPath is the folder as it would be typed.
func shellPath(folder rundir.Folder) string { return ui.Printable(slurm.Quote(string(folder))) }
