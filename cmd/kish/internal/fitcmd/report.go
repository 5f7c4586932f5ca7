package fitcmd

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/filtercmd"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

// report prints the summary through an app, which need not be the run's own.
func (r *fitRun) report(through *ui.App, result *fit.Result, forecast *filtercmd.Forecast) error {
	o := r.object(result)
	if forecast != nil {
		forecast.AddTo(o)
	}
	return through.Report(o, func(w io.Writer) {
		if r.describe(w, result); forecast != nil {
			forecast.Describe(w)
		}
	})
}

func (r *fitRun) object(result *fit.Result) ui.Object {
	s, failures := r.spec.Settings, result.Failures
	params, fixed := ui.Object{}, ui.Object{}
	for _, p := range result.Parameters {
		e, estimated := result.Estimate(p.Name)
		declared := s.declared(p.Name)
		entry := ui.Object{
			"mean": e.Value, "sd": e.SD, "mcse": e.MCSE, "q05": e.Q05, "q50": e.Q50, "q95": e.Q95,
			"rhat": e.RHat, "ess": e.BulkESS, "ess_tail": e.TailESS, "prior": declared.Prior,
		}
		switch {
		case declared.Each && !estimated:
		case declared.Own && !declared.Estimated:
			for key, own := range s.Groups {
				fixed[p.Name+"["+key+"]"] = own[p.Name]
			}
		case s.isOwn(p.Name): // --params must leave it to each series.
		case !estimated:
			fixed[p.Name] = p.Value
		case s.Method.Traits().Maximizes:
			params[p.Name] = ui.Object{"estimate": e.Value, "box": []float64{p.Box.Lower, p.Box.Upper}}
		default:
			params[p.Name] = entry
		}
	}
	o := r.flags.DataObject(r.data)
	delete(o, "parameters")
	o["format"], o["version"], o["method"], o["complete"] = ui.FitFormat, ui.FitVersion, s.Method, result.Complete
	o["params"], o["fixed"], o["iterations"], o["steps"] = params, fixed, s.Iterations, r.panel.Rows()
	if by := r.data.Rows.By(); by != "" {
		o["by"], o["groups"] = by, r.groups()
		delete(o, "origin")
	}
	o["failures"] = ui.Object{"prior": failures.Prior, "model": failures.Model, "zero_weights": failures.ZeroWeights, "bad_likelihood": failures.BadLikelihood}
	o["inference"], o["warnings"] = result.Inference.String(), r.a.Warnings()
	if s.Method.Traits().Maximizes {
		addSearches(o, result)
		o["particles"] = s.Particles
	} else {
		addChains(o, result)
		o["warmup"], o["draws"] = s.Warmup, result.Thinned()
	}
	return o
}

// declared returns a parameter, or the one of which NAME[KEY] is a series' own.
func (s fitSettings) declared(name string) fitParameter {
	for at := range name {
		if name[at] == '[' && s.Parameters[name[:at]].Each {
			return s.Parameters[name[:at]]
		}
	}
	return s.Parameters[name]
}

func (r *fitRun) groups() (groups []ui.Object) {
	for _, m := range r.panel.Members {
		fixed := ui.Object{}
		for name, v := range r.spec.Settings.Groups[m.Rows.Key()] {
			if !r.spec.Settings.Parameters[name].Estimated {
				fixed[name] = v
			}
		}
		group := ui.Object{"group": m.Rows.Key(), "steps": len(m.Data), "fixed": fixed}
		if groups = append(groups, group); m.Track.Origin != nil {
			group["origin"] = m.Track.Origin
		}
	}
	return groups
}

func addChains(o ui.Object, result *fit.Result) {
	var chains []ui.Object
	for _, c := range result.Chains {
		chain := ui.Object{"chain": c.Index + 1, "draws": len(c.Draws), "particles": c.Particles, "twisted": c.Twisted, "acceptance": c.Acceptance, "loglik_sd": c.LogLikelihoodSD}
		if result.Method.Traits().Evidence {
			chain["log_evidence"] = c.LogEvidence
		}
		chains = append(chains, chain)
	}
	if o["chains"] = chains; result.Method.Traits().Evidence {
		o["log_evidence"], o["log_evidence_se"] = result.LogEvidence, result.LogEvidenceSE
	}
}

