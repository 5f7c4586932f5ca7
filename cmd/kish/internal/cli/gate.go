package cli

import (
	"fmt"
	"io"
	"math"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
)

func init() { filterExtensions = append(filterExtensions, newGate) }

// gate is --gate. The filter counts the gated rows, so checkpoints hold them.
type gate struct {
	z    float64
	lost bool // since the last measurement that passed
}

func newGate(cmd *cobra.Command) *extension {
	g, e := new(gate), new(extension)
	cmd.Flags().Float64Var(&g.z, "gate", 0, "take a measurement over `Z` predictive standard deviations away as missing, such as 5")
	e.configure = func(run *filterRun) error {
		switch {
		case g.z == 0:
			return nil
		case !(g.z > 0) || math.IsInf(g.z, 1):
			return ui.Usagef("--gate is %v; give a number of standard deviations, such as 5", g.z)
		}
		if _, err := run.job.measured(); err != nil {
			return ui.Usagef("--gate needs to predict the measurements: %w", err)
		}
		run.job.extra, run.settings["--gate"] = append(run.job.extra, smc.WithGate(g.z)), fmt.Sprint(g.z)
		*e = extension{
			columns:   func(*filterRun) []string { return []string{"gated"} },
			after:     g.warn,
			cells:     writeGated,
			result:    func(run *filterRun, result ui.Object) { result["gated"] = run.filter.Gated() },
			summarize: g.describe,
		}
		return nil
	}
	return e
}

func (g *gate) warn(run *filterRun, row series.Row, report smc.Report) error {
	j := run.job
	switch {
	case report.Lost && !g.lost:
		j.app.Warn("lost", "the track is probably lost: several measurements in a row were gated, up to %s; "+
			"check the prior, raise the model's noise, or widen --gate", j.data.Where(row))
	case report.Gated:
		j.app.Warn("gated", "gated, and so taken as missing: %s is over %v standard deviations from its prediction", j.data.Where(row), g.z)
	}
	if j.isObserved(row) {
		g.lost = report.Lost
	}
	return nil
}

func writeGated(_ *filterRun, t *table.Writer, report smc.Report) { writeBit(t, report.Gated) }

func (g *gate) describe(run *filterRun, w io.Writer) {
	fmt.Fprintf(w, "Gated\t%s beyond %v sd, taken as missing\n", words.Plural(run.filter.Gated(), "row"), g.z)
}
