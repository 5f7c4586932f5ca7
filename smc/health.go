package smc

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/weighted"
)

// A Verdict says whether a run's estimates and their stated errors can be believed.
type Verdict struct {
	Cause Cause
	Step  int // the first row at which they cannot
	// Component is the one that has lost its variety, for [Impoverished].
	Component string
}

// A Cause is why a run cannot be believed.
type Cause int

// The causes.
const (
	Sound        Cause = iota // it can be
	Collapse                  // a measurement left a handful of particles
	Impoverished              // the weights look healthy, but a constant or slow component comes from a handful of ancestors
	Unexplained               // the weights look healthy because no particle is anywhere near the measurement
)

// Verdict returns the first thing that has gone wrong and could not be put right.
func (f *Filter[S, Y]) Verdict() Verdict {
	v := Verdict{Cause: Cause(f.health.Cause), Step: int(f.health.From)}
	if components := f.describe().Components(); v.Cause == Impoverished && uint64(f.health.Component) < uint64(len(components)) {
		v.Component = components[f.health.Component].Name
	}
	return v
}

// health is what a filter remembers of its checks.
type health struct {
	Cause, From, Component int64
	Rescued                int64
	Spent                  float64 // Σ(N/ESS − 1) over the resamplings since variety was last measured
	Allowed                float64 // how much may be spent before it is measured again
	Typical, Rows          float64 // a running mean of the rows' log-likelihoods, and how many it has had
}

func (f *Filter[S, Y]) watches() bool { return !f.unbiased && f.model.exact == nil }

// An exam is how well the particles describe the state.
type exam struct {
	// worth is the number of independent draws that would give the worst component's mean as
	// precisely, or the ESS if that is less. It cannot fall far below the number of batches, so
	// rough is the same from only eight.
	worth, rough float64
	ess          float64
	component    int
	unexplained  bool
}

// A run is unreliable below this worth, at which one row in a hundred is 0.7 sd off.
const leastWorth = 14

// examine measures the particles' variety when enough has been spent to have changed it.
func (f *Filter[S, Y]) examine(y Y, report Report) exam {
	h, n := &f.health, float64(f.w.n)
	e := exam{worth: f.w.ess, rough: f.w.ess, ess: f.w.ess}
	if f.due {
		h.Spent += n/f.w.ess - 1
	}
	// Weight can also drift into one large family, which leaves the ESS as it was.
	routine := f.rescuer != nil && (f.updates%32 == 0 || f.updates%4 == 0 && (h.Allowed < 3 || f.rescuer.Deep))
	if routine || f.pass.renewed || f.due && (h.Spent >= h.Allowed || f.rescuer != nil && f.w.ess < n/8) {
		e = f.measure()
		if h.Allowed = min(e.worth/(4*leastWorth), 100); f.rescuer != nil {
			h.Allowed, f.rescuer.Proven = min(max(e.worth/f.needs(rescueBelow), 2), 12), f.rescuer.Proven+h.Spent
		}
		if f.rescuer != nil && f.rescuer.hasStart() { // a constant can lose half its variety at each resampling
			h.Allowed = min(h.Allowed, 3)
		}
		h.Spent = 0
	}
	const suspicious = 10 // below the typical log-likelihood
	if increment := report.LogLikelihood; math.Abs(increment) > 1e-10 {
		e.unexplained = (h.Rows == 0 || increment < h.Typical-suspicious) && f.isFarFrom(y)
		h.Rows++
		h.Typical += max(increment-h.Typical, -suspicious*h.Rows) / min(h.Rows, 20)
	}
	return e
}

// judge records the first exam that fails.
func (f *Filter[S, Y]) judge(e exam) {
	h := &f.health
	switch {
	case Cause(h.Cause) != Sound:
		return
	case e.ess < leastWorth:
		h.Cause = int64(Collapse)
	case e.unexplained:
		h.Cause = int64(Unexplained)
	case e.rough < leastWorth:
		h.Cause, h.Component = int64(Impoverished), int64(e.component)
	default:
		return
	}
	h.From = int64(f.step)
}

const batches, roughBatches = 64, 8

