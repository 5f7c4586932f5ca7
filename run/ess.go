package run

// ESS sums up a filter's reports.
type ESS struct {
	Steps     int     `json:"steps"`
	Resamples int     `json:"resamples"`
	Collapses int     `json:"collapses"`
	Sum       float64 `json:"sum"`
	Min       float64 `json:"min"`
	MinAt     string  `json:"min_at"` // names the row of Min
	MinLine   int     `json:"min_line"`
	Gap       int     `json:"gap"` // rows since the last measurement
}

// Mean returns the mean over the rows.
func (t *ESS) Mean() float64 { return t.Sum / float64(t.Steps) }

func (t *ESS) collect(r *runner, e *Estimate) {
	t.Steps++
	t.Sum += e.Report.ESS
	if e.Report.Resampled {
		t.Resamples++
	}
	if t.Steps == 1 || e.Report.ESS < t.Min {
		t.Min, t.MinAt, t.MinLine = e.Report.ESS, r.data.Rows.Where(e.Row), e.Row.Line
	}
	if t.Gap++; r.isObserved(e.Row) {
		t.Gap = 0
	}
	if e.Report.Collapsed {
		t.Collapses++
	}
}
