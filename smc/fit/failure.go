package fit

import (
	"context"
	"errors"
	"fmt"

	"github.com/kish-smc/kish/smc"
)

// errPrior is the failure of values at which the prior's density is 0.
var errPrior = errors.New("the prior's density is 0")

// cancelled tells the end of a context from a failure of the model.
func cancelled(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// The causes of failure, in the order of the fields of Failures.
const (
	byPrior = iota
	byModel
	byZeroWeights
	byBadLikelihood
	causes
)

// tally counts failures by cause, and keeps the first of each.
type tally [causes]struct {
	Count   int
	Values  string
	Step    int // -1 if no row had been reached
	Message string
}

// record counts err, if it is not nil, as a failure at the given values.
func (u *Unit) record(err error, values []float64) {
	cause := byModel
	switch {
	case err == nil:
		return
	case errors.Is(err, errPrior):
		cause = byPrior
	case errors.Is(err, smc.ErrZeroWeights):
		cause = byZeroWeights
	case errors.Is(err, smc.ErrBadLikelihood):
		cause = byBadLikelihood
	}
	entry := &u.state.Tally[cause]
	if entry.Count++; entry.Count == 1 {
		entry.Values = u.describe(values)
		entry.Step, entry.Message = locate(err)
	}
}

// reportFailures counts the units' failures, and warns of the first of each cause. The formats,
// for one failure and for many, take the count, the reason and the values.
func (p *Plan) reportFailures(r *Result, units []*Unit, one, many string) {
	var all tally
	for _, u := range units {
		for cause, entry := range u.state.Tally {
			if all[cause].Count == 0 {
				all[cause] = entry
			} else {
				all[cause].Count += entry.Count
			}
		}
	}
	r.Failures = Failures{all[byPrior].Count, all[byModel].Count, all[byZeroWeights].Count, all[byBadLikelihood].Count}
	for cause, reason := range [causes]string{
		byModel:         "the model refused the values or failed",
		byZeroWeights:   "no particle could explain a row",
		byBadLikelihood: "a log-likelihood was NaN or +Inf, which points to a fault in the model",
	} {
		first := all[cause]
		if first.Count == 0 || cause == byPrior {
			continue
		}
		w, detail := Warning{Kind: WarnFailures}, ""
		if first.Step >= 0 {
			w.Steps, detail = []int{first.Step}, ", on "+p.rowName(first.Step)
		}
		if cause == byModel {
			detail += ": " + first.Message
		}
		what := many
		if first.Count == 1 {
			what = one
		}
		r.warn(w, what+"%s", first.Count, reason, first.Values, detail)
	}
}

// locate splits a filter's error into its step, or -1, and the rest.
func locate(err error) (step int, message string) {
	if e, ok := errors.AsType[*smc.StepError](err); ok {
		return e.Step, e.Err.Error()
	}
	return -1, err.Error()
}

// rowError is a filter's error reworded to name its row as the problem does.
type rowError struct {
	message string
	err     error
}

func (e *rowError) Error() string { return e.message }
func (e *rowError) Unwrap() error { return e.err }

// startError explains a failure at the starting values. It passes on nil, and what no values would mend.
func (p *Plan) startError(err error) error {
	if err == nil || cancelled(err) || errors.Is(err, smc.ErrUnsupported) {
		return err
	}
	start := "the start (" + p.describe(p.start()) + ")"
	step, message := locate(err)
	if step < 0 {
		return fmt.Errorf("the model cannot run from %s: %w", start, err)
	}
	return &rowError{fmt.Sprintf("the filter fails from %s, so choose another or check the data: %s: %s", start, p.rowName(step), message), err}
}
