package cli

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

type filterFlags struct {
	model      modelFlags
	out        ui.OutFlags
	replicates int
	onError    string
	whole      bool // a pipe is read to its end first, as a file is

	checkpoint      string
	checkpointEvery time.Duration

	extensions []*extension
}

// extension is a feature of "kish filter" that lives in a file of its own. Every field is
// optional; they are called in this order.
type extension struct {
	// configure runs before the filter is made. It may add to job.extra and run.settings,
	// and set run.holdTrailing or run.needsState.
	configure func(run *filterRun) error
	// start runs once the filter is made. It may wrap run.filter, and set run.delay.
	start func(run *filterRun) error
	// columns names what cells writes, after the state's columns.
	columns func(run *filterRun) []string
	before  func(run *filterRun, row series.Row) error
	after   func(run *filterRun, row series.Row, report smc.Report) error
	cells   func(run *filterRun, t *table.Writer, report smc.Report)
	// finish runs after the last row and the last checkpoint. It may write whole rows to
	// run.table, if that is not nil.
	finish func(ctx context.Context, run *filterRun) error
	plot   func(run *filterRun, p *plots.Run)
	result func(run *filterRun, result ui.Object)
	// summarize writes lines after the ESS, and describe after the last row's state.
	summarize, describe func(run *filterRun, w io.Writer)
}

// filterExtensions each add their flags to the command. Their files append to it from init.
var filterExtensions []func(cmd *cobra.Command) *extension

func newFilterCommand(a *ui.App) *cobra.Command {
	var f filterFlags
	cmd := &cobra.Command{
		Use:   "filter MODEL DATA",
		Short: "Estimate the hidden state at each row, and the log-likelihood",
		Long: `Run a particle filter through DATA. The estimate at each row uses that row and the
ones before it. From a pipe, each row is answered as it arrives.`,
		Example: `  kish filter local-level nile.csv --plot level.png
  kish filter sv prices.csv --returns --out volatility.csv
  kish filter sv dax.csv -n 1e5 -p rho=0.98 --replicates 10
  sensor | kish filter cv - --out - --on-error skip
  kish filter cv log.csv --checkpoint log.ckpt --out track.csv`,
		Args: ui.Arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runFilter(cmd.Context(), a, args[0], args[1], &f)
		},
	}
	f.out.Add(cmd, "write each row's estimates")
	f.out.AddPlot(cmd, "draw the state and the ESS")
	f.model.add(cmd)
	ui.CountVar(cmd, &f.replicates, "replicates", "", 1, 1, maxReplicates, "run N filters, for the Monte Carlo error of the log-likelihood")
	for _, newExtension := range filterExtensions {
		f.extensions = append(f.extensions, newExtension(cmd))
	}
	ui.ChoiceVar(cmd, &f.onError, "on-error", "stop", []string{"stop", "skip"}, "what to do at a row that is unreadable or impossible")
	cmd.Flags().StringVar(&f.checkpoint, "checkpoint", "", "save the filter in `FILE`, and go on from it if it exists")
	cmd.Flags().DurationVar(&f.checkpointEvery, "checkpoint-every", 0, "the `TIME` between saves, such as 30s (default 1s, or longer if saving is slow)")
	return cmd
}

func runFilter(ctx context.Context, a *ui.App, modelArg, dataArg string, f *filterFlags) error {
	pipe := ui.IsPipe(dataArg)
	f.model.skip = f.onError == "skip"
	f.model.read.Live = pipe && !f.model.reverse && !f.whole
	f.model.read.Growing = f.checkpoint != "" && !pipe
	switch {
	case f.checkpoint == ui.Stdio || ui.IsPipe(f.checkpoint):
		return ui.Usagef("--checkpoint needs an ordinary file")
	case f.checkpoint != "" && f.replicates > 1:
		return ui.Usagef("--checkpoint holds one filter, so it cannot go with --replicates")
	case f.checkpointEvery < 0 || f.checkpointEvery > 0 && f.checkpoint == "":
		return ui.Usagef("--checkpoint-every needs a positive time, and --checkpoint")
	}
	m, err := loadModel(modelArg)
	if err != nil {
		return err
	}
	j, err := newJob(a, m, &f.model)
	if err != nil {
		return err
	}
	inputs := f.model.inputs(modelArg, dataArg)
	if err := ui.CheckOutputs(inputs, f.checkpoint, f.out.Path, f.out.Plot); err != nil {
		return err
	}
	if err := f.out.Check(inputs...); err != nil {
		return err
	}
	run := &filterRun{job: j, flags: f, settings: map[string]string{}}
	if f.checkpoint != "" {
		if run.saver, err = openSaver(run, pipe); err != nil {
			return err
		}
		defer run.saver.close()
	}
	if err := j.open(ctx, dataArg); err != nil {
		return err
	}
	defer j.close()
	if err := run.execute(ctx); err != nil {
		return err
	}
	return run.report(nil)
}
