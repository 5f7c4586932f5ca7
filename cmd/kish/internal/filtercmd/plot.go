package filtercmd

import (
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/run"
	"github.com/kish-smc/kish/smc"
)

// history keeps each row's estimates for --plot.
type history struct {
	plots.Run                 // with a state for each component
	values, truth [][]float64 // by column of series.Row.Values and Truth
}

func (h *history) add(e run.Estimate) {
	if h.States == nil {
		h.States, h.values, h.truth = make([]plots.State, len(e.State)), make([][]float64, len(e.Row.Values)), make([][]float64, len(e.Row.Truth))
	}
	h.Time = append(h.Time, e.Row.At)
	h.AddReport(e.Report)
	for k, v := range e.Row.Values {
		h.values[k] = append(h.values[k], v)
	}
	for k, v := range e.Row.Truth {
		h.truth[k] = append(h.truth[k], v)
	}
	extend(h.States, e.State)
}

func extend(states []plots.State, summaries []smc.Summary) {
	for k, summary := range summaries {
		s := &states[k]
		s.Name, s.Angle, s.Mean = summary.Name, summary.Angle, append(s.Mean, summary.Mean)
		s.Q05, s.Q95 = append(s.Q05, summary.Quantiles[0]), append(s.Q95, summary.Quantiles[2])
	}
}

// addInner gives the last row a 50% band, which makes a forecast a fan.
func addInner(states []plots.State, quartiles []smc.Summary) {
	for k, summary := range quartiles {
		s := &states[k]
		gap := slices.Repeat([]float64{math.NaN()}, len(s.Mean)-1-len(s.Q25))
		s.Q25, s.Q75 = append(append(s.Q25, gap...), summary.Quantiles[0]), append(append(s.Q75, gap...), summary.Quantiles[1])
	}
}

func (r report) title() string {
	return filepath.Base(r.Series.Name) + " on " + filepath.Base(r.Series.Rows.Table().Name())
}

// draw writes --plot: a track in the plane, or else the states over time.
func (r report) draw(a *ui.App, all *histories) error {
	path := r.flags.out.Plot
	switch drawn := all.rows; {
	case path == "":
		return nil
	case drawn == 0:
		a.Warn("plot", "there are no new rows, so %s is not drawn", path)
		return nil
	case drawn < r.ESS.Steps:
		a.Warn("plot", "%s shows only the %s since the checkpoint", path, words.Plural(drawn, "row"))
	}
	var figure plots.Figure
	var scope string
	if h := all.byGroup[""]; r.Groups != nil {
		figure, scope = r.groupsFigure(all)
	} else if r.complete(h); r.Series.Picture.Track {
		figure = r.track(h)
	} else {
		figure = plots.Filter(h.Run)
	}
	if figure.Title = r.title() + scope; r.options.Smooth != nil {
		figure.Title += strings.TrimSuffix(", smoothed with "+r.lag(), " with ")
	}
	return figure.Save(path)
}

// complete adds to a series' estimates all else that is drawn with them.
func (r report) complete(h *history) {
	rows := r.Series.Rows
	h.TimeAxis = plots.Axis{Label: rows.TimeName(), Dates: rows.HasDates()}
	h.Particles, h.Threshold, h.Forecast = r.Settings.Particles, *r.Settings.Threshold, len(r.Forecast)
	for k, s := range h.States {
		if column := rows.Truth(s.Name); column >= 0 {
			h.States[k].Truth = h.truth[column]
		}
	}
	for _, f := range r.Forecast {
		h.Time = append(h.Time, f.Row.At)
		extend(h.States, f.State)
		addInner(h.States, f.Inner.State)
	}
	if r.Inference == smc.Solved {
		h.ESS = nil
	}
	r.addData(h)
}

// addData draws each observed column over the state that it measures, or else in a panel of
// its own above the states. Its forecast follows it in such a panel, or in one below them.
func (r report) addData(h *history) {
	var above, below []plots.State
	picture := r.Series.Picture
	for k, c := range r.Series.Text.Measured() {
		panel := plots.State{Data: h.values[k]}
		predicted := len(r.Forecast) > 0 && r.Forecast[0].Measurement != nil
		if predicted {
			missing := slices.Repeat([]float64{math.NaN()}, len(panel.Data))
			panels := []plots.State{{Data: panel.Data, Mean: slices.Clip(missing), Q05: slices.Clip(missing), Q95: slices.Clip(missing)}}
			for _, f := range r.Forecast {
				extend(panels, f.Measurement[k:k+1])
				addInner(panels, f.Inner.Measurement[k:k+1])
			}
			panel = panels[0]
		}
		i := slices.IndexFunc(h.States, func(s plots.State) bool { return s.Name == c.Name || s.Name == picture.Measures })
		if i < 0 {
			if panel.Name = r.Series.Rows.Columns()[k]; r.options.Rows.Returns {
				panel.Name = "return (%)"
			}
			above = append(above, panel)
		} else if h.States[i].Data, panel.Name = panel.Data, "observed "+c.Name; predicted {
			below = append(below, panel)
		}
	}
	shown := slices.DeleteFunc(h.States, func(s plots.State) bool { return s.Name == picture.Omit && s.Truth == nil })
	h.States = slices.Concat(above, shown, below)
}

func (r report) scene(h *history) plots.Scene {
	state := func(name string) plots.State {
		return h.States[slices.IndexFunc(h.States, func(s plots.State) bool { return s.Name == name && s.Mean != nil })]
	}
	x, y := state("x"), state("y")
	rows := len(x.Mean) - h.Forecast
	scene := plots.Scene{Estimate: plots.XY{X: x.Mean[:rows], Y: y.Mean[:rows]}, Measurements: plots.XY{X: x.Data, Y: y.Data}}
	if h.Forecast > 0 {
		scene.Forecast = plots.XY{X: x.Mean[rows-1:], Y: y.Mean[rows-1:]}
	}
	if x.Truth != nil && y.Truth != nil {
		scene.Truth = plots.XY{X: x.Truth, Y: y.Truth}
	}
	if inputs := h.values[len(r.Series.Observed()):]; len(inputs) == 2 {
		scene.Sensor = plots.XY{X: inputs[0], Y: inputs[1]}
	}
	return scene
}

func (r report) track(h *history) plots.Figure {
	scene := r.scene(h)
	scene.Cloud = plots.Cloud(r.Filter, 0, 1)
	figure := plots.Track(scene)
	if r.Series.Track.Origin != nil {
		figure.Panels[0].X.Label, figure.Panels[0].Y.Label = "metres east of the first fix", "metres north"
	}
	if h.ESS != nil {
		ess := plots.ESS(h.Run).Panels[0]
		ess.Height = 0.3
		figure.Panels = append(figure.Panels, ess)
	}
	return figure
}

// drawChecks writes --check-plot.
func (r report) drawChecks() error {
	const mostPanels = 12
	if r.flags.checkPlot == "" {
		return nil
	}
	figure, names := plots.Figure{Title: r.title()}, r.checked()
	for _, name := range names[:min(len(names), mostPanels)] {
		panel := plots.PIT(r.Checks[name].Histogram).Panels[0]
		panel.Title = name
		figure.Panels = append(figure.Panels, panel)
	}
	return figure.Save(r.flags.checkPlot)
}
