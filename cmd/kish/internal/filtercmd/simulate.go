package filtercmd

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/run"
)

type simulateFlags struct {
	model  ui.ModelFlags
	out    ui.OutFlags
	steps  int
	times  int // --replicates
	dt     float64
	ownDT  bool
	inputs string
}

const maxSimulations = 10_000_000

func newSimulateCommand(a *ui.App) *cobra.Command {
	f := simulateFlags{out: ui.OutFlags{Path: ui.Stdio}}
	cmd := &cobra.Command{
		Use:   "simulate MODEL",
		Short: "Draw data from a model, with the true states beside it",
		Long: `Write a table that 'kish filter' reads. Its columns true_NAME hold the hidden state, so
the filter can report its error.`,
		Example: `  kish simulate cv --steps 200 --out track.csv
  kish simulate sv -p sigma=0.3 | kish filter sv - -p sigma=0.3
  kish simulate bearings --inputs sensor.csv
  kish simulate sir --params fit.json --steps 14 --replicates 1000 --out outbreaks.csv`,
		Args:              ui.Arguments("MODEL"),
		ValidArgsFunction: ui.CompleteModel,
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.inputs != "" && !cmd.Flags().Changed("steps") {
				f.steps = 0
			}
			f.ownDT = !cmd.Flags().Changed("dt")
			return simulate(cmd.Context(), a, args[0], &f)
		},
	}
	ui.CountVar(cmd, &f.steps, "steps", "", 100, 1, math.MaxInt32, "the number of rows")
	cmd.Flags().Float64Var(&f.dt, "dt", 1, "the `TIME` between rows; a model of version 2 takes its start")
	ui.CountVar(cmd, &f.times, "replicates", "", 0, 1, maxSimulations, "draw N series, numbered in a column replicate")
	f.out.Add(cmd, "where to write")
	f.model.AddParams(cmd)
	f.model.AddDraws(cmd, "one for each replicate")
	cmd.Flags().StringVar(&f.inputs, "inputs", "", "take the times and the model's inputs from the rows of a table `FILE`")
	f.model.AddColumns(cmd)
	return cmd
}

func simulate(ctx context.Context, a *ui.App, modelArg string, f *simulateFlags) error {
	m, err := a.LoadModel(modelArg, &f.model)
	if err != nil {
		return err
	} else if !(f.dt > 0 && f.dt < 1e100) {
		return usage.Errorf("--dt is %v; give a positive time", f.dt)
	} else if err := f.out.Check(f.model.Inputs(m, f.inputs)...); err != nil {
		return err
	}
	o := run.Simulation{Steps: f.steps, DT: f.dt, Seed: f.model.Seed, Rows: f.model.Rows, Out: run.Output(a.Destination(f.out))}
	if f.ownDT {
		o.DT = 0
	}
	o.Replicates, o.Draws = f.times, f.model.Draws
	if f.inputs != "" {
		if o.Inputs, err = a.OpenTable(ctx, f.inputs, f.model.Read); err != nil {
			return err
		}
		defer o.Inputs.Close()
	}
	bar := a.Progress("")
	o.Progress = bar.Show
	s, err := run.Simulate(ctx, m, o)
	if bar.Done(); err != nil || a.TableOnStdout && !a.JSON {
		return err
	}
	result := ui.Object{"model": m.Name, "parameters": ui.ParamsObject(s.Model.Parameters), "seed": o.Seed, "steps": s.Steps, "draws": s.Draws, "warnings": a.Warnings()}
	if f.times > 0 {
		result["replicates"], result["state"], result["obs"] = f.times, stateObject(s.State), stateObject(s.Measurement)
	}
	return a.Report(result, func(w io.Writer) {
		fmt.Fprintf(w, "Model\t%s\n", ui.Printable(m.Name))
		f.model.DescribeParams(w, "Parameters", s.Model.Parameters)
		if s.Draws == 1 {
			fmt.Fprintln(w, "\tone draw from the posterior; each of --replicates N takes another")
		} else {
			f.model.DescribeDraws(w, s.Draws)
		}
		if fmt.Fprintf(w, "Wrote\t%s, %s", ui.Printable(f.out.Path), words.Plural(s.Steps, "row")); f.times < 2 {
			fmt.Fprintln(w)
			return
		}
		fmt.Fprintf(w, " for each of %s\n", words.Plural(f.times, "replicate"))
		describeState(w, "Last row", withObserved(s.State, s.Measurement))
	})
}
