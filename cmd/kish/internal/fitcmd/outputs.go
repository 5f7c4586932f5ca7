package fitcmd

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/filtercmd"
	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/smc/fit"
	"github.com/kish-smc/kish/table"
)

// fitOutputs say where a fit's table and plots go.
type fitOutputs struct {
	ui.OutFlags
	pairs, traces string
	forecast      int
	forecastOut   string
	evens         bool // cuts the chains of --out to one length, and keeps them whole beside it
}

func (f *fitOutputs) Add(cmd *cobra.Command) {
	f.OutFlags.Add(cmd, "write the draws, or the paths of if2")
	f.AddPlot(cmd, "draw the traces and marginals, or the paths and profile of if2; with --forecast, a fan chart")
	ui.CountVar(cmd, &f.forecast, "forecast", "", 0, 0, filtercmd.MaxForecast, "then predict N rows past the last, averaging over the posterior")
	cmd.Flags().StringVar(&f.forecastOut, "forecast-out", "", "write the state and the forecast, as 'kish filter' does (a `FILE`, or - for standard output)")
	ui.PlotVar(cmd, &f.traces, "traces", "draw what --plot does without --forecast")
	ui.PlotVar(cmd, &f.pairs, "pairs", "draw the parameters against each other")
}

// check finds, before the work, what would keep the outputs from being written.
func (f fitOutputs) Check(r *fitRun, inputs ...string) error {
	if err := cmp.Or(ui.CheckPlotName("pairs", f.pairs), ui.CheckPlotName("traces", f.traces), f.checkForecast(r)); err != nil {
		return err
	}
	if method := r.spec.Settings.Method; f.pairs != "" && method.Traits().Maximizes {
		return usage.Errorf("--pairs shows draws, and %s has none; --plot shows its paths", method)
	}
	if r.folder != "" {
		for _, path := range []*string{&f.Path, &f.Plot, &f.pairs, &f.traces, &f.forecastOut} {
			switch {
			case *path == "" || *path == ui.Stdio:
			case r.folder.Holds(*path):
				return usage.Errorf("%s is a part of the run folder; choose another name", *path)
			case r.folder.WillContain(*path):
				*path = ""
			}
		}
	}
	if err := ui.CheckOutputs(inputs, f.Path, f.Plot, f.pairs, f.traces, f.forecastOut); err != nil {
		return err
	}
	for _, path := range []string{f.Path, f.Plot, f.pairs, f.traces, f.forecastOut} {
		if r.isOriginal(path) {
			return usage.Errorf("%s is an input of this fit, or a version of one, so it cannot also be an output; choose another name", path)
		}
	}
	return cmp.Or(f.OutFlags.Check(inputs...), ui.OutFlags{Path: f.forecastOut}.Check(inputs...))
}

func (f fitOutputs) checkForecast(r *fitRun) error {
	switch {
	case f.forecast == 0 && f.forecastOut != "":
		return usage.Errorf("--forecast-out needs --forecast, the number of rows to predict")
	case f.forecast == 0:
		return nil
	case f.Path == ui.Stdio && f.forecastOut == ui.Stdio:
		return usage.Errorf("--out and --forecast-out cannot both go to standard output; name a file for one")
	}
	return run.CheckForecast(r.panel, f.forecast)
}

