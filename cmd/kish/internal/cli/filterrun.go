package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// filterRun is one pass of a filter through a job's rows.
type filterRun struct {
	job        *job
	flags      *filterFlags
	filter     engine
	components []smc.Component
	state      []smc.Summary // of the latest row, at levels, if needsState

	needsState   bool
	holdTrailing bool              // leave the last rows that have no observation in trailing
	trailing     []series.Row      // transformed, but not taken
	settings     map[string]string // what a checkpoint must agree with, by flag

	// delay takes each row in the place of record, which it calls once it has set state.
	delay    func(series.Row, smc.Report) error
	recorded int

	table   *ui.TableFile // nil without --out
	history *history      // nil without --plot
	saver   *saver        // nil without --checkpoint
	kept    []series.Row  // for replicates

	// mu is held while a row is being taken, so that a save sees only whole rows.
	mu         sync.Mutex
	torn       bool // a row failed half way, so the state is not worth saving
	ess        essTally
	errors     errorTally
	hasTruth   bool
	impossible int // rows skipped

	logLikelihood, logLikelihoodSE float64
}

// execute runs the filter and writes the files.
func (run *filterRun) execute(ctx context.Context) error {
	if err := run.start(); err != nil {
		return err
	}
	if run.table != nil {
		defer run.table.Discard()
	}
	bar := run.job.app.Progress("filtering")
	defer bar.Done()
	err := run.takeRows(ctx, bar)
	if errors.Is(err, context.Canceled) && run.job.live && run.ess.Steps > 0 {
		// An interrupt is how a stream ends.
		ctx, err = context.WithoutCancel(ctx), nil
	}
	if err != nil {
		return run.stop(err)
	}
	if run.ess.Steps == 0 {
		return run.job.noRows()
	}
	if err := run.saver.save(); err != nil {
		return err
	}
	if err := run.replicate(ctx, bar); err != nil {
		return err
	}
	bar.Done()
	return run.finish(ctx)
}

func (run *filterRun) start() error {
	j := run.job
	s, err := j.inspect()
	if err != nil {
		return err
	}
	run.components = s.components
	run.hasTruth = run.errors.start(j, s.components)
	run.needsState = run.flags.out.Path != "" || run.flags.out.Plot != ""
	for _, e := range run.flags.extensions {
		if e.configure != nil {
			if err := e.configure(run); err != nil {
				return err
			}
		}
	}
	if err := j.checkMemory(min(run.flags.replicates, 2), j.flags.particles); err != nil {
		return err
	}
	if run.filter, err = j.newFilter(); err != nil {
		return err
	}
	for _, e := range run.flags.extensions {
		if e.start != nil {
			if err := e.start(run); err != nil {
				return err
			}
		}
	}
	if run.flags.out.Plot != "" {
		run.history = newHistory(j, run.components)
	}
	if run.saver != nil {
		return run.saver.resume()
	}
	if run.flags.out.Path != "" {
		run.table, err = j.app.CreateTable(run.flags.out, run.columns())
	}
	return err
}

func (run *filterRun) takeRows(ctx context.Context, bar *ui.Progress) error {
	defer run.saver.periodically()()
	j := run.job
	for ctx.Err() == nil {
		j.data.Wait()
		if run.holdTrailing {
			if held, err := run.hold(); held || err != nil {
				return err
			}
		}
		run.mu.Lock()
		err := run.takeRow()
		run.mu.Unlock()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		bar.Set(j.data.Progress() / float64(run.flags.replicates))
	}
	return ctx.Err()
}

// hold reports whether only rows without observations are left, and keeps them.
func (run *filterRun) hold() (held bool, err error) {
	if run.ess.Steps == 0 {
		return false, nil
	}
	run.trailing, err = run.job.data.Trailing()
	for i := range run.trailing {
		if run.job.transform != nil {
			run.job.transform(&run.trailing[i])
		}
	}
	return len(run.trailing) > 0, err
}