func addSearches(o ui.Object, result *fit.Result) {
	var starts, points []ui.Object
	for _, s := range result.Searches {
		params := ui.Object{}
		for k, e := range result.Estimates {
			params[e.Name] = s.Values[k]
		}
		starts = append(starts, ui.Object{"start": s.Index + 1, "params": params, "loglik": s.LogLikelihood, "loglik_se": s.LogLikelihoodSE})
	}
	o["starts"], o["loglik"], o["loglik_se"] = starts, result.LogLikelihood, result.LogLikelihoodSE
	if profile := result.Profile; profile != nil {
		for _, p := range profile.Points {
			points = append(points, ui.Object{"value": p.Value, "loglik": p.LogLikelihood, "loglik_se": p.LogLikelihoodSE})
		}
		o["profile"], o["profiled"], o["interval"] = points, profile.Name, []float64{profile.Interval.Lower, profile.Interval.Upper}
	}
}

func (r *fitRun) describe(w io.Writer, result *fit.Result) {
	s := r.spec.Settings
	r.flags.DescribeData(w, r.data, r.panel.Rows(), len(r.panel.Members))
	r.flags.DescribeParams(w, "Fixed", slices.DeleteFunc(slices.Clone(r.data.Parameters), func(p catalog.Parameter) bool {
		return s.Parameters[p.Name].Estimated || s.isOwn(p.Name)
	}), slices.DeleteFunc(r.data.ParameterNames(), func(name string) bool { return !s.isOwn(name) || s.Parameters[name].Estimated })...)
	if f := result.Failures; result.Method.Traits().Maximizes {
		r.describeSearches(w, result)
	} else {
		r.describeChains(w, result)
		if failed := f.Model + f.ZeroWeights + f.BadLikelihood; failed > 0 {
			fmt.Fprintf(w, "Rejected\t%s at which the filter failed\n", words.Plural(failed, "proposal"))
		}
		r.describePosterior(w, result)
	}
	switch warnings := len(r.a.Warnings()); {
	case warnings > 0:
		fmt.Fprintf(w, "\nRead the %s before you use these estimates.\n", strings.TrimPrefix(words.Plural(warnings, "warning"), "1 "))
	case !result.Method.Traits().Maximizes:
		fmt.Fprintln(w, "\nNo warnings: the draws have mixed, and there are enough of them.")
	case len(result.Searches) > 1:
		fmt.Fprintln(w, "\nNo warnings: more than one start has reached this maximum.")
	default:
		fmt.Fprintln(w, "\nNo warnings, but one start cannot tell a local maximum from the highest.")
	}
}

// span gives the range of a figure over some items, as "3" or "3 to 5".
func span[T any](items []T, figure func(T) float64, format func(float64) string) string {
	low, high := math.Inf(1), math.Inf(-1)
	for _, item := range items {
		low, high = min(low, figure(item)), max(high, figure(item))
	}
	return strings.Join(slices.Compact([]string{format(low), format(high)}), " to ")
}

// figure formats a number that may not be known yet.
func figure(format string) func(float64) string {
	return func(v float64) string {
		if math.IsNaN(v) {
			return "unknown"
		}
		return fmt.Sprintf(format, v)
	}
}

func whole(v float64) string {
	if math.IsNaN(v) {
		return "unknown"
	}
	return words.Count(int(math.Round(v)))
}

func withError(v, se float64) string {
	if math.IsNaN(v) || !(se > 1e-9) {
		return figure("%.2f")(v)
	}
	return fmt.Sprintf("%.2f ± %.2g", v, se)
}

func isExact(result *fit.Result) bool { return result.Inference == smc.Solved }

