package fitcmd

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/smc/fit"
)

func newMergeCommand(a *ui.App) *cobra.Command {
	var out fitOutputs
	var partial bool
	cmd := &cobra.Command{
		Use:   "merge DIR",
		Short: "Give the summary, draws and plots of a run folder",
		Long: `Merge the units of a run folder into the summary, draws and plots that a local
'kish fit' gives. Those of a finished fit are also left in the folder, as summary.txt,
summary.json, fit.png and draws.csv (for if2, paths.csv).

If units are unfinished it says which, and merges only with --partial. For a profile it first
searches the points again, from the best fit and their neighbours.`,
		Example: `  kish merge run --out draws.csv --plot fit.pdf
  kish merge run --partial`,
		Args: ui.Arguments("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return mergeFolder(cmd.Context(), a, rundir.Folder(args[0]), out, partial)
		},
	}
	out.Add(cmd)
	cmd.Flags().BoolVar(&partial, "partial", false, "merge what there is, even if units are unfinished")
	return cmd
}

// originals lists the inputs as the fit's command line named them.
func (r *fitRun) originals() []string {
	return r.flags.Inputs(r.data.Model, r.spec.Settings.Data)
}

func mergeFolder(ctx context.Context, a *ui.App, folder rundir.Folder, out fitOutputs, partial bool) error {
	run, err := openFolder(ctx, a, folder, 0)
	if err != nil {
		return err
	}
	if err := out.Check(run, run.originals()...); err != nil {
		return err
	}
	units, err := run.loadUnits()
	if err != nil {
		return err
	}
	if left := unfinished(units); len(left) > 0 && !partial {
		return fmt.Errorf("%s has not finished %s; see kish status %s, or merge what there is with --partial",
			folder, unitList(left), shellPath(folder))
	} else if partial {
		return run.conclude(ctx, units, out)
	}
	return run.reviewAndConclude(ctx, units, out)
}

// reviewAndConclude is for units that have all finished.
func (r *fitRun) reviewAndConclude(ctx context.Context, units []*fit.Unit, out fitOutputs) (err error) {
	if r.plan.Review(units) != nil {
		fmt.Fprintln(r.a.Stderr, "Searching the profile's points again, from the best fit and their neighbours.")
		if err := r.workInFolder(ctx, time.Minute); err != nil {
			return err
		} else if units, err = r.loadUnits(); err != nil {
			return err
		}
	}
	return r.conclude(ctx, units, out)
}
