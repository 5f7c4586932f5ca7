package track

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"runtime"
	"slices"

	"github.com/kish-smc/kish/gps"
	"github.com/kish-smc/kish/internal/parallel"
	"github.com/kish-smc/kish/internal/usage"
	"github.com/kish-smc/kish/series"
	"github.com/kish-smc/kish/smc/random"
)

// Settings are those of [Log.Run]. The zero value gives the defaults.
type Settings struct {
	Options
	Given   map[string]float64 // parameters of the [Model] or the [Scene] that are not to be learnt
	Every   float64            // if not 0, points are at the multiples of this time, and not at the fixes
	Workers int                // 0 means all cores; it never changes a result
	Keep    bool               // the points of a live log too, as those of a file are

	Each func(*Track, Point) error // if set, it is given every point as soon as that is known
}

// Run smooths each track of a file, and filters those of a live table as their rows come. If
// a live table is interrupted, it returns what it has; and so it does beside any other error.
func (l *Log) Run(ctx context.Context, s Settings) (r *Result, err error) {
	r = &Result{log: l, Filtered: l.table.Live()}
	if l.detections {
		_, err = Scene{}.with(s.Given)
	} else {
		_, err = DefaultModel().With(s.Given)
	}
	switch {
	case err != nil:
	case !(s.Every >= 0):
		err = usage.Errorf("--every is %v; give a positive time", s.Every)
	case l.detections:
		err = l.runDetections(ctx, r, &s)
	case r.Filtered:
		err = l.follow(ctx, r, &s)
	default:
		err = l.smooth(ctx, r, &s)
	}
	if err != nil && !r.Filtered {
		return nil, err
	}
	for _, t := range r.Tracks {
		if !l.detections {
			r.Fixes, r.Outliers = r.Fixes+t.Fixes, r.Outliers+t.Outliers
		}
	}
	if r.Fixes == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s has no row with a time and a position", l.table.Name()))
	} else if ctx.Err() != nil {
		err = nil
	}
	return r, err
}

// LeastSD is the least error, in metres, that is learnt for a receiver's fixes. Their errors
// change slowly, so that from one fix to the next they seem to have almost none.
const LeastSD = 0.5

func (l *Log) leastSD() float64 {
	if l.Degrees {
		return LeastSD
	}
	return 0
}

// optionsFor seeds a track by its name, so that it is the same alone as in a fleet.
func (s *Settings) optionsFor(name string) Options {
	h := fnv.New64a()
	h.Write([]byte(name))
	return Options{Particles: s.Particles, Seed: random.Derive(s.Seed, h.Sum64())}
}

func (r *Result) open(name string, frame gps.Origin) *Track {
	t := &Track{Name: cmp.Or(name, "1"), frame: frame}
	if r.Tracks = append(r.Tracks, t); r.Origin == nil && r.log.Degrees {
		r.Origin = &frame
	}
	return t
}

