package plots

import "github.com/kish-smc/kish/smc"

// Record adds a row to a run: the report, unless the filter is exact, and the mean and credible bands of each
// component of the filter's state. Call it after each step. It keeps Particles up to
// date, and leaves Time, Threshold and each state's Data and Truth to the caller.
func Record[S, Y any](run *Run, filter *smc.Filter[S, Y], report smc.Report) {
	if len(run.ESS) == 0 {
		run.Particles = filter.Len()
	} else if run.Particles != filter.Len() {
		run.Particles = 0 // The count varies, so ESS is shown as it is.
	}
	if filter.Inference() != smc.Solved {
		run.AddReport(report)
	}
	for k, summary := range filter.Summarize(nil, 0.05, 0.25, 0.75, 0.95) {
		if k == len(run.States) {
			run.States = append(run.States, State{Name: summary.Name, Angle: summary.Angle})
		}
		s, q := &run.States[k], summary.Quantiles
		s.Mean = append(s.Mean, summary.Mean)
		s.Q05, s.Q25, s.Q75, s.Q95 = append(s.Q05, q[0]), append(s.Q25, q[1]), append(s.Q75, q[2]), append(s.Q95, q[3])
	}
}

// AddReport adds a row's ESS, and what the filter did about it.
func (r *Run) AddReport(report smc.Report) {
	r.ESS, r.Resampled = append(r.ESS, report.ESS), append(r.Resampled, report.Resampled)
	r.Rescued, r.Unreliable = append(r.Rescued, report.Rescued), append(r.Unreliable, !report.Reliable)
}

// Cloud returns components x and y of up to 1,500 of the filter's particles, chosen by
// weight, for a [Scene]. It is a copy, and does not change the filter. Components are
// numbered as in [smc.Filter.Summarize], and Cloud may panic if there is no such one.
func Cloud[S, Y any](filter *smc.Filter[S, Y], x, y int) XY {
	all := XY{X: make([]float64, filter.Len()), Y: make([]float64, filter.Len())}
	describer := smc.Describe[S](filter.Model())
	particles := filter.Particles()
	describer.Column(all.X, particles, x)
	describer.Column(all.Y, particles, y)
	shown, _ := cloud{all, filter.Weights(nil)}.sample() // A filter's weights are always valid.
	return shown
}
