package track

import (
	"math"
	"slices"
)

// withoutStrays drops the lines whose time is out of order and far outside all the others, as when
// a receiver loses its clock for one fix.
func (l *Log) withoutStrays(entries []entry) []entry {
	const day = 86400
	suspects, first, last := map[int]bool{}, math.Inf(1), math.Inf(-1)
	for i, e := range entries {
		if i > 0 && i+1 < len(entries) {
			before, after := entries[i-1].Time, entries[i+1].Time
			if math.Abs(e.Time-before) > day+10*math.Abs(after-before) {
				suspects[e.line] = true
				continue
			}
		}
		first, last = min(first, e.Time), max(last, e.Time)
	}
	return slices.DeleteFunc(entries, func(e entry) bool {
		stray := suspects[e.line] && (e.Time < first-day || e.Time > last+day)
		if stray {
			l.options.Warn("stray time", "left out: %s, line %d: the time %s is far from all the others", l.table.Name(), e.line, e.label)
		}
		return stray
	})
}

// warnOfDegrees speaks up if metres would make every step under a centimetre, far from the origin.
func (l *Log) warnOfDegrees(fleet []*vehicle) {
	var steps []float64
	for _, v := range fleet[:min(len(fleet), 100)] {
		for i, e := range v.entries[:min(len(v.entries), 100)] {
			if math.Abs(e.X) > 180 || math.Abs(e.Y) > 90 {
				return
			} else if i > 0 && e.present() && v.entries[i-1].present() && math.Hypot(e.X, e.Y) > 1 {
				steps = append(steps, math.Hypot(e.X-v.entries[i-1].X, e.Y-v.entries[i-1].Y))
			}
		}
	}
	if !l.Degrees && len(steps) > 0 && slices.Max(steps) > 0 && median(steps) < 0.01 {
		l.options.Warn("degrees", "%s: %s and %s are taken as metres, but look like degrees; if they are, call the columns lon and lat", l.table.Name(), l.X, l.Y)
	}
}
