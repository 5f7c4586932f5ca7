package filtercmd

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// A report is a result, and what was asked for.
type report struct {
	*run.Result
	options run.Options
	flags   *filterFlags
}

func (r report) object() ui.Object {
	o, ess := r.flags.model.DataObject(r.Series), r.ESS
	o["steps"], o["resamples"], o["particles"], o["proposal"] = ess.Steps, ess.Resamples, r.Settings.Particles, r.Settings.Proposal
	o["ess"] = ui.Object{"min": ess.Min, "mean": ess.Mean(), "min_line": ess.MinLine, "collapses": ess.Collapses}
	o["loglik"], o["state"], o["skipped"] = r.LogLikelihood, stateObject(r.State), r.Skipped
	o["inference"], o["loglik_se"], o["rescued"] = r.Inference.String(), r.LogLikelihoodSE, r.Rescued
	o["draws"] = r.Draws
	if o["reliable"], o["unreliable_from"] = r.Verdict.Reliable(), nil; !r.Verdict.Reliable() {
		o["unreliable_from"] = r.Verdict.From
	}
	if r.options.Replicates > 1 {
		o["replicates"] = r.options.Replicates
	}
	if r.Settings.Gate != 0 {
		o["gated"] = r.Gated
	}
	rmse, pit := ui.Object{}, ui.Object{}
	for name, squares := range r.Errors.Sums {
		rmse[name], o["rmse"] = squares.RMSE(), rmse
	}
	for _, name := range r.checked() {
		c := r.Checks[name]
		misfit, _ := c.Diagnosis()
		pit[name], o["pit"] = ui.Object{
			"histogram": c.Histogram[:], "count": c.Histogram.Count(), "p_value": c.Histogram.PValue(), "diagnosis": misfit,
			"lag1": c.Serial.Correlation(1), "serial_p_value": c.Serial.PValue(),
		}, pit
	}
	r.addForecast(o)
	if s := r.Smoother; r.options.Smooth != nil {
		smoother := ui.Object{"method": s.Method, "bytes": s.Bytes, "ess": ui.Object{"min": s.MinESS}}
		if o["smoother"] = smoother; r.options.Smooth.Lag == nil {
			smoother["paths"] = s.Paths
		} else {
			smoother["lag"] = *r.options.Smooth.Lag
		}
	}
	if r.Groups != nil {
		r.addGroups(o)
	}
	return o
}

// checked names the columns that --check has compared.
func (r report) checked() []string {
	if !r.options.Check {
		return nil
	}
	return r.Series.Observed()
}

func label(row series.Row) string { return cmp.Or(row.Label, words.Short(row.Time)) }

func (r report) describe(w io.Writer) {
	if !r.Verdict.Reliable() {
		fmt.Fprintf(w, "NOT RELIABLE: %s.\n\n", ui.Printable(r.Verdict.Why))
	}
	shared, own := r.parameters()
	r.flags.model.DescribeData(w, r.Series, r.ESS.Steps, len(r.Groups))
	r.flags.model.DescribeParams(w, "Parameters", shared, own...)
	r.flags.model.DescribeDraws(w, r.Draws)
	if r.Resumed > 0 {
		fmt.Fprintf(w, "Checkpoint\t%s had %s, and this run added %s\n",
			ui.Printable(r.options.Checkpoint), words.Plural(r.Resumed, "row"), words.Count(r.ESS.Steps-r.Resumed))
	}
	if r.Skipped > 0 {
		fmt.Fprintf(w, "Skipped\t%s, taken as missing\n", words.Plural(r.Skipped, "row"))
	}
	r.describeFilter(w)
	fmt.Fprintf(w, "Log-likelihood\t%.2f", r.LogLikelihood)
	switch {
	case r.Inference == smc.Solved:
	case r.options.Replicates > 1:
		fmt.Fprintf(w, " ± %.2g (the Monte Carlo error, from %d replicates)", r.LogLikelihoodSE, r.options.Replicates)
	default:
		fmt.Fprintf(w, " ± %.2g (the Monte Carlo error)", r.LogLikelihoodSE)
	}
	if r.Draws > 0 {
		fmt.Fprint(w, " at the means")
	}
	fmt.Fprintln(w)
	r.describeErrors(w)
	if r.Groups != nil {
		r.describeGroups(w)
	} else {
		describeState(w, "Last row", r.State)
	}
	r.describeChecks(w)
	r.describeForecast(w)
}

