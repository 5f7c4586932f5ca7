package fitcmd

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/smc/fit"
)

func newFitCommand(a *ui.App) *cobra.Command {
	var f fitFlags
	cmd := &cobra.Command{
		Use:   "fit MODEL DATA",
		Short: "Estimate a model's parameters, and say whether to trust them",
		Long: `Fit the parameters named by --estimate or --prior, and hold the others fixed. With
neither flag, fit those that have a prior (see 'kish models NAME'), except any set by -p.

  pmmh    the posterior of any model; it tunes itself
  pgibbs  the posterior from few particles, for models with densities
  smc2    the posterior and the evidence, for comparing models
  if2     the maximum of the likelihood, and profile intervals

Ctrl-C gives the result so far. With --dir the same command goes on from there.`,
		Example: `  kish fit local-level nile.csv --out draws.csv --plot fit.png
  kish fit local-level nile.csv --prior 'level_sd=uniform(0,150)' --prior 'obs_sd=uniform(0,300)'
  kish fit sv dax.csv --method if2 --profile rho=0.9:0.99:10
  kish fit sir flu.csv --forecast 7 --plot fan.png
  kish fit sir flu.csv --json > fit.json && kish filter sir flu.csv --params fit.json
  kish fit sv dax.csv --chains 8 --dir run --slurm --sbatch time=2:00:00`,
		Args: ui.Arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd); err != nil {
				return err
			}
			return runFit(cmd.Context(), a, args[0], args[1], &f)
		},
	}
	f.add(cmd)
	return cmd
}

func runFit(ctx context.Context, a *ui.App, modelArg, dataArg string, f *fitFlags) error {
	run, err := fitOfFlags(ctx, a, modelArg, dataArg, f)
	if err != nil {
		return err
	}
	if err := f.out.Check(run, f.model.Inputs(run.data.Model, dataArg)...); err != nil {
		return err
	}
	if run.folder == "" {
		units, err := run.workInMemory(ctx)
		return run.concludeAfter(ctx, err, units, f.out)
	}
	if f.dryRun {
		return run.printBatch(ctx, f)
	}
	if err := run.settle(ctx); err != nil {
		return err
	}
	switch {
	case f.prepare:
		return run.reportPrepared()
	case f.slurm:
		return run.workOnSlurm(ctx, f)
	}
	stopped := run.workInFolder(ctx, f.every)
	if stopped != nil && !errors.Is(stopped, context.Canceled) {
		return stopped
	}
	units, err := run.loadUnits()
	if err != nil {
		return err
	}
	return run.concludeAfter(ctx, stopped, units, f.out)
}

// concludeAfter gives the result of work that has finished, or what there is of it after an interrupt.
func (r *fitRun) concludeAfter(ctx context.Context, stopped error, units []*fit.Unit, out fitOutputs) error {
	if stopped == nil {
		return r.conclude(ctx, units, out)
	}
	if !errors.Is(stopped, context.Canceled) {
		return stopped
	}
	advice := "with --dir a fit can go on where it stopped"
	if r.folder != "" {
		advice = "the same command goes on from " + string(r.folder)
	}
	out.evens = true
	switch err := r.conclude(ctx, units, out); {
	case errors.Is(err, fit.ErrNoResult):
		return fmt.Errorf("interrupted, and %w; %s", err, advice)
	case err != nil:
		return err
	}
	return fmt.Errorf("interrupted, so this is the result so far; %s", advice)
}

func (r *fitRun) reportPrepared() error {
	units := r.plan.Len()
	return r.a.Report(ui.Object{"unit_count": units, "warnings": r.a.Warnings()}, func(w io.Writer) {
		fmt.Fprintf(w, "%s holds %s. Run each, and then merge them:\n  kish unit %[3]s NUMBER   # 1 to %[4]d\n  kish merge %[3]s\n",
			ui.Printable(string(r.folder)), words.Plural(units, "unit"), shellPath(r.folder), units)
	})
}

// fitRun is a fit that has been checked and cut into units.
type fitRun struct {
	a        *ui.App
	flags    *ui.ModelFlags
	model    *catalog.Model  // before it was suited to the data
	warned   map[string]bool // the kinds of warning that the data gave
	panel    *catalog.Panel
	data     *catalog.Series // its typical one
	spec     rundir.Run[fitSettings]
	plan     *fit.Plan
	folder   rundir.Folder     // empty without --dir
	working  bool              // this process has begun on the folder
	watchers []func(*fit.Unit) // by unit; whoever runs one sets its watcher first
}
