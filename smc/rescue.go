package smc

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/smc/internal/state"
	"github.com/kish-smc/kish/smc/random"
)

// A rescuer does the latest rows again when they have left the particles worth too little. It
// tries a guide, over longer and longer stretches, and then more particles. It keeps the best
// try, if that is better than what the filter has.
type rescuer[S, Y any] struct {
	journal[S, Y]
	rescueCounts
	jitter   jitter[S, Y] // for constants that no try can help
	lent     bool         // the caller has had the particles, whose checksum was lentSum
	lentSum  uint32
	share    float64          // of the budget, that the rescue in hand may reach
	tries    [2]*Filter[S, Y] // the best so far, and the one under way
	listener func([]Generation[S])
	listened int // how many generations it wants
}

type rescueCounts struct {
	Work     float64 // particles × rows, in all
	Rest     int64   // entries before which no guide is tried, since the last ones failed
	Failures int64
	Deep     bool // the last guide that worked went back to the first row
}

const (
	rescueBelow  = 0.04 // the worth that calls for a guide, as a fraction of the particles
	surgeBelow   = 0.01 // and for more particles
	shortStretch = 6    // rows, which a guide tries first

	// Rescues may take as much work as filtering so many rows, and so many more for each row.
	budgetRows, budgetPerRow = 6000, 4
	// They get a share of that where little is to be gained.
	frugalShare = 0.15
)

// restart forgets all before the filter's present state.
func (r *rescuer[S, Y]) restart(f *Filter[S, Y]) {
	clear(r.entries)
	r.journalCounts, r.rescueCounts, r.lent = journalCounts{Period: firstPeriod}, rescueCounts{}, false
	r.entries, r.witnesses, r.older.set, r.newer.set, r.jitter.ranges = r.entries[:0], r.witnesses[:0], false, false, r.jitter.ranges[:0]
	if f.started {
		r.keepUp(f, true)
	}
}

// add records an order that f has carried out.
func (r *rescuer[S, Y]) add(f *Filter[S, Y], o order[Y]) {
	if r.journal.add(f, o); o.move == initial && f.model.marginal == nil {
		r.jitter.widen(&f.model, f.x)
	}
}

// spreadConstants regularises the numbers that the last move left as they were. It is for when
// they are dying out and no guide has helped.
func (r *rescuer[S, Y]) spreadConstants(f *Filter[S, Y]) {
	m, e := &f.model, r.entries[len(r.entries)-1]
	if m.absorber != nil || e.move != transition {
		return
	}
	b, n := NewBlock(random.Derive(f.seed, forRescuing, uint64(f.updates))), min(f.w.n, probeSize)
	moved := make([]S, n*m.width)
	m.copy(moved, f.x)
	b.Reset(e.step)
	m.moveBy(b, e.order, moved)
	constants := slices.DeleteFunc(r.jitter.continuous(m), func(k int) (changes bool) {
		for a, i := m.numbers[k], m.numbers[k].element; i < len(moved); i += m.width {
			changes = changes || state.Get(&moved[i], a.field) != state.Get(&f.x[i], a.field)
		}
		return changes
	})
	if len(constants) > 0 && b.err == nil {
		f.plain = f.w.plain(f.plain)
		r.jitter.fit(m, constants, f.x, f.plain, f.w.n)
		r.jitter.spread(m, b, f.x)
	}
}

// A try is a filter that has done the latest rows again.
type try[S, Y any] struct {
	*Filter[S, Y]
	exam
	from        int64 // the entry that it started at
	generations []Generation[S]
}

