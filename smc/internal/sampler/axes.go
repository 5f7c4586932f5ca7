package sampler

import (
	"slices"

	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// Axes is a random walk along one axis at a time; the elements are its step sizes. It
// needs no covariance, and finds a scale that is wrong by orders of magnitude quickly.
type Axes []float64

// Propose returns a point that differs from another along axis k.
func (a Axes) Propose(from []float64, k int, r *random.Stream) []float64 {
	to := slices.Clone(from)
	to[k] += a[k] * r.Normal()
	return to
}

// Adapt takes a Robbins-Monro step, of the given gain, towards the step size for axis k
// at which a fraction target of moves is accepted.
func (a Axes) Adapt(k int, accepted bool, target, gain float64) {
	surplus := -target
	if accepted {
		surplus++
	}
	a[k] *= vec.ExpOf(gain * surplus)
}
