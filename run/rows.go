package run

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/weighted"
)

// takeLine takes the row of the series' next line, and any that are absent before it.
func (r *runner) takeLine(ctx context.Context) error {
	for absent := true; absent; {
		row, err := r.data.Next()
		if absent = row.Absent && err == nil; err == nil {
			err = r.takeRow(ctx, row)
		}
		if err != nil && err != series.ErrNoRow {
			return err
		} else if absent && ctx.Err() != nil {
			return ctx.Err()
		}
	}
	if r.job.endsEarly() && r.data.Rows.Len() > 0 && r.data.Rows.Done() {
		return r.finish(ctx)
	}
	return nil
}

func (r *runner) takeRow(ctx context.Context, row series.Row) (err error) {
	r.watched.Context = ctx
	r.filter.SetContext(&r.watched)
	e := &r.latest
	if e.Row, e.Group = row, r.result.Group; r.Check {
		if e.Checks, err = r.answerer().Check(e.Checks, catalog.Row(row)); err != nil { // Whether that ends the run is for the step to say.
			r.Rows.Warn("unchecked", "not checked: %v", r.rowError(row, err))
		}
	}
	impossible, y := r.impossible, catalog.Row(row)
	if e.Report, err = r.step(row); err == nil && r.ensemble != nil {
		y, err = r.ensemble.step(&r.watched, row, r.impossible == impossible && !e.Report.Gated, &e.Report)
	}
	if r.watched.seen.Load() {
		err = ctx.Err()
	}
	if r.torn = err != nil; r.torn {
		return err
	}
	if r.Replicates > 1 {
		r.kept = append(r.kept, row)
	}
	if r.smoother != nil {
		return r.smoother.hold(*e, y)
	}
	return r.record(e, r.answerer())
}

func (r *runner) step(row series.Row) (report smc.Report, err error) {
	if r.smoother != nil && r.ensemble == nil {
		report, err = r.smoother.Step(catalog.Row(row))
	} else {
		report, err = r.filter.Step(catalog.Row(row))
	}
	switch fault, inText := errors.AsType[*lang.Error](err); {
	case err == nil:
	case !isSkippable(err):
		return report, r.rowError(row, err)
	case r.Rows.Skip:
		r.impossible++
		r.Rows.Warn("impossible", "taken as missing: %v", r.rowError(row, err))
	case inText && !fault.Datum:
		return report, fmt.Errorf("%w\n(check the model at that place, and the values that reach it)", r.rowError(row, err))
	default:
		return report, fmt.Errorf("%w\n(--on-error skip takes such rows as missing)", r.rowError(row, err))
	}
	return report, nil
}

// isSkippable tells a failed measurement, after which the filter can go on, from a failed move.
func isSkippable(err error) bool {
	failure, ok := errors.AsType[*smc.StepError](err)
	return ok && !failure.Fatal
}

// rowError words a filter's failure by the row of the data, and not by its step.
func (r *runner) rowError(row series.Row, err error) error {
	if failure, ok := errors.AsType[*smc.StepError](err); ok {
		err = failure.Err
	}
	return fmt.Errorf("%s, %s: %w", r.data.Rows.Table().Name(), r.data.Rows.Where(row), err)
}

// isObserved tells whether a row has any measurement, or the model needs none.
func (r *runner) isObserved(row series.Row) bool {
	observed := row.Values[:len(r.data.Text.Measured())]
	return len(observed) == 0 || slices.ContainsFunc(observed, func(v float64) bool { return !math.IsNaN(v) })
}

type summarizer interface {
	Summarize(dst []smc.Summary, levels ...float64) []smc.Summary
}

// record completes an estimate with as much of the state as is used, and hands it on.
func (r *runner) record(e *Estimate, state summarizer) error {
	if r.job.table != nil || r.Each != nil {
		r.latest.State = r.data.Locate(state.Summarize(r.latest.State, levels...))
	} else if r.result.Errors.columns != nil {
		r.latest.State = r.data.Locate(state.Summarize(r.latest.State))
	}
	e.State = r.latest.State
	r.warnOfEmptyReports(e.State, func() string { return r.data.Rows.Where(e.Row) })
	r.recorded++
	for _, c := range r.collectors {
		c.collect(r, e)
	}
	return r.desk.record(r, e)
}

func (r *runner) warnOfEmptyReports(state []smc.Summary, where func() string) {
	for k := range state {
		if s := &state[k]; s.Derived && math.IsNaN(s.Mean) && !r.data.BuiltIn {
			r.Rows.Warn("report", "the report %s is not a number for some particles at %s, so it is left empty there; "+
				"look for 0/0, or the log or root of a negative number", s.Name, where())
		}
	}
}

// replicate runs any further filters, one after the other, and pools the log-likelihoods.
func (r *runner) replicate(ctx context.Context) (logLikelihood, se float64, err error) {
	logs := []float64{r.filter.LogLikelihood()}
	if r.Replicates == 1 || r.filter.Inference() == smc.Solved {
		return logs[0], r.filter.LogLikelihoodSE(), nil
	}
	f, err := r.newFilter(r.filter.Model(), 1)
	for k := 1; k < r.Replicates && err == nil; k++ {
		err = f.Reset(f.Model(), random.Derive(r.Seed, uint64(k)))
		f.SetContext(ctx)
		for i := 0; i < len(r.kept) && err == nil; i++ {
			f.OnGate(func() (lang.Row, bool) { return catalog.Row(r.kept[min(i+1, len(r.kept)-1)]), i+1 < len(r.kept) })
			if _, err := f.Step(catalog.Row(r.kept[i])); err != nil && ctx.Err() == nil && (!r.Rows.Skip || !isSkippable(err)) {
				return 0, 0, fmt.Errorf("replicate %d: %w", k+1, r.rowError(r.kept[i], err))
			}
			r.Progress("filtering", (float64(k)+float64(i)/float64(len(r.kept)))/float64(r.Replicates))
			err = ctx.Err()
		}
		logs = append(logs, f.LogLikelihood())
	}
	logLikelihood, se = weighted.LogMeanExp(logs)
	return logLikelihood, se, err
}
