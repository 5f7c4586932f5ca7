package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

type simulateFlags struct {
	model  modelFlags
	out    ui.OutFlags
	steps  int
	dt     float64
	inputs string
}

func newSimulateCommand(a *ui.App) *cobra.Command {
	f := simulateFlags{out: ui.OutFlags{Path: ui.Stdio}}
	cmd := &cobra.Command{
		Use:   "simulate MODEL",
		Short: "Draw data from a model, with the true states beside it",
		Long: `Write a table that 'kish filter' reads. Its columns true_NAME hold the hidden state, so
the filter can report its error.`,
		Example: `  kish simulate cv --steps 200 --out track.csv
  kish simulate sv -p sigma=0.3 | kish filter sv - -p sigma=0.3
  kish simulate bearings --inputs sensor.csv`,
		Args:              ui.Arguments("MODEL"),
		ValidArgsFunction: completeModel,
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.inputs != "" && !cmd.Flags().Changed("steps") {
				f.steps = math.MaxInt
			}
			return simulate(cmd.Context(), a, args[0], &f)
		},
	}
	ui.CountVar(cmd, &f.steps, "steps", "", 100, 1, math.MaxInt32, "the number of rows")
	cmd.Flags().Float64Var(&f.dt, "dt", 1, "the `TIME` between rows")
	f.out.Add(cmd, "where to write")
	f.model.addParams(cmd)
	cmd.Flags().StringVar(&f.inputs, "inputs", "", "take the times and the model's inputs from the rows of a table `FILE`")
	f.model.addColumns(cmd)
	return cmd
}

func simulate(ctx context.Context, a *ui.App, modelArg string, f *simulateFlags) error {
	m, err := loadModel(modelArg)
	if err != nil {
		return err
	}
	j, err := newJob(a, m, &f.model)
	if err != nil {
		return err
	}
	s, err := j.inspect()
	switch {
	case err != nil:
		return err
	case !(f.dt > 0 && f.dt < 1e100):
		return ui.Usagef("--dt is %v; give a positive time", f.dt)
	case len(m.inputs) > 0 && m.defaultInputs == nil && f.inputs == "":
		return ui.Usagef("%s reads the inputs %s; give a table of them with --inputs FILE", m.name, strings.Join(m.inputs, ", "))
	}
	draw, err := m.newSimulator(j.values, f.model.seed)
	if err != nil {
		return err
	}
	if err := f.out.Check(f.model.inputs(modelArg, f.inputs)...); err != nil {
		return err
	}
	timeName, next := "t", evenRows(m, f.dt)
	if f.inputs != "" {
		if next, err = j.inputRows(ctx, f.inputs); err != nil {
			return err
		}
		defer j.close()
		if j.data.HasTime() {
			timeName = j.data.TimeName()
		}
	}
	names := slices.Concat([]string{timeName}, m.observed, m.inputs)
	for _, c := range s.components {
		if !c.Derived {
			names = append(names, "true_"+c.Name)
		}
	}
	t, err := a.CreateTable(f.out, names)
	if err != nil {
		return err
	}
	defer t.Discard()
	steps, err := writeSimulated(ctx, a, t, f.steps, next, draw, s.components)
	if err != nil {
		return err
	}
	if err := t.Commit(); err != nil || a.TableOnStdout && !a.JSON {
		return err
	}
	result := ui.Object{"model": m.name, "parameters": j.paramsObject(), "seed": f.model.seed, "steps": steps, "warnings": a.Warnings()}
	return a.Report(result, func(w io.Writer) {
		fmt.Fprintf(w, "Model\t%s\n", ui.Printable(m.name))
		j.describeParams(w)
		fmt.Fprintf(w, "Wrote\t%s, %s\n", ui.Printable(f.out.Path), words.Plural(steps, "row"))
	})
}

// rowSource gives the time and inputs of each step in turn, with every observation
// missing, and then io.EOF.
type rowSource func(step int) (series.Row, error)

func unobserved(m *model, inputs []float64) []float64 {
	return append(slices.Repeat([]float64{math.NaN()}, len(m.observed)), inputs...)
}

func evenRows(m *model, dt float64) rowSource {
	return func(step int) (series.Row, error) {
		// Fifteen digits hide the rounding in 3·0.1.
		label := strconv.FormatFloat(float64(step)*dt, 'g', 15, 64)
		row := series.Row{Label: label, Time: float64(step) * dt, DT: dt * float64(min(step, 1)), Values: unobserved(m, nil)}
		if m.defaultInputs != nil {
			row.Values = append(row.Values, m.defaultInputs(step)...)
		}
		return row, nil
	}
}

func (j *job) inputRows(ctx context.Context, path string) (rowSource, error) {
	m := j.model
	j.model = &model{name: m.name, inputs: m.inputs, usesTime: m.usesTime}
	if err := j.open(ctx, path); err != nil {
		return nil, err
	}
	j.model = m
	return func(step int) (series.Row, error) {
		row, err := j.next()
		if row.Values = unobserved(m, row.Values); !j.data.HasTime() {
			row.Label = strconv.Itoa(step)
		}
		return row, err
	}, nil
}

func writeSimulated(ctx context.Context, a *ui.App, t *ui.TableFile, steps int, next rowSource, draw simulator, components []smc.Component) (int, error) {
	bar := a.Progress("simulating")
	defer bar.Done()
	for step := range steps {
		row, err := next(step)
		if err == io.EOF && steps == math.MaxInt {
			return step, nil
		} else if err == io.EOF {
			return 0, fmt.Errorf("--inputs has only %s, fewer than --steps", words.Plural(step, "row"))
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
		observed, state, err := draw(row)
		if err != nil {
			return 0, err
		}
		t.Cell(row.Label)
		for _, v := range slices.Concat(observed, row.Values[len(observed):]) {
			t.Float(v)
		}
		for k, c := range components {
			if !c.Derived {
				t.Float(state[k])
			}
		}
		if err := t.EndRow(); err != nil {
			return 0, err
		}
		bar.Set(float64(step) / float64(steps))
	}
	return steps, nil
}
