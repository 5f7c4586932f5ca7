// Package trackcmd is the command that turns a log of positions into tracks.
package trackcmd

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kish-smc/kish/cmd/kish/internal/ui"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/internal/store"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/plots"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/track"
)

// Commands are those of this package.
var Commands = []ui.Command{newTrackCommand}

type flags struct {
	ui.ModelFlags
	out            ui.OutFlags
	every, onError string
	detections     bool
}

func newTrackCommand(a *ui.App) *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:   "track FILE",
		Short: "Turn a log of positions into clean tracks",
		Long: `Read GPX, NMEA 0183 or a table, and estimate each vehicle's position, speed and course.
The noise is learnt from the log, and wild fixes are marked. A column of identifiers splits
a fleet. A file is smoothed, and a pipe is filtered as it comes.

With --detections the rows have no identifiers and many may be false. Those of one time
are a scan, and kish finds the targets among them.`,
		Example: `  kish track drive.gpx --out clean.gpx --plot map.png
  kish track ships.csv --every 10s --out ships.geojson
  kish track scans.csv --detections --plot targets.gif
  receiver | kish track - --out -`,
		Args: ui.Arguments("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), a, args[0]) },
	}
	set := cmd.Flags()
	set.SortFlags = false
	set.StringVarP(&f.out.Path, "out", "o", "", "write the tracks to a .csv, .jsonl, .geojson or .gpx `FILE`, or - for standard output")
	ui.ChoiceVar(cmd, &f.out.Format, "format", "", []string{"csv", "jsonl", "geojson", "gpx"}, "the format of --out, if not by its extension")
	set.StringVar(&f.out.Plot, "plot", "", "draw a map (a .png, .svg or .pdf `FILE`), or an animation (.gif)")
	set.StringVar(&f.every, "every", "", "give rows this `TIME` apart, in place of one for each fix: seconds, or such as 500ms or 2m")
	set.BoolVar(&f.detections, "detections", false, "the rows are unlabelled detections, and those of one time are a scan")
	set.Var(ui.Joined(&f.Rows.By), "by", "one track for each value of this `COLUMN`, or none")
	set.StringArrayVarP(&f.Params, "param", "p", nil, "set a parameter that would be learnt, as `NAME=VALUE`; repeatable")
	ui.CountVar(cmd, &f.Particles, "particles", "n", 0, 16, 5000, "the number of particles for each vehicle (default 128)")
	set.Uint64Var(&f.Seed, "seed", ui.DefaultSeed, "the seed `N` of all randomness")
	ui.CountVar(cmd, &f.Workers, "workers", "", 0, 0, ui.MaxWorkers, "how many cores to use, which never changes a result (default all)")
	ui.ChoiceVar(cmd, &f.onError, "on-error", "stop", []string{"stop", "skip"}, "what to do at a row that cannot be read")
	f.AddColumns(cmd)
	_ = set.MarkHidden("reverse") // The flag exists. Rows are sorted, so it changes nothing.
	return cmd
}

func (f *flags) settings() (s track.Settings, err error) {
	s = track.Settings{Options: track.Options{Particles: f.Particles, Seed: f.Seed}, Workers: f.Workers, Given: map[string]float64{}}
	for _, text := range f.Params {
		name, number, _ := strings.Cut(text, "=")
		v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		if s.Given[strings.TrimSpace(name)] = v; err != nil || !num.Finite(v) {
			return s, usage.Errorf("-p %s: the form is NAME=NUMBER", text)
		}
	}
	f.Rows.Columns, f.Rows.Skip = map[string]string{}, f.onError == "skip"
	for _, text := range f.Columns {
		name, column, found := strings.Cut(text, "=")
		if f.Rows.Columns[name] = column; !found {
			return s, usage.Errorf("--column %s: the form is NAME=COLUMN, where NAME is x, y or accuracy", text)
		}
	}
	if f.detections && f.Rows.By != "" && f.Rows.By != series.None {
		return s, usage.Errorf("--by does not go with --detections, whose rows have no identifiers")
	}
	if f.every != "" {
		if s.Every, err = strconv.ParseFloat(f.every, 64); err != nil {
			d, _ := time.ParseDuration(strings.Replace(f.every, "min", "m", 1)) // It is 0 after an error.
			s.Every = d.Seconds()
		}
		if !(s.Every >= 1e-3) || math.IsInf(s.Every, 1) {
			return s, usage.Errorf("--every %s: give a number of seconds, or a time such as 500ms, 10s, 2m or 1h; at least 1ms", f.every)
		}
	}
	return s, nil
}