func (l *Log) smooth(ctx context.Context, r *Result, s *Settings) error {
	fleet, err := l.all()
	if err != nil {
		return err
	}
	fleet = slices.DeleteFunc(fleet, func(v *vehicle) bool {
		frame, found := frameOf(v.entries)
		if found {
			r.open(v.name, frame)
		} else if l.By != "" {
			l.options.Warn("no fix", "left out: %s %.40s has no fix", l.By, v.name)
		}
		return !found
	})
	added := 0
	for i, v := range fleet {
		if spreadSeconds(v.entries) {
			l.options.Warn("whole seconds", "%s: several fixes share each time, so they are spread evenly up to the next", l.table.Name())
		}
		for k := range v.entries {
			r.project(r.Tracks[i], &v.entries[k])
		}
		if s.Every > 0 {
			rows, err := l.grid(v.entries[0].Time-1e-6, v.entries[len(v.entries)-1].Time, s.Every)
			if added += len(rows); err != nil || added > MaxRows {
				return gridError()
			}
			v.entries = append(v.entries, rows...)
			slices.SortStableFunc(v.entries, func(a, b entry) int { return cmp.Compare(a.Time, b.Time) })
		}
	}
	estimates, errs := make([][]Estimate, len(fleet)), make([]error, len(fleet))
	parallel.Each(len(fleet), cmp.Or(s.Workers, runtime.GOMAXPROCS(0)), func(_, i int) {
		t, fixes := r.Tracks[i], make([]Fix, len(fleet[i].entries))
		for k, e := range fleet[i].entries {
			fixes[k] = e.Fix
		}
		m, err := Learn(ctx, fixes, s.Given, l.leastSD())
		if t.Model, errs[i] = &m, err; err == nil {
			estimates[i], errs[i] = Smooth(ctx, m, fixes, s.optionsFor(t.Name))
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for i, v := range fleet {
		for k, e := range v.entries {
			if err := r.add(r.Tracks[i], e, estimates[i][k], s); err != nil {
				return err
			}
		}
		v.entries, estimates[i] = nil, nil
	}
	return nil
}

// A pursuit is one vehicle of a live log.
type pursuit struct {
	*Follower
	track     *Track
	ticker    ticker
	raw, time float64 // of the latest row: as read, and as spread
	recent    []Fix
	due       int // the number of fixes at which the model is learnt again
}

func (l *Log) follow(ctx context.Context, r *Result, s *Settings) error {
	fleet := map[string]*pursuit{}
	for {
		key, e, err := l.next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		p := fleet[key]
		switch {
		case p == nil && !e.present():
			continue
		case p == nil && len(fleet) == series.MaxSeries:
			return l.tooMany()
		case p == nil:
			p = &pursuit{track: r.open(key, gps.Origin{Lat: e.Y, Lon: e.X}), time: e.Time - 1e-6}
			fleet[key] = p
		case e.Time < p.raw:
			l.options.Warn("late", "left out: %s, line %d is earlier than a row that has been answered", l.table.Name(), e.line)
			continue
		case l.Degrees && p.track.Fixes == 1:
			if err := l.records.Shape().CheckSeconds(e.Time - p.raw); err != nil {
				return err
			}
		}
		if err := p.take(ctx, r, e, s); err != nil {
			return err
		}
	}
}

func (p *pursuit) take(ctx context.Context, r *Result, e entry, s *Settings) (err error) {
	p.raw = e.Time
	p.ticker.spread(&e.Fix)
	r.project(p.track, &e)
	if err := p.learn(ctx, e.Fix, r.log.leastSD(), s); err != nil {
		return err
	}
	rows := []entry{e}
	if s.Every > 0 {
		if rows, err = r.log.grid(p.time, e.Time, s.Every); err != nil {
			return err
		}
		at := len(rows)
		if at > 0 && rows[at-1].Time == e.Time {
			at--
		}
		rows = slices.Insert(rows, at, e)
	}
	for _, row := range rows {
		p.time = math.Max(p.time, row.Time)
		row.Time = p.time
		estimate, err := p.Next(row.Fix)
		if err == nil {
			err = r.add(p.track, row, estimate, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// learn fits the model again whenever the fixes have doubled, and then after every thousand.
func (p *pursuit) learn(ctx context.Context, f Fix, leastSD float64, s *Settings) error {
	const fewest, most = 8, 1000
	if !f.present() {
		return nil
	}
	if p.recent = append(p.recent, f); len(p.recent) < p.due {
		return nil
	}
	m, err := Learn(ctx, p.recent, s.Given, leastSD)
	if err != nil {
		return err
	}
	if p.due = min(max(2*len(p.recent), fewest), most); len(p.recent) == most {
		p.recent = p.recent[:0]
	}
	if p.Follower == nil {
		if p.Follower, err = NewFollower(m, s.optionsFor(p.track.Name)); err != nil {
			return err
		}
	}
	p.Model, p.track.Model = m, &p.Model
	return nil
}
