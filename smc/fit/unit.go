package fit

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/kish-smc/kish/smc/random"
)

// Unit is one independent part of a fit: a chain, an SMC² run, an IF2 start or a point of
// a profile. It belongs to one goroutine at a time.
type Unit struct {
	selection // the plan's, but a profile holds one more
	plan      *Plan
	state     unitState
	algorithm algorithm
	workers   int
	stream    *random.Stream
}

// unitState is all that a unit knows, and what Save stores.
type unitState struct {
	Number  int  // among the chains, or among the profile's points
	Profile bool // which of those
	Tally   tally
	Draws   [][]float64

	PMMH  pmmhState // also SMC²'s pilot chain
	Gibbs gibbsState
	SMC2  smc2State
	IF2   searchState
}

// algorithm is a method at work on a unit's state.
type algorithm interface {
	// advance does a short piece of work. If ctx ends it must leave the state as it was,
	// or such that doing the piece again gives the same bits.
	advance(ctx context.Context) error
	progress() (done, total int)
	// pack encodes, into a copy of the state, what depends on the model's types.
	pack(*unitState) error
	// unpack checks a state that has been loaded, and undoes pack.
	unpack() error
}

// NewUnit returns a unit that has not started. It panics unless 0 ≤ index < Len().
func (p *Plan) NewUnit(index int) *Unit {
	if index < 0 || index >= p.Len() {
		panic(fmt.Sprintf("fit: no unit %d in a plan of %d", index, p.Len()))
	}
	u := &Unit{selection: p.selection, plan: p, workers: 1, state: unitState{Number: index}}
	if index >= p.options.Chains {
		u.state.Number, u.state.Profile = index-p.options.Chains, true
		u.selection = p.holding(p.options.Profile, p.options.ProfileValues[u.state.Number])
	}
	u.algorithm = p.method.newAlgorithm(u)
	return u
}

// Index returns the unit's place in its plan, from 0.
func (u *Unit) Index() int {
	if u.state.Profile {
		return u.plan.options.Chains + u.state.Number
	}
	return u.state.Number
}

// Name returns a label such as "chain 1", "run 1", "start 1" or "profile rho=0.9".
func (u *Unit) Name() string {
	o := u.plan.options
	if u.state.Profile {
		return fmt.Sprintf("profile %s=%.6g", o.Profile, o.ProfileValues[u.state.Number])
	}
	return fmt.Sprint(u.plan.method.Unit, " ", u.state.Number+1)
}

// Progress counts the unit's work: a chain's iterations with its warm-up, IF2's passes and
// final filters, or SMC²'s pilot iterations and rows.
func (u *Unit) Progress() (done, total int) {
	done, total = u.algorithm.progress()
	return min(done, total), total
}

// Done reports whether the unit has done all that its plan asks.
func (u *Unit) Done() bool {
	done, total := u.Progress()
	return done == total
}

// Run takes the unit to its end on a number of cores; 0 means the plan's. If ctx ends
// first, the unit can be saved or run again, and finishes with the same bits.
func (u *Unit) Run(ctx context.Context, workers int) error {
	return u.runFor(ctx, cmp.Or(max(workers, 0), u.plan.options.Workers), 0)
}

// runFor advances until the unit is done or, if limit is not 0, that much time has passed.
func (u *Unit) runFor(ctx context.Context, workers int, limit time.Duration) error {
	u.workers = workers
	for begin := time.Now(); !u.Done() && (limit == 0 || time.Since(begin) < limit); {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := u.algorithm.advance(ctx); err != nil {
			return err
		}
		if u.plan.options.Progress != nil {
			u.plan.options.Progress(u)
		}
	}
	return nil
}

// purpose keeps apart the random numbers of a unit's activities.
type purpose uint64

const (
	forStarting purpose = iota + 0x666974 // "fit", apart from the filter's own purposes
	forTuning
	forRefreshing
	forIterating
	forResampling
	forMoving
	forEvaluating
)

// seed returns the seed of one occasion of one activity. Since no stream outlives its
// occasion, a unit need not save any.
func (u *Unit) seed(p purpose, occasion int) uint64 {
	kind := uint64(0)
	if u.state.Profile {
		kind = 1
	}
	return random.Derive(u.plan.options.Seed, uint64(p), kind, uint64(u.state.Number), uint64(occasion))
}

// rand returns the stream for that seed. It is valid until the next call.
func (u *Unit) rand(p purpose, occasion int) *random.Stream {
	if u.stream == nil {
		u.stream = random.New(0)
	}
	u.stream.Seed(u.seed(p, occasion))
	return u.stream
}
