package filtercmd

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/table"
)

// filterFlags are those of filter, smooth and demo.
type filterFlags struct {
	model     ui.ModelFlags
	out       ui.OutFlags
	options   run.Options // but for what the others set
	onError   string
	checkPlot string
}

const maxReplicates = 100_000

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
  kish filter local-level sites.csv --by site --plot sites.png
  sensor | kish filter cv - --out - --on-error skip
  kish filter cv log.csv --checkpoint log.ckpt --out track.csv`,
		Args: ui.Arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.runFile(cmd.Context(), a, args[0], args[1]) },
	}
	f.add(cmd)
	flags, o := cmd.Flags(), &f.options
	ui.CountVar(cmd, &o.Replicates, "replicates", "", 1, 1, maxReplicates, "run N filters, for the Monte Carlo error of the log-likelihood")
	flags.BoolVar(&o.Check, "check", false, "compare each measurement with its prediction, to see whether the model fits")
	ui.PlotVar(cmd, &f.checkPlot, "check-plot", "as --check, and draw the histogram of PIT values")
	flags.StringVar(&o.Checkpoint, "checkpoint", "", "save the filter in `FILE`, and go on from it if it exists")
	flags.DurationVar(&o.CheckpointEvery, "checkpoint-every", 0, "the `TIME` between saves, such as 30s (default 1s, or longer if saving is slow)")
	return cmd
}

// add adds the flags that filter and smooth share.
func (f *filterFlags) add(cmd *cobra.Command) {
	f.out.Add(cmd, "write each row's estimates")
	f.out.AddPlot(cmd, "draw the state and the ESS")
	f.model.Add(cmd)
	f.model.AddDraws(cmd, "200")
	ui.CountVar(cmd, &f.options.Forecast, "forecast", "", 0, 0, MaxForecast, "predict the state and the observations N rows past the last")
	cmd.Flags().Float64Var(&f.model.Gate, "gate", 0, "take a measurement over `Z` predictive standard deviations away as missing, such as 5")
	ui.ChoiceVar(cmd, &f.onError, "on-error", "stop", []string{"stop", "skip"}, "what to do at a row that is unreadable or impossible")
}

func (f *filterFlags) runFile(ctx context.Context, a *ui.App, modelArg, dataArg string) error {
	o, pipe := f.options, ui.IsPipe(dataArg)
	f.model.Rows.Skip = f.onError == "skip"
	f.model.Read.Live = pipe && !f.model.Rows.Reverse && (o.Smooth == nil || o.Smooth.Lag != nil)
	f.model.Read.Growing = o.Checkpoint != "" && !pipe
	if o.Checkpoint == ui.Stdio {
		return usage.Errorf("--checkpoint needs an ordinary file")
	}
	return f.run(ctx, a, modelArg, dataArg, func() (*table.Reader, error) { return a.OpenTable(ctx, dataArg, f.model.Read) }, "")
}

// run filters the table that open gives, and prints the summary with the closing words.
func (f *filterFlags) run(ctx context.Context, a *ui.App, modelArg, dataArg string, open func() (*table.Reader, error), closing string) error {
	m, err := a.LoadModel(modelArg, &f.model)
	if err != nil {
		return err
	}
	o, inputs := f.options, f.model.Inputs(m, dataArg)
	if err := cmp.Or(ui.CheckPlotName("check-plot", f.checkPlot), f.out.Check(inputs...),
		ui.CheckOutputs(inputs, o.Checkpoint, f.out.Path, f.out.Plot, f.checkPlot)); err != nil {
		return err
	}
	t, err := open()
	if err != nil {
		return err
	}
	defer t.Close()
	r, err := f.filter(ctx, a, m, t)
	if err != nil {
		return err
	}
	var object ui.Object
	if a.JSON {
		object = r.object()
		object["warnings"] = a.Warnings()
	}
	return a.Report(object, func(w io.Writer) {
		r.describe(w)
		fmt.Fprint(w, closing)
	})
}

// filter runs the model, and writes the table and the pictures.
func (f *filterFlags) filter(ctx context.Context, a *ui.App, m *catalog.Model, t *table.Reader) (report, error) {
	o, drawn := f.options, newHistories(m.Picture.Track)
	if f.out.Plot != "" {
		o.Each = drawn.add
	}
	o.Settings, o.Rows, o.Out, o.Check = f.model.Settings, f.model.Rows, run.Output(a.Destination(f.out)), o.Check || f.checkPlot != ""
	bar := a.Progress("")
	o.Draws, o.Progress = f.model.Draws, bar.Show
	result, err := run.Filter(ctx, m, t, o)
	if bar.Done(); err != nil {
		return report{}, err
	}
	r := report{result, o, f}
	return r, cmp.Or(r.drawChecks(), r.draw(a, drawn))
}
