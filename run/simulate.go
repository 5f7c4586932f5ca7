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
	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/table"
)

// Simulation are the settings of [Simulate].
type Simulation struct {
	Steps int     // by default 100, or all the rows of Inputs
	DT    float64 // the time between rows; by default the model's start, from version 2 of the language, or else 1
	Seed  uint64

	// Replicates, if set, is how many series to draw, which a column "replicate" numbers from 1.
	// Each has the same seed and parameters under any Inputs, so scenarios can be compared in pairs.
	Replicates int
	// Draws is how many of the model's draws the replicates take in turn: by default one each,
	// as far as they go. It may be [NoDraws].
	Draws int

	// Inputs, if set, gives the times and the model's inputs, and is read as Rows say.
	Inputs *table.Reader
	Rows   series.Options

	Out      Output
	Progress func(work string, fraction float64)
}

// Simulated sums up a simulation.
type Simulated struct {
	Steps int            // of each replicate
	Draws int            // of the parameters, that were used
	Model *catalog.Model // at its draw, if only one was
	// State and Measurement describe the last row over the replicates, with the quantiles at 5%, 50% and 95%.
	State, Measurement []smc.Summary
}

// Simulate writes a table of data drawn from a model, with the hidden state in columns true_NAME.
func Simulate(ctx context.Context, m *catalog.Model, o Simulation) (*Simulated, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	} else if k := slices.IndexFunc(m.ParameterNames(), m.HasOwn); k >= 0 {
		return nil, usage.Errorf("%s has a value for each series, and a simulation is of one; choose it with -p %[1]s=VALUE", m.Parameters[k].Name)
	}
	s, n := &simulation{Simulation: o, model: m}, max(o.Replicates, 1)
	components := slices.Concat(m.Text.Measured(), m.Text.Components())
	if err := memory.Check(float64(n) * float64(24*len(components))); err != nil {
		return nil, fmt.Errorf("cannot keep the last rows of %s: %w", words.Plural(n, "replicate"), err)
	}
	timeName, next, err := s.rows(m)
	if err != nil {
		return nil, err
	}
	if s.next = next; n > 1 && o.Inputs != nil {
		s.next = remembering(next)
	}
	if s.table, err = output.Create(output.Destination(o.Out), s.columns(timeName)); err != nil {
		return nil, err
	}
	defer s.table.Discard()
	picks := num.Thin(m.Draws(), min(cmp.Or(o.Draws, n), n), o.Seed)
	shuffle(picks, o.Seed) // so that the first replicates, and a last turn that is cut short, are a fair sample
	result, last := &Simulated{Draws: len(picks), Model: m}, make(piles, len(components))
	for k, c := range components {
		last[k] = pile{c, make([]float64, n), make([]float64, n), make([]float64, n)}
	}
	for i := range n {
		at := m
		if picks != nil {
			at = m.AtDraw(picks[i%len(picks)])
		}
		var values []float64
		if result.Steps, values, err = s.replicate(ctx, at, i); err != nil {
			if picks != nil && ctx.Err() == nil && s.outerErr == nil {
				err = drawError(m, picks[i%len(picks)], err)
			}
			return nil, err
		}
		for k, v := range values {
			last[k].means[i], last[k].points[i] = v, v
		}
		if len(picks) == 1 {
			result.Model = at
		}
	}
	summaries, observed := last.Summarize(nil, levels...), len(m.Observed())
	result.Measurement, result.State = summaries[:observed], summaries[observed:]
	return result, s.table.Commit()
}

func shuffle(picks []int, seed uint64) {
	var r random.Stream
	r.Seed(seed, forMembers)
	for i := range picks {
		j := r.IntN(i + 1)
		picks[i], picks[j] = picks[j], picks[i]
	}
}

type simulation struct {
	Simulation
	model    *catalog.Model
	next     func(step int) (series.Row, error)
	table    *output.Table
	outerErr error // for which the model is not to blame
}

func (s *simulation) columns(timeName string) []string {
	names := slices.Concat([]string{timeName}, s.model.Observed(), s.model.Text.Inputs())
	for _, c := range s.model.Text.Components() {
		names = append(names, "true_"+c.Name)
	}
	if key := "replicate"; s.Replicates > 0 {
		for slices.Contains(names, key) {
			key = "by_" + key
		}
		names = slices.Insert(names, 0, key)
	}
	return names
}

// replicate writes series number i, from 0, and returns the measurement and the state of its last row.
func (s *simulation) replicate(ctx context.Context, m *catalog.Model, i int) (steps int, last []float64, err error) {
	built, _ := m.Build(m.Values()) // The count is the model's own.
	text, _ := m.Text.WithParameters(m.Values())
	seed := s.Seed
	if i > 0 {
		seed = random.Derive(seed, uint64(i))
	}
	simulator, err := smc.NewSimulator(built, seed)
	if err != nil {
		return 0, nil, err
	}
	simulator.SetContext(ctx)
	missing, truth := slices.Repeat([]float64{math.NaN()}, len(m.Observed())), make([]float64, len(m.Text.Components()))
	for taken := 0; steps < s.Steps || s.Steps == 0; taken++ {
		row, err := s.next(taken)
		if err == io.EOF && s.Steps == 0 {
			break
		} else if err == io.EOF {
			err = fmt.Errorf("--inputs has only %s, fewer than --steps", words.Plural(steps, "row"))
		}
		if s.outerErr = cmp.Or(err, ctx.Err()); s.outerErr != nil {
			return 0, nil, s.outerErr
		}
		row.Values = slices.Concat(missing, row.Values)
		state, drawn, err := simulator.Step(catalog.Row(row))
		if err != nil && s.Replicates > 1 {
			err = fmt.Errorf("replicate %d: %w", i+1, err)
		}
		if err != nil {
			return 0, nil, cmp.Or(ctx.Err(), err)
		} else if row.Absent { // The state moves as it does in a filter of the table.
			continue
		}
		if s.Replicates > 0 {
			s.table.Int(i + 1)
		}
		s.table.Cell(cmp.Or(row.Label, strconv.Itoa(steps)))
		for k := range truth {
			text.(*lang.Model).Column(truth[k:k+1], state, k)
		}
		for _, v := range slices.Concat(drawn.Values, truth) {
			s.table.Float(v)
		}
		if s.outerErr = s.table.EndRow(); s.outerErr != nil {
			return 0, nil, s.outerErr
		}
		last = append(append(last[:0], drawn.Values[:len(missing)]...), truth...)
		if steps++; s.Progress != nil && s.Steps+i > 0 {
			s.Progress("simulating", (float64(i)+float64(steps)/float64(cmp.Or(s.Steps, math.MaxInt)))/float64(max(s.Replicates, 1)))
		}
	}
	return steps, last, nil
}

// remembering lets rows that can be read only once be gone through again.
func remembering(next func(step int) (series.Row, error)) func(step int) (series.Row, error) {
	var rows []series.Row
	var ended error
	return func(step int) (series.Row, error) {
		if step == len(rows) && ended == nil {
			var row series.Row
			if row, ended = next(step); ended == nil {
				rows = append(rows, row)
			}
		}
		if step == len(rows) {
			return series.Row{}, ended
		}
		return rows[step], nil
	}
}

// rows returns the name of the time column, and a source of each step's time and inputs.
func (o *Simulation) rows(m *catalog.Model) (timeName string, next func(step int) (series.Row, error), _ error) {
	if o.Inputs != nil {
		needs := m.Needs()
		if needs.Observed, o.Rows.By = nil, series.None; needs.Driven {
			o.Rows.Interval = series.None // An absent row would have no inputs.
		}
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
