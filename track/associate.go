package track

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// A Target is one that was followed from its first detection to its last.
type Target struct {
	First      int        // the index of its first scan
	Detections []int      // its own in each scan from then on, or -1
	Estimates  []Estimate // at those scans, given all its detections
}

// Associate runs a [Tracker] through scans in order of time, and smooths the likeliest history of
// each target. The targets are in order of birth, and no two share a detection.
func Associate(ctx context.Context, s Scene, scans []Scan) ([]Target, error) {
	targets, ess, err := s.link(ctx, scans)
	for i := range targets {
		g := &targets[i]
		states := make([]normal, len(g.Detections))
		s.filter(scans, g, states)
		g.Estimates = make([]Estimate, len(states))
		for k := len(states) - 1; k >= 0; k-- {
			at := g.First + k
			if k+1 < len(states) {
				states[k].retrace(s.Motion, scans[at+1].Time-scans[at].Time, &states[k+1])
			}
			g.Estimates[k] = states[k].estimate(scans[at].Time, ess[at])
		}
	}
	return targets, err
}

// link returns targets without estimates, and the ESS at each scan.
func (s *Scene) link(ctx context.Context, scans []Scan) (targets []Target, ess []float64, _ error) {
	t, err := NewTracker(*s)
	if err != nil {
		return nil, nil, err
	}
	t.history = true
	for i := range scans {
		if err := cmp.Or(ctx.Err(), t.step(&scans[i])); err != nil {
			return nil, nil, err
		}
		ess = append(ess, t.ess)
	}
	for _, g := range t.targets {
		t.end(g)
	}
	lineages := make([][]link, len(t.ended))
	for i, l := range t.ended {
		for ; l != nil; l = l.before {
			lineages[i] = append(lineages[i], link{nil, l.scan, l.detection})
		}
	}
	// Targets are only kept apart on average, so two lineages may claim a detection. The longer gets it.
	slices.SortStableFunc(lineages, func(a, b []link) int { return len(b) - len(a) })
	taken := map[link]bool{}
	for _, lineage := range lineages {
		claimed := len(lineage)
		if lineage = slices.DeleteFunc(lineage, func(l link) bool { return taken[l] }); len(lineage) < 2 || 2*len(lineage) < claimed {
			continue
		}
		first := lineage[len(lineage)-1].scan
		g := Target{First: first, Detections: slices.Repeat([]int{-1}, lineage[0].scan-first+1)}
		for _, l := range lineage {
			g.Detections[l.scan-first], taken[l] = l.detection, true
		}
		targets = append(targets, g)
	}
	slices.SortFunc(targets, func(a, b Target) int { return cmp.Or(a.First-b.First, a.Detections[0]-b.Detections[0]) })
	return targets, ess, nil
}

// filter returns the log-likelihood of a target's detections after the first. It fills states, unless that is nil.
func (s *Scene) filter(scans []Scan, g *Target, states []normal) (logLikelihood float64) {
	var n normal
	for k, j := range g.Detections {
		scan := &scans[g.First+k]
		sensor := s.sensor(scan)
		if k == 0 {
			n = s.newborn(sensor, scan.Detections[j])
		} else if n.predict(s.Motion, scan.Time-scans[g.First+k-1].Time); j >= 0 {
			f, miss := n.forecast(sensor), sensor.Miss(scan.Detections[j], n.mean)
			logLikelihood += math.Log(f.normaliser) - f.distance(miss)/2
			n.update(&f, miss)
		}
		if states != nil {
			states[k] = n
		}
	}
	return logLikelihood
}