func (run *filterRun) takeRow() error {
	if run.saver != nil && run.saver.err != nil {
		return run.saver.err
	}
	row, err := run.job.next()
	if err == series.ErrNoRow {
		return nil
	} else if err != nil {
		return err
	}
	report, err := run.step(row)
	if err != nil {
		run.torn = true
		return err
	}
	if run.ess.add(run.job, row, report); run.job.live && run.ess.Steps == headRows {
		run.job.review()
	}
	if run.flags.replicates > 1 {
		run.kept = append(run.kept, row)
	}
	if run.delay != nil {
		return run.delay(row, report)
	}
	return run.record(row, report)
}

// record adds a row, with run.state as its estimate, to the RMSE, the plot and the table.
func (run *filterRun) record(row series.Row, report smc.Report) error {
	run.recorded++
	if run.hasTruth {
		run.errors.add(row, run.state)
	}
	if run.history != nil {
		run.history.add(row, report, run.state)
	}
	return run.writeRow(row, report)
}

func (run *filterRun) step(row series.Row) (smc.Report, error) {
	for _, e := range run.flags.extensions {
		if e.before != nil {
			if err := e.before(run, row); err != nil {
				return smc.Report{}, run.job.rowError(row, err)
			}
		}
	}
	report, err := run.filter.step(row)
	switch {
	case err == nil:
	case !isSkippable(err):
		return report, run.job.rowError(row, err)
	case !run.job.flags.skip:
		return report, withHint(run.job.rowError(row, err), failedRowHint(err))
	default:
		run.impossible++
		run.job.app.Warn("impossible", "taken as missing: %v", run.job.rowError(row, err))
	}
	if run.delay == nil {
		run.setState(run.filter.Summarize)
	}
	for _, e := range run.flags.extensions {
		if e.after != nil {
			if err := e.after(run, row, report); err != nil {
				return report, err
			}
		}
	}
	return report, nil
}

type summarizer func(dst []smc.Summary, levels ...float64) []smc.Summary

// setState computes only as much of a row's estimate as the outputs use.
func (run *filterRun) setState(summarize summarizer) {
	if run.needsState {
		run.state = summarize(run.state, levels...)
	} else if run.hasTruth {
		run.state = summarize(run.state)
	}
}

// isSkippable tells a failed measurement, after which the filter can go on, from a failed move.
func isSkippable(err error) bool {
	failure, ok := errors.AsType[*smc.StepError](err)
	return ok && !failure.Fatal
}

// failedRowHint offers to skip a row, unless a text model is at fault and not a cell.
func failedRowHint(err error) string {
	if fault, ok := errors.AsType[*lang.Error](err); ok && !strings.HasPrefix(fault.Message, "the column ") {
		return "check the model at that place, and the values that reach it"
	}
	return "--on-error skip takes such rows as missing"
}

func withHint(err error, hint string) error { return fmt.Errorf("%w\n(%s)", err, hint) }

// stop keeps what is worth keeping of a run that ends early.
func (run *filterRun) stop(cause error) error {
	interrupted := errors.Is(cause, context.Canceled)
	if !run.torn && run.ess.Steps > 0 {
		if err := run.saver.save(); err != nil {
			return err
		}
	}
	switch {
	case interrupted && run.saver != nil && run.ess.Steps > 0:
		cause = fmt.Errorf("interrupted after %s; the same command goes on from %s", words.Plural(run.ess.Steps, "row"), run.flags.checkpoint)
	case interrupted && run.flags.out.Path != ui.Stdio:
		return cause // Half a table is no reason to lose the old one.
	}
	if run.table != nil && run.recorded > 0 {
		if err := run.table.Commit(); err != nil && !errors.Is(err, ui.ErrOutputClosed) {
			return err
		}
	}
	return cause
}

func (run *filterRun) finish(ctx context.Context) error {
	j := run.job
	run.state = run.filter.Summarize(run.state, levels...)
	j.review()
	j.app.WarnOfNotes(j.data.Table())
	run.ess.finish(j)
	for _, e := range run.flags.extensions {
		if e.finish != nil {
			if err := e.finish(ctx, run); err != nil {
				return err
			}
		}
	}
	var tableErr error
	if run.table != nil {
		tableErr = run.table.Commit()
	}
	return cmp.Or(run.drawPlot(), tableErr)
}