func (r *fitRun) describeChains(w io.Writer, result *fit.Result) {
	chains, traits := result.Chains, result.Method.Traits()
	draws := span(chains, func(c fit.Chain) float64 { return float64(len(c.Draws)) }, whole) + " draws"
	if draws == "1 draws" {
		draws = "1 draw"
	}
	fmt.Fprintf(w, "Method\t%s, %s of %s", result.Method, words.Plural(len(chains), traits.Unit), draws)
	if traits.Markov {
		fmt.Fprintf(w, " after %s of warm-up", words.Count(r.spec.Settings.Warmup))
	}
	if isExact(result) {
		fmt.Fprint(w, "\nLikelihood\texact, by a Kalman filter")
	} else {
		fmt.Fprintf(w, "\nParticles\t%s", span(chains, func(c fit.Chain) float64 { return float64(c.Particles) }, whole))
		if chains[0].Twisted {
			fmt.Fprint(w, ", twisted")
		} else if result.Inference == smc.Marginalized {
			fmt.Fprint(w, ", with a Kalman filter in each")
		}
		if noise := span(chains, func(c fit.Chain) float64 { return c.LogLikelihoodSD }, figure("%.2f")); noise != "unknown" {
			fmt.Fprintf(w, ", which give the log-likelihood an sd of %s", noise)
		}
	}
	fmt.Fprintf(w, "\nAcceptance\t%s\n", span(chains, func(c fit.Chain) float64 { return 100 * c.Acceptance }, figure("%.0f%%")))
	if traits.Evidence {
		fmt.Fprintf(w, "Log evidence\t%s\n", withError(result.LogEvidence, result.LogEvidenceSE))
	}
}

func (r *fitRun) describePosterior(w io.Writer, result *fit.Result) {
	fmt.Fprintln(w, "\nPARAMETER\tMEAN\tSD\t5%\t95%\tR-HAT\tESS\tTAIL ESS\tPRIOR")
	for _, e := range result.Estimates {
		at := resolving(e.Value, e.SD)
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", e.Name, at(e.Value), figure("%.3g")(e.SD), at(e.Q05), at(e.Q95),
			figure("%.3f")(e.RHat), whole(e.BulkESS), whole(e.TailESS), r.spec.Settings.declared(e.Name).Prior)
	}
}

// resolving formats values near a mean with enough digits to tell them apart.
func resolving(mean, sd float64) func(float64) string {
	if digits := math.Ceil(math.Log10(math.Abs(mean)/sd)) + 2; digits > 4 && digits < 17 {
		return figure(fmt.Sprintf("%%.%.0fg", digits))
	}
	return words.Short
}

func (r *fitRun) describeSearches(w io.Writer, result *fit.Result) {
	s := r.spec.Settings
	if fmt.Fprintf(w, "Method\t%s, %s", s.Method, words.Plural(len(result.Searches), "start")); isExact(result) {
		fmt.Fprintln(w, " of an optimiser, since the likelihood is exact")
	} else {
		fmt.Fprintf(w, " of %s passes with %s\n", span(result.Searches, func(s fit.Search) float64 { return float64(len(s.Path) - 1) }, whole), words.Plural(s.Particles, "particle"))
	}
	fmt.Fprintf(w, "Log-likelihood\t%s\n", withError(result.LogLikelihood, result.LogLikelihoodSE))
	fmt.Fprintf(w, "All starts\t%s\n", span(result.Searches, func(s fit.Search) float64 { return s.LogLikelihood }, figure("%.2f")))
	fmt.Fprintln(w, "\nPARAMETER\tESTIMATE\tALL STARTS\tBOX")
	for k, e := range result.Estimates {
		box := result.Parameters[slices.IndexFunc(result.Parameters, func(p fit.Parameter) bool { return p.Name == e.Name })].Box
		fmt.Fprintf(w, "%s\t%s\t%s\t%s to %s\n", e.Name, words.Short(e.Value),
			span(result.Searches, func(s fit.Search) float64 { return s.Values[k] }, words.Short), words.Short(box.Lower), words.Short(box.Upper))
	}
	if p := result.Profile; p != nil {
		fmt.Fprintf(w, "\n%s\tPROFILE LOG-LIKELIHOOD\n", p.Name)
		for _, point := range p.Points {
			fmt.Fprintf(w, "%s\t%s\n", ui.ParamText(point.Value), withError(point.LogLikelihood, point.LogLikelihoodSE))
		}
		fmt.Fprintf(w, "\nThe 95%% interval for %s is %s.\n", p.Name, intervalText(p))
	}
}

func intervalText(p *fit.Profile) string {
	lower, upper := words.Short(p.Interval.Lower), words.Short(p.Interval.Upper)
	if math.IsNaN(p.Interval.Lower) {
		return "unknown"
	}
	if math.IsInf(p.Interval.Lower, 0) {
		lower = "below " + words.Short(p.Points[0].Value)
	}
	if math.IsInf(p.Interval.Upper, 0) {
		upper = "above " + words.Short(p.Points[len(p.Points)-1].Value)
	}
	return "from " + lower + " to " + upper
}
