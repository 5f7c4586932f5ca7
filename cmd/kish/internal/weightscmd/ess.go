package weightscmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/ess"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/plots"
)

type essFlags struct {
	weights, logWeights       string
	target, behavior          string
	logTarget, logBehavior    string
	episode, episodeValue, by string
	valueFlags
	in  ui.ReadFlags
	out ui.OutFlags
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
the target does something that the log never did.`,
		Example: `  kish ess survey.csv --weights pw --value score --by region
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
	f.addValueFlags(cmd)
	f.in.Add(cmd)
	f.out.Add(cmd, "write each weight and its Pareto-smoothed form, scaled to a mean of 1")
	f.out.AddPlot(cmd, "draw the cumulative share of weight and the tail")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.Replace(name, "behaviour", "behavior", 1))
	})
	return cmd
}

func (f essFlags) check() error {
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
	return nil
}

func runESS(ctx context.Context, a *ui.App, path string, f essFlags) error {
	if err := f.check(); err != nil {
		return err
	}
	if err := f.out.Check(path); err != nil {
		return err
	}
	data, err := readWeights(ctx, a, path, f)
	if err != nil {
		return err
	}
	whole, err := summarizeWeights(data.logw, data.values, f.span, data.areRatios)
	if err != nil {
		return err
	}
	warnOfAll(a, whole.warnings())
	groups, err := summarizeGroups(ctx, a, data, f.span)
	if err != nil {
		return err
	}
	if err := writeESSOutputs(ctx, a, data, groups, f.out); err != nil {
		return err
	}

	result := whole.object()
	result["rows"], result["warnings"] = data.rows, a.Warnings()
	if f.by != "" {
		result["groups"] = groups.objects()
	}
	return a.Report(result, func(w io.Writer) {
		fmt.Fprintf(w, "Data\t%s\nWeights\t%s\n", ui.Printable(data.about), ui.Printable(data.formula))
		whole.describe(w, data.valueName)
		fmt.Fprintf(w, "\n%s\n", whole.Verdict())
		groups.describe(w, data.groupName)
	})
}

// warnOfAll prints warnings that are each of their own kind.
func warnOfAll(a *ui.App, warnings []string) {
	for _, text := range warnings {
		a.Warn(text, "%s", text)
	}
}

func writeESSOutputs(ctx context.Context, a *ui.App, data *weightData, groups weightGroups, out ui.OutFlags) error {
	if out.Plot != "" {
		const mostOverlaid = 6
		var sets []plots.WeightSet
		for _, g := range groups {
			if g.ESS > 0 {
				sets = append(sets, plots.WeightSet{Name: g.name(), LogWeights: data.logw[g.start:g.end]})
			}
		}
		if len(sets) == 0 || len(sets) > mostOverlaid {
			sets = []plots.WeightSet{{LogWeights: data.logw}}
		}
		figure, err := plots.Weights(sets...)
		if err != nil {
			return err
		}
		if err := figure.Save(out.Plot); err != nil {
			return err
		}
	}
	if out.Path == "" {
		return nil
	}
	return writeWeights(ctx, a, data, out)
}

// writeWeights writes a row for each row or episode, in the order of the input.
func writeWeights(ctx context.Context, a *ui.App, data *weightData, out ui.OutFlags) error {
	releaseMemory(len(data.logw))
	smoothed, _, err := ess.ParetoSmooth(nil, data.logw)
	if err != nil {
		return err
	}
	if smoothed, err = ess.NormalizeLogWeights(smoothed, smoothed); err != nil {
		return err
	}
	w, err := ess.NormalizeLogWeights(data.logw, data.logw) // The log weights have had their last use.
	if err != nil {
		return err
	}
	var names []string
	if data.groupName != "" {
		names = append(names, "group")
	}
	if data.episodes != nil {
		names = append(names, "episode")
	}
	t, err := a.CreateTable(out, append(names, "weight", "smoothed_weight"))
	if err != nil {
		return err
	}
	defer t.Discard()
	n := float64(len(w))
	for i, place := range data.places() {
		if data.groupName != "" {
			t.Cell(data.groups[*data.groupOf.at(i)].label)
		}
		if data.episodes != nil {
			t.Cell(data.episodes.at(i).label)
		}
		t.Float(n * w[place])
		t.Float(n * smoothed[place])
		if err := cmp.Or(t.EndRow(), ctx.Err()); err != nil {
			return err
		}
	}
	return t.Commit()
}
