package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

func init() { filterExtensions = append(filterExtensions, newForecast) }

const maxForecast = 100_000

// forecast is --forecast. Its rows follow the last checkpoint, so a resumed table drops them.
type forecast struct {
	steps    int
	measured []smc.Component // nil if the model cannot draw observations
	rows     []series.Row
	ahead    []smc.Forecast
}

func (r *running[S, Y]) forecast(ctx context.Context, rows []series.Row) ([]smc.Forecast, error) {
	return r.Forecast(ctx, r.ad.rows(rows), levels...)
}

func newForecast(cmd *cobra.Command) *extension {
	f, e := new(forecast), new(extension)
	ui.CountVar(cmd, &f.steps, "forecast", "", 0, 0, maxForecast, "predict the state and the observations N rows past the last")
	e.configure = func(run *filterRun) (err error) {
		if f.steps == 0 {
			return nil
		}
		j := run.job
		if f.measured, err = j.measured(); err != nil {
			j.app.Warn("forecast", "only the state is forecast: %v", err)
		}
		if run.holdTrailing = len(j.model.inputs) > 0; run.holdTrailing && len(j.model.observed) == 0 {
			j.app.Warn("future", "the model observes no column, so the forecast takes the last %s as the future, and does not weigh there", words.Plural(f.steps, "row"))
		}
		*e = extension{columns: f.columns, cells: f.cells, finish: f.finish, plot: f.plot, result: f.result, describe: f.describe}
		return j.checkMemory(2, j.flags.particles)
	}
	return e
}

// obsName keeps an observation apart from a state of the same name.
func obsName(name string) string { return "obs_" + name }

func (f *forecast) columns(*filterRun) []string {
	names := []string{"horizon"}
	for _, name := range stateColumns(f.measured) {
		names = append(names, obsName(name))
	}
	return names
}

func (f *forecast) cells(_ *filterRun, t *table.Writer, _ smc.Report) {
	t.Int(0)
	writeEmpty(t, len(f.measured)*len(stateKeys))
}

func writeEmpty(t *table.Writer, cells int) {
	for range cells {
		t.Empty()
	}
}

// chooseRows takes the times and inputs from the table's last rows if the model needs inputs.
func (f *forecast) chooseRows(run *filterRun) error {
	j := run.job
	if !run.holdTrailing {
		for k := range f.steps {
			f.rows = append(f.rows, j.data.Future(k+1))
		}
		return nil
	}
	if f.rows = run.trailing[:min(f.steps, len(run.trailing))]; len(f.rows) == f.steps {
		return nil
	}
	err := fmt.Errorf("--forecast %d needs the future values of %s: end %s with %s that give them and leave %s empty; it has %d",
		f.steps, strings.Join(j.model.inputs, ", "), j.data.Table().Name(), words.Plural(f.steps, "row"), strings.Join(j.model.observed, ", "), len(f.rows))
	if len(f.rows) == 0 {
		return err
	}
	j.app.Warn("short forecast", "%v, so the forecast stops there", err)
	return nil
}

func (f *forecast) finish(ctx context.Context, run *filterRun) (err error) {
	if err := f.chooseRows(run); err != nil {
		return err
	}
	f.ahead, err = run.filter.forecast(ctx, f.rows)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return fmt.Errorf("the forecast fails at horizon %d: %w", len(f.ahead)+1, err)
	case run.table == nil:
		return nil
	}
	t, columns := run.table.Writer, run.columns()
	states := stateColumns(run.components)
	first, horizon := slices.Index(columns[1:], states[0])+1, slices.Index(columns[1:], "horizon")+1
	for k, next := range f.ahead {
		run.job.writeTime(t, f.rows[k])
		writeEmpty(t, first-1)
		writeState(t, next.State)
		writeEmpty(t, horizon-first-len(states))
		t.Int(k + 1)
		writeState(t, next.Measurement)
		if err := t.EndRow(); err != nil {
			return err
		}
	}
	return nil
}

// plot extends each state, and draws each observation's forecast after its data.
func (f *forecast) plot(run *filterRun, p *plots.Run) {
	rows := len(p.Time)
	for _, row := range f.rows {
		p.Time = append(p.Time, row.At)
	}
	p.Forecast = len(f.rows)
	for k := range f.measured {
		s := observationPanel(p, run.history.measured[k], f.measured[k])
		s.Mean, s.Q05, s.Q95 = missing(rows), missing(rows), missing(rows)
		for _, next := range f.ahead {
			extend(s, next.Measurement[k])
		}
	}
	for k, c := range run.components {
		if i := slices.IndexFunc(p.States, func(s plots.State) bool { return s.Name == c.Name && len(s.Mean) == rows }); i >= 0 {
			for _, next := range f.ahead {
				extend(&p.States[i], next.State[k])
			}
		}
	}
}

// observationPanel returns the panel that has a column's data alone, which it adds if need be.
func observationPanel(p *plots.Run, data []float64, c smc.Component) *plots.State {
	i := slices.IndexFunc(p.States, func(s plots.State) bool { return s.Mean == nil && len(s.Data) > 0 && &s.Data[0] == &data[0] })
	if i < 0 {
		i, p.States = len(p.States), append(p.States, plots.State{Name: "observed " + c.Name, Data: data})
	}
	p.States[i].Angle = c.Angle
	return &p.States[i]
}

func missing(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

func (f *forecast) result(_ *filterRun, result ui.Object) {
	var list []ui.Object
	for k, next := range f.ahead {
		list = append(list, ui.Object{"horizon": k + 1, "time": f.label(k), "state": stateObject(next.State), "obs": stateObject(next.Measurement)})
	}
	result["forecast"] = list
}

func (f *forecast) label(k int) string {
	if row := f.rows[k]; row.Label == "" {
		return words.Short(row.Time)
	}
	return f.rows[k].Label
}

// describe shows the nearest and the furthest forecast.
func (f *forecast) describe(run *filterRun, w io.Writer) {
	for _, k := range slices.Compact([]int{0, len(f.ahead) - 1}) {
		summaries := slices.Clone(f.ahead[k].State)
		for _, s := range f.ahead[k].Measurement {
			s.Name = "observed " + s.Name
			summaries = append(summaries, s)
		}
		describeState(w, fmt.Sprintf("%s ahead (%s)", words.Plural(k+1, "row"), ui.Printable(f.label(k))), summaries)
	}
}
