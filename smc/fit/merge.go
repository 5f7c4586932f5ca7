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
		Method: p.options.Method, Inference: p.inference, Parameters: slices.Clone(p.parameters),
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
