package run

import "github.com/kish-smc/kish/smc"

// PIT holds a histogram for each observed column, under [Options.Check].
type PIT map[string]smc.PITHistogram

func (p *PIT) collect(_ *runner, e *Estimate) {
	if *p == nil {
		*p = PIT{}
	}
	for _, check := range e.Checks {
		h := (*p)[check.Name]
		h.Add(check.PIT)
		(*p)[check.Name] = h
	}
}

func (p PIT) finish(r *runner) {
	for _, c := range r.measured {
		if h := p[c.Name]; r.Check && h.Diagnosis() != "" {
			r.Rows.Warn("misfit "+c.Name, "the model does not fit %s: %s (p = %.2g); fit its parameters with 'kish fit', or change the model",
				c.Name, h.Diagnosis(), h.PValue())
		}
	}
}

// A gateWatch warns of gated rows. The filter counts them.
type gateWatch struct {
	lost bool // since the last measurement that passed
}

func (g *gateWatch) collect(r *runner, e *Estimate) {
	switch {
	case e.Report.Lost && !g.lost:
		r.Rows.Warn("lost", "the track is probably lost: several measurements in a row were gated, up to %s; "+
			"check the prior, raise the model's noise, or widen --gate", r.data.Rows.Where(e.Row))
	case e.Report.Gated:
		r.Rows.Warn("gated", "gated, and so taken as missing: %s is over %v standard deviations from its prediction", r.data.Rows.Where(e.Row), r.Gate)
	}
	if r.isObserved(e.Row) {
		g.lost = e.Report.Lost
	}
}