// rescue returns the exam of the particles that the filter then has, and whether they are new.
func (r *rescuer[S, Y]) rescue(f *Filter[S, Y], found exam) (exam, bool) {
	if found.worth < found.ess/2 {
		r.Proven = 0
	}
	if r.share = 1; Cause(f.health.Cause) != Sound || r.Failures > 0 && found.worth > f.needs(surgeBelow) && !found.unexplained {
		r.share = frugalShare // The run has failed already; or guides have, and the particles will do.
	}
	best := try[S, Y]{exam: found}
	enough := func(fraction float64) bool { return best.worth >= f.needs(fraction) && !best.unexplained }
	consider := func(t try[S, Y]) {
		if t.Filter != nil && (best.unexplained && !t.unexplained || t.unexplained == best.unexplained && t.worth > 1.5*best.worth) {
			best, r.tries[0], r.tries[1] = t, t.Filter, r.tries[0]
		}
	}
	if r.end() >= r.Rest && r.canSteer(f) {
		plans := r.plans()
		for k := 0; k < len(plans) && !enough(2.5*rescueBelow); k++ {
			consider(r.guided(f, plans[k], found, k == len(plans)-1))
			r.Deep = plans[k].from == nil && plans[k].last == 0 && enough(rescueBelow) && r.end() > 2*r.Period
		}
		if r.Failures++; enough(rescueBelow) {
			r.Failures = 0
		}
		r.Rest = r.end() + 1<<min(r.Failures, 6) - 1
	}
	// Where the ESS is ample, the variety was lost long ago, and more particles in the last rows cannot bring it back.
	ample := found.ess > 4*f.needs(surgeBelow) && !found.unexplained
	for _, surge := range []struct{ factor, rows int }{{8, 3}, {32, 8}, {128, 16}} {
		if size := min(f.particles*surge.factor, f.maxParticles); !ample && !enough(surgeBelow) && size >= f.particles*surge.factor/4 {
			t := r.surge(f, size, surge.rows)
			ample = t.Filter != nil && t.ess > 4*f.needs(surgeBelow) && !t.unexplained
			consider(t)
		}
	}
	if best.Filter == nil {
		return found, false
	}
	best.health, best.health.Spent = f.health, 0
	best.updates, best.nextSize = f.updates, f.nextSize
	f.adopt(&best.progress, best.x, &best.w)
	f.ancestors = append(f.ancestors[:0], best.ancestors...)
	for _, a := range []*anchor[S]{&r.older, &r.newer} {
		a.set = a.set && a.entry <= best.from // or it belongs to the rows that have been replaced
	}
	if r.listener != nil {
		r.listener(best.generations)
	}
	return best.exam, true
}

// canSteer reports whether the latest moves, or the first, draw any noise that a guide can choose.
func (r *rescuer[S, Y]) canSteer(f *Filter[S, Y]) bool {
	s, width := &stretch[S, Y]{model: &f.model}, f.model.width
	probe := make([]S, probeSize*width)
	f.model.gather(probe, f.x, make([]int32, probeSize))
	draws := func(e *entry[S, Y]) bool { return s.watchDraws(NewBlock(0), e, probe).draws > 0 }
	for k := len(r.entries) - 1; k >= max(len(r.entries)-shortStretch, 0); k-- {
		if draws(&r.entries[k]) {
			return true
		}
	}
	return r.hasStart() && draws(&r.entries[0])
}

// A plan is a stretch to guide: the last entries, or for 0 all, since an anchor or the first row.
type plan[S any] struct {
	from *anchor[S]
	last int
}

func (r *rescuer[S, Y]) plans() (plans []plan[S]) {
	if r.Deep && r.hasStart() {
		return []plan[S]{{}}
	}
	for _, a := range r.anchors() {
		if len(plans) == 0 && r.end()-r.number(a) > shortStretch {
			plans = append(plans, plan[S]{a, shortStretch})
		}
		plans = append(plans, plan[S]{a, 0})
	}
	return plans
}

// anchors lists those that there are, the newest first. Nil stands for the first row.
func (r *rescuer[S, Y]) anchors() (list []*anchor[S]) {
	for _, a := range []*anchor[S]{&r.newer, &r.older} {
		if a.set {
			list = append(list, a)
		}
	}
	if r.hasStart() {
		list = append(list, nil)
	}
	return list
}

func (r *rescuer[S, Y]) number(a *anchor[S]) int64 {
	if a == nil {
		return r.First
	}
	return a.entry
}

// begin readies a try at an anchor, and returns the entries since. There are none if they cannot
// be redone, or if that and so many more rows of work would be over the budget.
func (r *rescuer[S, Y]) begin(f *Filter[S, Y], a *anchor[S], more float64) (t try[S, Y], entries []entry[S, Y]) {
	n := float64(f.particles)
	if r.Work/n+float64(r.end()-r.number(a))+more > r.share*(budgetRows+float64(budgetPerRow*float64(r.end()))) {
		return t, nil
	}
	r.tries[1] = f.understudy(r.tries[1], random.Derive(f.seed, forRescuing, uint64(f.updates), uint64(r.Work)))
	if t.Filter, t.from = r.tries[1], r.number(a); a != nil {
		t.adopt(&a.progress, a.x, &a.w)
	}
	return t, r.since(&f.model, r.number(a))
}

