package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/table"
)

// Filter takes a model through the rows of t. If t is live, the end of ctx is the end of its rows.
//
// With [series.Options.By] each series has a filter of its own, whose seed comes from the run's
// and from the series' key. So its estimates do not depend on what else is in the table.
func Filter(ctx context.Context, m *catalog.Model, t *table.Reader, o Options) (*Result, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	j := &job{Options: o, model: m, input: t, bySeries: map[*series.Reader]*runner{}}
	j.Workers, j.sample = cmp.Or(j.Workers, runtime.GOMAXPROCS(0)), sampleOf(m, o)
	defer j.close()
	if err := j.start(); err != nil {
		return nil, err
	}
	err := j.takeRows(ctx)
	if errors.Is(err, context.Canceled) && t.Live() && j.taken() > 0 && !j.isTorn() {
		ctx, err = context.WithoutCancel(ctx), nil
	}
	if err == nil {
		err = j.finish(ctx)
	}
	if err != nil {
		return nil, j.stop(err)
	}
	return j.result(), nil
}

// A job is one run. A table without keys is a panel of one series.
type job struct {
	Options
	model    *catalog.Model
	sample   sample
	input    *table.Reader
	panel    *series.Panel
	runners  []*runner // in the order of their first lines
	bySeries map[*series.Reader]*runner
	budget
	shown float64 // of the progress

	table *output.Table // nil without Out
	saver *saver        // nil without Checkpoint

	// mu is held while rows are being taken, so that a save sees only whole ones.
	mu sync.Mutex
}

func (j *job) isPanel() bool { return j.panel.By() != "" }

// taken counts the rows of all the series, in this run and those before it.
func (j *job) taken() (rows int) {
	for _, r := range j.runners {
		rows += r.taken()
	}
	return rows
}

// isTorn tells whether a row has failed half way, so that the state is not worth saving.
func (j *job) isTorn() bool {
	for _, r := range j.runners {
		if r.torn {
			return true
		}
	}
	return false
}

func (j *job) start() (err error) {
	if j.Checkpoint != "" {
		if err := j.openSaver(); err != nil {
			return err
		}
	}
	if j.panel, err = series.Split(j.input, j.model.Needs(), j.Rows); err != nil {
		return err
	}
	if j.saver != nil && j.saver.old != nil {
		return j.saver.resume()
	} else if j.isPanel() {
		return nil
	}
	r, err := j.runnerOf(j.panel.Series()[0])
	if err != nil {
		return err
	}
	return r.begin()
}

// runnerOf returns the runner of a series, and starts the table with the first. A series that
// has been read whole is suited in its own turn, in parallel and in memory that is soon freed.
func (j *job) runnerOf(rows *series.Reader) (r *runner, err error) {
	if r = j.bySeries[rows]; r != nil {
		return r, nil
	}
	if r = j.newRunner(rows); len(j.runners) == 0 || !j.endsEarly() || !rows.AtHand() || j.forecastNeedsInputs() {
		if err := r.suit(j.model, nil); err != nil || r.ended {
			return r, err
		}
	}
	if j.runners = append(j.runners, r); len(j.runners) == 1 {
		err = j.createTable()
	}
	return r, err
}

func (j *job) close() {
	if j.table != nil {
		j.table.Discard()
	}
	j.saver.close()
}

// stop keeps what is worth keeping of a run that ends early.
func (j *job) stop(cause error) error {
	if err := j.releaseLagged(); err != nil && !store.IsClosedPipe(err) {
		return errors.Join(cause, err)
	}
	interrupted, recorded := errors.Is(cause, context.Canceled), 0
	for _, r := range j.runners {
		recorded += r.recorded
	}
	replaces := j.table != nil && j.table.Replaces()
	switch {
	case interrupted && j.saver != nil && j.taken() > 0 && !j.isTorn():
		cause = fmt.Errorf("interrupted after %s; the same command goes on from %s", words.Plural(j.taken(), "row"), j.Checkpoint)
	case replaces && j.input.Live() && recorded > 0: // A stream cannot be read again.
		cause = fmt.Errorf("%w\n(%s is left as it was, and the rows so far are in %s)", plainly(cause), j.Out.Path, j.table.Divert())
	case interrupted && j.Out.Path != "" && !j.input.Live():
		return cause
	case replaces: // Part of a table is no reason to lose the old one.
		return fmt.Errorf("%w\n(%s is left as it was)", plainly(cause), j.Out.Path)
	}
	if err := j.saver.save(); err != nil {
		return err
	}
	if j.table != nil && recorded > 0 {
		if err := j.table.Commit(); err != nil && !store.IsClosedPipe(err) {
			return err
		}
	}
	return cause
}

// releaseLagged records the rows of a stream that still wait for later ones.
func (j *job) releaseLagged() error {
	var waiting batch
	for _, r := range j.runners {
		if r.places = nil; j.input.Live() && !r.torn && r.smoother != nil && r.smoother.Lag != nil {
			waiting.add(r)
		}
	}
	return j.work(context.Background(), &waiting, func(r *runner, ctx context.Context) error { return r.smoother.releaseAll(ctx) })
}

// plainly rewords the end of a context, for a longer message.
func plainly(err error) error {
	if errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted%.0w", err)
	}
	return err
}

// finish ends the series that are still open. Forecasts come last, after the last checkpoint, so
// that a resumed table drops their rows.
func (j *job) finish(ctx context.Context) error {
	if j.taken() == 0 {
		return j.panel.NoRows()
	}
	if err := j.saver.save(); err != nil {
		return err
	}
	var keys []string
	for _, r := range j.runners {
		keys = append(keys, r.rows.Key())
	}
	j.model.WarnOfStrays(keys, j.Rows.Warn)
	var rest batch
	for _, r := range j.runners {
		if !r.ended {
			rest.add(r)
		}
	}
	if err := j.work(ctx, &rest, (*runner).finish); err != nil {
		return err
	}
	if j.table == nil {
		return nil
	}
	for _, r := range j.runners {
		if err := r.writeForecasts(j.table.Writer); err != nil {
			return err
		}
	}
	return j.table.Commit()
}
