// Package smctest finds the mistakes in a model that a filter would not report.
//
// A model with a wrong density or a shared buffer still runs, and gives wrong answers
// with a healthy ESS. Call [Check] from a test, and run that with -race too.
package smctest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kish-smc/kish/smc"
)

// Options are the settings of [Check].
type Options struct {
	Seed uint64
	// Draws is the size of each sample: 10,000 by default, and at least 1,000. More find
	// smaller faults.
	Draws int
	// Unnormalized skips the check that each density integrates to 1. Set it if the model
	// leaves out constants, or if its components are not the variables of its densities,
	// as when one is a function of the others or a random field is hidden.
	Unnormalized bool
}

// Check tests a model on a few rows of data, real or simulated, and returns an error that
// lists each kind of fault that it finds:
//
//   - a state or a log-likelihood that is NaN, a result left unset, a failure or a panic;
//   - shared state: results that the seed does not fix, that change when calls overlap, or
//     particles that share memory; a LogLikelihood that changes the particles;
//   - a distribution that depends on the size of the block;
//   - a sampler that disagrees with its density: Init and Transition with [smc.Densities],
//     Observe with LogLikelihood, and a proposal with its weights.
//
// Checks that need an ability that the model lacks are skipped. The statistical ones find
// gross faults, such as a variance used as a standard deviation, and raise an alarm only
// at over five standard errors.
func Check[S, Y any](model smc.Model[S, Y], data []Y, o Options) (err error) {
	o.Draws = cmp.Or(o.Draws, 10_000)
	if o.Draws < 1000 || len(data) < 2 {
		return errors.New("smctest: Check needs at least 2 rows of data, and 1,000 draws")
	}
	defer recoverInto(&err)
	f, err := smc.New(model, cloudSize, smc.WithSeed(o.Seed), smc.WithWorkers(1), smc.WithBootstrap())
	if err != nil {
		return err
	}
	s := newSubject(model, o)
	var faults []error
	pending := s.checks()
	for step, y := range data {
		if isSampled(step, len(data)) {
			s.moveTo(f, step, y)
			// A fault of one kind is reported once.
			pending = slices.DeleteFunc(pending, func(check func() error) bool {
				fault := guarded(check)
				if fault != nil {
					faults = append(faults, fmt.Errorf("step %d: %w", step, fault))
				}
				return fault != nil
			})
		}
		if _, err := f.Step(y); err != nil {
			return errors.Join(append(faults, err)...)
		}
		if err := s.noNaN(f.Particles()); err != nil {
			return errors.Join(append(faults, fmt.Errorf("step %d: %w", step, err))...)
		}
	}
	return errors.Join(faults...)
}

// isSampled picks the rows that get the costly checks.
func isSampled(step, rows int) bool { return step < 2 || step == rows/2 || step == rows-1 }

func (s *subject[S, Y]) checks() []func() error {
	return []func() error{
		s.checkLikelihood, s.checkOwnMemory, s.checkRepeatable,
		s.checkMoveBlocks, s.checkLikelihoodBlocks,
		s.checkInitDensity, s.checkTransitionDensity, s.checkObservationDensity, s.checkProposal,
	}
}

func guarded(check func() error) (err error) {
	defer recoverInto(&err)
	return check()
}

// A failure carries the error of [smc.Block.Fail] out of a check.
type failure struct{ error }

func recoverInto(err *error) {
	switch value := recover().(type) {
	case nil:
	case failure:
		*err = value.error
	default:
		*err = fmt.Errorf("the model panicked: %v", value)
	}
}
