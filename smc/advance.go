package smc

import (
	"math"

	"github.com/kish-smc/kish/internal/num"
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

// advance is the bootstrap filter: resample if that is due, move, and weigh if asked.
func (f *Filter[S, Y]) advance(y Y, m move, weigh bool) (Report, error) {
	if f.err != nil {
		return Report{}, f.err
	}
	p := f.plan(y, m)
	p.weigh = weigh
	if m == transition && f.due {
		if err := f.resample(&f.w); err != nil {
			return Report{}, err
		}
	}
	moved, weighed := f.runPass()
	if f.err = moved.at(p.step, true); f.err != nil {
		return Report{}, f.err
	}
	f.commitMove()
	if !weigh {
		return Report{}, nil
	}
	increment := f.combine(&weighed)
	if weighed.err != nil {
		return f.report(0), weighed.at(f.step, false)
	}
	return f.commitWeights(increment)
}

// guidedStep is a step that uses the measurement to choose or move the particles. It leaves
// the old ones alone, so that after a failure it can move them blindly instead.
func (f *Filter[S, Y]) guidedStep(y Y) (Report, error) {
	m, wasDue := f.nextMove(), f.due
	p := f.plan(y, m)
	p.weigh, p.propose = true, f.proposal
	var failed failure
	var firstStage float64
	if m == transition {
		p.to = num.Resize(f.spareX, len(f.x))
		from, due := &f.w, f.due
		if f.lookAhead {
			firstStage, failed = f.weighAhead()
			from, due = &f.spareW, due || f.isDue(&f.spareW)
		}
		if !due {
			firstStage = 0
		} else if failed.err == nil {
			if err := f.resample(from); err != nil {
				return Report{}, err
			}
			p.correct = f.lookAhead
		}
	}
	if failed.err == nil {
		moved, weighed := f.runPass()
		if failed = moved; failed.err == nil {
			failed = weighed
		}
	}
	increment := f.combine(&failed)
	if failed.err != nil {
		if _, err := f.advance(y, m, false); err != nil {
			return Report{}, err
		}
		return f.report(0), failed.at(f.step, false)
	}
	f.commitMove()
	report, err := f.commitWeights(increment + firstStage)
	report.Resampled = report.Resampled || f.resampled && !wasDue
	return report, err
}

// combine finishes the spare weights, and returns their log total unless they have failed.
func (f *Filter[S, Y]) combine(failed *failure) float64 {
	if failed.err != nil {
		return 0
	}
	logTotal := f.spareW.combine()
	if math.IsInf(logTotal, -1) {
		failed.note(-1, errUnexplained)
	}
	return logTotal
}

func (f *Filter[S, Y]) commitMove() {
	p := &f.pass
	if p.move == still {
		return
	}
	if p.inSpare() {
		f.x, f.spareX = p.to, f.x
	}
	if p.gather {
		f.w.setEqual(p.partition)
	}
	f.started, f.due, f.resampled, f.step, f.reference.set = true, false, p.gather, p.step, false
}

// commitWeights adopts the spare weights, whose total is on the scale of the current ones.
func (f *Filter[S, Y]) commitWeights(logTotal float64) (Report, error) {
	increment := logTotal - f.w.logTotal
	f.w, f.spareW = f.spareW, f.w
	f.logLikelihood += increment
	if f.injection != nil {
		f.averages.add(increment, f.injection)
	}
	if f.model.absorber != nil {
		if f.err = f.absorb().at(f.step, true); f.err != nil {
			return Report{}, f.err
		}
	}
	return f.report(increment), nil
}

// report ends an update, whether or not it succeeded.
func (f *Filter[S, Y]) report(increment float64) Report {
	f.updates++
	injected := f.injectedFraction()
	f.due = f.isDue(&f.w) || injected > 0
	return Report{Step: f.step, ESS: f.w.ess, Resampled: f.due, LogLikelihood: increment, Injected: injected}
}

func (f *Filter[S, Y]) isDue(w *weights) bool {
	return f.threshold == 1 || w.ess < f.threshold*float64(w.n)
}
