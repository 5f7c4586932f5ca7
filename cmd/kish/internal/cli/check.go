package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

func init() { filterExtensions = append(filterExtensions, newCheck) }

// check is --check. It counts in job.memo, so that checkpoints hold the histograms.
type check struct {
	on       bool
	plot     string
	measured []smc.Component
	bins     [][]string  // the memo's key for each component and bin
	latest   []smc.Check // empty if the row could not be predicted
}

func (r *running[S, Y]) check(dst []smc.Check, row series.Row) ([]smc.Check, error) {
	return r.Check(dst, r.ad.row(row))
}

func newCheck(cmd *cobra.Command) *extension {
	c, e := new(check), new(extension)
	cmd.Flags().BoolVar(&c.on, "check", false, "compare each measurement with its prediction, to see whether the model fits")
	ui.PlotVar(cmd, &c.plot, "check-plot", "as --check, and draw the histogram of PIT values")
	e.configure = func(run *filterRun) error {
		if !c.on && c.plot == "" {
			return nil
		}
		*e = extension{columns: c.columns, before: c.predict, cells: c.cells, finish: c.finish, result: c.result, describe: c.describe}
		return c.configure(run, cmd.Flags().Args())
	}
	return e
}

func (c *check) configure(run *filterRun, args []string) (err error) {
	if c.measured, err = run.job.measured(); err != nil {
		return ui.Usagef("--check needs to predict the measurements: %w", err)
	}
	for _, component := range c.measured {
		var keys []string
		for bin := range len(smc.PITHistogram{}) {
			keys = append(keys, fmt.Sprintf("pit.%s.%d", component.Name, bin))
		}
		c.bins = append(c.bins, keys)
	}
	if c.plot == "" {
		return nil
	}
	f := run.flags
	if err := ui.CheckOutputs(f.model.inputs(args...), f.checkpoint, f.out.Path, f.out.Plot, c.plot); err != nil {
		return err
	}
	if err := plots.CheckPath(c.plot); err != nil {
		return ui.Usagef("--check-plot: %w", err)
	}
	return nil
}

func (c *check) columns(*filterRun) (names []string) {
	for _, component := range c.measured {
		names = append(names, obsName(component.Name)+"_pit", obsName(component.Name)+"_z")
	}
	return names
}

func (c *check) predict(run *filterRun, row series.Row) (err error) {
	c.latest, err = run.filter.check(c.latest, row)
	if err != nil { // Whether that ends the run is for the step to say.
		run.job.app.Warn("unchecked", "not checked: %v", run.job.rowError(row, err))
	}
	for k, latest := range c.latest {
		var h smc.PITHistogram
		h.Add(latest.PIT)
		for bin, n := range h {
			if n > 0 {
				run.job.memo[c.bins[k][bin]]++
			}
		}
	}
	return nil
}

func (c *check) cells(_ *filterRun, t *table.Writer, _ smc.Report) {
	for _, latest := range c.latest {
		t.Float(latest.PIT)
		t.Float(latest.Z)
	}
	writeEmpty(t, 2*(len(c.measured)-len(c.latest)))
}

func (c *check) histogram(run *filterRun, k int) *smc.PITHistogram {
	var h smc.PITHistogram
	for bin := range h {
		h[bin] = int(run.job.memo[c.bins[k][bin]])
	}
	return &h
}

func (c *check) finish(_ context.Context, run *filterRun) error {
	const mostPanels = 12
	figure := plots.Figure{Title: run.job.title()}
	for k, component := range c.measured {
		h := c.histogram(run, k)
		if misfit := h.Diagnosis(); misfit != "" {
			run.job.app.Warn("misfit "+component.Name, "the model does not fit %s: %s (p = %.2g); fit its parameters with 'kish fit', or change the model",
				component.Name, misfit, h.PValue())
		}
		if k < mostPanels {
			panel := plots.PIT(*h).Panels[0]
			panel.Title = component.Name
			figure.Panels = append(figure.Panels, panel)
		}
	}
	if c.plot == "" {
		return nil
	}
	return figure.Save(c.plot)
}

func (c *check) result(run *filterRun, result ui.Object) {
	pit := ui.Object{}
	for k, component := range c.measured {
		h := c.histogram(run, k)
		pit[component.Name] = ui.Object{"histogram": h[:], "count": h.Count(), "p_value": h.PValue(), "diagnosis": h.Diagnosis()}
	}
	result["pit"] = pit
}

func (c *check) describe(run *filterRun, w io.Writer) {
	fmt.Fprint(w, "\nCheck\tPIT values in each tenth, about equal if the model fits\n")
	for k, component := range c.measured {
		h := c.histogram(run, k)
		var counts []string
		for _, n := range h {
			counts = append(counts, strconv.Itoa(n))
		}
		verdict := "too few to tell"
		if p := h.PValue(); h.Diagnosis() != "" {
			verdict = fmt.Sprintf("%s (p = %.2g)", h.Diagnosis(), p)
		} else if p >= 0 {
			verdict = fmt.Sprintf("no sign of a misfit (p = %.2g)", p)
		}
		fmt.Fprintf(w, "%s\t%s: %s\n", component.Name, strings.Join(counts, " "), verdict)
	}
}
