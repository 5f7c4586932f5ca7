package filtercmd

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/run"
)

// histories keeps the estimates of the series that --plot can show, by key.
type histories struct {
	byGroup map[string]*history
	most    int
	rows    int // of all the series
}

func newHistories(tracks bool) *histories {
	if tracks {
		return &histories{byGroup: map[string]*history{}, most: plots.MaxTracks}
	}
	return &histories{byGroup: map[string]*history{}, most: plots.MaxMultiples}
}

func (all *histories) add(e run.Estimate) {
	all.rows++
	if all.byGroup[e.Group] == nil && len(all.byGroup) < all.most {
		all.byGroup[e.Group] = new(history)
	}
	if h := all.byGroup[e.Group]; h != nil {
		h.add(e)
	}
}

// groupsFigure draws all the tracks on one map, or else a panel for each series. It also returns
// the end of the title.
func (r report) groupsFigure(all *histories) (figure plots.Figure, scope string) {
	var runs []plots.Run
	var scenes []plots.Scene
	var origin *gps.Origin
	for _, g := range r.Groups {
		h := all.byGroup[g.Group]
		if h == nil {
			continue
		}
		name := g.Group
		if _, err := strconv.ParseFloat(name, 64); err == nil && len(name) < 5 {
			name = g.Series.Rows.By() + " " + name // A bare 3 would pass for a tick.
		}
		if r.of(g).complete(h); r.Series.Picture.Track {
			scene := r.of(g).scene(h)
			if own := g.Series.Track.Origin; own != nil && origin == nil {
				origin = own
			} else if own != nil {
				scene = scene.Map(func(x, y float64) (float64, float64) { return origin.Meters(own.Degrees(x, y)) })
			}
			scene.Name = name
			scenes = append(scenes, scene)
		} else {
			h.Name, h.States = name, h.States[max(0, slices.IndexFunc(h.States, r.isMain)):]
			runs = append(runs, h.Run)
		}
	}
	if figure = plots.Multiples(runs...); scenes != nil {
		figure = plots.Tracks(scenes...)
	}
	if origin != nil {
		figure.Panels[0].X.Label, figure.Panels[0].Y.Label = "metres east of the first fix", "metres north"
	}
	if scope = ", by " + r.Series.Rows.By(); len(all.byGroup) < len(r.Groups) {
		scope += fmt.Sprintf(" (%s of %s)", words.Count(len(all.byGroup)), words.Count(len(r.Groups)))
	}
	return figure, scope
}

// isMain tells whether a panel could stand for its series: that of the state which the data
// measure, if the model names one, or else of any state.
func (r report) isMain(s plots.State) bool {
	if measured := r.Series.Picture.Measures; measured != "" {
		return s.Name == measured
	}
	return len(s.Mean) > 0 && !math.IsNaN(s.Mean[0])
}
