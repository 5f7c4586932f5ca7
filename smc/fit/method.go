package fit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kish-smc/kish/smc/internal/sampler"
)

// Method is a way to fit.
type Method int

// The methods.
const (
	// PMMH is particle marginal Metropolis-Hastings (Andrieu, Doucet and Holenstein 2010).
	PMMH Method = iota
	// ParticleGibbs is particle Gibbs with ancestor sampling (Lindsten, Jordan and Schön
	// 2014). The model must have smc.Densities.
	ParticleGibbs
	// SMC2 is SMC² (Chopin, Jacob and Papaspiliopoulos 2013), which gives the evidence.
	SMC2
	// IF2 is iterated filtering for maximum likelihood (Ionides et al. 2015).
	IF2
)

var methods = []method{PMMH: pmmhMethod, ParticleGibbs: gibbsMethod, SMC2: smc2Method, IF2: if2Method}

// method is all that sets one way to fit apart from the others.
type method struct {
	Traits
	name         string
	uses         []string // see MethodNames
	defaults     func(estimated, rows int) Options
	settle       func(*Parameter) (sampler.Prior, error) // readies an estimated parameter
	check        func(*Plan) error                       // may be nil
	held         func(*Plan) float64                     // a unit's memory, in filters of Options.Particles
	newAlgorithm func(*Unit) algorithm
	report       func(*Plan, *Result, []*Unit) error // fills in estimates and warnings
}

// Traits say what kind of result a method gives.
type Traits struct {
	Unit      string // what one of Options.Chains is called: "chain", "run" or "start"
	Maximizes bool   // it gives Searches in place of Chains, and needs no priors
	Markov    bool   // its draws follow a warm-up, in order, and part of a chain is of use
	Evidence  bool   // it gives LogEvidence
	Extends   bool   // a saved unit can go on to more Iterations
}

func (m Method) lookUp() method {
	if m < 0 || int(m) >= len(methods) {
		return method{name: fmt.Sprintf("Method(%d)", int(m))}
	}
	return methods[m]
}

// Traits returns the method's traits.
func (m Method) Traits() Traits { return m.lookUp().Traits }

// String returns the method's name, such as "pmmh".
func (m Method) String() string { return m.lookUp().name }

// MarshalText returns the method's name.
func (m Method) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a method's name, in any letter case.
func (m *Method) UnmarshalText(text []byte) error {
	i := slices.Index(MethodNames(""), strings.ToLower(string(text)))
	if i < 0 {
		return badSettings("there is no method %q; choose from %s", text, strings.Join(MethodNames(""), ", "))
	}
	*m = Method(i)
	return nil
}

// MethodNames lists the methods that use a setting which not all do: the field "Warmup",
// "MaxParticles", "Perturbation", "Cooling", "Replicates" or "Profile" of [Options],
// "Filter" of [Problem], or "Box" of [Parameter]. Given "", it lists them all.
func MethodNames(setting string) (names []string) {
	for _, m := range methods {
		if setting == "" || slices.Contains(m.uses, setting) {
			names = append(names, m.name)
		}
	}
	return names
}
