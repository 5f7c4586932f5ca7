package smc

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/kish-smc/kish/resample"
)

// An Option changes a setting of [New].
type Option func(*settings)

type settings struct {
	seed      uint64
	threshold float64
	resampler resample.Resampler
	workers   int
	blockSize int
	proposal  bool
	lookAhead bool

	plainOnly, unbiased bool
	maxParticles        int

	// These are zero or nil for a stage that is off.
	gateZ, jitterScale float64
	kldOptions         *KLDOptions
	injectionOptions   *InjectionOptions
}

// WithSeed sets the seed of all the filter's randomness. The default is 0.
func WithSeed(seed uint64) Option { return func(s *settings) { s.seed = seed } }

// WithBootstrap makes the plain filter, which samples the whole state, and rescues nothing. So
// does any option that says how to move or resample the particles.
func WithBootstrap() Option { return func(s *settings) { s.plainOnly = true } }

// WithUnbiased makes a filter for fitting. It integrates out what it can, but does no row again,
// since acting on its own noise would bias the likelihood a little. Nor does it spend time on
// a verdict or a standard error.
func WithUnbiased() Option { return func(s *settings) { s.unbiased = true } }

// WithMaxParticles lets a rescue use up to so many particles for a few rows, where it cannot
// steer those that it has. By default it uses no more than the filter has.
func WithMaxParticles(n int) Option { return func(s *settings) { s.maxParticles = n } }

// WithThreshold makes resampling due when ESS < fraction·N. The default is 0.5; 0 is
// never and 1 is always.
func WithThreshold(fraction float64) Option {
	return func(s *settings) { s.threshold, s.plainOnly = fraction, true }
}

// WithResampler sets how to resample. The default is [resample.Systematic]. One that is
// not a [resample.Scheme] runs on a single goroutine.
func WithResampler(r resample.Resampler) Option {
	return func(s *settings) { s.resampler, s.plainOnly = r, true }
}

// WithWorkers limits the number of goroutines, which never changes a result. The default,
// 0, is GOMAXPROCS. A small filter uses fewer.
func WithWorkers(n int) Option { return func(s *settings) { s.workers = n } }

// WithBlockSize sets how many particles a worker takes at a time, which changes the random
// draws. The default, 0, is up to 1,024, to fill the L1 cache. Choose less to spread a few
// costly particles over every core.
func WithBlockSize(n int) Option { return func(s *settings) { s.blockSize = n } }

// WithProposal makes a guided filter: [Filter.Step] moves by the model's [Proposer], which
// keeps the ESS up when measurements are precise.
func WithProposal() Option { return func(s *settings) { s.proposal = true } }

// WithLookAhead makes an auxiliary filter (Pitt and Shephard 1999). [Filter.Step] first
// multiplies the weights by the model's [LookAheader], and if their ESS is then below the
// threshold, or resampling was due, it resamples from them.
func WithLookAhead() Option { return func(s *settings) { s.lookAhead = true } }

func newSettings(options []Option) (settings, error) {
	s := settings{threshold: 0.5, resampler: resample.Systematic}
	for _, option := range options {
		option(&s)
	}
	scheme, builtIn := s.resampler.(resample.Scheme)
	switch {
	case !(s.threshold >= 0 && s.threshold <= 1):
		return s, fmt.Errorf("the threshold is %v: give a fraction of the particles, from 0 (never resample) to 1 (always)", s.threshold)
	case s.resampler == nil || builtIn && !slices.Contains(resample.Schemes(), scheme):
		return s, fmt.Errorf("the resampler is %v: choose from %v", s.resampler, resample.Schemes())
	case s.workers < 0:
		return s, fmt.Errorf("the number of workers is %d: give 1 or more, or 0 for all cores", s.workers)
	case s.blockSize < 0:
		return s, fmt.Errorf("the block size is %d: give 1 or more, or 0 for the default", s.blockSize)
	}
	s.plainOnly = s.plainOnly || s.proposal || s.lookAhead || s.jitterScale != 0 || s.kldOptions != nil || s.injectionOptions != nil
	s.maxParticles = min(s.maxParticles, MaxParticles)
	if s.workers == 0 {
		s.workers = runtime.GOMAXPROCS(0)
	}
	return s, nil
}
