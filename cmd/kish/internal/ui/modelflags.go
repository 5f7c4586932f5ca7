package ui

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/catalog"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

// ModelFlags are those of every command that runs a model on data.
type ModelFlags struct {
	Params         []string
	ParamsFile     string
	ParamsAreStart bool // of a fit
	Draws          int  // as package run takes it
	HasOwn         bool // some series were given values of their own
	Covariates     string
	Data           []string

	run.Settings
	Columns []string
	Rows    series.Options // but for Columns and Warn
	Read    ReadFlags
}

// MaxWorkers limits --workers.
const MaxWorkers = 4096

// Add adds all the flags, and completion for the arguments MODEL and DATA.
func (f *ModelFlags) Add(cmd *cobra.Command) {
	f.AddParams(cmd)
	f.AddFilter(cmd)
	f.AddColumns(cmd)
	cmd.Flags().Var(Joined(&f.Rows.By), "by", "one series for each value of this `COLUMN`, of several with commas between, or none")
	cmd.Flags().StringVar(&f.Rows.Interval, "interval", "", "the `TIME` between the rows of a regular series, where in doubt: a number, a unit, weekdays or none")
	cmd.Flags().BoolVar(&f.Rows.Returns, "returns", false, "the column holds prices: use 100·Δlog; prefers Adj Close, then Close")
	ChoiceVar(cmd, &f.Proposal, "proposal", "", run.Proposals(), "how particles move; any but auto runs a plain filter")
	cmd.ValidArgsFunction = CompleteModel
}

// AddParams adds the flags that set parameters, and the seed.
func (f *ModelFlags) AddParams(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.Params, "param", "p", nil, "set a parameter, as `NAME=VALUE`, or NAME[KEY]=VALUE for one series; repeatable")
	flags.StringVar(&f.ParamsFile, "params", "", "take parameters from a `FILE` that 'kish fit --json' wrote: its draws from the posterior, or the estimates of if2; or from a table with a row for each series")
	flags.StringVar(&f.Covariates, "covariates", "", "a table `FILE` of the model's covariates, with its own times")
	flags.StringArrayVar(&f.Data, "data", nil, "read one of the model's constant vectors or matrices, as `NAME=FILE`; repeatable")
	flags.Uint64Var(&f.Seed, "seed", DefaultSeed, "the seed `N` of all randomness")
	_ = cmd.RegisterFlagCompletionFunc("param", completeParam) // The flag exists.
}

// AddDraws adds --draws, whose default the help gives.
func (f *ModelFlags) AddDraws(cmd *cobra.Command, byDefault string) {
	const most = 1_000_000
	CountVar(cmd, &f.Draws, "draws", "", 0, 0, most, "how many of the draws in --params to use; 0 takes their means as known (default "+byDefault+")")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if given := cmd.Flags().Changed("draws"); given && f.Draws == 0 {
			f.Draws = run.NoDraws
		} else if given && f.ParamsFile == "" {
			return usage.Errorf("--draws needs --params, with the JSON of a fit")
		}
		return nil
	}
}

// AddFilter adds the flags that size a filter.
func (f *ModelFlags) AddFilter(cmd *cobra.Command) {
	var schemes []string
	for _, s := range resample.Schemes() {
		schemes = append(schemes, s.String())
	}
	CountVar(cmd, &f.Particles, "particles", "n", 0, 1, smc.MaxParticles, "the number of particles, such as 1e5 (default 10,000, and more where a row needs them)")
	ChoiceVar(cmd, &f.Resampler, "resampler", "", schemes, "run a plain filter that resamples in this way")
	cmd.Flags().Func("threshold", "run a plain filter that resamples when ESS falls below this `FRACTION` of the particles", func(text string) error {
		fraction, err := strconv.ParseFloat(text, 64)
		f.Threshold = &fraction
		return err
	})
	CountVar(cmd, &f.Workers, "workers", "", 0, 0, MaxWorkers, "how many cores to use, which never changes a result (default all)")
}

