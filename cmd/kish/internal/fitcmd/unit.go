package fitcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/slurm"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/smc/fit"
)

func newUnitCommand(a *ui.App) *cobra.Command {
	var workers int
	var every time.Duration
	cmd := &cobra.Command{
		Use:   "unit DIR NUMBER...",
		Short: "Run one unit of a fit, as a task of any batch system",
		Long: `Run a unit (a chain, start or profile point) of the fit in a run folder, from its
checkpoint. Units count from 1, and 'kish status DIR' lists them.

The exit status is 0 only if the unit is finished. On SIGINT or SIGTERM it saves and
exits with 1; run it again to go on. In a Slurm job, on SIGUSR1 it saves and has itself
requeued.`,
		Example: `  kish fit sv dax.csv --chains 8 --dir run --prepare
  seq 8 | xargs -P 4 -n 1 kish unit --workers 1 run
  kish merge run`,
		Args: func(cmd *cobra.Command, args []string) error {
			return ui.Arguments("DIR", "NUMBER")(cmd, args[:min(len(args), 2)])
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return runTask(cmd.Context(), a, rundir.Folder(args[0]), args[1:], cmp.Or(workers, slurm.CPUs()), every)
		},
	}
	ui.CountVar(cmd, &workers, "workers", "", 0, 0, ui.MaxWorkers, "cores to use (default: those that Slurm gave the task, or else all)")
	addFitInterval(cmd, &every)
	return cmd
}

func addFitInterval(cmd *cobra.Command, every *time.Duration) {
	cmd.Flags().DurationVar(every, "checkpoint-every", 10*time.Second, "the `TIME` between a unit's checkpoints, such as 5m")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *every < 0 {
			return usage.Errorf("--checkpoint-every cannot be negative")
		}
		return nil
	}
}

// runTask has a Slurm task that runs out of time requeued, unless it would never get further.
func runTask(ctx context.Context, a *ui.App, folder rundir.Folder, args []string, workers int, every time.Duration) error {
	limited, stop := slurm.UntilOutOfTime(ctx)
	defer stop()
	var advanced bool
	err := runUnits(limited, a, folder, args, workers, every, &advanced)
	switch {
	case err == nil || ctx.Err() != nil || !errors.Is(context.Cause(limited), slurm.ErrOutOfTime):
		return err
	case !advanced:
		return fmt.Errorf("%w\nThe task is out of time and has saved no progress, so it is not requeued; submit it with a longer --sbatch time", err)
	}
	fmt.Fprintf(a.Stderr, "%s\nThe task is out of time, and asks to be requeued.\n", ui.PrintableLines(err.Error()))
	if err := slurm.Requeue(ctx); err != nil && ctx.Err() == nil { // Slurm's answer may be SIGTERM for both.
		return fmt.Errorf("%w; the same kish fit command submits it again", err)
	}
	return errors.New("stopped until Slurm starts this task again")
}

// runUnits notes whether any unit has saved more than it had.
func runUnits(ctx context.Context, a *ui.App, folder rundir.Folder, args []string, workers int, every time.Duration, advanced *bool) error {
	run, err := openFolder(ctx, a, folder, workers)
	if err != nil {
		return err
	}
	numbers := make([]int, len(args))
	for i, arg := range args {
		if numbers[i], _ = strconv.Atoi(arg); numbers[i] < 1 || numbers[i] > run.plan.Len() {
			return usage.Errorf("there is no unit %q; the units of %s are 1 to %d", arg, folder, run.plan.Len())
		}
	}
	var failures []error
	for _, number := range numbers {
		if err := run.finishUnit(ctx, number, every, advanced); err != nil {
			failures = append(failures, fmt.Errorf("unit %d: %w", number, err))
		}
		if ctx.Err() != nil && len(failures) > 0 {
			break
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	// The fit may have been extended meanwhile, by someone who saw that these units had a task.
	if spec, err := rundir.Read[fitSettings](folder); err == nil && spec.Settings.Iterations > run.spec.Settings.Iterations {
		return runUnits(ctx, a, folder, args, workers, every, advanced)
	}
	return a.Report(ui.Object{"finished_units": numbers, "warnings": a.Warnings()}, func(w io.Writer) {
		fmt.Fprintf(w, "Finished %s.\n", unitList(numbers))
	})
}

// finishUnit says where it starts and stops, since its output is a batch job's log.
func (r *fitRun) finishUnit(ctx context.Context, number int, every time.Duration, advanced *bool) error {
	unit, err := r.loadUnit(number)
	if err != nil || unit.Done() {
		return err
	}
	workers := r.plan.Options().Workers
	fmt.Fprintf(r.a.Stderr, "Unit %d (%s) starts at %s with --workers %d.\n", number, ui.Printable(unit.Name()), progressOf(unit), workers)
	bar, from := r.a.Progress(unit.Name()), shareDone(unit)
	defer bar.Done()
	before, _ := unit.Progress()
	err = r.workOn(ctx, number, workers, every, func(u *fit.Unit) {
		unit = u
		bar.Set((shareDone(u) - from) / (1 - from))
	})
	if done, _ := unit.Progress(); (err == nil || errors.Is(err, context.Canceled)) && done > before {
		*advanced = true
	}
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted, and saved at %s; run it again to go on", progressOf(unit))
	}
	return err
}

func progressOf(unit *fit.Unit) string {
	done, total := unit.Progress()
	return words.Count(done) + " of " + words.Count(total)
}
