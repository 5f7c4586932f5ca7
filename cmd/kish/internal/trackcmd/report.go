package trackcmd

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/track"
)

func report(a *ui.App, name string, log *track.Log, r *track.Result) error {
	tracks := []ui.Object{}
	for _, t := range r.Tracks {
		o := ui.Object{"track": t.Name, "fixes": t.Fixes, "outliers": t.Outliers, "distance": t.Distance}
		if tracks = append(tracks, o); t.Model != nil {
			o["parameters"] = t.Model.Values()
		}
	}
	result := ui.Object{"fixes": r.Fixes, "outliers": r.Outliers, "tracks": tracks, "smoothed": !r.Filtered, "warnings": a.Warnings()}
	if r.Origin != nil {
		result["origin"] = r.Origin
	}
	if r.Scene != nil {
		result["parameters"] = r.Scene.Values()
	}
	if !math.IsNaN(r.RMSE()) {
		result["rmse"] = ui.Object{"x,y": r.RMSE()}
	}
	return a.Report(result, func(w io.Writer) { summarise(w, name, log, r) })
}

func summarise(w io.Writer, name string, log *track.Log, r *track.Result) {
	const mostListed = 20
	columns := []string{log.Time, log.X, log.Y}
	if log.Accuracy != "" && r.Scene == nil {
		columns = append(columns, log.Accuracy)
	}
	how := map[bool]string{false: "smoothed", true: "filtered"}[r.Filtered]
	if log.By != "" {
		how = "by " + ui.Printable(log.By) + ", " + how
	}
	fmt.Fprintf(w, "data\t%s: %s\n", ui.Printable(name), ui.Printable(strings.Join(columns, ", ")))
	fmt.Fprintf(w, "tracks\t%s, %s\n", words.Count(len(r.Tracks)), how)
	if r.Scene != nil {
		fmt.Fprintf(w, "detections\t%s, of which %s false\n", words.Count(r.Fixes), words.Count(r.Outliers))
		fmt.Fprintf(w, "parameters\t%s\n", spell(r.Scene.Values()))
	} else {
		fmt.Fprintf(w, "fixes\t%s, of which %s wild\n", words.Count(r.Fixes), words.Count(r.Outliers))
	}
	if !math.IsNaN(r.RMSE()) {
		fmt.Fprintf(w, "RMSE\t%.3g m\n", r.RMSE())
	}
	line := func(name, fixes, wild, distance string) {
		if r.Scene == nil {
			fixes += "\t" + wild
		}
		fmt.Fprintf(w, "%.40s\t%s\t%s\n", name, fixes, distance)
	}
	if len(r.Tracks) > 0 {
		line("\ntrack", "fixes", "wild", "distance (m)")
	}
	for _, t := range r.Tracks[:min(len(r.Tracks), mostListed)] {
		line(ui.Printable(t.Name), words.Count(t.Fixes), words.Count(t.Outliers), words.Count(int(math.Round(t.Distance))))
	}
	if more := len(r.Tracks) - mostListed; more > 0 {
		fmt.Fprintf(w, "and %s more, which --json lists\n", words.Count(more))
	}
}

func spell(values map[string]float64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, fmt.Sprintf("%s=%.3g", name, values[name]))
	}
	return strings.Join(parts, " ")
}
