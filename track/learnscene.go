package track

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
)

// LearnScene fills in what given leaves as zero or nil, by turns of tracking the scans and
// estimating from the tracks. The motion is then [Gliding], the sensor is [Position], and the area
// is that of the box about the detections. It uses the busiest stretch of up to 300 scans.
func LearnScene(ctx context.Context, scans []Scan, given Scene) (Scene, error) {
	l := learner{given: given, scans: busiest(scans, 300)}
	l.measure(scans)
	// Tracking is lost with too little noise, and fooled by clutter with too much. So each
	// scale gets a short trial.
	full, best, top := l.scans, l.guess(1), math.Inf(-1)
	l.scans = busiest(full, 40)
	for _, scale := range []float64{1, 0.25, 3, 0.05} {
		s, score, err := l.improve(ctx, l.guess(scale))
		if err != nil && !errors.Is(err, errCrowded) {
			return s, err
		} else if err == nil && score > top {
			best, top = s, score
		}
		if given.Motion != nil && given.Sensor != nil && given.VelSD != 0 {
			break
		}
	}
	l.scans, top = full, math.Inf(-1)
	for range 8 {
		s, score, err := l.improve(ctx, best)
		if err != nil || score < top {
			return best, err
		} else if best = s; score < top+0.01*math.Abs(score)+1 {
			break
		}
		top = score
	}
	return best, nil
}

func busiest(scans []Scan, length int) []Scan {
	if len(scans) <= length {
		return scans
	}
	var count, most, end int
	for i, scan := range scans {
		if count += len(scan.Detections); i >= length {
			count -= len(scans[i-length].Detections)
		}
		if i >= length-1 && (count > most || end == 0) {
			most, end = count, i+1
		}
	}
	return scans[end-length : end]
}

type learner struct {
	given                Scene
	scans                []Scan
	area, perScan, usual float64 // usual is the time between scans
}

func (l *learner) measure(scans []Scan) {
	var axes [2][]float64
	gaps := []float64{}
	for i, scan := range scans {
		for _, z := range scan.Detections {
			axes[0], axes[1] = append(axes[0], z[0]), append(axes[1], z[1])
		}
		if i > 0 {
			gaps = append(gaps, scan.Time-scans[i-1].Time)
		}
	}
	l.area, l.perScan, l.usual = 1, 1, 1
	if len(gaps) > 0 {
		l.usual = median(gaps)
	}
	if n := len(axes[0]); n > 0 {
		var sides [2]float64
		for k, values := range axes { // A stray detection far away must not thin out the clutter.
			slices.Sort(values)
			sides[k] = (values[n-1-n/100] - values[n/100]) / 0.98
		}
		longer := cmp.Or(max(sides[0], sides[1]), 1)
		l.area, l.perScan = longer*max(min(sides[0], sides[1]), longer/20), max(1, float64(n)/float64(len(scans)))
	}
	l.area = cmp.Or(l.given.Area, l.area)
}

// guess scales the noise and the speed to the distance between the detections of a scan.
func (l *learner) guess(scale float64) Scene {
	var xs, ys []float64
	spacing := math.Sqrt(l.area / l.perScan)
	if _, plain := l.given.Sensor.(Position); l.given.Sensor != nil && !plain {
		for i := range l.scans {
			for _, z := range l.scans[i].Detections {
				x, y, _ := l.given.sensor(&l.scans[i]).Locate(z)
				xs, ys = append(xs, x), append(ys, y)
			}
		}
		if len(xs) > 1 {
			spacing = cmp.Or(math.Hypot(slices.Max(xs)-slices.Min(xs), slices.Max(ys)-slices.Min(ys))/math.Sqrt(2*l.perScan), 1)
		}
	}
	sd := scale * spacing / 70
	return l.keepGiven(Scene{
		Motion: Gliding{Q: sd * sd / 50 / (l.usual * l.usual * l.usual)}, Sensor: Position{sd}, VelSD: 3 * sd / l.usual,
		Detection: 0.8, Survival: 0.98, Clutter: 0.8 * l.perScan, Births: l.perScan / 200,
	})
}

