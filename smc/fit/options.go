package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/kish-smc/kish/smc"
)

// NoWarmup is the [Options.Warmup] that starts every chain at the given values.
const NoWarmup = -1

// Options are the settings of a fit. Zero values are the defaults, and a method ignores
// those that are not its own.
type Options struct {
	Method Method
	Seed   uint64
	// Workers is how many cores to use; by default all. It does not change the result.
	Workers int
	// Chains is the number of chains, SMC² runs or IF2 starts; by default 4.
	Chains int
	// Iterations is the number of draws kept from each chain (by default 2,500 for PMMH and
	// 10,000 for ParticleGibbs), of parameter particles in each SMC² run (2,000), or of
	// IF2's passes over the data (60).
	Iterations int
	// Warmup is the number of iterations in which a chain tunes itself, and which it then
	// discards: by default 250 for each estimated parameter, and at least 1,000. SMC²
	// chooses its particle count in a chain of this length, by default 400.
	Warmup int
	// Particles is the size of each filter. By default PMMH and SMC² choose it from the
	// variance of the log-likelihood, ParticleGibbs uses 32 and IF2 2,000.
	Particles int
	// MaxParticles caps that choice. By default it is 8 million divided by the number of
	// rows, within [1,000, 100,000]; for SMC², which holds many filters, at most 4,000.
	// If a few rows keep PMMH at the cap, it moves up to half of that work to them.
	MaxParticles int

	// Perturbation is the sd of the random walk that IF2 adds to each parameter over its
	// first pass, on the logit scale of the box; by default 1.
	Perturbation float64
	// Cooling is the fraction of Perturbation that is left after 50 passes; by default 0.05.
	Cooling float64
	// Replicates is how many filters, of 10 times Particles, estimate the log-likelihood
	// at the end of an IF2 search; by default 10.
	Replicates int
	// Profile names an estimated parameter whose profile likelihood IF2 is to find, by one
	// more search at each of ProfileValues.
	Profile       string
	ProfileValues []float64

	// Progress, if set, is called after every iteration on the goroutine that runs the
	// unit, and so concurrently for different units. It may call the unit's Save.
	Progress func(u *Unit) `json:"-"`
}

// ErrSettings is wrapped by errors in the options or parameters of a fit.
var ErrSettings = errors.New("cannot fit")

func badSettings(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrSettings, fmt.Errorf(format, args...))
}

// Limits far above any real fit, so that a slip of the finger is refused at once.
const (
	maxUnits      = 10_000
	maxIterations = 100_000_000
)

// or fills in the zero values from a method's defaults.
func (o Options) or(d Options) Options {
	o.Workers, o.Chains = cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), cmp.Or(o.Chains, 4)
	o.Iterations, o.Warmup = cmp.Or(o.Iterations, d.Iterations), cmp.Or(o.Warmup, d.Warmup)
	o.Particles, o.MaxParticles = cmp.Or(o.Particles, d.Particles), cmp.Or(o.MaxParticles, d.MaxParticles)
	o.Perturbation, o.Cooling = cmp.Or(o.Perturbation, d.Perturbation), cmp.Or(o.Cooling, d.Cooling)
	o.Replicates, o.ProfileValues = cmp.Or(o.Replicates, d.Replicates), slices.Clone(o.ProfileValues)
	return o
}

func (o Options) check() error {
	for _, count := range []struct {
		name               string
		value, least, most int
	}{
		{"workers", o.Workers, 1, math.MaxInt},
		{"chains", o.Chains, 1, maxUnits},
		{"iterations", o.Iterations, 1, maxIterations},
		{"warm-up iterations", o.Warmup, NoWarmup, maxIterations},
		{"particles", o.Particles, 1, smc.MaxParticles},
		{"particles at most", o.MaxParticles, 1, smc.MaxParticles},
		{"replicates", o.Replicates, 2, maxUnits},
		{"profile values", len(o.ProfileValues), 1, maxUnits},
	} {
		if count.value != 0 && (count.value < count.least || count.value > count.most) {
			return badSettings("the number of %s must be from %d to %d, not %d", count.name, max(count.least, 1), count.most, count.value)
		}
	}
	switch profiling := MethodNames("Profile"); {
	case o.Method.Traits() == Traits{}:
		return badSettings("there is no %v", o.Method)
	case (o.Profile == "") != (len(o.ProfileValues) == 0):
		return badSettings("a profile needs both a parameter's name and its values")
	case o.Profile != "" && !slices.Contains(profiling, o.Method.String()):
		return badSettings("a profile likelihood needs the method %s, not %v", strings.Join(profiling, " or "), o.Method)
	}
	return nil
}

// warmup is the number of warm-up iterations.
func (o Options) warmup() int { return max(o.Warmup, 0) }
