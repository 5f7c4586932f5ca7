package smc

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/kish-smc/kish/internal/num"
)

// MaxParticles is the most particles that a filter can have. Each takes two copies of its state
// and 20 bytes, or 28 if the weights are read between rows.
const MaxParticles = 1 << 30

// maxStateBytes limits one copy of all the states.
const maxStateBytes = 1 << 40

// A Filter tracks the state of a [Model] through rows of data. It belongs to one goroutine,
// and [Filter.Snapshot] makes a copy for others. It needs no closing.
//
// By default it integrates out what a [Marginalizer] can, and does the latest rows again when
// they leave its particles worth too little. For that it keeps those rows: it does not go back
// over one whose memory has been reused. Only such a rescue allocates much.
//
// The first call of Step, Predict or Update draws the initial particles. Resampling that
// has fallen due is carried out by the next move, so estimates always see the weights.
type Filter[S, Y any] struct {
	settings
	model     binding[S, Y]
	particles int // at the start
	progress

	x, spareX []S
	w, spareW weights
	keeper    keeper
	ancestors []int32 // of the last move that resampled

	reference reference[S]
	engine[S, Y]
	estimates[S]
	stages[S, Y]
	predictive predictive[S]
	twisted    *twisted[S, Y] // the memory of Follow
}

// progress is a filter's state, besides its particles, weights and ancestors.
type progress struct {
	started       bool
	due           bool // the next move resamples
	resampled     bool // the last move did
	step          int  // moves so far
	updates       int
	nextSize      int // the number of particles after the next resampling
	logLikelihood float64
	err           error // of a failed move
	families      families
	health        health
}

// A Report describes one update.
type Report struct {
	Step          int     // the row, from 0
	ESS           float64 // of the new weights, before any resampling
	Resampled     bool    // this row triggered resampling
	Collapsed     bool    // see [Collapsed]
	LogLikelihood float64 // of this row, given the earlier ones

	Rescued  bool // the latest rows were done again, since they had left the particles worth too little
	Reliable bool // nothing so far is in doubt: see [Filter.Verdict]

	Gated    bool    // [WithGate] treated the measurement as missing
	Lost     bool    // it did so with the two measurements before as well
	Injected float64 // the fraction of particles that [WithInjection] will replace at the next move
}

// New returns a filter with the given number of particles. It refuses a model that fails
// its own [Validator], or lacks an ability that the options or its state need.
func New[S, Y any](model Model[S, Y], particles int, options ...Option) (*Filter[S, Y], error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	f := &Filter[S, Y]{settings: s, particles: particles, stages: newStages[S, Y](s)}
	f.jobs = newJobs[S, Y]()
	if err := f.Reset(model, s.seed); err != nil {
		return nil, err
	}
	return f, nil
}

// Reset starts again with a model and a seed, as a new filter with the same options would,
// but reusing the memory. After an error the filter is unchanged.
func (f *Filter[S, Y]) Reset(model Model[S, Y], seed uint64) error {
	bound, err := f.bind(model)
	if err != nil {
		return err
	}
	if err := checkSize[S](f.particles, bound.wholeWidth); err != nil {
		return err
	}
	f.restart(bound, seed)
	return nil
}

func (f *Filter[S, Y]) restart(bound binding[S, Y], seed uint64) {
	n := f.particles
	if bound.exact != nil {
		n = 1
	}
	f.model, f.seed, f.progress, f.reference.set, f.describer = bound, seed, progress{nextSize: n}, false, nil
	f.families.cut(n)
	f.recall(stageMemory{})
	f.w.setEqual(f.partition(n))
	f.spareW.resize(f.w.partition)
	f.x, f.spareX, f.ancestors = num.Resize(f.x, n*bound.width), num.Resize(f.spareX, n*bound.width), num.Resize(f.ancestors, n)
	if f.rescuer != nil {
		f.rescuer.restart(f)
	}
}

func checkSize[S any](particles, width int) error {
	var state S
	if particles < 1 || particles > MaxParticles {
		return fmt.Errorf("the number of particles is %d: give from 1 to %d", particles, MaxParticles)
	}
	if bytes := float64(particles) * float64(width) * float64(unsafe.Sizeof(state)); bytes > maxStateBytes {
		return fmt.Errorf("the states of %d particles take %.3g bytes, over the limit of 1 TiB: use fewer", particles, bytes)
	}
	return nil
}

// Step takes one row: the first is an Update alone, and later ones a Predict and then an
// Update. Only Step uses a proposal or a look-ahead. An error is a [*StepError].
func (f *Filter[S, Y]) Step(y Y) (Report, error) {
	return f.take(order[Y]{y, f.nextMove(), true, (f.model.proposer != nil || f.lookAhead) && !f.reference.set})
}

// Predict moves the particles to the row y, without using its measurement. If it is the
// first call, it draws them and then moves them.
func (f *Filter[S, Y]) Predict(y Y) error {
	if !f.started {
		if err := f.move(y, initial); err != nil {
			return err
		}
	}
	return f.move(y, transition)
}

// Update weighs the particles by the measurement of y, without moving them. If that fails,
// the filter and the report are as if the measurement had been missing.
func (f *Filter[S, Y]) Update(y Y) (Report, error) {
	m := still
	if !f.started {
		m = initial
	}
	return f.take(order[Y]{y: y, move: m, weigh: true})
}

// Run takes a Step for each row. After an error, or when ctx ends, it returns the reports
// of the rows before.
func (f *Filter[S, Y]) Run(ctx context.Context, data []Y) ([]Report, error) {
	reports := make([]Report, 0, len(data))
	if g := f.gate; g != nil {
		defer f.OnGate(g.next)
		f.OnGate(func() (Y, bool) { return data[min(len(reports)+1, len(data)-1)], len(reports)+1 < len(data) })
	}
	for _, y := range data {
		if err := ctx.Err(); err != nil {
			return reports, err
		}
		report, err := f.Step(y)
		if err != nil {
			return reports, err
		}
		reports = append(reports, report)
	}
	return reports, nil
}

// SetContext lets the end of ctx cut short a move that takes long, in a model that asks
// [Block.Interrupted], as text models do. It holds until the next Reset. A filter whose context
// has ended during a call is spoilt, whatever the call returned.
func (f *Filter[S, Y]) SetContext(ctx context.Context) { f.model.ctx = ctx }

// SetWorkers is [WithWorkers] for the calls from now on, for filters that share the cores.
// It takes any number below 1 as 1.
func (f *Filter[S, Y]) SetWorkers(n int) { f.workers = max(n, 1) }

// LogLikelihood returns the log-likelihood of all measurements so far. It is low by about half
// its variance. Its exponential is unbiased for a plain filter, and under [WithUnbiased].
func (f *Filter[S, Y]) LogLikelihood() float64 { return f.logLikelihood }

// ESS returns Kish's effective sample size of the weights, from 1 to [Filter.Len].
func (f *Filter[S, Y]) ESS() float64 { return f.w.ess * float64(f.copies()) }

// Len returns the number of particles.
func (f *Filter[S, Y]) Len() int { return f.w.n * f.copies() }

// copies is how many particles each of the filter's own stands for.
func (f *Filter[S, Y]) copies() int {
	if f.model.exact != nil {
		return f.particles
	}
	return 1
}

// Model returns the model in use.
func (f *Filter[S, Y]) Model() Model[S, Y] { return f.model.whole }

// ResamplingDue reports whether the next move will resample.
func (f *Filter[S, Y]) ResamplingDue() bool { return f.due }