// AddColumns adds the flags that say how to read the data.
func (f *ModelFlags) AddColumns(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Columns, "column", nil, "read the model's NAME from a column, as `NAME=COLUMN`; repeatable")
	flags.StringVar(&f.Rows.Time, "time", "", "the time `COLUMN`, or none")
	flags.StringVar(&f.Rows.TimeUnit, "time-unit", "", "the `UNIT` that numbers in the time column are in, or that dates count in: "+strings.Join(series.Units(), ", "))
	flags.StringVar(&f.Rows.TimeFormat, "time-format", "", "the `PATTERN` of times packed into digits, such as yyyyww, hhmmss or mm:ss; or number")
	flags.BoolVar(&f.Rows.Reverse, "reverse", false, "the newest row comes first")
	f.Read.Add(cmd)
	_ = cmd.RegisterFlagCompletionFunc("time-unit", cobra.FixedCompletions(series.Units(), cobra.ShellCompDirectiveNoFileComp))
}

// Inputs lists the files that a command reads with this model and data, for [OutFlags.Check].
func (f *ModelFlags) Inputs(m *catalog.Model, data string) []string {
	paths := []string{f.ParamsFile, data}
	for _, file := range m.Files() {
		paths = append(paths, file.Name)
	}
	if m.BuiltIn {
		return paths
	}
	return append(paths, m.Name)
}

// LoadModel resolves MODEL, gives it --params, -p and its other tables, and completes f.Rows.
func (a *App) LoadModel(name string, f *ModelFlags) (*catalog.Model, error) {
	m, err := catalog.Load(name)
	if err == nil && f.ParamsFile != "" {
		err = a.setFromFile(m, f)
	}
	for k := 0; k < len(f.Params) && err == nil; k++ {
		err = setFromFlag(m, f.Params[k])
	}
	if err == nil {
		f.HasOwn = slices.ContainsFunc(m.ParameterNames(), m.HasOwn)
		err = attachFiles(m, f)
	}
	if err == nil {
		err = a.SuitRows(m, f)
	}
	return m, err
}

func setFromFlag(m *catalog.Model, text string) error {
	name, valueText, found := strings.Cut(text, "=")
	if !found && FileExtension(text) == "json" {
		return usage.Errorf("-p (--param) sets one parameter, as NAME=NUMBER; for a file, give --params %s", text)
	}
	names, numbers := []string{strings.TrimSpace(name)}, []string{valueText}
	if places, _ := m.Find(name); len(places) > 1 && strings.Contains(valueText, ",") {
		if names, numbers = nil, strings.Split(strings.Trim(valueText, "[] "), ","); len(numbers) != len(places) {
			return usage.Errorf("-p %s: %s has %d elements, so give that many numbers, or one for all", text, name, len(places))
		}
		for _, k := range places {
			names = append(names, m.Parameters[k].Name)
		}
	}
	for k, name := range names {
		value, err := strconv.ParseFloat(strings.TrimSpace(numbers[k]), 64)
		if !found || err != nil || !num.Finite(value) {
			return usage.Errorf("-p %s: the form is NAME=NUMBER, with one -p for each of %s", text, strings.Join(m.ParameterNames(), ", "))
		} else if err := m.Set(name, value, catalog.Given); err != nil {
			return err
		}
	}
	return nil
}

// SuitRows completes f.Rows for a model.
func (a *App) SuitRows(m *catalog.Model, f *ModelFlags) error {
	f.Rows.Warn, f.Rows.Columns = a.Warn, map[string]string{}
	for _, text := range f.Columns {
		name, column, found := strings.Cut(text, "=")
		if observed := m.Observed(); !found && len(observed) == 1 {
			name, column = observed[0], text
		} else if !found {
			return usage.Errorf("--column %s: the form is NAME=COLUMN, where NAME is one of %s", text, strings.Join(m.Needs().Names(), ", "))
		}
		f.Rows.Columns[name] = column
	}
	return f.Rows.Check(m.Needs())
}