func (r report) describeParticles(w io.Writer) {
	share := func(ess float64) string {
		percent := 100 * ess / float64(r.Settings.Particles)
		if percent >= 10 {
			return fmt.Sprintf("%s (%.0f%%)", words.Short(ess), percent)
		}
		return fmt.Sprintf("%s (%.2g%%)", words.Short(ess), percent)
	}
	fmt.Fprintf(w, "Filter\t%s", words.Plural(r.Settings.Particles, "particle"))
	if r.Settings.Proposal != run.Auto {
		fmt.Fprintf(w, ", %s proposal", r.Settings.Proposal)
	}
	if fmt.Fprintf(w, ", resampled at %s", words.Plural(r.ESS.Resamples, "row")); r.Rescued > 0 {
		fmt.Fprintf(w, ", rescued at %s", words.Count(r.Rescued))
	}
	fmt.Fprintf(w, "\nESS\tmean %s, lowest %s at %s\n", share(r.ESS.Mean()), share(r.ESS.Min), ui.Printable(r.ESS.MinAt))
	if s := r.Smoother; r.options.Smooth != nil {
		how := cmp.Or(r.lag(), words.Plural(s.Paths, s.Method+" path"))
		fmt.Fprintf(w, "Smoother\t%s, lowest ESS %s at %s\n", how, words.Short(s.MinESS), ui.Printable(s.MinAt))
	}
}

func (r report) describeFilter(w io.Writer) {
	switch inference := r.Inference; {
	case inference == smc.Solved && r.options.Smooth != nil:
		fmt.Fprintln(w, strings.TrimSuffix("Exact\tthe whole state, by a Kalman filter and smoother with "+r.lag(), " with "))
	case inference == smc.Solved:
		fmt.Fprintln(w, "Exact\tthe whole state, by a Kalman filter")
	case inference == smc.Marginalized:
		fmt.Fprintf(w, "Exact\t%s, by a Kalman filter in each particle\n", exactNames(r.Series.Model))
		fallthrough
	default:
		r.describeParticles(w)
	}
	if r.Settings.Gate != 0 {
		fmt.Fprintf(w, "Gated\t%s beyond %v sd, taken as missing\n", words.Plural(r.Gated, "row"), r.Settings.Gate)
	}
}

// lag words a smoother's lag, if it has one.
func (r report) lag() string {
	if r.options.Smooth.Lag == nil {
		return ""
	}
	return "a lag of " + words.Plural(*r.options.Smooth.Lag, "row")
}

func (r report) describeErrors(w io.Writer) {
	var parts []string
	if squares, ok := r.Errors.Sums[run.Plane]; ok {
		parts = append(parts, "(x, y) "+words.Short(squares.RMSE()))
	}
	for _, s := range r.Series.Components() {
		if squares, ok := r.Errors.Sums[s.Name]; ok {
			parts = append(parts, s.Name+" "+words.Short(squares.RMSE()))
		}
	}
	if parts != nil {
		fmt.Fprintf(w, "RMSE\t%s\n", strings.Join(ui.Abridged(parts), ", "))
	}
}

func (r report) describeChecks(w io.Writer) {
	for k, name := range r.checked() {
		if k == 0 {
			fmt.Fprint(w, "\nCheck\tPIT values in each tenth, about equal if the model fits\n")
		}
		c, verdict := r.Checks[name], "too few to tell"
		if misfit, p := c.Diagnosis(); p >= 0 {
			verdict = fmt.Sprintf("%s (p = %.2g)", cmp.Or(misfit, "no sign of a misfit"), p)
		}
		fmt.Fprintf(w, "%s\t%s: %s\n", name, strings.Trim(fmt.Sprint(c.Histogram), "[]"), verdict)
	}
}
