// Package weightscmd is "kish ess" and "kish shift".
package weightscmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/plots"
)

// Commands are those of this package.
var Commands = []ui.Command{newESSCommand, newShiftCommand}

type essFlags struct {
	weights, logWeights       string
	target, behavior          string
	logTarget, logBehavior    string
	episode, episodeValue, by string
	cluster, strata           string
	commonFlags
}

func newESSCommand(a *ui.App) *cobra.Command {
	var f essFlags
	cmd := &cobra.Command{
		Use:   "ess DATA",
		Short: "Tell how much a set of weights is really worth",
		Long: `ess gives the effective sample size of a set of weights, checks their tail by
Pareto k, and says in plain words whether estimates from them can be trusted.

Give the weights in one of four ways: --weights; --log-weights; --target with
--behavior; or --log-target with --log-behavior. Without any, it takes the
column called weight or log_weight, or else the only column of numbers.

Ratios of two probabilities are also checked to average 1, which they do not if
the target does something that the log never did.

Standard errors are for independent rows, unless --cluster or --strata gives a
survey's design.`,
		Example: `  kish ess survey.csv --weights pw --value score --by region
  kish ess survey.csv --weights pw --value score --cluster school --strata region
  kish ess log.csv --target new_prob --behavior old_prob --value click --range 0,1
  kish ess tokens.jsonl --log-target logp --log-behavior old_logp --episode id`,
		Args: ui.Arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error { return runESS(cmd.Context(), a, args[0], f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.weights, "weights", "", "the `COLUMN` of weights")
	flags.StringVar(&f.logWeights, "log-weights", "", "the `COLUMN` of the weights' natural logarithms")
	flags.StringVar(&f.target, "target", "", "the `COLUMN` of probabilities under the policy or population of interest")
	flags.StringVar(&f.behavior, "behavior", "", "the `COLUMN` of probabilities under the one that made the data")
	flags.StringVar(&f.logTarget, "log-target", "", "as --target, for a `COLUMN` of log-probabilities")
	flags.StringVar(&f.logBehavior, "log-behavior", "", "as --behavior, for a `COLUMN` of log-probabilities")
	flags.StringVar(&f.episode, "episode", "", "first sum the log weights of rows that share this `COLUMN`: an episode or token sequence")
	ui.ChoiceVar(cmd, &f.episodeValue, "episode-value", "", []string{"sum", "mean"}, "what to take of an episode's values, by default their sum")
	flags.StringVar(&f.by, "by", "", "also report each group of rows that share this `COLUMN`")
	flags.StringVar(&f.cluster, "cluster", "", "rows that share this `COLUMN` were sampled together; none says that they were drawn one by one")
	flags.StringVar(&f.strata, "strata", "", "the sample was drawn separately within each value of this `COLUMN`")
	f.add(cmd, "write each weight and its Pareto-smoothed form, scaled to a mean of 1", "draw the cumulative share of weight and the tail")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "behaviour", "behavior", 1))
	})
	return cmd
}

func (f essFlags) check(path string) error {
	forms := 0
	for _, given := range []string{f.weights, f.logWeights, f.target + f.behavior, f.logTarget + f.logBehavior} {
		if given != "" {
			forms++
		}
	}
	switch {
	case forms > 1:
		return usage.Errorf("give the weights in one way only: --weights, --log-weights, --target with --behavior, or --log-target with --log-behavior")
	case (f.target == "") != (f.behavior == ""):
		return usage.Errorf("--target and --behavior go together; for a column of ready-made ratios use --weights")
	case (f.logTarget == "") != (f.logBehavior == ""):
		return usage.Errorf("--log-target and --log-behavior go together; for a column of ready-made log ratios use --log-weights")
	case f.episodeValue != "" && (f.episode == "" || f.value == ""):
		return usage.Errorf("--episode-value needs --episode and --value")
	}
	return f.out.Check(path)
}

