package filtercmd

import (
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/fit"
)

func newModelsCommand(a *ui.App) *cobra.Command {
	var source bool
	cmd := &cobra.Command{
		Use:   "models [NAME]",
		Short: "List the built-in models, or describe one",
		Long: `List the built-in models. With a NAME, or the path of a .kish file, show its equations,
columns, parameters and priors.`,
		Example: `  kish models
  kish models sv
  kish models sv --source > mine.kish`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: ui.CompleteModel,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				return showModel(a, args[0], source)
			}
			if source {
				return usage.Errorf("--source needs a NAME: %s", strings.Join(catalog.Names(), ", "))
			}
			return listModels(a)
		},
	}
	cmd.Flags().BoolVar(&source, "source", false, "print the model as a .kish file to start from")
	return cmd
}

func listModels(a *ui.App) error {
	var list []ui.Object
	text := "NAME\tSTATE\tCOLUMNS\tFOR\n"
	for _, name := range catalog.Names() {
		m, err := catalog.Load(name)
		if err != nil {
			return err
		}
		list = append(list, modelObject(m))
		text += fmt.Sprintf("%s\t%s\t%s\t%s\n", name, arraysOf(stateNames(m)), arraysOf(m.Needs().Names()), m.About())
	}
	return a.Report(ui.Object{"models": list}, func(w io.Writer) {
		fmt.Fprintln(w, text+"\n'kish models NAME' shows the parameters and priors, and --source a text model to adapt.")
	})
}

func showModel(a *ui.App, name string, asSource bool) error {
	m, err := catalog.Load(name)
	if err != nil {
		return err
	}
	result := modelObject(m)
	if !asSource {
		return a.Report(result, func(w io.Writer) { describeModel(w, m) })
	}
	if result["source"] = m.Text.Source(); a.JSON {
		return a.Report(result, nil)
	}
	_, err = io.WriteString(a.Stdout, m.Text.Source())
	return err
}

func listed(names []string) string { return strings.Join(ui.Abridged(names), ", ") }

// arraysOf names each array once, with empty brackets.
func arraysOf(names []string) string {
	for k, name := range names {
		if array := ui.ArrayOf(name); array != "" {
			names[k] = array + "[]"
		}
	}
	return strings.Join(slices.Compact(names), ", ")
}

func stateNames(m *catalog.Model) (names []string) {
	for _, c := range m.Components() {
		names = append(names, c.Name)
	}
	return names
}

func modelObject(m *catalog.Model) ui.Object {
	params := []ui.Object{}
	for _, p := range m.Parameters {
		entry := ui.Object{"name": p.Name, "default": p.Value, "lower": nil, "upper": nil, "prior": nil}
		if p.Support != (fit.Interval{}) {
			entry["lower"], entry["upper"] = p.Support.Lower, p.Support.Upper
		}
		if p.Prior != nil {
			entry["prior"] = priorText(p)
		}
		params = append(params, entry)
	}
	list, inference := m.Text.Treatments()
	sampled := ui.Object{}
	for _, t := range list {
		if !t.Exact {
			sampled[t.Name] = t.Why
		}
	}
	return ui.Object{
		"inference": inference.String(), "sampled": sampled,
		"name": m.Name, "about": m.About(), "state": stateNames(m), "uses_time": m.Text.UsesTime(), "parameters": params,
		"observed": append([]string{}, m.Observed()...), "inputs": append([]string{}, m.Text.Inputs()...),
		"covariates": append([]string{}, m.Text.Covariates()...),
	}
}

func priorText(p catalog.Parameter) string {
	switch {
	case p.Prior == nil:
		return "none"
	case math.IsNaN(p.Value):
		return "on the scale of the data"
	}
	return fmt.Sprint(p.Prior)
}

// equations finds where the declarations of a built-in model end.
var equations = regexp.MustCompile(`(?m)^(init|fn|let)\b`)

func describeModel(w io.Writer, m *catalog.Model) {
	fmt.Fprintf(w, "%s\n\n", ui.Printable(strings.TrimSuffix(m.Name+": "+m.About(), ": ")))
	if at := equations.FindStringIndex(m.Text.Source()); at != nil && m.BuiltIn {
		fmt.Fprintln(w, m.Text.Source()[at[0]:])
	}
	names := stateNames(m)
	if k := slices.IndexFunc(m.Components(), func(c smc.Component) bool { return c.Derived }); k >= 0 {
		fmt.Fprintf(w, "State\t%s\nReports\t%s\n", listed(names[:k]), listed(names[k:]))
	} else {
		fmt.Fprintf(w, "State\t%s\n", listed(names))
	}
	fmt.Fprintf(w, "Observed\t%s\n", listed(m.Observed()))
	if inputs := m.Text.Inputs(); len(inputs) > 0 {
		fmt.Fprintf(w, "Inputs\t%s\n", listed(inputs))
	}
	if covariates := m.Text.Covariates(); len(covariates) > 0 {
		fmt.Fprintf(w, "Covariates\t%s\n", listed(covariates))
	}
	for _, a := range m.Text.Data() {
		fmt.Fprintf(w, "Data\t%s%s\n", a.Name, strings.ReplaceAll(strings.TrimSuffix(fmt.Sprint(a.Sizes), "[]"), " ", ", "))
	}
	if !m.Needs().OneStepARow() {
		fmt.Fprintln(w, "Time\tuses the time of each row")
	} else {
		fmt.Fprintln(w, "Time\tone step a row")
	}
	describeTreatment(w, m)
	fmt.Fprintln(w, "\nPARAMETER\tDEFAULT\tSUPPORT\tPRIOR")
	for _, array := range ui.Arrays(m.Parameters, func(a, b catalog.Parameter) bool { return priorText(a) == priorText(b) && a.Support == b.Support }) {
		k, p, value := array.Place, array.First, array.Values
		if p.Name = array.Name; p.PerSeries {
			p.Name += ", of each series"
		}
		if math.IsNaN(p.Value) {
			value = "from the data"
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", p.Name, value, strings.Replace(m.Text.Support(k), "(-inf, inf)", "any", 1), priorText(p))
	}
}

// exactNames lists the components that need no sampling.
func exactNames(m *catalog.Model) string {
	var names []string
	list, _ := m.Text.Treatments()
	for _, t := range list {
		if t.Exact {
			names = append(names, t.Name)
		}
	}
	return words.List(ui.Abridged(names))
}

// describeTreatment says what is solved exactly, and why the rest is not.
func describeTreatment(w io.Writer, m *catalog.Model) {
	if exact := exactNames(m); exact != "" {
		fmt.Fprintf(w, "Exact\t%s\n", exact)
	}
	var reasons []string
	names := map[string][]string{}
	list, _ := m.Text.Treatments()
	for _, t := range list {
		if !t.Exact && names[t.Why] == nil {
			reasons = append(reasons, t.Why)
		}
		names[t.Why] = append(names[t.Why], t.Name)
	}
	label := "Sampled"
	for _, why := range reasons {
		fmt.Fprintf(w, "%s\t%s: %s\n", label, words.List(ui.Abridged(names[why])), why)
		label = ""
	}
}
