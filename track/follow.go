package track

import (
	"cmp"
	"fmt"
	"math"

	"github.com/kish-smc/kish/smc"
)

// Options are the settings of [Smooth] and [NewFollower]. The zero value gives the defaults.
type Options struct {
	Particles int // default 128
	Seed      uint64
}

// A Follower filters one vehicle's fixes as they come.
type Follower struct {
	// Model may be changed between fixes, as more is learnt.
	Model Model

	filter  *smc.Filter[particle, *row]
	row     row
	last    Estimate
	started bool
	weights []float64
}

// NewFollower returns a filter that has seen no fix.
func NewFollower(m Model, o Options) (*Follower, error) {
	if _, err := m.With(nil); err != nil {
		return nil, err
	}
	filter, err := smc.New(switches{}, cmp.Or(o.Particles, 128), smc.WithSeed(o.Seed), smc.WithWorkers(1),
		smc.WithProposal(), smc.WithLookAhead(), smc.WithUnbiased())
	return &Follower{Model: m, filter: filter}, err
}

func (f *Follower) step(fix Fix) (ess float64, err error) {
	var dt float64
	if f.started {
		dt = fix.Time - f.row.Time
	}
	if !(dt >= 0 && dt < 1e15) || math.Abs(fix.X) > 1e12 || math.Abs(fix.Y) > 1e12 {
		return 0, fmt.Errorf("the fix at time %v is out of order or out of range; sort the fixes, and give metres and seconds", fix.Time)
	}
	f.row, f.started = f.Model.row(fix, dt, !f.started), true
	report, err := f.filter.Step(&f.row)
	if err != nil {
		return 0, fmt.Errorf("at time %v: %w", fix.Time, err)
	}
	f.weights = f.filter.Weights(f.weights)
	return report.ESS / float64(f.filter.Len()), nil
}

// Next returns the estimate at a fix, given it and the earlier ones. One that is logged twice counts once.
func (f *Follower) Next(fix Fix) (Estimate, error) {
	if f.started && fix == f.row.Fix {
		return f.last, nil
	}
	ess, err := f.step(fix)
	if err != nil {
		return Estimate{}, err
	}
	var sum verdict
	for i, p := range f.filter.Particles() {
		sum.add(f.weights[i], &p.belief, &p)
	}
	f.last = sum.estimate(fix, ess)
	return f.last, nil
}

// LogLikelihood returns that of the fixes so far. Its exponential is unbiased.
func (f *Follower) LogLikelihood() float64 { return f.filter.LogLikelihood() }