func runESS(ctx context.Context, a *ui.App, path string, f essFlags) error {
	if err := f.check(path); err != nil {
		return err
	}
	file, err := a.OpenTable(ctx, path, f.in)
	if err != nil {
		return err
	}
	defer file.Close()
	r := &input{Reader: file}
	data := newWeightReader(r, f)
	if err := r.read(a, data.addRow); err != nil {
		return err
	} else if r.rows == 0 {
		return fmt.Errorf("%s has no rows of data", r.Name())
	}
	whole, groups, err := data.Summarize(ctx)
	if errors.Is(err, ess.ErrZeroWeights) {
		err = fmt.Errorf("%s, line %d to line %d: %w, so there is nothing to estimate from; check that %s is what you meant",
			r.Name(), r.firstLine, r.Line(), err, data.formula())
	}
	if err := cmp.Or(data.checkEpisodeRange(), err); err != nil {
		return err
	}
	data.warnOfDoubts(a)
	warnOfAll(a, whole.Warnings())
	if c := whole.Clustering; c != nil {
		a.Warn("clustering", "if so, give --cluster %q; if the rows were drawn one by one, give --cluster none", c.Column)
	}
	warnOfGroups(a, groups, r.name(data.by))
	if err := saveWeightsPlot(whole, groups, f.out.Plot); err != nil {
		return err
	}
	if err := writeWeights(ctx, a, data, f.out); err != nil {
		return err
	}

	result := summaryObject(whole.Summary)
	result["rows"], result["warnings"] = r.rows, a.Warnings()
	var objects []ui.Object
	for _, g := range groups {
		o := summaryObject(g.Summary)
		objects, o["group"] = append(objects, o), g.Label
	}
	if data.Groups {
		result["groups"] = objects
	}
	return a.Report(result, func(w io.Writer) {
		fmt.Fprintf(w, "Data\t%s", r)
		if data.Episodes {
			fmt.Fprintf(w, " in %s episodes by %s", words.Count(whole.N), ui.Printable(r.name(data.episode)))
		}
		fmt.Fprintf(w, "\nWeights\t%s\n", ui.Printable(data.formula()))
		data.describeDesign(w, whole.Design)
		describeSummary(w, whole.Summary, data.valueName())
		fmt.Fprintf(w, "\n%s\n", whole.Verdict())
		describeGroups(w, groups, r.name(data.by))
	})
}

// warnOfAll prints warnings that are each of their own kind, once.
func warnOfAll(a *ui.App, warnings []string) {
	for i, text := range warnings {
		if !slices.Contains(warnings[:i], text) {
			a.Warn(text, "%s", text)
		}
	}
}

func saveWeightsPlot(whole ess.Group, groups []ess.Group, path string) error {
	const mostOverlaid = 6
	if path == "" {
		return nil
	}
	var sets []plots.WeightSet
	for _, g := range groups {
		if g.ESS > 0 {
			sets = append(sets, plots.WeightSet{Name: groupName(g), LogWeights: g.Sample.LogWeights})
		}
	}
	if len(sets) == 0 || len(sets) > mostOverlaid {
		sets = []plots.WeightSet{{LogWeights: whole.Sample.LogWeights}}
	}
	figure, err := plots.Weights(sets...)
	if err != nil {
		return err
	}
	return figure.Save(path)
}

// writeWeights writes a row for each row or episode, in the order of the input.
func writeWeights(ctx context.Context, a *ui.App, data *weightReader, out ui.OutFlags) error {
	if out.Path == "" {
		return nil
	}
	var names []string
	if data.Groups {
		names = append(names, "group")
	}
	if data.Episodes {
		names = append(names, "episode")
	}
	t, err := a.CreateTable(out, append(names, "weight", "smoothed_weight"))
	if err != nil {
		return err
	}
	defer t.Discard()
	for row := range data.Weights() {
		if data.Groups {
			data.r.copyCell(t, data.by, row.Group)
		}
		if data.Episodes {
			data.r.copyCell(t, data.episode, row.Episode)
		}
		t.Float(row.Weight)
		t.Float(row.Smoothed)
		if err := cmp.Or(t.EndRow(), ctx.Err()); err != nil {
			return err
		}
	}
	return t.Commit()
}
