package run

import (
	"slices"

	"github.com/kish-smc/kish/internal/output"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/table"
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
	if by := r.job.panel.By(); r.job.isPanel() {
		if slices.Contains(names, by) {
			by = "by_" + by
		}
		names = slices.Insert(names, 0, by)
	}
	return names
}

func (j *job) createTable() (err error) {
	if j.Out.wanted() {
		j.table, err = output.Create(output.Destination(j.Out), j.runners[0].columns())
	}
	return err
}

func (r *runner) writeRow(t *table.Writer, e *Estimate) error {
	r.writeTime(t, e.Row)
	t.Float(e.Report.ESS)
	writeBit(t, e.Report.Resampled)
	t.Float(e.Report.LogLikelihood)
	writeSummaries(t, e.State)
	r.writeChecks(t, e.Checks)
	if r.Forecast > 0 {
		t.Int(0)
		writeEmpty(t, 5*len(r.measured))
	}
	if r.Gate != 0 {
		writeBit(t, e.Report.Gated)
	}
	return t.EndRow()
}

func (r *runner) writeForecasts(t *table.Writer) error {
	for k, f := range r.result.Forecast {
		r.writeTime(t, f.Row)
		writeEmpty(t, 3)
		writeSummaries(t, f.State)
		r.writeChecks(t, nil)
		t.Int(k + 1)
		writeSummaries(t, f.Measurement)
		if err := t.EndRow(); err != nil {
			return err
		}
	}
	return nil
}

// writeTime starts a row, with any key before its time. In JSON a key is always a string.
func (r *runner) writeTime(t *table.Writer, row series.Row) {
	if key := r.result.Group; key != "" && r.Out.Format == table.JSONLines {
		t.Text(key)
	} else if key != "" {
		t.Cell(key)
	}
	if r.data.Rows.HasTime() {
		t.Cell(row.Label)
	} else {
		t.Int(int(row.Time))
	}
}

func writeSummaries(t *table.Writer, summaries []smc.Summary) {
	for _, s := range summaries {
		for _, v := range [...]float64{s.Mean, s.SD, s.Quantiles[0], s.Quantiles[1], s.Quantiles[2]} {
			t.Float(v)
		}
	}
}

func (r *runner) writeChecks(t *table.Writer, checks []smc.Check) {
	for _, check := range checks {
		t.Float(check.PIT)
		t.Float(check.Z)
	}
	if r.Check {
		writeEmpty(t, 2*(len(r.measured)-len(checks)))
	}
}

func writeBit(t *table.Writer, set bool) {
	if set {
		t.Int(1)
	} else {
		t.Int(0)
	}
}

func writeEmpty(t *table.Writer, cells int) {
	for range cells {
		t.Empty()
	}
}
