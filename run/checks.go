package run

import "github.com/kish-smc/kish/smc"

// Checks holds one for each observed column, under [Options.Check].
type Checks map[string]Check

// A Check sums up how a column's measurements fell within their predictions.
type Check struct {
	Histogram smc.PITHistogram `json:"histogram"`
	Serial    smc.Serial       `json:"serial"`
}

// Diagnosis says how the model misses, and how sure that is. Without a sign of a misfit it is empty.
func (c Check) Diagnosis() (misfit string, p float64) {
	if misfit = c.Histogram.Diagnosis(); misfit == "" && c.Serial.Diagnosis() != "" {
		return c.Serial.Diagnosis(), c.Serial.PValue()
	}
	if serial := c.Serial.Diagnosis(); serial != "" {
		misfit += ", and " + serial
	}
	return misfit, c.Histogram.PValue()
}

func (c *Checks) collect(_ *runner, e *Estimate) {
	if *c == nil {
		*c = Checks{}
	}
	for _, check := range e.Checks {
		own := (*c)[check.Name]
		own.Histogram.Add(check.PIT)
		own.Serial.Add(check.PIT)
		(*c)[check.Name] = own
	}
}

// finish warns of misfits. Among many series some would show one by chance, so it takes more.
func (c Checks) finish(r *runner, among int) {
	const level = 0.01
	for _, column := range r.measured {
		switch misfit, p := c[column.Name].Diagnosis(); {
		case !r.Check || misfit == "":
		case !r.job.isPanel():
			warnOfMisfit(r.warn, column.Name, "", misfit, p)
		case p*float64(among) < level:
			warnOfMisfit(r.warn, column.Name, " in "+r.data.Rows.Name(), misfit, p)
		}
	}
}

func warnOfMisfit(warn func(kind, format string, args ...any), column, where, misfit string, p float64) {
	warn("misfit "+column, "the model does not fit %s%s: %s (p = %.2g); fit its parameters with 'kish fit', or change the model", column, where, misfit, p)
}

// A gateWatch warns of gated rows. The filter counts them.
type gateWatch struct {
	lost bool // since the last measurement that passed
}

func (g *gateWatch) collect(r *runner, e *Estimate) {
	switch {
	case e.Report.Lost && !g.lost:
		r.Rows.Warn("lost", "several measurements in a row were gated, up to %s, so the track was probably lost, and the gate opens until it is found; "+
			"check the prior, raise the model's noise, or widen --gate", r.data.Rows.Where(e.Row))
	case e.Report.Gated:
		r.Rows.Warn("gated", "gated, and so taken as missing: %s is over %v standard deviations from its prediction", r.data.Rows.Where(e.Row), r.Gate)
	}
	if r.isObserved(e.Row) {
		g.lost = e.Report.Lost
	}
}
