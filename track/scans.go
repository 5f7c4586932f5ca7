package track

import (
	"context"
	"io"
	"math"
	"strconv"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/internal/usage"
)

// warmUp is how many scans of a live log wait while the scene is learnt from them.
const warmUp = 50

// A watch gathers a log's lines into scans.
type watch struct {
	*Result
	settings *Settings
	frame    Track // for its projection alone
	scans    []Scan
	labels   []string
}

func (l *Log) runDetections(ctx context.Context, r *Result, s *Settings) error {
	if s.Every > 0 {
		return usage.Errorf("--every does not go with --detections, which gives a row for each scan")
	}
	w := &watch{Result: r, settings: s}
	if r.Filtered {
		return w.follow(ctx)
	}
	all, err := l.all()
	if err != nil || len(all) == 0 {
		return err
	}
	for _, e := range all[0].entries {
		w.put(e)
	}
	w.fillGaps()
	if err := w.learn(ctx); err != nil {
		return err
	}
	targets, err := Associate(ctx, *r.Scene, w.scans)
	r.Scans = w.scans
	for i, g := range targets {
		t := r.open(strconv.Itoa(i+1), w.frame.frame)
		for k := 0; k < len(g.Estimates) && err == nil; k++ {
			err = w.show(t, g.First+k, g.Detections[k], g.Estimates[k])
		}
	}
	return err
}

func (w *watch) put(e entry) {
	if n := len(w.scans); n == 0 || w.scans[n-1].Time != e.Time {
		w.scans, w.labels = append(w.scans, Scan{Time: e.Time}), append(w.labels, e.label)
	}
	if !e.present() {
		return
	}
	if w.Origin == nil && w.log.Degrees {
		w.frame.frame = gps.Origin{Lat: e.Y, Lon: e.X}
		w.Origin = &w.frame.frame
	}
	w.project(&w.frame, &e)
	last := &w.scans[len(w.scans)-1]
	last.Detections, w.Fixes, w.Outliers = append(last.Detections, Detection{e.X, e.Y}), w.Fixes+1, w.Outliers+1
}

// fillGaps puts back the scans of a regular sensor that detected nothing, and so have no rows.
func (w *watch) fillGaps() {
	const longest = 10
	var gaps []float64
	for i := 1; i < len(w.scans); i++ {
		gaps = append(gaps, w.scans[i].Time-w.scans[i-1].Time)
	}
	if len(gaps) == 0 {
		return
	}
	step, uneven := median(gaps), 0
	for _, gap := range gaps {
		if math.Abs(math.Remainder(gap, step)) > step/8 {
			uneven++
		}
	}
	if 10*uneven > len(gaps) {
		return
	}
	scans, labels := w.scans[:1:1], w.labels[:1:1]
	for i, scan := range w.scans[1:] {
		before := w.scans[i].Time
		for k, n := 1.0, math.Round((scan.Time-before)/step); k < n && n <= longest; k++ {
			at := rounded(before+k*(scan.Time-before)/n, 9)
			scans, labels = append(scans, Scan{Time: at}), append(labels, w.log.label(at))
		}
		scans, labels = append(scans, scan), append(labels, w.labels[i+1])
	}
	w.scans, w.labels = scans, labels
}

func (w *watch) learn(ctx context.Context) error {
	scene, err := Scene{}.with(w.settings.Given)
	if err == nil && scene.validate() != nil || scene.Clutter == 0 {
		scene, err = LearnScene(ctx, w.scans, scene)
	}
	w.Scene = &scene
	return err
}

func (w *watch) show(t *Track, scan, detection int, estimate Estimate) error {
	nan := math.NaN()
	e := entry{Fix: Fix{X: nan, Y: nan}, trueX: nan, trueY: nan, label: w.labels[scan]}
	if detection >= 0 {
		z := w.scans[scan].Detections[detection]
		e.X, e.Y, w.Outliers = z[0], z[1], w.Outliers-1
	}
	return w.add(t, e, estimate, w.settings)
}

// follow answers each scan when the next one begins.
func (w *watch) follow(ctx context.Context) error {
	var tracker *Tracker
	given, _ := Scene{}.with(w.settings.Given) // Run has checked them.
	complete := given.validate() == nil && given.Clutter > 0
	for {
		_, e, end := w.log.next()
		if end != nil && end != io.EOF && ctx.Err() == nil {
			return end
		}
		n := len(w.scans)
		if end == nil && n > 0 && e.Time < w.scans[n-1].Time {
			w.log.options.Warn("late", "left out: %s, line %d is earlier than the scan before it", w.log.table.Name(), e.line)
			continue
		}
		if n > 0 && (end != nil || e.Time > w.scans[n-1].Time && (tracker != nil || complete || n >= warmUp)) {
			if tracker == nil {
				if err := w.learn(context.WithoutCancel(ctx)); err != nil {
					return err
				}
				tracker, _ = NewTracker(*w.Scene) // A learnt scene is valid.
			}
			if err := w.answer(tracker); err != nil {
				return err
			}
		}
		if end != nil {
			return nil
		}
		w.put(e)
	}
}

func (w *watch) answer(tracker *Tracker) error {
	for i, scan := range w.scans {
		seen, err := tracker.Next(scan)
		for k := 0; k < len(seen) && err == nil; k++ {
			if seen[k].Label > len(w.Tracks) {
				w.open(strconv.Itoa(seen[k].Label), w.frame.frame)
			}
			err = w.show(w.Tracks[seen[k].Label-1], i, seen[k].Detection, seen[k].Estimate)
		}
		if err != nil {
			return err
		}
	}
	if w.settings.Keep {
		w.Scans = append(w.Scans, w.scans...)
	}
	w.scans, w.labels = nil, nil
	return nil
}
