package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// modelFlags are those of every command that runs a model on data.
type modelFlags struct {
	params     []string
	paramsFile string
	seed       uint64

	paramsAreStart bool // of a fit

	particles, workers  int
	resampler, proposal string // an empty proposal leaves the choice to the model
	threshold           float64

	columns          []string
	time, timeUnit   string
	returns, reverse bool
	read             ui.ReadFlags

	skip bool // --on-error skip
}

// The values of --proposal.
const (
	bootstrapProposal = "bootstrap"
	optimalProposal   = "optimal"
	auxiliaryProposal = "auxiliary"
)

const maxWorkers = 4096

// add adds all the flags, and completion for the arguments MODEL and DATA.
func (f *modelFlags) add(cmd *cobra.Command) {
	f.addParams(cmd)
	f.addFilter(cmd)
	f.addColumns(cmd)
	cmd.Flags().BoolVar(&f.returns, "returns", false, "the column holds prices: use 100·Δlog; prefers Adj Close, then Close")
	ui.ChoiceVar(cmd, &f.proposal, "proposal", "", []string{bootstrapProposal, optimalProposal, auxiliaryProposal}, "how particles move")
	cmd.ValidArgsFunction = completeModel
}

func (f *modelFlags) addParams(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.params, "param", "p", nil, "set a parameter, as `NAME=VALUE`; repeatable")
	flags.StringVar(&f.paramsFile, "params", "", "take parameters from a `FILE` that 'kish fit --json' wrote: its posterior means, or the estimates of if2")
	flags.Uint64Var(&f.seed, "seed", ui.DefaultSeed, "the seed `N` of all randomness")
	_ = cmd.RegisterFlagCompletionFunc("param", completeParam) // The flag exists.
}

func (f *modelFlags) addFilter(cmd *cobra.Command) {
	var schemes []string
	for _, s := range resample.Schemes() {
		schemes = append(schemes, s.String())
	}
	ui.CountVar(cmd, &f.particles, "particles", "n", 10_000, 1, smc.MaxParticles, "the number of particles, such as 1e5")
	ui.ChoiceVar(cmd, &f.resampler, "resampler", resample.Systematic.String(), schemes, "how to resample")
	cmd.Flags().Float64Var(&f.threshold, "threshold", 0.5, "resample when ESS falls below this `FRACTION` of the particles")
	ui.CountVar(cmd, &f.workers, "workers", "", 0, 0, maxWorkers, "how many cores to use, which never changes a result (default all)")
}

func (f *modelFlags) addColumns(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.columns, "column", nil, "read the model's NAME from a column, as `NAME=COLUMN`; repeatable")
	flags.StringVar(&f.time, "time", "", "the time `COLUMN`, or none")
	flags.StringVar(&f.timeUnit, "time-unit", "", "the `UNIT` that numbers in the time column are in, or that dates count in: "+strings.Join(series.Units(), ", "))
	flags.BoolVar(&f.reverse, "reverse", false, "the newest row comes first")
	f.read.Add(cmd)
	_ = cmd.RegisterFlagCompletionFunc("time-unit", cobra.FixedCompletions(series.Units(), cobra.ShellCompDirectiveNoFileComp))
}

// inputs lists the files that a command with these arguments reads, for ui.OutFlags.check.
func (f *modelFlags) inputs(args ...string) []string {
	if slices.Contains(builtInNames(), args[0]) {
		args = args[1:]
	}
	return append([]string{f.paramsFile}, args...)
}

// seriesOptions checks the flags about columns against the model.
func (f *modelFlags) seriesOptions(m *model) (series.Options, error) {
	o := series.Options{Columns: map[string]string{}, Time: f.time, TimeUnit: f.timeUnit, Returns: f.returns, Reverse: f.reverse, Skip: f.skip}
	switch {
	case !(f.threshold >= 0 && f.threshold <= 1):
		return o, ui.Usagef("--threshold is %v; give a fraction of the particles, from 0 (never resample) to 1 (always)", f.threshold)
	case f.timeUnit != "" && !series.IsUnit(f.timeUnit):
		return o, ui.Unknown("time unit", f.timeUnit, series.Units())
	case f.returns && len(m.observed) != 1:
		return o, ui.Usagef("--returns needs a model with one observed column, and %s has %d", m.name, len(m.observed))
	}
	names := slices.Concat(m.observed, m.inputs)
	for _, text := range f.columns {
		name, column, found := strings.Cut(text, "=")
		if !found && len(m.observed) == 1 {
			name, column = m.observed[0], text
		} else if !found {
			return o, ui.Usagef("--column %s: the form is NAME=COLUMN, where NAME is one of %s", text, strings.Join(names, ", "))
		}
		if !slices.Contains(names, name) {
			return o, fmt.Errorf("--column %s: %w", text, ui.Unknown("name", name, names))
		}
		o.Columns[name] = column
	}
	return o, nil
}
