package cli

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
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
		ValidArgsFunction: completeModel,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				return showModel(a, args[0], source)
			}
			if source {
				return ui.Usagef("--source needs a NAME: %s", strings.Join(slices.Concat(builtInNames(), exampleNames()), ", "))
			}
			return listModels(a)
		},
	}
	cmd.Flags().BoolVar(&source, "source", false, "print the model as a .kish file to start from")
	return cmd
}

func listModels(a *ui.App) error {
	var list []ui.Object
	for _, m := range builtIns() {
		list = append(list, m.object())
	}
	return a.Report(ui.Object{"models": list, "examples": exampleNames()}, func(w io.Writer) {
		fmt.Fprintln(w, "NAME\tSTATE\tCOLUMNS\tFOR")
		for _, m := range builtIns() {
			fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", m.name, strings.Join(m.stateNames(), ", "),
				strings.Join(slices.Concat(m.observed, m.inputs), ", "), m.about)
		}
		fmt.Fprintln(w, "\n'kish models NAME' shows the parameters and priors, and --source a text model to adapt.")
		fmt.Fprintf(w, "Further text models to start from: %s.\n", strings.Join(exampleNames(), ", "))
	})
}

func showModel(a *ui.App, arg string, asSource bool) error {
	m, err := loadModelOrExample(arg)
	if err != nil {
		return err
	}
	result := m.object()
	if !asSource {
		return a.Report(result, m.describe)
	}
	source, err := modelSource(m)
	if err != nil {
		return err
	}
	if result["source"] = string(source); a.JSON {
		return a.Report(result, nil)
	}
	_, err = a.Stdout.Write(source)
	return err
}

func (m *model) stateNames() []string {
	values := make([]float64, len(m.params))
	for i, p := range m.params {
		values[i] = p.Value
	}
	s, _ := m.inspect(values) // The names do not depend on valid values.
	names := []string{}
	for _, c := range s.components {
		names = append(names, c.Name)
	}
	return names
}

func (m *model) object() ui.Object {
	params := []ui.Object{}
	for _, p := range m.params {
		entry := ui.Object{"name": p.Name, "default": p.Value, "lower": nil, "upper": nil, "prior": nil}
		if p.Support != (fit.Interval{}) {
			entry["lower"], entry["upper"] = p.Support.Lower, p.Support.Upper
		}
		if p.Prior != nil {
			entry["prior"] = m.priorText(p)
		}
		params = append(params, entry)
	}
	return ui.Object{
		"name": m.name, "about": m.about, "state": m.stateNames(), "uses_time": m.usesTime, "parameters": params,
		"observed": append([]string{}, m.observed...), "inputs": append([]string{}, m.inputs...),
	}
}

func (m *model) priorText(p fit.Parameter) string {
	switch {
	case p.Prior == nil:
		return "none"
	case m.name == "local-level":
		return "cauchy(0, sd of the data's differences)"
	}
	return fmt.Sprint(p.Prior)
}

func (m *model) describe(w io.Writer) {
	fmt.Fprintf(w, "%s\n\n", ui.Printable(strings.TrimSuffix(m.name+": "+m.about, ": ")))
	if m.equations != "" {
		fmt.Fprintf(w, "  %s\n\n", strings.ReplaceAll(m.equations, "\n", "\n  "))
	}
	fmt.Fprintf(w, "State\t%s\nObserved\t%s\n", strings.Join(m.stateNames(), ", "), strings.Join(m.observed, ", "))
	if len(m.inputs) > 0 {
		fmt.Fprintf(w, "Inputs\t%s\n", strings.Join(m.inputs, ", "))
	}
	if m.usesTime {
		fmt.Fprintln(w, "Time\tuses the time of each row")
	} else {
		fmt.Fprintln(w, "Time\tone step a row")
	}
	fmt.Fprintln(w, "\nPARAMETER\tDEFAULT\tSUPPORT\tPRIOR")
	for _, p := range m.params {
		value, support := paramText(p.Value), "any"
		if math.IsNaN(p.Value) {
			value = "from the data"
		}
		if p.Support != (fit.Interval{}) {
			support = strings.NewReplacer("+Inf", "inf", "Inf", "inf").Replace(fmt.Sprintf("(%v, %v)", p.Support.Lower, p.Support.Upper))
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", p.Name, value, support, m.priorText(p))
	}
}
