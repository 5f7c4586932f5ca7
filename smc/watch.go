package smc

import (
	"errors"
	"math"

	"github.com/kish-smc/kish/smc/internal/state"
)

// take carries out an order that weighs, unless the gate turns its measurement away, and then
// sees how well that has left the particles.
func (f *Filter[S, Y]) take(o order[Y]) (report Report, err error) {
	f.noticeChanges()
	before := f.logLikelihood
	if f.gate != nil && f.gate.refuses(f, o) {
		report, err = f.gate.pass(f, o)
		o.weigh = false
	} else {
		report, err = f.advance(o)
	}
	if !f.watches() || f.err != nil {
		return report, err
	} else if f.rescuer == nil && Cause(f.health.Cause) != Sound {
		report.Reliable = false
		return report, err
	}
	var found exam // with no weight left, the particles are worth nothing
	if o.weigh = o.weigh && (err == nil || errors.Is(err, ErrZeroWeights)); o.weigh && err == nil {
		found = f.examine(o.y, report)
	}
	if r := f.rescuer; r != nil {
		rescued := false
		if r.add(f, o); o.weigh && f.nextSize == f.particles && (found.worth < f.needs(rescueBelow) || found.unexplained) {
			found, rescued = r.rescue(f, found)
		}
		if rescued {
			f.updates--
			f.health.Rescued++
			report, err = f.report(f.logLikelihood-before), nil
			report.Rescued, report.ESS = true, min(report.ESS, found.ess)
		} else if o.weigh && err != nil {
			r.dropMeasurement(&f.model)
		}
		if err == nil && o.weigh && found.worth < min(f.needs(rescueBelow), found.ess/2) {
			r.spreadConstants(f)
		}
		r.keepUp(f, rescued)
	}
	if err == nil && o.weigh {
		f.judge(found)
	}
	report.Reliable = Cause(f.health.Cause) == Sound
	return report, err
}

// move carries out an order that does not weigh.
func (f *Filter[S, Y]) move(y Y, m move) error {
	f.noticeChanges()
	o := order[Y]{y: y, move: m}
	_, err := f.advance(o)
	if err == nil && f.rescuer != nil && f.watches() {
		f.rescuer.add(f, o)
		f.rescuer.keepUp(f, false)
	}
	return err
}

// needs returns the worth below which the filter acts, for a fraction of its particles. Past
// 10,000 it grows as their square root: a guide has thinner tails than blind moves, so it is no
// gain to a filter that is precise already.
func (f *Filter[S, Y]) needs(fraction float64) float64 {
	n := float64(f.particles)
	return max(fraction*min(n, 100*math.Sqrt(n)), min(2*leastWorth, n/4))
}

// Rescued returns how many rows the filter has had to do again.
func (f *Filter[S, Y]) Rescued() int { return int(f.health.Rescued) }

// lend notes that the caller has the particles, and may change them.
func (f *Filter[S, Y]) lend() {
	if r := f.rescuer; r != nil && !r.lent {
		r.lent, r.lentSum = true, state.Checksum(f.x)
	}
}

// noticeChanges keeps a rescue from undoing what the caller has done to the particles.
func (f *Filter[S, Y]) noticeChanges() {
	if r := f.rescuer; r != nil && r.lent {
		if r.lent = false; r.lentSum != state.Checksum(f.x) {
			r.restart(f)
		}
	}
}
