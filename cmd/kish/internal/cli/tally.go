package cli

import (
	"fmt"
	"io"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// essTally sums up a filter's reports in constant memory. Checkpoints hold it.
type essTally struct {
	Steps     int     `json:"steps"`
	Resamples int     `json:"resamples"`
	Collapses int     `json:"collapses"`
	Sum       float64 `json:"sum"`
	Min       float64 `json:"min"`
	MinAt     string  `json:"min_at"`
	MinLine   int     `json:"min_line"`
	Gap       int     `json:"gap"`     // rows since the last measurement
	MinGap    int     `json:"min_gap"` // and before the row of Min
}

// longGap is how many rows without a measurement take the blame for a collapse after them.
const longGap = 3

// isCollapse tells whether too few particles are left to describe the state: under 1% of
// them, but no more than 1,000 and, from 20 particles up, no fewer than 2.
func isCollapse(ess float64, particles int) bool {
	n := float64(particles)
	return ess < min(max(n/100, min(2, n/10)), 1000)
}

func (t *essTally) add(j *job, row series.Row, report smc.Report) {
	t.Steps++
	t.Sum += report.ESS
	if report.Resampled {
		t.Resamples++
	}
	if t.Steps == 1 || report.ESS < t.Min {
		t.Min, t.MinAt, t.MinLine, t.MinGap = report.ESS, j.data.Where(row), row.Line, t.Gap
	}
	if t.Gap++; len(j.model.observed) == 0 || j.isObserved(row) {
		t.Gap = 0
	}
	if !isCollapse(report.ESS, j.flags.particles) {
		return
	}
	if t.Collapses++; j.live && t.Collapses == 1 {
		t.warn(j) // A stream may have no end to wait for.
	}
}

// advice says what to do about a collapse.
func (t *essTally) advice(j *job) string {
	const often = 0.1
	guided := ""
	if j.proposal == bootstrapProposal && (j.model.name == "cv" || j.model.name == "local-level") {
		guided = "--proposal optimal or "
	}
	switch {
	case j.flags.threshold < 0.01:
		return "without resampling the weights always degenerate, so raise --threshold"
	case t.MinGap >= longGap && j.model.name == "cv" && guided == "":
		return "the particles spread out over the empty rows before it, so drop those rows, and the gap is crossed in one move, or use more particles (-n)"
	case t.MinGap >= longGap:
		return "the particles spread out over the empty rows before it, so use " + guided + "more particles (-n)"
	case j.model.name == "cv" && j.live && t.Steps <= 3 && j.isDefault("vel_sd"):
		return "a pipe cannot wait to see how fast the target starts, so give -p vel_sd=20, or about its speed"
	case j.model.name == "cv" && guided == "":
		return "if that fix is wild, --gate can drop it; if the target turned, raise q with -p; if the fixes are noisier than obs_sd, raise that"
	case float64(t.Collapses) > often*float64(t.Steps) && t.Collapses > 2:
		return "the model fits these rows badly, so check the columns and units, fit the parameters with 'kish fit', or use " + guided + "more particles (-n)"
	}
	return "check that row for an outlier; if it is real, use " + guided + "more particles (-n), and see the effect with --replicates"
}

// warn reports a collapse. The summary for people has the advice, so it is not said twice.
func (t *essTally) warn(j *job) {
	if t.Collapses == 0 {
		return
	}
	text := fmt.Sprintf("ESS collapsed to %s of %s at %s", words.Short(t.Min), words.Plural(j.flags.particles, "particle"), t.MinAt)
	if t.MinGap >= longGap {
		text += fmt.Sprintf(", the first measurement after %s", words.Plural(t.MinGap, "empty row"))
	}
	if t.Collapses > 1 {
		text += fmt.Sprintf(", the worst of %s", words.Plural(t.Collapses, "such row"))
	}
	if j.app.JSON || j.live {
		text += "; " + t.advice(j)
	}
	j.app.Warn(fmt.Sprint("collapses ", t.Collapses > 1 && j.live), "%s", text)
}

// finish warns of what add has not.
func (t *essTally) finish(j *job) {
	if !j.live || t.Collapses > 1 {
		t.warn(j)
	}
}

func (t *essTally) addTo(j *job, result ui.Object) {
	result["steps"], result["resamples"], result["particles"] = t.Steps, t.Resamples, j.flags.particles
	result["proposal"] = j.proposal
	result["ess"] = ui.Object{"min": t.Min, "mean": t.Sum / float64(t.Steps), "min_line": t.MinLine, "collapses": t.Collapses}
}

func (t *essTally) describe(j *job, w io.Writer) {
	share := func(ess float64) string {
		percent := 100 * ess / float64(j.flags.particles)
		if percent >= 10 {
			return fmt.Sprintf("%.0f%%", percent)
		}
		return fmt.Sprintf("%.2g%%", percent)
	}
	mean := t.Sum / float64(t.Steps)
	fmt.Fprintf(w, "Filter\t%s, %s proposal, resampled at %s\n", words.Plural(j.flags.particles, "particle"), j.proposal, words.Plural(t.Resamples, "row"))
	fmt.Fprintf(w, "ESS\tmean %s (%s), lowest %s (%s) at %s\n", words.Short(mean), share(mean), words.Short(t.Min), share(t.Min), ui.Printable(t.MinAt))
	if t.Collapses > 0 {
		fmt.Fprintf(w, "\tthat is a collapse: %s\n", t.advice(j))
	}
}
