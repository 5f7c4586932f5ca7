package smc

import (
	"cmp"
	"math"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc/random"
)

// A move is how a pass gets its particles to the row.
type move uint8

const (
	still move = iota
	initial
	transition
)

func (f *Filter[S, Y]) nextMove() move {
	if f.started {
		return transition
	}
	return initial
}

// An order is what one step is to do.
type order[Y any] struct {
	y      Y
	move   move
	weigh  bool
	guided bool // the measurement may choose and move the particles
}

// An outcome is what a try came to. Its weights are in the spare buffer.
type outcome struct {
	moved, weighed failure
	logTotal       float64 // of those weights, on the scale of the current ones
}

// advance is the one step of every filter: plan it, try it, and commit to it.
func (f *Filter[S, Y]) advance(o order[Y]) (Report, error) {
	if f.err != nil {
		return Report{}, f.err
	}
	wasDue := f.due
	result := f.try(f.plan(o))
	if o.guided && (result.moved.err != nil || result.weighed.err != nil) {
		// The old particles are as they were, and can move blindly instead.
		if _, err := f.advance(order[Y]{y: o.y, move: o.move}); err != nil {
			return Report{}, err
		}
		return f.report(0), cmp.Or(result.moved.at(f.step, false), result.weighed.at(f.step, false))
	}
	report, err := f.commit(result)
	report.Resampled = report.Resampled || o.guided && f.resampled && !wasDue
	return report, err
}

// plan sets up the pass, and draws its ancestors if resampling is due. Only a guided pass
// may be tried again, so any other moves in place.
func (f *Filter[S, Y]) plan(o order[Y]) (result outcome) {
	p := &f.pass
	*p = pass[S, Y]{order: o, partition: f.w.partition, step: f.step, from: f.x, to: f.x, propose: o.guided && f.model.proposer != nil}
	if o.move == transition {
		p.step++
	}
	p.moveKey = random.Derive(f.seed, forMoving, uint64(p.step))
	p.weighKey = random.Derive(f.seed, forWeighing, uint64(f.updates))
	if o.move != transition {
		return result
	}
	if o.guided {
		p.to = num.Resize(f.spareX, len(f.x))
	}
	parents, due := &f.w, f.due
	if o.guided && f.lookAhead {
		ahead := f.weighAhead()
		if ahead.weighed.err != nil {
			return ahead
		}
		if parents, due = &f.spareW, due || f.isDue(&f.spareW); due {
			p.correct, result.logTotal = true, ahead.logTotal-f.w.logTotal
		}
	}
	if due {
		result.moved.note(-1, f.resample(parents))
	}
	return result
}

// try runs the planned pass, unless planning has failed.
func (f *Filter[S, Y]) try(planned outcome) outcome {
	if planned.moved.err != nil || planned.weighed.err != nil {
		return planned
	}
	if !f.pass.weigh {
		moved, _ := f.run(f.pass.partition, f.jobs.pass)
		return outcome{moved: moved}
	}
	result := f.reweigh(f.pass.partition, f.jobs.pass)
	result.logTotal += planned.logTotal
	return result
}

// reweigh runs a job that fills the spare weights, and finishes them.
func (f *Filter[S, Y]) reweigh(p partition, do job[S, Y]) (result outcome) {
	f.spareW.resize(p)
	f.keeper.pass(&f.w, &f.spareW)
	if result.moved, result.weighed = f.run(p, do); result.moved.err == nil && result.weighed.err == nil {
		if result.logTotal = f.spareW.combine(); math.IsInf(result.logTotal, -1) {
			result.weighed.note(-1, errUnexplained)
		}
	}
	return result
}

// commit adopts the moved particles and then the new weights, as far as they have succeeded.
func (f *Filter[S, Y]) commit(result outcome) (Report, error) {
	p := &f.pass
	if f.err = result.moved.at(p.step, true); f.err != nil {
		return Report{}, f.err
	}
	if p.inSpare() {
		f.x, f.spareX = p.to, f.x
	}
	if p.gather {
		f.w.setEqual(p.partition)
		p.renewed = f.watches() && f.families.descend(f.ancestors, f.chance()/float64(p.n))
	}
	if p.move != still {
		f.started, f.due, f.resampled, f.step, f.reference.set = true, false, p.gather, p.step, false
	}
	if !p.weigh {
		return Report{}, nil
	} else if result.weighed.err != nil {
		return f.report(0), result.weighed.at(f.step, false)
	}
	increment := result.logTotal - f.w.logTotal
	f.w, f.spareW = f.spareW, f.w
	f.logLikelihood += increment
	f.injection.add(increment)
	if f.model.absorber != nil {
		absorbed, _ := f.run(f.w.partition, f.jobs.absorb)
		if f.err = absorbed.at(f.step, true); f.err != nil {
			return Report{}, f.err
		}
	}
	return f.report(increment), nil
}

// report ends an update, whether or not it succeeded.
func (f *Filter[S, Y]) report(increment float64) Report {
	f.updates++
	f.keeper.wanted = false
	injected := f.injection.fraction()
	f.due = f.isDue(&f.w) || injected > 0
	return Report{
		Step: f.step, ESS: f.ESS(), Resampled: f.due, Collapsed: Collapsed(f.ESS(), f.Len()), Reliable: true,
		LogLikelihood: increment, Injected: injected,
	}
}

func (f *Filter[S, Y]) isDue(w *weights) bool {
	return f.threshold == 1 || w.ess < f.threshold*float64(w.n)
}

// Collapsed reports whether an ESS leaves too few particles to describe the state: under 1%
// of them, but no more than 1,000 and, from 20 particles up, no fewer than 2.
func Collapsed(ess float64, particles int) bool {
	n := float64(particles)
	return ess < min(max(n/100, min(2, n/10)), 1000)
}
