package track

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Tracker follows an unknown number of targets through scans as they come.
//
// It is a Poisson multi-Bernoulli filter, in which every detection may start a target, and belief
// propagation finds the chance of each pairing (Williams and Lau 2014; Meyer and others 2018). Each
// target has a few weighted particles: histories of which detections were its own, each with a
// Kalman filter. The heaviest are kept, so nothing is random. A scan costs about as much as it has
// detections and targets.
type Tracker struct {
	scene   Scene
	targets []*target
	scans   int
	time    float64
	labels  int

	history bool    // lineages are kept whole
	ended   []*link // the lineages of targets that were real, if so
	ess     float64

	index     index
	pairs     []pair
	options   []option
	forecasts []forecast
	spare     []hypothesis
}

const (
	mostHypotheses = 8
	gate           = 25 // squared standard deviations
	confirmed      = 0.5
)

// A target may never have existed, may have ended, or is alive in one of several ways.
// Those chances add up to 1.
type target struct {
	never, dead float64
	alive       []hypothesis
	bestDead    float64 // the chance of the likeliest way to have ended
	deadLink    *link
	floor       float64 // the chance of being alive below which it is forgotten
	label       int

	pairs, options [2]int // its ranges in the tracker's
	unseen         float64
}

type hypothesis struct {
	normal
	weight float64
	recent [3]int32 // its latest detections, or -1
	link   *link
}

// A link is a detection in a lineage.
type link struct {
	before          *link
	scan, detection int
}

// An option is one way for a hypothesis to go on.
type option struct {
	hypothesis, forecast int
	pair                 int // -1 if it is missed
	weight               float64
	miss                 Detection
}

// A Sighting is a target that is probably there.
type Sighting struct {
	Estimate
	Label     int // from 1, in the order in which targets are confirmed
	Detection int // the index of the one that is most likely its own, or -1
}

// NewTracker returns a tracker that has seen no scan.
func NewTracker(s Scene) (*Tracker, error) {
	s.Detection, s.Survival = min(s.Detection, 0.999), min(s.Survival, 0.9999) // Certainty could not be revised.
	return &Tracker{scene: s}, s.validate()
}

// Next takes a scan, and returns the targets given it and the earlier ones.
func (t *Tracker) Next(scan Scan) (seen []Sighting, _ error) {
	if err := t.step(&scan); err != nil {
		return nil, err
	}
	for _, g := range t.targets {
		if !(1-g.never-g.dead > confirmed) {
			continue
		}
		// One detection never makes a track, though in a first scan each may be likelier true than false.
		best := &g.alive[0]
		if g.label == 0 && best.recent[0] >= 0 && max(best.recent[1], best.recent[2]) >= 0 {
			t.labels++
			g.label = t.labels
		}
		if g.label > 0 {
			seen = append(seen, Sighting{best.estimate(scan.Time, t.ess), g.label, int(best.recent[0])})
		}
	}
	slices.SortFunc(seen, func(a, b Sighting) int { return a.Label - b.Label })
	return seen, nil
}

var errCrowded = errors.New("there are over 200 detections within reach of each target, which is the limit; " +
	"merge those of one object, or give smaller values of obs_sd and vel_sd")

func (t *Tracker) step(scan *Scan) error {
	dt := scan.Time - t.time
	if t.scans > 0 && !(dt > 0) {
		return fmt.Errorf("the scan at time %v is no later than the one before; sort the scans, and join those of one time", scan.Time)
	}
	s, sensor := &t.scene, t.scene.sensor(scan)
	if err := t.index.build(scan, sensor); err != nil {
		return err
	}
	births := s.Births
	if t.scans == 0 {
		births = max(births/(1-s.Survival), 1) // All that are there already are new.
	}
	newborn := births * s.Detection / (births*s.Detection + s.Clutter)
	t.pairs, t.options, t.forecasts = t.pairs[:0], t.options[:0], t.forecasts[:0]
	for _, g := range t.targets {
		t.weigh(g, scan, sensor, dt, (births*s.Detection+s.Clutter)/s.Area)
		if len(t.pairs) > 200*(len(t.targets)+len(scan.Detections)) {
			return fmt.Errorf("at time %v: %w", scan.Time, errCrowded)
		}
	}
	free := propagate(t.targets, t.pairs, len(scan.Detections))
	var ess, count float64
	t.targets = slices.DeleteFunc(t.targets, func(g *target) bool {
		alive, own := t.revise(g)
		if alive > confirmed {
			ess, count = ess+own, count+1
		} else if alive < g.floor {
			t.end(g)
		}
		return alive < g.floor
	})
	t.ess = ess / count // NaN while there is no target
	floor := min(1e-3, newborn*(1-s.Detection)/20)
	for j, z := range scan.Detections {
		if chance := newborn * free[j]; chance > floor {
			h := hypothesis{s.newborn(sensor, z), chance, [3]int32{int32(j), -1, -1}, t.linked(nil, j)}
			t.targets = append(t.targets, &target{never: 1 - chance, alive: []hypothesis{h}, floor: floor})
		}
	}
	t.scans, t.time = t.scans+1, scan.Time
	return nil
}

