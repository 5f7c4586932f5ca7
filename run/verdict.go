package run

import (
	"fmt"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/smc"
)

// A Verdict says whether a run's estimates and their stated errors can be believed.
type Verdict struct {
	// From is the first line at which they cannot, or 0.
	From int    `json:"from"`
	Why  string `json:"why"` // names that row, the cause and what to try
}

// Reliable reports whether they can be.
func (v Verdict) Reliable() bool { return v.Why == "" }

func (v *Verdict) collect(r *runner, e *Estimate) {
	if e.Report.Reliable || !v.Reliable() {
		return
	}
	where, found := r.data.Rows.Where(e.Row), r.filter.Verdict()
	var why string
	switch gap := r.result.ESS.Gap; found.Cause {
	case smc.Unexplained:
		why = fmt.Sprintf("no particle comes near the measurement at %s, so all are about equally wrong, whatever the ESS says; "+
			"check the columns, the units of time and the parameters", where)
	case smc.Impoverished:
		why = fmt.Sprintf("by %s, %s has come to depend on a handful of ancestors, since it changes too slowly to regain its variety; %s",
			where, found.Component, r.cure())
	default:
		if !e.Report.Collapsed && r.Particles < 200 {
			why = fmt.Sprintf("ESS is only %s at %s; use more particles (-n)", words.Short(e.Report.ESS), where)
			break
		} else if gap >= longGap {
			where += ", the first measurement after " + words.Plural(gap, "empty row")
		}
		why = fmt.Sprintf("ESS collapsed to %s of %s at %s; %s", words.Short(e.Report.ESS), words.Plural(r.Particles, "particle"), where, r.cure())
	}
	v.fail(r, e.Row.Line, why)
}

// longGap is how many rows without a measurement share the blame for a collapse after them.
const longGap = 3

func (v *Verdict) fail(r *runner, line int, why string) {
	v.From, v.Why = line, why
	r.Rows.Warn("unreliable "+why, "not reliable: %s", why)
}

func (r *runner) cure() string {
	switch {
	case r.Threshold != nil && *r.Threshold < 0.01:
		return "without resampling the weights always degenerate, so raise --threshold"
	case r.Proposal != Auto:
		return "leave out --proposal, --threshold and --resampler, so that kish can solve or rescue such rows"
	}
	return "check that the model and its parameters suit the data there, or use more particles (-n)"
}
