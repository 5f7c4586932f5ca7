package run

import (
	"fmt"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang"
	"github.com/kish-smc/kish/smc"
)

// ESS sums up a filter's reports.
type ESS struct {
	Steps     int     `json:"steps"`
	Resamples int     `json:"resamples"`
	Collapses int     `json:"collapses"`
	Sum       float64 `json:"sum"`
	Min       float64 `json:"min"`
	MinAt     string  `json:"min_at"` // names the row of Min
	MinLine   int     `json:"min_line"`
	Gap       int     `json:"gap"`     // rows since the last measurement
	MinGap    int     `json:"min_gap"` // and before the row of Min
	Advice    string  `json:"-"`       // what to do about a collapse
}

// Mean returns the mean over the rows.
func (t *ESS) Mean() float64 { return t.Sum / float64(t.Steps) }

// longGap is how many rows without a measurement take the blame for a collapse after them.
const longGap = 3

func (t *ESS) collect(r *runner, e *Estimate) {
	t.Steps++
	t.Sum += e.Report.ESS
	if e.Report.Resampled {
		t.Resamples++
	}
	if t.Steps == 1 || e.Report.ESS < t.Min {
		t.Min, t.MinAt, t.MinLine, t.MinGap = e.Report.ESS, r.data.Rows.Where(e.Row), e.Row.Line, t.Gap
	}
	if t.Gap++; r.isObserved(e.Row) {
		t.Gap = 0
	}
	if e.Report.Collapsed {
		if t.Collapses++; r.data.Rows.Table().Live() && t.Collapses == 1 {
			t.warn(r) // A stream may have no end to wait for.
		}
	}
}

func (t *ESS) finish(r *runner) {
	if t.Advice = t.advice(r); t.Collapses > 1 || t.Collapses == 1 && !r.data.Rows.Table().Live() {
		t.warn(r)
	}
}

func (t *ESS) advice(r *runner) string {
	const often = 0.1
	more := "more particles (-n)"
	_, unguided := smc.As[smc.Proposer[float64, lang.Row]](r.filter.Model())
	if unguided == nil && r.Proposal == Bootstrap {
		more = "--proposal optimal or " + more
	}
	switch {
	case *r.Threshold < 0.01:
		return "without resampling the weights always degenerate, so raise --threshold"
	case t.MinGap >= longGap && r.Proposal == Optimal && r.data.Text.UsesTime():
		return "the particles spread out over the empty rows before it, so drop those rows, and the gap is crossed in one move, or use " + more
	case t.MinGap >= longGap:
		return "the particles spread out over the empty rows before it, so use " + more
	case r.data.Advice() != "" && r.Proposal != Bootstrap:
		return r.data.Advice()
	case float64(t.Collapses) > often*float64(t.Steps) && t.Collapses > 2:
		return "the model fits these rows badly, so check the columns and units, fit the parameters with 'kish fit', or use " + more
	}
	return "check that row for an outlier; if it is real, use " + more + ", and see the effect with --replicates"
}

func (t *ESS) warn(r *runner) {
	text := fmt.Sprintf("ESS collapsed to %s of %s at %s", words.Short(t.Min), words.Plural(r.Particles, "particle"), t.MinAt)
	if t.MinGap >= longGap {
		text += ", the first measurement after " + words.Plural(t.MinGap, "empty row")
	}
	if t.Collapses > 1 {
		text += ", the worst of " + words.Plural(t.Collapses, "such row")
	}
	r.Rows.Warn(fmt.Sprint("collapses ", t.Collapses > 1), "%s; %s", text, t.advice(r))
}