// measure finds each mean's error by batch means: relatives lie side by side, so runs of
// particles differ by as much as separate filters would.
func (f *Filter[S, Y]) measure() exam {
	f.prepareSummaries()
	components := f.describe().Components()
	f.exams = num.Resize(f.exams, len(components))
	f.runOn(f.hire(f.w.blocks()), len(components), f.jobs.measure)
	e := exam{worth: f.w.ess, rough: f.w.ess, ess: f.w.ess}
	for k, own := range f.exams {
		if own.rough < e.rough {
			e.rough, e.component = own.rough, k
		}
		if own.worth < 2*batches || own.rough < batches/2 {
			own.worth = min(own.worth, own.rough)
		}
		e.worth = min(e.worth, own.worth)
	}
	return e
}

func (f *Filter[S, Y]) measureComponent(wk *worker, k, _ int) {
	c, w, e := f.describer.Components()[k], f.spareW.logw, &f.exams[k]
	if *e = (exam{worth: math.Inf(1), rough: math.Inf(1)}); c.Derived || len(w) < 2*batches {
		return
	}
	wk.column = num.Resize(wk.column, len(w))
	x := wk.column
	f.model.column(f.describer, x, f.x, k)
	mean := x[0]
	if c.Angle {
		mean, _ = weighted.CircularMean(x, w)
		for i, v := range x {
			x[i] = mean + num.Wrap(v-mean)
		}
	}
	shift, _ := kernel.Moments(x, w, mean)
	var variance, fine, coarse, run float64
	for b := range batches {
		first, end := b*len(w)/batches, (b+1)*len(w)/batches
		sum, squares := kernel.Moments(x[first:end], w[first:end], mean+shift)
		variance, fine, run = variance+squares, fine+float64(sum*sum), run+sum
		if (b+1)%(batches/roughBatches) == 0 {
			coarse, run = coarse+float64(run*run), 0
		}
	}
	if own := f.ownVariances(k); own != nil {
		inner, _ := kernel.Moments(own, w, 0)
		variance += inner
	}
	if variance > 1e-24*mean*mean { // or else it is all rounding
		e.worth, e.rough = variance/fine*(batches-1)/batches, variance/coarse*(roughBatches-1)/roughBatches
	}
	if e.rough < 2*batches && !c.Discrete && f.model.marginal == nil {
		e.rough = min(e.rough, distinct(x, w))
	}
}

// distinct is Kish's ESS with neighbours of one value counted as one heavier particle. Batch
// means miss a value that most particles share, since it is then also the mean.
func distinct(x, w []float64) float64 {
	var squares, run float64
	for i, v := range x {
		if run += w[i]; i+1 == len(x) || x[i+1] != v {
			squares, run = squares+float64(run*run), 0
		}
	}
	return 1 / squares
}

// isFarFrom reports whether the particles find a measurement far less likely than they do the
// ones that they would give themselves. A path too rare to have been drawn could then outweigh
// them all.
func (f *Filter[S, Y]) isFarFrom(y Y) bool {
	const tries, far = 9, 25
	m := &f.model
	if m.marginal != nil || !m.canObserve() {
		return false
	}
	p := &f.predictive
	b := f.checkingBlock(f.step)
	p.picks, p.x = f.sample(p.picks, tries, b.stream.Uint64()), num.Resize(p.x, tries*m.width)
	m.gather(p.x, f.x, p.picks)
	var gaps [tries]float64
	for i := range gaps {
		b.Reset(f.step)
		x, drawn, both := p.x[i*m.width:][:m.width:m.width], b.Scratch(len(m.measured)), b.Scratch(2)
		m.observer.Observe(b, y, x, drawn)
		for k := range drawn {
			if math.IsNaN(m.observer.Measurement(y, k)) {
				drawn[k] = math.NaN()
			}
		}
		m.LogLikelihood(b, m.observer.WithMeasurement(y, drawn), x, both[:1:1])
		if m.LogLikelihood(b, y, x, both[1:]); b.err == nil {
			gaps[i] = both[0] - both[1]
		}
	}
	slices.Sort(gaps[:])
	return gaps[tries/2] > far+2*float64(len(m.measured))
}