// isOriginal tells whether a file is one that the fit has a copy of. The copy says nothing of
// where it came from, and the file may have grown since, so it is known by its first line.
func (r *fitRun) isOriginal(path string) bool {
	if path == ui.Stdio || store.IsPipe(path) {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	const longest = 4096
	start := make([]byte, longest)
	n, _ := io.ReadFull(file, start) // It may be shorter.
	for _, content := range r.spec.Inputs {
		if n > 0 && bytes.Equal(firstLine(start[:n]), firstLine(content[:min(len(content), longest)])) {
			return true
		}
	}
	return false
}

func firstLine(text []byte) []byte {
	if text = bytes.TrimSpace(text); bytes.ContainsAny(text, "\r\n") {
		return text[:bytes.IndexAny(text, "\r\n")]
	}
	return text
}

// absoluteFlags returns the flags that ask for these files from any working folder.
func (f fitOutputs) absoluteFlags() ([]string, error) {
	var flags []string
	for _, flag := range [][2]string{{"--out", f.Path}, {"--plot", f.Plot}, {"--pairs", f.pairs}, {"--traces", f.traces}, {"--forecast-out", f.forecastOut}} {
		if flag[1] == "" || flag[1] == ui.Stdio {
			continue
		}
		path, err := filepath.Abs(flag[1])
		if err != nil {
			return nil, err
		}
		flags = append(flags, flag[0]+"="+path)
	}
	if f.forecast > 0 {
		flags = append(flags, fmt.Sprint("--forecast=", f.forecast))
	}
	if f.Format != "" {
		flags = append(flags, "--format="+f.Format)
	}
	return flags, nil
}

// conclude merges the units, and gives the summary and every output. One that cannot be
// written does not cost the others.
func (r *fitRun) conclude(ctx context.Context, units []*fit.Unit, out fitOutputs) error {
	result, err := r.plan.Merge(units)
	if err != nil {
		return err
	}
	for i, w := range result.Warnings {
		r.a.Warn(fmt.Sprint("fit ", i), "%s", w.Message)
	}
	if r.folder != "" && result.Complete {
		if err := r.keepResult(result); err != nil {
			r.a.Warn("folder", "the result is not kept in the folder: %v", err)
		}
	}
	written := out.write(r.a, result)
	forecast, failure := r.forecast(ctx, result, out)
	if !store.IsClosedPipe(failure) {
		written = errors.Join(written, failure)
	}
	if err := r.report(r.a, result, forecast); err != nil && written == nil {
		return err
	}
	return written
}

func (f fitOutputs) write(a *ui.App, result *fit.Result) error {
	var errs []error
	if f.traces != "" {
		errs = append(errs, plots.Fit(result).Save(f.traces))
	}
	if f.Plot != "" && f.forecast == 0 {
		errs = append(errs, plots.Fit(result).Save(f.Plot))
	}
	if f.pairs != "" {
		errs = append(errs, plots.Pairs(result).Save(f.pairs))
	}
	if f.Path != "" {
		if err := f.writeTables(a, result); !store.IsClosedPipe(err) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

// writeTables sees to it that chains of unequal length, which R's posterior package cannot read,
// come as no surprise.
func (f fitOutputs) writeTables(a *ui.App, result *fit.Result) error {
	even := *result
	if !slices.ContainsFunc(result.Chains, func(c fit.Chain) bool { return len(c.Draws) != len(result.Chains[0].Draws) }) {
		return writeFitTable(a, f.OutFlags, result, nil)
	} else if !f.evens || f.Path == ui.Stdio || store.IsPipe(f.Path) {
		fmt.Fprintln(a.Stderr, "note: the chains differ in length; for R's posterior package, keep the draws up to min(table(draws$chain))")
		return writeFitTable(a, f.OutFlags, result, nil)
	}
	var whole string
	if err := writeFitTable(a, f.OutFlags, result, &whole); err != nil {
		return err
	}
	even.Chains = result.EvenChains()
	fmt.Fprintf(a.Stderr, "note: the chains differ in length, so %s has the first %s of %s, and %s has them all\n", ui.Printable(f.Path),
		words.Plural(len(even.Chains[0].Draws), "draw"), words.Plural(len(even.Chains), "chain"), ui.Printable(whole))
	return writeFitTable(a, f.OutFlags, &even, nil)
}

// writeFitTable writes to out or, if diverted is given, under a free name beside it.
func writeFitTable(a *ui.App, out ui.OutFlags, result *fit.Result, diverted *string) error {
	names := []string{"chain", "draw"}
	if result.Method.Traits().Maximizes {
		names = []string{"start", "iteration", "loglik"}
	}
	for _, e := range result.Estimates {
		names = append(names, e.Name)
	}
	t, err := a.CreateTable(out, names)
	if err != nil {
		return err
	}
	defer t.Discard()
	if diverted != nil {
		*diverted = t.Divert()
	}
	for _, chain := range result.Chains {
		for i, draw := range chain.Draws {
			writeFitRow(t.Writer, chain.Index+1, i+1, draw)
		}
	}
	for _, search := range result.Searches {
		for i, values := range search.Path {
			writeFitRow(t.Writer, search.Index+1, i, append([]float64{search.PathLogLikelihood[i]}, values...))
		}
	}
	return t.Commit()
}

func writeFitRow(t *table.Writer, unit, step int, values []float64) {
	t.Int(unit)
	t.Int(step)
	for _, v := range values {
		t.Float(v)
	}
	_ = t.EndRow() // The writer keeps the error for Commit.
}