func (l *learner) keepGiven(s Scene) Scene {
	g := l.given
	if g.Motion == nil {
		g.Motion = s.Motion
	}
	if g.Sensor == nil {
		g.Sensor = s.Sensor
	}
	g.Detection, g.Survival, g.Clutter = cmp.Or(g.Detection, s.Detection), cmp.Or(g.Survival, s.Survival), cmp.Or(g.Clutter, s.Clutter)
	g.Births, g.VelSD, g.Area = cmp.Or(g.Births, s.Births), cmp.Or(g.VelSD, s.VelSD), l.area
	return g
}

// improve tracks the scans, and returns the scene that suits those tracks, with the log density of
// the detections and their association.
func (l *learner) improve(ctx context.Context, s Scene) (Scene, float64, error) {
	targets, _, err := s.link(ctx, l.scans)
	if err != nil {
		return s, 0, err
	}
	var total, detected, lived, deaths, later float64
	for _, scan := range l.scans {
		total += float64(len(scan.Detections))
	}
	for _, g := range targets {
		for _, j := range g.Detections {
			if lived++; j >= 0 {
				detected++
			}
		}
		if g.First+len(g.Detections) < len(l.scans)-1 {
			deaths++
		}
		if g.First > 1 {
			later++
		}
	}
	n, count := float64(max(len(l.scans), 1)), float64(len(targets))
	if count > 0 { // A target's first and last scans are detections by definition.
		s.Detection, s.Survival = (detected-2*count+4)/(lived-2*count+5), 1-(deaths+1)/(lived+50)
		s.Births = (later + 1) / n
	}
	s.Clutter = (total - detected + 0.5) / n
	s = l.keepGiven(s)
	if err := l.fitNoise(ctx, &s, targets); err != nil {
		return s, 0, err
	}
	score := (total-detected)*math.Log(s.Clutter/s.Area) - n*(s.Clutter+s.Births) + count*math.Log(s.Births/s.Area) +
		detected*math.Log(s.Detection) + (lived-detected)*math.Log(1.001-s.Detection) + lived*math.Log(s.Survival) + deaths*math.Log(1.0001-s.Survival)
	for i := range targets {
		score += s.filter(l.scans, &targets[i], nil)
	}
	return s, score - total*math.Log(total/n/s.Area+1e-300) + total, nil
}

// fitNoise maximises the likelihood of up to a thousand detections, spread over the targets.
func (l *learner) fitNoise(ctx context.Context, s *Scene, targets []Target) error {
	const enough, longest = 1000, 100
	var sample []Target
	total := 0
	for _, g := range targets {
		total += min(len(g.Detections), longest)
	}
	for i := 0; i < len(targets); i += total/enough + 1 {
		sample = append(sample, Target{First: targets[i].First, Detections: targets[i].Detections[:min(len(targets[i].Detections), longest)]})
	}
	values := s.Values()
	q, sd := values["q"], values["obs_sd"]
	var knobs []knob
	for _, k := range []struct {
		value *float64
		free  bool
		reach float64
	}{{&sd, l.given.Sensor == nil, 5}, {&q, l.given.Motion == nil, 30}, {&s.VelSD, l.given.VelSD == 0, 3}} {
		if k.free && len(sample) > 0 {
			knobs = append(knobs, knob{value: k.value, priorSD: math.Log(k.reach) / 2, low: *k.value / k.reach, high: *k.value * k.reach})
		}
	}
	score := func() (total float64) {
		s.Motion, s.Sensor = Gliding{Q: q}, Position{sd}
		*s = l.keepGiven(*s)
		for i := range sample {
			total += s.filter(l.scans, &sample[i], nil)
		}
		return total
	}
	err := climb(ctx, knobs, score)
	score()
	return err
}
