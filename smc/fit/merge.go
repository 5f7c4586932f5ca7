package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrNoResult means that no unit has got far enough to give an estimate.
var ErrNoResult = errors.New("the fit has no result yet")

// Merge combines units of this plan, in any order, none of which may be running. Some may
// be missing, nil or unfinished; the result is then not Complete. It shares no memory with them.
func (p *Plan) Merge(units []*Unit) (*Result, error) {
	units = slices.DeleteFunc(slices.Clone(units), func(u *Unit) bool { return u == nil })
	slices.SortFunc(units, func(a, b *Unit) int { return cmp.Compare(a.Index(), b.Index()) })
	nan := math.NaN()
	r := &Result{
		Method: p.options.Method, Parameters: slices.Clone(p.parameters),
		LogLikelihood: nan, LogLikelihoodSE: nan, LogEvidence: nan, LogEvidenceSE: nan,
	}
	for _, k := range p.free {
		r.Estimates = append(r.Estimates, Estimate{p.parameters[k].Name, nan, nan, nan, nan, nan, nan, nan, nan, nan})
	}
	finished := 0
	for i, u := range units {
		switch {
		case u.plan != p:
			return nil, fmt.Errorf("%s belongs to another plan; save it, and load it into this one", u.Name())
		case i > 0 && u.Index() == units[i-1].Index():
			return nil, fmt.Errorf("%s is given twice", u.Name())
		case u.Done():
			finished++
		}
	}
	if r.Complete = finished == p.Len(); !r.Complete {
		r.warn(Warning{Kind: WarnIncomplete}, "only %d of the fit's %d parts are finished; these figures rest on the work so far", finished, p.Len())
	}
	if err := p.method.report(p, r, units); err != nil {
		return nil, err
	}
	for j, k := range p.free {
		r.Parameters[k].Value = r.Estimates[j].Value
	}
	return r, nil
}

// Warning is a reason to doubt a result.
type Warning struct {
	Kind WarningKind
	// Parameter is the one concerned, if any, and Steps the rows, counted from 0.
	Parameter string
	Steps     []int
	// Message says in plain words what is wrong, and what to do.
	Message string
}

// String returns the message.
func (w Warning) String() string { return w.Message }

// WarningKind says what a warning is about. Later releases may add kinds.
type WarningKind string

// The kinds of warning.
const (
	WarnIncomplete WarningKind = "incomplete" // units are missing or unfinished
	WarnMixing     WarningKind = "mixing"     // chains or starts disagree, or draws are too few
	WarnParticles  WarningKind = "particles"  // the log-likelihood is too noisy
	WarnEdge       WarningKind = "edge"       // an estimate is at the edge of its prior or box
	WarnFailures   WarningKind = "failures"   // the model or the filter failed at some values
	WarnProfile    WarningKind = "profile"    // the profile does not settle the interval
)

func (r *Result) warn(w Warning, format string, args ...any) {
	w.Message = fmt.Sprintf(format, args...)
	r.Warnings = append(r.Warnings, w)
}