func (s *Scene) newborn(sensor Sensor, z Detection) normal {
	x, y, c := sensor.Locate(z)
	v := s.VelSD * s.VelSD
	return normal{State{x, y}, matrix{{c[0][0], c[0][1]}, {c[1][0], c[1][1]}, {2: v}, {3: v}}}
}

func (t *Tracker) linked(before *link, detection int) *link {
	if !t.history || detection < 0 {
		return before
	}
	return &link{before, t.scans, detection}
}

// weigh moves a target on, and lists its options against the density of detections from elsewhere.
func (t *Tracker) weigh(g *target, scan *Scan, sensor Sensor, dt, elsewhere float64) {
	s := &t.scene
	g.pairs[0], g.options[0], g.unseen = len(t.pairs), len(t.options), 0
	for i := range g.alive {
		h := &g.alive[i]
		dies := h.weight * (1 - s.Survival)
		if g.dead += dies; dies > g.bestDead {
			g.bestDead, g.deadLink = dies, h.link
		}
		h.weight -= dies
		h.predict(s.Motion, dt)
		f := h.forecast(sensor)
		t.forecasts = append(t.forecasts, f)
		t.options = append(t.options, option{hypothesis: i, pair: -1, weight: h.weight * (1 - s.Detection)})
		g.unseen += h.weight * (1 - s.Detection)
		for _, j := range t.index.near(&h.normal) {
			miss := sensor.Miss(scan.Detections[j], h.mean)
			d := f.distance(miss)
			if !(d < gate) {
				continue
			}
			k := t.index.pairOf[j]
			if k < g.pairs[0] {
				k, t.index.pairOf[j], t.pairs = len(t.pairs), len(t.pairs), append(t.pairs, pair{detection: j})
			}
			w := h.weight * s.Detection * f.normaliser * math.Exp(-d/2) / elsewhere
			t.pairs[k].weight += w
			t.options = append(t.options, option{i, len(t.forecasts) - 1, k, w, miss})
		}
	}
	g.pairs[1], g.options[1], g.unseen = len(t.pairs), len(t.options), g.unseen+g.never+g.dead
}

// revise keeps a target's heaviest options. It returns the chance that the target is alive, and the
// ESS of its hypotheses as a share of the most that it may have.
func (t *Tracker) revise(g *target) (alive, ess float64) {
	options, total := t.options[g.options[0]:g.options[1]], g.never+g.dead
	for i := range options {
		if o := &options[i]; o.pair >= 0 {
			o.weight *= t.pairs[o.pair].toTarget
		}
		total += options[i].weight
	}
	slices.SortFunc(options, func(a, b option) int { return cmp.Compare(b.weight, a.weight) })
	kept := t.spare[:0]
	for _, o := range options {
		if o.weight < 1e-4*options[0].weight || o.weight < g.floor*total/10 {
			break
		}
		h, j := &g.alive[o.hypothesis], -1
		if o.pair >= 0 {
			j = t.pairs[o.pair].detection
		}
		recent := [3]int32{int32(j), h.recent[0], h.recent[1]}
		// Histories that agree on their latest detections hardly differ, so the likelier stands for both.
		if k := slices.IndexFunc(kept, func(h hypothesis) bool { return h.recent == recent }); k >= 0 {
			kept[k].weight += o.weight
		} else if len(kept) == mostHypotheses {
			continue
		} else if kept = append(kept, hypothesis{h.normal, o.weight, recent, t.linked(h.link, j)}); j >= 0 {
			kept[len(kept)-1].update(&t.forecasts[o.forecast], o.miss)
		}
		alive += o.weight
	}
	total = g.never + g.dead + alive
	var squares float64
	for i := range kept {
		squares += kept[i].weight * kept[i].weight
		kept[i].weight /= total
	}
	g.never, g.dead, g.bestDead = g.never/total, g.dead/total, g.bestDead/total
	g.alive, t.spare = append(g.alive[:0], kept...), kept
	return alive / total, alive * alive / squares / mostHypotheses
}

// end keeps the likeliest lineage of a target that was probably real.
func (t *Tracker) end(g *target) {
	best := g.deadLink
	if len(g.alive) > 0 && g.alive[0].weight > g.bestDead {
		best = g.alive[0].link
	}
	if best != nil && g.never < 1-confirmed {
		t.ended = append(t.ended, best)
	}
}
