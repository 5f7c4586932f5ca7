package run

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

// Simulation are the settings of [Simulate].
type Simulation struct {
	Steps int     // by default 100, or all the rows of Inputs
	DT    float64 // the time between rows; by default the model's start, from version 2 of the language, or else 1
	Seed  uint64

	// Inputs, if set, gives the times and the model's inputs, and is read as Rows say.
	Inputs *table.Reader
	Rows   series.Options

	Out      Output
	Progress func(work string, fraction float64)
}

// Simulate writes a table of data drawn from a model, with the hidden state in columns
// true_NAME, and returns its number of rows.
func Simulate(ctx context.Context, m *catalog.Model, o Simulation) (steps int, err error) {
	if err := m.Validate(); err != nil {
		return 0, err
	}
	built, _ := m.Build(m.Values()) // Validate has built it.
	simulator, err := smc.NewSimulator(built, o.Seed)
	if err != nil {
		return 0, err
	}
	simulator.SetContext(ctx)
	timeName, next, err := o.rows(m)
	if err != nil {
		return 0, err
	}
	names := slices.Concat([]string{timeName}, m.Observed(), m.Text.Inputs())
	for _, c := range m.Text.Components() {
		names = append(names, "true_"+c.Name)
	}
	t, err := output.Create(output.Destination(o.Out), names)
	if err != nil {
		return 0, err
	}
	defer t.Discard()
	missing, truth := slices.Repeat([]float64{math.NaN()}, len(m.Observed())), make([]float64, 1)
	for ; steps < o.Steps || o.Steps == 0; steps++ {
		row, err := next(steps)
		if err == io.EOF && o.Steps == 0 {
			break
		} else if err == io.EOF {
			return 0, fmt.Errorf("--inputs has only %s, fewer than --steps", words.Plural(steps, "row"))
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return 0, err
		}
		row.Values = slices.Concat(missing, row.Values)
		state, drawn, err := simulator.Step(catalog.Row(row))
		if err != nil {
			return 0, cmp.Or(ctx.Err(), err)
		}
		t.Cell(cmp.Or(row.Label, strconv.Itoa(steps)))
		for _, v := range drawn.Values {
			t.Float(v)
		}
		for k := range m.Text.Components() {
			m.Text.Column(truth, state, k)
			t.Float(truth[0])
		}
		if err := t.EndRow(); err != nil {
			return 0, err
		}
		if o.Progress != nil && o.Steps > 0 {
			o.Progress("simulating", float64(steps)/float64(o.Steps))
		}
	}
	return steps, t.Commit()
}

// rows returns the name of the time column, and a source of each step's time and inputs.
func (o *Simulation) rows(m *catalog.Model) (timeName string, next func(step int) (series.Row, error), _ error) {
	if o.Inputs != nil {
		needs := m.Needs()
		needs.Observed, o.Rows.By, o.Rows.Interval = nil, series.None, series.None // Each of its rows is wanted, and no other.
		rows, err := series.New(o.Inputs, needs, o.Rows)
		if timeName = "t"; err != nil {
			return "", nil, err
		} else if rows.HasTime() {
			timeName = rows.TimeName()
		}
		cover, _, err := m.Cover(rows, o.Rows)
		return timeName, func(int) (series.Row, error) {
			row, err := rows.Next()
			if err == nil {
				cover(&row)
			}
			return row, err
		}, err
	}
	if m.Text.Version() > 1 {
		o.DT = cmp.Or(o.DT, m.Text.Start())
	}
	o.Steps, o.DT = cmp.Or(o.Steps, 100), cmp.Or(o.DT, 1)
	cover, first, err := m.Cover(nil, o.Rows)
	if len(m.Text.Covariates()) > 0 {
		first += m.Text.Start()
	}
	if inputs := m.Text.Inputs(); len(m.Inputs(0)) != len(inputs) {
		return "", nil, usage.Errorf("%s reads the inputs %s; give a table of them with --inputs FILE", m.Name, strings.Join(inputs, ", "))
	}
	return "t", func(step int) (series.Row, error) {
		// Fifteen digits hide the rounding in 3·0.1.
		row := series.Row{Time: first + float64(float64(step)*o.DT), DT: o.DT * float64(min(step, 1)), Values: m.Inputs(step)}
		row.Label = strconv.FormatFloat(row.Time, 'g', 15, 64)
		cover(&row)
		return row, nil
	}, err
}
