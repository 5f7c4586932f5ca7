package cli

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

func init() { register(newFilterCommand) }

type filterFlags struct {
	model      modelFlags
	out        outFlags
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
	result func(run *filterRun, result object)
	// summarize writes lines after the ESS, and describe after the last row's state.
	summarize, describe func(run *filterRun, w io.Writer)
}

// filterExtensions each add their flags to the command. Their files append to it from init.
var filterExtensions []func(cmd *cobra.Command) *extension

func newFilterCommand(a *app) *cobra.Command {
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
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return a.filter(cmd.Context(), args[0], args[1], &f) },
	}
	f.out.add(cmd, "write each row's estimates")
	f.out.addPlot(cmd, "draw the state and the ESS")
	f.model.add(cmd)
	countVar(cmd, &f.replicates, "replicates", "", 1, 1, maxReplicates, "run N filters, for the Monte Carlo error of the log-likelihood")
	for _, newExtension := range filterExtensions {
		f.extensions = append(f.extensions, newExtension(cmd))
	}
	choiceVar(cmd, &f.onError, "on-error", "stop", []string{"stop", "skip"}, "what to do at a row that is unreadable or impossible")
	cmd.Flags().StringVar(&f.checkpoint, "checkpoint", "", "save the filter in `FILE`, and go on from it if it exists")
	cmd.Flags().DurationVar(&f.checkpointEvery, "checkpoint-every", 0, "the `TIME` between saves, such as 30s (default 1s, or longer if saving is slow)")
	return cmd
}

func (a *app) filter(ctx context.Context, modelArg, dataArg string, f *filterFlags) error {
	pipe := isPipe(dataArg)
	f.model.skip = f.onError == "skip"
	f.model.read.live = pipe && !f.model.reverse && !f.whole
	f.model.read.growing = f.checkpoint != "" && !pipe
	switch {
	case f.checkpoint == stdio || isPipe(f.checkpoint):
		return usagef("--checkpoint needs an ordinary file")
	case f.checkpoint != "" && f.replicates > 1:
		return usagef("--checkpoint holds one filter, so it cannot go with --replicates")
	case f.checkpointEvery < 0 || f.checkpointEvery > 0 && f.checkpoint == "":
		return usagef("--checkpoint-every needs a positive time, and --checkpoint")
	}
	m, err := loadModel(modelArg)
	if err != nil {
		return err
	}
	j, err := a.newJob(m, &f.model)
	if err != nil {
		return err
	}
	inputs := f.model.inputs(modelArg, dataArg)
	if err := checkOutputs(inputs, f.checkpoint, f.out.path, f.out.plot); err != nil {
		return err
	}
	if err := f.out.check(inputs...); err != nil {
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
