package run

import (
	"slices"

	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
)

func summaryColumns(prefix string, components []smc.Component) (names []string) {
	for _, c := range components {
		for _, key := range []string{"_mean", "_sd", "_q05", "_q50", "_q95"} {
			names = append(names, prefix+c.Name+key)
		}
	}
	return names
}

// columns names the table's. The prefix obs_ keeps an observation apart from a state of the same name.
func (r *runner) columns() []string {
	names := append([]string{r.data.Rows.TimeName(), "ess", "resampled", "loglik"}, summaryColumns("", r.components)...)
	for _, c := range r.measured {
		if r.Check {
			names = append(names, "obs_"+c.Name+"_pit", "obs_"+c.Name+"_z")
		}
	}
	if r.Forecast > 0 {
		names = slices.Concat(names, []string{"horizon"}, summaryColumns("obs_", r.measured))
	}
	if r.Gate != 0 {
		names = append(names, "gated")
	}
	return names
}

func (r *runner) createTable() (err error) {
	if r.Out.wanted() {
		r.table, err = output.Create(output.Destination(r.Out), r.columns())
	}
	return err
}

func (r *runner) writeRow(e *Estimate) error {
	t := r.table
	if t == nil {
		return nil
	}
	r.writeTime(e.Row)
	t.Float(e.Report.ESS)
	r.writeBit(e.Report.Resampled)
	t.Float(e.Report.LogLikelihood)
	r.writeSummaries(e.State)
	r.writeChecks(e.Checks)
	if r.Forecast > 0 {
		t.Int(0)
		r.writeEmpty(5 * len(r.measured))
	}
	if r.Gate != 0 {
		r.writeBit(e.Report.Gated)
	}
	if err := t.EndRow(); err != nil || !r.data.Rows.Table().Live() {
		return err
	}
	return t.Flush()
}

func (r *runner) writeForecast(horizon int, f Forecast) error {
	r.writeTime(f.Row)
	r.writeEmpty(3)
	r.writeSummaries(f.State)
	r.writeChecks(nil)
	r.table.Int(horizon)
	r.writeSummaries(f.Measurement)
	return r.table.EndRow()
}

func (r *runner) writeTime(row series.Row) {
	if r.data.Rows.HasTime() {
		r.table.Cell(row.Label)
	} else {
		r.table.Int(int(row.Time))
	}
}

func (r *runner) writeSummaries(summaries []smc.Summary) {
	for _, s := range summaries {
		for _, v := range [...]float64{s.Mean, s.SD, s.Quantiles[0], s.Quantiles[1], s.Quantiles[2]} {
			r.table.Float(v)
		}
	}
}

func (r *runner) writeChecks(checks []smc.Check) {
	for _, check := range checks {
		r.table.Float(check.PIT)
		r.table.Float(check.Z)
	}
	if r.Check {
		r.writeEmpty(2 * (len(r.measured) - len(checks)))
	}
}

func (r *runner) writeBit(set bool) {
	if set {
		r.table.Int(1)
	} else {
		r.table.Int(0)
	}
}

func (r *runner) writeEmpty(cells int) {
	for range cells {
		r.table.Empty()
	}
}
