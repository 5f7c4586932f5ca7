package weightscmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/ess/shift"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/plots"
)

type shiftFlags struct {
	only, ignore, categories []string
	options                  shift.Options
	commonFlags
}

func newShiftCommand(a *ui.App) *cobra.Command {
	var f shiftFlags
	cmd := &cobra.Command{
		Use:   "shift SOURCE TARGET",
		Short: "Weight one sample to stand in for another",
		Long: `shift finds weights that make the rows of SOURCE resemble those of TARGET, by
logistic regression on the columns that the two tables share. It reports the
effective sample size, each column's balance before and after, and whether the
samples overlap at all.

Identifiers, dates and the --value column are left out. Leave out any other
outcome with --ignore.`,
		Example: `  kish shift train.csv live.csv -o weighted.csv --plot balance.png
  kish shift poll.csv census.csv --only age,region --value vote`,
		Args: ui.Arguments("SOURCE", "TARGET"),
		RunE: func(cmd *cobra.Command, args []string) error { return runShift(cmd.Context(), a, args[0], args[1], f) },
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.only, "only", nil, "balance only these `COLUMNS`, separated by commas")
	flags.StringSliceVar(&f.ignore, "ignore", nil, "leave out these `COLUMNS`")
	flags.StringSliceVar(&f.categories, "categories", nil, "read these `COLUMNS` as categories, even if they hold numbers")
	flags.BoolVar(&f.options.Linear, "linear", false, "leave out the squares and products of number columns")
	flags.Float64Var(&f.options.Penalty, "penalty", 1, "the ridge penalty's `STRENGTH`: more gives a higher ESS and worse balance")
	f.add(cmd, "write the rows of SOURCE with a column of weights, whose mean is 1", "draw the weights and the balance")
	return cmd
}

func runShift(ctx context.Context, a *ui.App, sourcePath, targetPath string, f shiftFlags) error {
	switch penalty := f.options.Penalty; {
	case !(penalty > 0 && penalty < math.Inf(1)):
		return usage.Errorf("--penalty must be a positive number, not %v", penalty)
	case sourcePath == ui.Stdio && targetPath == ui.Stdio:
		return usage.Errorf("only one of SOURCE and TARGET can be standard input")
	}
	err := f.out.Check(sourcePath, targetPath)
	if err != nil {
		return err
	}
	source, target := &shiftSample{}, &shiftSample{value: -1}
	if source.Reader, err = a.OpenTable(ctx, sourcePath, f.in); err != nil {
		return err
	}
	defer source.Close()
	if target.Reader, err = a.OpenTable(ctx, targetPath, f.in); err != nil {
		return err
	}
	defer target.Close()
	if err := readSamples(a, source, target, f); err != nil {
		return err
	}
	fit, err := shift.Fit(ctx, source.columns, target.columns, f.options)
	if err != nil {
		return err
	}
	summary, err := ess.Sample{LogWeights: fit.LogWeights, Values: source.values, Range: f.span.width()}.Summarize()
	if err != nil {
		return err
	}
	sourceSE, err := allowForFit(&summary, fit, source.values)
	if err != nil {
		return err
	}
	labels := lookalikes{}
	for _, b := range fit.Balance {
		if b.Kind == shift.Category {
			labels.check(a, b.Column, b.Category)
		}
	}
	warnOfAll(a, append(fit.Warnings(), summary.Warnings()...))
	if err := cmp.Or(saveShiftPlot(fit, f.out.Plot), writeWeighted(ctx, a, source, fit.LogWeights, f.out)); err != nil {
		return err
	}

	result := summaryObject(summary)
	result["reliable"], result["verdict"], result["warnings"] = fit.Reliable(), fit.Verdict(), a.Warnings()
	result["overlap"], result["uncovered"], result["n_target"] = fit.Overlap, fit.Uncovered, target.rows
	result["balance"], result["left_out"] = balanceObjects(fit.Balance), source.leftOut
	if summary.Mean != nil {
		result["se_source"] = sourceSE
	}
	return a.Report(result, func(w io.Writer) {
		fmt.Fprintf(w, "Source\t%s\nTarget\t%s", source, target)
		separator := "\nLeft out\t"
		for _, c := range source.leftOut {
			fmt.Fprint(w, separator, ui.Printable(fmt.Sprintf("%s (%s)", c["column"], c["reason"])))
			separator = ", "
		}
		fmt.Fprintln(w)
		describeSummary(w, summary, source.name(source.value))
		if num.Finite(sourceSE) {
			fmt.Fprintf(w, "Standard error\t%s if the target's rows are the whole population, and not a sample\n", words.Short(sourceSE))
		}
		describeBalance(w, fit.Balance)
		fmt.Fprintf(w, "\n%s\n", fit.Verdict())
		if f.out.Path == "" {
			fmt.Fprintln(w, "To write the weights, add -o FILE.")
		}
	})
}

