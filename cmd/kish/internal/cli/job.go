package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/memory"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

// headRows is how many rows the defaults are scaled from.
const headRows = 100

// job is a model with its parameters and its data.
type job struct {
	app    *ui.App
	flags  *modelFlags
	model  *model
	values []float64 // in the order of model.params
	origin []origin

	data    *series.Reader
	head    []series.Row // the first rows, not yet taken or transformed
	headErr error        // what cut the head short
	live    bool         // rows are answered as they arrive, so the head is one row

	// A model's prepare may set these.
	proposal  string
	transform func(*series.Row)  // applied to every row
	memo      map[string]float64 // kept in checkpoints

	resumed  bool // memo, proposal and the defaults are a checkpoint's
	reviewed bool
	extra    []smc.Option
}

// newJob checks all that can be checked without the data, which open or attach then gives.
func newJob(a *ui.App, m *model, f *modelFlags) (*job, error) {
	j := &job{app: a, flags: f, model: m, live: f.read.Live, proposal: f.proposal, memo: map[string]float64{}}
	if _, err := f.seriesOptions(m); err != nil {
		return nil, err
	}
	return j, j.setParams()
}

func (j *job) open(ctx context.Context, path string) error {
	t, err := j.app.OpenTable(ctx, path, j.flags.read)
	if err != nil {
		return err
	}
	if err = j.attach(t); err != nil {
		t.Close()
	}
	return err
}

// attach chooses the columns of t and lets the model set its defaults from the first rows.
func (j *job) attach(t *table.Reader) error {
	if err := j.chooseColumns(t); err != nil {
		return err
	}
	n := headRows
	if j.live {
		n = 1
	}
	if j.head, j.headErr = j.data.Peek(n); len(j.head) == 0 && !j.resumed {
		return cmp.Or(j.headErr, j.noRows())
	}
	if j.model.prepare != nil {
		if err := j.model.prepare(j); err != nil {
			return err
		}
	}
	j.proposal = cmp.Or(j.proposal, bootstrapProposal)
	return nil
}

func (j *job) noRows() error {
	name := j.data.Table().Name()
	if j.flags.returns {
		return fmt.Errorf("%s gives no returns, which need two prices or more", name)
	}
	return fmt.Errorf("%s has no rows that can be used", name)
}

func (j *job) chooseColumns(t *table.Reader) error {
	m := j.model
	o, err := j.flags.seriesOptions(m)
	if err != nil {
		return err
	}
	o.Warn = j.app.Warn
	j.data, err = series.New(t, series.Needs{Model: m.name, Observed: m.observed, Inputs: m.inputs, Aliases: m.aliases, UsesTime: m.usesTime}, o)
	return err
}

func (j *job) close() { j.data.Table().Close() }

// next is like series.Reader.Next, with the model's transform.
func (j *job) next() (series.Row, error) {
	row, err := j.data.Next()
	if err == nil && j.transform != nil {
		j.transform(&row)
	}
	return row, err
}

// all takes every row, and warns of what does not suit the model.
func (j *job) all() ([]series.Row, error) {
	var rows []series.Row
	for {
		switch row, err := j.next(); err {
		case nil:
			rows = append(rows, row)
		case series.ErrNoRow:
		case io.EOF:
			j.review()
			j.app.WarnOfNotes(j.data.Table())
			return rows, nil
		default:
			return nil, err
		}
	}
}

// review warns, once, of what the rows so far suggest.
func (j *job) review() {
	if !j.reviewed {
		j.reviewed = true
		j.reviewRows()
	}
}

// options returns the filter's options, as the flags and the model have set them.
func (j *job) options() []smc.Option {
	f := j.flags
	options := []smc.Option{smc.WithSeed(f.seed), smc.WithThreshold(f.threshold), smc.WithWorkers(f.workers)}
	for _, scheme := range resample.Schemes() {
		if scheme.String() == f.resampler {
			options = append(options, smc.WithResampler(scheme))
		}
	}
	switch j.proposal {
	case optimalProposal:
		options = append(options, smc.WithProposal())
	case auxiliaryProposal:
		options = append(options, smc.WithLookAhead())
	}
	return append(options, j.extra...)
}

// inspect checks that every parameter has a value that the model accepts.
func (j *job) inspect() (shape, error) {
	if unset := j.unset(); unset != "" {
		return shape{}, ui.Usagef("%s has no defaults to use here; give %s", j.model.name, unset)
	}
	s, err := j.model.inspect(j.values)
	if err != nil {
		return s, ui.Usage(err)
	}
	return s, nil
}

// checkMemory refuses, before it is allocated, what so many filters at once would not get.
func (j *job) checkMemory(filters, particles int) error {
	const perParticle = 20 + 40 // the filter's weights and ancestors; the scratch of summaries
	s, err := j.inspect()
	if err != nil {
		return err
	}
	if err := memory.Check(float64(filters) * float64(particles) * float64(2*s.particleBytes+perParticle)); err != nil {
		return fmt.Errorf("cannot run %s particles of %s: %w; give a smaller -n", words.Count(particles), j.model.name, err)
	}
	return nil
}

// newFilter makes the filter that the flags ask for, with any further options.
func (j *job) newFilter(options ...smc.Option) (engine, error) {
	if err := j.checkMemory(1, j.flags.particles); err != nil {
		return nil, err
	}
	f, err := j.model.newFilter(j.values, j.flags.particles, append(j.options(), options...))
	if errors.Is(err, smc.ErrUnsupported) && j.proposal != bootstrapProposal {
		return nil, ui.Usagef("%s has no %s proposal; local-level and cv have one, and every model has --proposal bootstrap", j.model.name, j.proposal)
	}
	return f, err
}

// rowError words a filter's failure by the row of the data, and not by its step.
func (j *job) rowError(row series.Row, err error) error {
	if failure, ok := errors.AsType[*smc.StepError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s, %s: %w", j.data.Table().Name(), j.data.Where(row), err)
}