// mapFormat returns geojson or gpx, or "" for a table.
func (f *flags) mapFormat() string {
	format := f.out.Format
	if format == "" {
		format = ui.FileExtension(f.out.Path)
	}
	if f.out.Path != "" && (format == "geojson" || format == "gpx") {
		return format
	}
	return ""
}

func (f *flags) checkOutputs(path string) error {
	if ui.FileExtension(f.out.Plot) != "gif" && ui.CheckPlotName("plot", f.out.Plot) != nil {
		return usage.Errorf("--plot %s: the name must end in .png, .svg, .pdf or .gif", f.out.Plot)
	}
	if extension := ui.FileExtension(f.out.Path); f.out.Format == "" && (extension == "kml" || extension == "json" || extension == "nmea") {
		return usage.Errorf("--out %s: end the name in .csv, .jsonl, .geojson or .gpx, or give --format", f.out.Path)
	}
	if err := (ui.OutFlags{Path: f.out.Path, Format: f.out.Format}).Check(path); err != nil {
		return err
	}
	return ui.CheckOutputs([]string{path}, f.out.Path, f.out.Plot)
}

func (f *flags) run(ctx context.Context, a *ui.App, path string) error {
	s, err := f.settings()
	if err == nil {
		err = f.checkOutputs(path)
	}
	if err != nil {
		return err
	}
	f.Read.Live, f.Rows.Warn = ui.IsPipe(path), a.Warn
	t, err := a.OpenTable(ctx, path, f.Read)
	if err != nil {
		return err
	}
	defer t.Close()
	open := track.Open
	if f.detections {
		open = track.OpenDetections
	}
	log, err := open(t, f.Rows)
	if err != nil {
		return err
	}
	r, err := f.write(ctx, a, log, s, t.Live())
	if err != nil {
		return err
	}
	a.WarnOfNotes(t)
	if ui.FileExtension(f.out.Plot) == "gif" {
		if t.Live() {
			ctx = context.WithoutCancel(ctx) // An interrupt is how a stream ends.
		}
		err = plots.FleetAnimation(r).Save(ctx, f.out.Plot)
	} else if f.out.Plot != "" {
		err = plots.Fleet(r).Save(f.out.Plot)
	}
	if err != nil {
		return err
	}
	return report(a, t.Name(), log, r)
}

// write runs the log into --out.
func (f *flags) write(ctx context.Context, a *ui.App, log *track.Log, s track.Settings, live bool) (*track.Result, error) {
	format := f.mapFormat()
	s.Keep = f.out.Plot != "" || format != ""
	switch {
	case f.out.Path == "":
		return log.Run(ctx, s)
	case format == "":
		return f.writeTable(ctx, a, log, s, live)
	case !log.Degrees:
		return nil, fmt.Errorf("--out %s: %w", f.out.Path, track.ErrNoDegrees)
	}
	r, cause := log.Run(ctx, s)
	if r == nil {
		return nil, cause
	}
	write := map[string]func(io.Writer) error{"geojson": r.WriteGeoJSON, "gpx": r.WriteGPX}[format]
	if a.TableOnStdout = f.out.Path == ui.Stdio; a.TableOnStdout {
		return r, cmp.Or(write(a.Stdout), cause)
	}
	out, err := store.Create(f.out.Path)
	if err != nil {
		return nil, err
	}
	defer out.Discard()
	if err := write(out); err != nil {
		return nil, err
	}
	return r, f.commit(out, cause)
}

type output interface {
	Replaces() bool
	Divert() string
	Commit() error
}

// commit keeps the rows of a stream that has failed, which cannot be read again, beside any old file.
func (f *flags) commit(out output, cause error) error {
	if cause != nil && out.Replaces() {
		cause = fmt.Errorf("%w\n(%s is left as it was, and the rows so far are in %s)", cause, f.out.Path, out.Divert())
	}
	return cmp.Or(out.Commit(), cause)
}

func (f *flags) writeTable(ctx context.Context, a *ui.App, log *track.Log, s track.Settings, live bool) (*track.Result, error) {
	out, err := a.CreateTable(f.out, log.Columns())
	if err != nil {
		return nil, err
	}
	defer out.Discard()
	s.Each = func(t *track.Track, p track.Point) error {
		if err := log.WriteRow(out.Writer, t, p); err != nil || !live {
			return err
		}
		return out.Flush()
	}
	r, err := log.Run(ctx, s)
	if r == nil {
		return nil, err
	}
	return r, f.commit(out, err)
}