// allowForFit replaces the standard errors that take the weights as known.
func allowForFit(s *ess.Summary, fit *shift.Result, values []float64) (sourceSE float64, err error) {
	if s.Mean == nil || math.IsNaN(s.Mean.Value) {
		return math.NaN(), nil
	}
	mean, err := fit.Mean(values)
	s.Mean.SE, s.IPS.SE = mean.SE, mean.SE // The weights average 1, so the two estimates are one,
	if s.Missing > 0 {                     // unless some are left out.
		s.IPS.SE = math.NaN()
	}
	return mean.SourceSE, err
}

func saveShiftPlot(fit *shift.Result, path string) error {
	if path == "" {
		return nil
	}
	figure, err := plots.Weights(plots.WeightSet{LogWeights: fit.LogWeights})
	if err != nil {
		return err
	}
	balance := plots.Balance(fit.Balance)
	figure.Panels = append(balance.Panels, figure.Panels...)
	figure.Columns, figure.Width, figure.Height = len(figure.Panels), 11, max(3.2, balance.Height)
	return figure.Save(path)
}

func writeWeighted(ctx context.Context, a *ui.App, source *shiftSample, logw []float64, out ui.OutFlags) error {
	if out.Path == "" {
		return nil
	}
	var names []string
	for _, c := range source.Columns() {
		names = append(names, c.Name)
	}
	name := "weight"
	for len(source.Matches(name)) > 0 {
		name = "shift_" + name
	}
	if name != "weight" {
		a.Warn("weight column", "%s has a column called weight already, so the new one is %s", source.Name(), name)
	}
	t, err := a.CreateTable(out, append(names, name))
	if err != nil {
		return err
	}
	defer t.Discard()
	for i, v := range logw {
		for k, cell := range source.cells[i] {
			source.copyCell(t, k, cell)
		}
		t.Float(math.Exp(v))
		if err := cmp.Or(t.EndRow(), ctx.Err()); err != nil {
			return err
		}
	}
	return t.Commit()
}

func balanceObjects(balance []shift.Balance) []ui.Object {
	objects := make([]ui.Object, len(balance))
	for i, b := range balance {
		objects[i] = ui.Object{
			"column": b.Column, "kind": b.Kind.String(),
			"source":   ui.Object{"mean": b.Source.Mean, "sd": b.Source.SD},
			"weighted": ui.Object{"mean": b.Weighted.Mean, "sd": b.Weighted.SD},
			"target":   ui.Object{"mean": b.Target.Mean, "sd": b.Target.SD},
			"before":   b.Before, "after": b.After,
		}
		if b.Kind == shift.Category {
			objects[i]["category"] = b.Category
		}
	}
	return objects
}

// describeBalance prints a table. Of a column with many categories it gives the worst.
func describeBalance(w io.Writer, balance []shift.Balance) {
	const mostShown = 8
	fmt.Fprintln(w, "\nBalance\tsource\tweighted\ttarget\tbefore\tafter")
	for len(balance) > 0 {
		size := 1
		for size < len(balance) && balance[size].Column == balance[0].Column {
			size++
		}
		shown := balance[:size]
		if size > mostShown {
			shown = slices.SortedStableFunc(slices.Values(shown), func(x, y shift.Balance) int { return cmp.Compare(y.Gap(), x.Gap()) })[:mostShown]
		}
		for _, b := range shown {
			cells := []string{fmt.Sprintf("%.60s", ui.Printable(b.Label()))}
			for _, m := range []shift.Moments{b.Source, b.Weighted, b.Target} {
				if b.Kind == shift.Number {
					cells = append(cells, words.Short(m.Mean)+" ± "+words.Short(m.SD))
				} else {
					cells = append(cells, shareText(m.Mean))
				}
			}
			fmt.Fprintf(w, "%s\t%+.2f\t%+.2f\n", strings.Join(cells, "\t"), b.Before, b.After)
		}
		if size > mostShown {
			fmt.Fprintf(w, "(%s closer categories)\t\t\t\t\t\n", words.Count(size-mostShown))
		}
		balance = balance[size:]
	}
	fmt.Fprintln(w, "Numbers are mean ± sd. Before and after are differences in sds; within ±0.1 is balanced.")
}
