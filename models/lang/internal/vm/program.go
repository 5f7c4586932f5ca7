// Package vm compiles a task's graph to a short program of vector operations, and runs it
// on a block of particles. What all particles share is computed as one number.
package vm

import (
	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

// A Program is a compiled task. It never changes, so many goroutines may run it.
type Program struct {
	code    []instruction
	fixed   int           // the code up to here depends on the parameters alone
	guards  []instruction // what Validate checks after that much
	scalars []float64     // as they start, with the constants in place
	vectors int
	width   int
	sums    bool // Env.Out gets a sum of terms
	// If the whole task is a linear Gaussian move, this does it in one pass. It declines bad
	// arguments and point masses, which it leaves to the code above.
	shortcut *Program
}

// A ref is scalar register r if r ≥ 0, and otherwise vector register ^r.
type ref int32

// Scalar registers 0 and 1 hold 0 and 1, so an unused argument is 0. Vector register 0 is
// Env.State itself, and only a model of width 1 uses it.
const (
	zero ref = 0
	one  ref = 1
	home ref = ^0
)

func (r ref) isVector() bool { return r < 0 }

type opcode uint8

const (
	load             opcode = iota // dst = the parameter, state, datum or clock of that kind and index
	move                           // dst = args[0]
	apply                          // dst = fn(args)
	step                           // dst = cheap(args)
	steps                          // a run of those, once registers are shared out
	split                          // args = the components from index on, two or four of them
	join                           // the reverse
	mix                            // moves the state by the matrices in the scalars from args[0] on
	affine                         // dst = args[1]·args[0] + args[2]
	combine                        // dst = args[2]·args[0] + args[3]·args[1] + args[4]
	draw                           // dst ~ family(args)
	autoregress                    // dst ~ normal(args[1]·args[0] + args[2], args[3])
	weigh                          // adds the log density of args[3] under family(args)
	weighState                     // the same, for a normal about a state, with a shared sd and value
	weighLogVariance               // the same, with the scale multiplied by exp(args[4]/2)
	density                        // dst = the log density of args[3] under family(args)
	interpolate                    // dst = covariate index at the time args[0]
	addTerm                        // adds args[0]
	checkFinite                    // of args[0]
	storeState                     // component index = args[0]
	storeColumn                    // column index of Env.Out = args[0]
	loopBegin                      // dst = args[0] − 1, or skips index instructions if there are no passes
	loopEnd                        // dst −= 1, and goes back index instructions if passes remain
	guardArgument                  // args[index] must suit family
	guardArguments                 // args must suit family
	guardRepeats                   // args[0] and args[1] must be a good count and total
	guardStart                     // args[0] must not be negative
)

type instruction struct {
	code   opcode
	kind   ir.Kind
	dst    ref
	args   [5]ref
	index  int
	fn     *op.Func
	family *dist.Family
	site   *ir.Site
	cheap  kernel.Opcode
	run    []kernel.Step
}
