package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/rundir"
)

func init() { register(newMergeCommand) }

func newMergeCommand(a *app) *cobra.Command {
	var out fitOutputs
	var partial bool
	cmd := &cobra.Command{
		Use:   "merge DIR",
		Short: "Give the summary, draws and plots of a run folder",
		Long: `Merge the units of a run folder into the summary, draws and plots that a local
'kish fit' gives. Those of a finished fit are also left in the folder, as summary.txt,
summary.json, fit.png and draws.csv (for if2, paths.csv).

If units are unfinished it says which, and merges only with --partial.`,
		Example: `  kish merge run --out draws.csv --plot fit.pdf
  kish merge run --partial`,
		Args: arguments("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.mergeFolder(cmd.Context(), rundir.Folder(args[0]), out, partial)
		},
	}
	out.add(cmd)
	cmd.Flags().BoolVar(&partial, "partial", false, "merge what there is, even if units are unfinished")
	return cmd
}

func (a *app) mergeFolder(ctx context.Context, folder rundir.Folder, out fitOutputs, partial bool) error {
	run, err := a.openFolder(ctx, folder, 0)
	if err != nil {
		return err
	}
	if err := out.check(run); err != nil {
		return err
	}
	units, err := run.loadUnits()
	if err != nil {
		return err
	}
	if left := unfinished(units); len(left) > 0 && !partial {
		return fmt.Errorf("%s has not finished %s; see kish status %s, or merge what there is with --partial",
			folder, unitList(left), shellPath(folder))
	}
	return run.conclude(units, out)
}
