package cli

import (
	"path/filepath"
	"slices"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/resample"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/random"
)

// history keeps each row's estimates for --plot.
type history struct {
	job      *job
	title    string
	run      plots.Run // with a state for each component
	truths   []int
	measured [][]float64 // by column: the observed ones, then the inputs
	cloud    plots.XY    // the last particles, for a track
}

func newHistory(j *job, components []smc.Component) *history {
	h := &history{job: j, title: j.title(), measured: make([][]float64, len(j.data.Columns()))}
	h.run = plots.Run{
		TimeAxis:  plots.Axis{Label: j.data.TimeName(), Dates: j.data.HasDates()},
		Particles: j.flags.particles, Threshold: j.flags.threshold,
	}
	for _, c := range components {
		h.run.States = append(h.run.States, plots.State{Name: c.Name, Angle: c.Angle})
		h.truths = append(h.truths, j.data.Truth(c.Name))
	}
	return h
}

func (h *history) add(row series.Row, report smc.Report, state []smc.Summary) {
	h.run.Time = append(h.run.Time, row.At)
	h.run.ESS, h.run.Resampled = append(h.run.ESS, report.ESS), append(h.run.Resampled, report.Resampled)
	for k, v := range row.Values {
		h.measured[k] = append(h.measured[k], v)
	}
	for k, summary := range state {
		s := &h.run.States[k]
		extend(s, summary)
		if h.truths[k] >= 0 {
			s.Truth = append(s.Truth, row.Truth[h.truths[k]])
		}
	}
}

func extend(s *plots.State, summary smc.Summary) {
	s.Mean = append(s.Mean, summary.Mean)
	s.Q05, s.Q95 = append(s.Q05, summary.Quantiles[0]), append(s.Q95, summary.Quantiles[2])
}

// measures names, for built-in models, the state on whose scale the column y is.
var measures = map[string]string{"local-level": "level", "sir": "i"}

// plotRun draws each observed column over the state that it measures, or else in a panel
// of its own above the states.
func (h *history) plotRun() plots.Run {
	run, m := h.run, h.job.model
	run.States = slices.Clone(run.States)
	var dataPanels []plots.State
	for k, name := range m.observed {
		i := slices.IndexFunc(run.States, func(s plots.State) bool { return s.Name == name || s.Name == measures[m.name] })
		if i >= 0 {
			run.States[i].Data = h.measured[k]
			continue
		}
		if name = h.job.data.Columns()[k]; h.job.flags.returns {
			name = "return (%)"
		}
		dataPanels = append(dataPanels, plots.State{Name: name, Data: h.measured[k]})
	}
	if m.name == "sv" { // vol says all that logvar does.
		run.States = slices.DeleteFunc(run.States, func(s plots.State) bool { return s.Name == "logvar" && s.Truth == nil })
	}
	run.States = append(dataPanels, run.States...)
	return run
}

// save draws the run: as a track in the plane for cv and bearings, and otherwise over time.
func (h *history) save(run plots.Run, path string) error {
	figure := plots.Filter(run)
	if name := h.job.model.name; name == "cv" || name == "bearings" {
		figure = h.track(run)
	}
	figure.Title = h.title
	return figure.Save(path)
}

func (j *job) title() string {
	return filepath.Base(j.model.name) + " on " + filepath.Base(j.data.Table().Name())
}

func (h *history) track(run plots.Run) plots.Figure {
	state := func(name string) plots.State {
		return run.States[slices.IndexFunc(run.States, func(s plots.State) bool { return s.Name == name })]
	}
	x, y := state("x"), state("y")
	rows := len(x.Mean) - run.Forecast
	scene := plots.Scene{Estimate: plots.XY{X: x.Mean[:rows], Y: y.Mean[:rows]}, Measurements: plots.XY{X: x.Data, Y: y.Data}}
	if run.Forecast > 0 {
		scene.Forecast = plots.XY{X: x.Mean[rows-1:], Y: y.Mean[rows-1:]}
	}
	if x.Truth != nil && y.Truth != nil {
		scene.Truth = plots.XY{X: x.Truth, Y: y.Truth}
	}
	if len(h.job.model.inputs) == 2 {
		scene.Sensor = plots.XY{X: h.measured[1], Y: h.measured[2]}
	}
	scene.Cloud = h.cloud
	figure := plots.Track(scene)
	if _, ok := h.job.geographicOrigin(); ok {
		figure.Panels[0].X.Label, figure.Panels[0].Y.Label = "metres east of the first fix", "metres north"
	}
	if len(run.ESS) > 0 {
		ess := plots.ESS(run).Panels[0]
		ess.Height = 0.3
		figure.Panels = append(figure.Panels, ess)
	}
	return figure
}

// cloud returns a few hundred particles, drawn by weight, of a state that starts with x and y.
func (r *running[S, Y]) cloud() (cloud plots.XY) {
	const size = 500
	snapshot := r.Snapshot()
	picks := make([]int, min(size, r.Len()))
	if len(smc.Describe[S](r.Model()).Components()) < 2 || resample.Systematic.Resample(picks, snapshot.Weights, random.New(ui.DefaultSeed)) != nil {
		return cloud
	}
	x, y := snapshot.Column(nil, 0), snapshot.Column(nil, 1)
	for _, i := range picks {
		cloud.X, cloud.Y = append(cloud.X, x[i]), append(cloud.Y, y[i])
	}
	return cloud
}

func (run *filterRun) drawPlot() error {
	h := run.history
	if h == nil {
		return nil
	}
	switch drawn := len(h.run.Time); {
	case drawn == 0:
		run.job.app.Warn("plot", "there are no new rows, so %s is not drawn", run.flags.out.Plot)
		return nil
	case drawn < run.ess.Steps:
		run.job.app.Warn("plot", "%s shows only the %s since the checkpoint", run.flags.out.Plot, words.Plural(drawn, "row"))
	}
	h.cloud = run.filter.cloud()
	p := h.plotRun()
	for _, e := range run.flags.extensions {
		if e.plot != nil {
			e.plot(run, &p)
		}
	}
	return h.save(p, run.flags.out.Plot)
}
