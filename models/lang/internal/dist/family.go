// Package dist defines the distributions of text models: their arguments, draws, densities
// and quantiles. Arguments come in Stan's order. At the edge of their range, such as a scale
// of 0, a distribution is a point mass, with log density 0 at the point and -Inf elsewhere.
package dist

import (
	"fmt"
	"math"
	"strings"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/smc/random"
)

// Args are a distribution's arguments. Those that it does not take are 0.
type Args [3]float64

// A Family is a named distribution.
type Family struct {
	Name     string
	Params   []Param
	Discrete bool
	// Shifts is set if the last two arguments are a location and a scale: a + b·x is
	// then of the same family.
	Shifts bool
	// Unbounded is set if the density can be infinite at an end of the support.
	Unbounded bool

	joint      func(a Args) string          // what is wrong with the arguments together
	excused    func(a Args) bool            // the last argument is bad, but has no effect
	point      func(a Args) (float64, bool) // where all the mass is, if it is at one point
	draw       func(r *random.Stream, a Args) float64
	logDensity func(x float64, a Args) float64 // need not handle a point mass
	quantile   func(p float64, a Args) float64
	overBlock  blockDensity // optional
	drawBlock  blockDraw    // optional
	findsBad   bool         // drawBlock takes any arguments, and gives NaN for bad ones
}

// A Param is one argument of a family.
type Param struct {
	Name  string
	Range Range
}

// A Range is the values that an argument may take.
type Range struct {
	Low, High float64 // included
	Whole     bool
	Words     string
}

const huge = math.MaxFloat64

var (
	anyNumber   = Range{-huge, huge, false, "a finite number"}
	logarithm   = Range{math.Inf(-1), huge, false, "a number"} // log(0) is where a population dies out
	notNegative = Range{0, huge, false, "finite and not negative"}
	positive    = Range{math.SmallestNonzeroFloat64, huge, false, "finite and positive"}
	toInfinity  = Range{math.SmallestNonzeroFloat64, math.Inf(1), false, "positive"}
	probability = Range{0, 1, false, "between 0 and 1"}
	// Count is the range of a number of trials, and of what a discrete family gives.
	Count = Range{0, huge, true, "a whole number, not negative"}
)

// Holds reports whether v is in the range.
func (r *Range) Holds(v float64) bool {
	return v >= r.Low && v <= r.High && (!r.Whole || v == math.Floor(v))
}

// Families lists every distribution.
var Families = []*Family{
	Normal, WrappedNormal, halfNormal, LogNormal, studentT, laplace, cauchy, uniform,
	exponential, gamma, beta, Bernoulli, binomial, poisson, negBinomial,
	invGamma, betaBinomial, roundedNormal,
}

// Find returns the family of that name, or nil.
func Find(name string) *Family {
	for _, f := range Families {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Signature returns the family as it is written, such as "normal(mean, sd)".
func (f *Family) Signature() string {
	names := make([]string, len(f.Params))
	for k, p := range f.Params {
		names[k] = p.Name
	}
	return f.Name + "(" + strings.Join(names, ", ") + ")"
}

// Bad returns the index of the first bad argument, or -1 if all are good.
func (f *Family) Bad(a Args) int {
	last := len(f.Params) - 1
	for k := range f.Params {
		if !f.Params[k].Range.Holds(a[k]) && (k < last || f.excused == nil || !f.excused(a)) {
			return k
		}
	}
	if f.joint != nil && f.joint(a) != "" {
		return last
	}
	return -1
}

// BadAlone reports whether v is bad as argument k, whatever the others are.
func (f *Family) BadAlone(k int, v float64) bool {
	var a Args
	a[k] = v
	return !f.Params[k].Range.Holds(v) && (k < len(f.Params)-1 || f.excused == nil || !f.excused(a))
}

// Complaint says what is wrong with argument k.
func (f *Family) Complaint(k int, a Args) string {
	p := f.Params[k]
	if p.Range.Holds(a[k]) {
		return f.joint(a)
	}
	return fmt.Sprintf("the %s of %s is %v, but must be %s", p.Name, f.Name, a[k], p.Range.Words)
}

// Point returns where all the mass is, and whether it is at one point.
func (f *Family) Point(a Args) (float64, bool) { return f.point(a) }

// Draw returns one draw. The arguments must be good.
func (f *Family) Draw(r *random.Stream, a Args) float64 {
	if at, ok := f.point(a); ok {
		return at
	}
	return f.draw(r, a)
}

// LogDensity returns the log density or mass at x. The arguments must be good.
func (f *Family) LogDensity(x float64, a Args) float64 {
	at, isPoint := f.point(a)
	switch {
	case math.IsNaN(x):
		return x
	case math.IsInf(x, 0) || f.Discrete && !Count.Holds(x):
		return math.Inf(-1)
	case !isPoint:
		return f.logDensity(x, a)
	case math.Abs(x-at) <= 1e-13*math.Abs(x), // the draw may have rounded otherwise
		f == WrappedNormal && num.Wrap(x-at) == 0:
		return 0
	}
	return math.Inf(-1)
}

// Quantile inverts the distribution function of a continuous family, for p in [0, 1].
func (f *Family) Quantile(p float64, a Args) float64 { return f.quantile(p, a) }

// Operands are a distribution's arguments for a block of particles.
type Operands [3]op.Operand

// At returns the arguments for particle i.
func (o *Operands) At(i int) Args { return Args{o[0].At(i), o[1].At(i), o[2].At(i)} }
