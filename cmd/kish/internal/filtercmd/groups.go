package filtercmd

import (
	"fmt"
	"io"
	"slices"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/smc"
)

func (r report) of(group *run.Result) report { return report{group, r.options, r.flags} }

// addGroups turns the object of a panel's first series into that of them all.
func (r report) addGroups(o ui.Object) {
	groups := make([]ui.Object, len(r.Groups))
	for i, g := range r.Groups {
		groups[i] = r.of(g).object()
		groups[i]["group"] = g.Group
	}
	shared, _ := r.parameters()
	o["groups"], o["by"], o["parameters"] = groups, r.Series.Rows.By(), ui.ParamsObject(shared)
	delete(o, "state")
	delete(o, "origin")
}

// parameters returns those that every series has alike, and names the others.
func (r report) parameters() (shared []catalog.Parameter, own []string) {
	for k, p := range r.Series.Parameters {
		if slices.ContainsFunc(r.Groups, func(g *run.Result) bool { return g.Series.Parameters[k].Value != p.Value }) {
			own = append(own, p.Name)
		} else {
			shared = append(shared, p)
		}
	}
	return shared, own
}

// describeGroups writes a line for each of the first series, with its state at its last row.
func (r report) describeGroups(w io.Writer) {
	const most, mostStates = 20, 4
	shown := slices.Clone(r.Groups[0].State)
	if r.Series.Track.Origin != nil {
		shown = shown[len(shown)-2:] // Each series counts its metres from its own first fix.
	}
	shown = shown[:min(len(shown), mostStates)]
	fmt.Fprintf(w, "\n%s\trows\tlog-likelihood", ui.Printable(r.Series.Rows.By()))
	for _, s := range shown {
		fmt.Fprintf(w, "\tlast %s", s.Name)
	}
	unreliable := 0
	for i, g := range r.Groups {
		if !g.Verdict.Reliable() {
			unreliable++
		}
		if i >= most {
			continue
		}
		fmt.Fprintf(w, "\n%.40s\t%s\t%.2f", ui.Printable(g.Group), words.Count(g.ESS.Steps), g.LogLikelihood)
		for _, heading := range shown {
			s := g.State[slices.IndexFunc(g.State, func(s smc.Summary) bool { return s.Name == heading.Name })]
			fmt.Fprintf(w, "\t%s ± %.2g", beside(s.Mean, s.SD), s.SD)
		}
		if !g.Verdict.Reliable() {
			fmt.Fprint(w, "  not reliable")
		}
	}
	if fmt.Fprintln(w); len(r.Groups) > most {
		fmt.Fprintf(w, "and %s more, which --json lists\n", words.Count(len(r.Groups)-most))
	}
	if unreliable > 0 {
		fmt.Fprintf(w, "\nNot reliable: %s of the %s series.\n", words.Count(unreliable), words.Count(len(r.Groups)))
	}
	if r.options.Forecast > 0 {
		fmt.Fprintln(w, "\nThe forecasts are in --out and --json.")
	}
}
