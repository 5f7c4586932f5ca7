package plots

import (
	"fmt"
	"slices"
)

// Run is what a filter or smoother found, one entry a row. Any series may be nil, or
// stop before the last row.
type Run struct {
	Name     string    // tells overlaid runs apart
	Time     []float64 // nil means 0, 1, 2 and so on
	TimeAxis Axis      // set Dates in it for Unix times; the first run's is used

	ESS        []float64
	Resampled  []bool
	Rescued    []bool  // marked on the ESS
	Unreliable []bool  // shaded in every panel
	Particles  int     // if set in every run, ESS is shown as a share of it
	Threshold  float64 // as a share of Particles; 0 draws none

	States   []State
	Forecast int // how many of the last rows are forecasts
}

// State is one quantity over time, and gets a panel of its own.
type State struct {
	Name     string // overlaid runs share the panel of that name
	Mean     []float64
	Q05, Q95 []float64 // the 90% credible band
	Q25, Q75 []float64 // the 50% band
	Data     []float64 // measurements on the same scale, drawn as points
	Truth    []float64
	Angle    bool // in radians: lines break where they wrap round
}

// Filter draws [States] above [ESS], on one time axis. Runs without ESS, such as a
// smoother's, give the states alone.
func Filter(runs ...Run) Figure {
	figure := States(runs...)
	if slices.ContainsFunc(runs, func(r Run) bool { return len(r.ESS) > 0 }) {
		chart := essChart(runs)
		if len(figure.Panels) > 0 {
			chart.Height = 0.75
		}
		figure.Panels = append(figure.Panels, chart)
	}
	return figure
}

func timeAxis(runs []Run) Axis {
	if len(runs) == 0 {
		return Axis{}
	}
	axis := runs[0].TimeAxis
	if axis.Label == "" && runs[0].Time == nil {
		axis.Label = "step"
	}
	return axis
}

// times returns the times of the first n rows. If there are too few, the layer reports it.
func (r Run) times(n int) []float64 {
	if r.Time == nil {
		return count(n)
	}
	return r.Time[:min(n, len(r.Time))]
}

// measured returns the number of rows before the forecasts.
func (r Run) measured() int {
	rows := len(r.Time)
	for _, s := range r.States {
		rows = max(rows, len(s.Mean), len(s.Q05), len(s.Data))
	}
	return max(rows-max(r.Forecast, 0), 0)
}

// label names a run's line: by what it shows when it is alone, and otherwise by its name.
func (r Run) label(index, runs int, alone string) string {
	switch {
	case r.Name != "":
		return r.Name
	case runs == 1:
		return alone
	}
	return fmt.Sprintf("run %d", index+1)
}

// doubts shades the rows that are not reliable, if there are any.
func (r Run) doubts() []Layer {
	s, times := shade{name: "not reliable"}, r.times(len(r.Unreliable))
	for row, t := range times {
		if end := (t + times[min(row+1, len(times)-1)]) / 2; r.Unreliable[row] && row > 0 && r.Unreliable[row-1] {
			s.spans[len(s.spans)-1][1] = end
		} else if r.Unreliable[row] {
			s.spans = append(s.spans, [2]float64{(t + times[max(row-1, 0)]) / 2, end})
		}
	}
	if s.spans == nil {
		return nil
	}
	return []Layer{s}
}