// redo carries out entries blindly, or as a guide steers. It reports whether they all succeeded.
func (r *rescuer[S, Y]) redo(t *try[S, Y], entries []entry[S, Y], by *steered[S, Y]) bool {
	for k, e := range entries {
		if t.redo(e, k, by) != nil {
			return false
		}
		if r.Work += float64(t.w.n); r.listener != nil {
			t.generations = t.appendGeneration(t.generations, e.move, r.listened)
		}
	}
	return true
}

func (r *rescuer[S, Y]) guided(f *Filter[S, Y], p plan[S], found exam, lastResort bool) (none try[S, Y]) {
	if len(f.model.numbers) > maxSteered {
		return none
	}
	t, entries := r.begin(f, p.from, 0)
	blind := 0
	if p.last > 0 {
		blind = len(entries) - p.last
	}
	if entries == nil || !r.redo(&t, entries[:blind], nil) {
		return none
	}
	s := &stretch[S, Y]{model: &f.model, axes: f.model.numbers, entries: entries[blind:]}
	pilot := newPilot(s, t.Filter, random.Derive(t.seed, forRescuing))
	g, variance := pilot.learn()
	r.Work += float64(4 * pilot.work) // the fits cost several times the moves
	if lastResort && pilot.startESS < 0.25 {
		r.Period = min(2*r.Period, maxEntries/4) // the state remembers further back than the anchors go
	}
	if g == nil || !worthFollowing(variance, len(s.entries)) || pilot.startESS < 0.25 && !lastResort ||
		!r.redo(&t, s.entries, &steered[S, Y]{stretch: s, guide: g}) || found.worth > 0 && f.hasMassBeyond(t.Filter, p.from) {
		return none
	}
	t.exam = t.measure()
	t.unexplained = found.unexplained && !g.Complete() && t.isFarFrom(entries[len(entries)-1].y)
	return t
}

// worthFollowing judges a guide by the variance of its log weights, which resampling can tame
// if it is spread over the rows.
func worthFollowing(variance float64, rows int) bool { return variance < float64(8+rows)/2 }

// surge does the last rows with more particles, and then thins them.
func (r *rescuer[S, Y]) surge(f *Filter[S, Y], particles, rows int) (none try[S, Y]) {
	anchors := r.anchors()
	if len(anchors) == 0 {
		return none
	}
	a := anchors[0]
	if len(anchors) > 1 && r.end()-r.number(a) < int64(rows) && a.health.Rescued == r.rescuedAt(anchors[1]) {
		a = anchors[1]
	}
	t, entries := r.begin(f, a, float64(rows*particles/f.particles))
	blind := max(len(entries)-rows, 0)
	if entries == nil || !r.redo(&t, entries[:blind], nil) {
		return none
	}
	if t.enlarge(particles); !r.redo(&t, entries[blind:], nil) {
		return none
	}
	t.exam = t.measure()
	t.unexplained = t.isFarFrom(entries[len(entries)-1].y)
	if t.thin(f.particles); r.listener != nil {
		t.generations = t.appendGeneration(t.generations[:len(t.generations)-1], transition, r.listened)
	}
	t.worth, t.ess = min(t.worth, float64(f.particles)), min(t.ess, float64(f.particles))
	return t
}

// rescuedAt counts the rescues up to an anchor. Blind rows must not cross one.
func (r *rescuer[S, Y]) rescuedAt(a *anchor[S]) int64 {
	if a == nil {
		return 0
	}
	return a.health.Rescued
}

// hasMassBeyond reports whether f has found something that a guided filter has missed, as it
// can where there are several modes: a higher likelihood, or weight far from the other's.
// The two have gone their own ways since an anchor, or since the first row.
func (f *Filter[S, Y]) hasMassBeyond(guided *Filter[S, Y], since *anchor[S]) bool {
	const far, share = 8, 0.002
	gain, shared := f.logLikelihood-guided.logLikelihood, 0.0
	if since != nil {
		shared = since.families.Variance
	}
	if gain > 0.2+float64(4*math.Sqrt(max(f.squaredError()-shared, 0)+1/f.w.ess+max(guided.squaredError()-shared, 0))) {
		return true
	}
	w, x := f.w.plain(nil), make([]float64, f.w.n)
	for k, s := range guided.Summarize(nil) {
		if s.Derived || s.Discrete {
			continue
		}
		var beyond float64
		f.model.column(f.describe(), x, f.x, k)
		for i, v := range x {
			if math.Abs(deviation(v, s.Mean, s.Angle)) > float64(far*s.SD)+float64(1e-9*math.Abs(s.Mean)) {
				beyond += w[i]
			}
		}
		if beyond*kernel.ExpOf(gain) > share {
			return true
		}
	}
	return false
}
