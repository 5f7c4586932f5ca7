// Package op defines the operators and functions of text models, on single numbers and
// on blocks. None can fail: outside its domain each gives NaN, which is reported only if
// it reaches a state, a distribution or the likelihood.
package op

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/smc/vec"
)

// A Func is an operator or a function of up to three arguments.
type Func struct {
	Name   string
	Arity  int
	Of     func(a, b, c float64) float64
	Whole  Wholeness
	vector vectorForm // gives the same bits as Of; nil for the cheap ones that package vm does in steps
}

type vectorForm func(dst, spare []float64, a, b, c Operand)

// Wholeness says when a result is sure to be a whole number.
type Wholeness uint8

// The kinds of wholeness.
const (
	NeverSure Wholeness = iota
	IfArgumentsAre
	Always
)

// Over sets dst to the function of each particle's arguments, of which at least one is a
// vector. dst may be one of them; spare, of the same length, may not.
func (f *Func) Over(dst, spare []float64, a, b, c Operand) {
	if f.vector != nil {
		f.vector(dst, spare, a, b, c)
		return
	}
	for i := range dst {
		dst[i] = f.Of(a.At(i), b.At(i), c.At(i))
	}
}

// The operators and functions that the compiler reasons about.
var (
	Add    = &Func{"+", 2, func(a, b, _ float64) float64 { return a + b }, IfArgumentsAre, add}
	Sub    = &Func{"-", 2, func(a, b, _ float64) float64 { return a - b }, IfArgumentsAre, subtract}
	Mul    = &Func{"*", 2, func(a, b, _ float64) float64 { return a * b }, IfArgumentsAre, multiply}
	Div    = &Func{"/", 2, func(a, b, _ float64) float64 { return a / b }, NeverSure, divide}
	Negate = &Func{"-", 1, func(a, _, _ float64) float64 { return -a }, IfArgumentsAre, negate}
	Exp    = smooth("exp", vec.ExpOf, vec.Exp)
	Log    = smooth("log", vec.LogOf, vec.Log)
	Sqrt   = smooth("sqrt", math.Sqrt, vec.Sqrt)
	If     = &Func{"if", 3, choose, IfArgumentsAre, nil}
	Pow    = &Func{"pow", 2, func(a, b, _ float64) float64 { return kernel.PowOf(a, b) }, NeverSure, power}
	Abs    = unary("abs", IfArgumentsAre, math.Abs)
	Round  = unary("round", Always, math.Round)
	Wrap   = smooth("wrap", kernel.WrapOf, kernel.Wrap)
	Min    = binary("min", IfArgumentsAre, func(a, b float64) float64 { return min(a, b) })
	Max    = binary("max", IfArgumentsAre, func(a, b float64) float64 { return max(a, b) })
)

// Derivations need these, which a model cannot call.
var (
	// Snap takes the rounding error off a difference that should be whole.
	Snap = unary("snap", IfArgumentsAre, func(v float64) float64 {
		if whole := math.Round(v); math.Abs(v-whole) < 1e-6 {
			return whole
		}
		return v
	})
	// Present is 0 for a missing value, and 1 for any other.
	Present = unary("present", Always, func(v float64) float64 {
		if math.IsNaN(v) {
			return 0
		}
		return 1
	})
	// Sign is −1 or 1, by the sign bit.
	Sign = unary("sign", Always, func(v float64) float64 { return math.Copysign(1, v) })
)

// Operators holds every operator but ^, which is [Pow].
var Operators = []*Func{
	Add, Sub, Mul, Div, Negate, If,
	comparison("<", func(a, b float64) bool { return a < b }),
	comparison("<=", func(a, b float64) bool { return a <= b }),
	comparison(">", func(a, b float64) bool { return a > b }),
	comparison(">=", func(a, b float64) bool { return a >= b }),
	comparison("==", func(a, b float64) bool { return a == b }),
	comparison("!=", func(a, b float64) bool { return a != b }),
	binary("and", Always, func(a, b float64) float64 { return choose(a, choose(b, 1, 0), 0) }),
	binary("or", Always, func(a, b float64) float64 { return choose(a, 1, choose(b, 1, 0)) }),
	unary("not", Always, func(a float64) float64 { return choose(a, 0, 1) }),
}

// Functions holds all that can be called by name.
var Functions = []*Func{
	Exp, Log, Sqrt, Pow, Abs, Min, Max, Wrap,
	smooth("log1p", kernel.Log1pOf, kernel.Log1p),
	smooth("expm1", kernel.Expm1Of, kernel.Expm1),
	smooth("log10", kernel.Log10Of, kernel.Log10),
	smooth("lgamma", LogGamma, kernel.LogGamma),
	smooth("sin", func(x float64) float64 { return kernel.SineOf(x, 0) }, func(dst, x []float64) { kernel.Sine(dst, x, 0) }),
	smooth("cos", func(x float64) float64 { return kernel.SineOf(x, 1) }, func(dst, x []float64) { kernel.Sine(dst, x, 1) }),
	smooth("tan", kernel.TanOf, kernel.Tan),
	smooth("asin", kernel.AsinOf, kernel.Asin),
	smooth("acos", kernel.AcosOf, kernel.Acos),
	{"atan", 1, func(a, _, _ float64) float64 { return kernel.Atan2Of(a, 1) }, NeverSure, arcTangent},
	ofTwo("atan2", NeverSure, kernel.Atan2Of, kernel.Atan2),
	smooth("sinh", kernel.SinhOf, kernel.Sinh),
	smooth("cosh", kernel.CoshOf, kernel.Cosh),
	smooth("tanh", kernel.TanhOf, kernel.Tanh),
	{"logit", 1, func(p, _, _ float64) float64 { return vec.LogOf(p / (1 - p)) }, NeverSure, logit},
	{"inv_logit", 1, func(x, _, _ float64) float64 { return 1 / (1 + vec.ExpOf(-x)) }, NeverSure, inverseLogit},
	smooth("normal_cdf", kernel.NormalCDFOf, kernel.NormalCDF),
	{"normal_cdf", 3, NormalCDF, NeverSure, normalBelow},
	unary("floor", Always, math.Floor),
	unary("ceil", Always, math.Ceil),
	Round,
	// It has the sign of b, so that mod(time, 7) is a weekday before time 0 too.
	ofTwo("mod", IfArgumentsAre, kernel.ModOf, kernel.Mod),
}

// PeriodicSpline is not among [Functions], since version 1 has no such name.
var PeriodicSpline = &Func{"periodic_spline", 3, kernel.PeriodicSplineOf, NeverSure, periodicSpline}

// Find returns the function of that name and arity in list, or nil.
func Find(list []*Func, name string, arity int) *Func {
	for _, f := range list {
		if f.Name == name && f.Arity == arity {
			return f
		}
	}
	return nil
}

// smooth declares a function by its kernel.
func smooth(name string, of func(float64) float64, over func(dst, x []float64)) *Func {
	f := unary(name, NeverSure, of)
	f.vector = func(dst, _ []float64, a, _, _ Operand) { over(dst, a.Vector) }
	return f
}

// ofTwo is smooth for two arguments.
func ofTwo(name string, whole Wholeness, of func(a, b float64) float64, over func(dst, a, b []float64)) *Func {
	f := binary(name, whole, of)
	f.vector = func(dst, spare []float64, a, b, _ Operand) { over(dst, a.Spread(spare), b.Spread(spare)) }
	return f
}

func unary(name string, whole Wholeness, f func(float64) float64) *Func {
	return &Func{name, 1, func(a, _, _ float64) float64 { return f(a) }, whole, nil}
}

func binary(name string, whole Wholeness, f func(a, b float64) float64) *Func {
	return &Func{name, 2, func(a, b, _ float64) float64 { return f(a, b) }, whole, nil}
}

// comparison passes NaN on, so that a fault in a condition cannot quietly pick an arm.
func comparison(name string, holds func(a, b float64) bool) *Func {
	return binary(name, Always, func(a, b float64) float64 {
		switch {
		case math.IsNaN(a) || math.IsNaN(b):
			return math.NaN()
		case holds(a, b):
			return 1
		}
		return 0
	})
}

func choose(condition, yes, no float64) float64 {
	switch {
	case condition == 0:
		return no
	case math.IsNaN(condition):
		return condition
	}
	return yes
}

// LogGamma returns ln|Γ(x)|.
func LogGamma(x float64) float64 { return kernel.LogGammaOf(x) }

// NormalCDF returns P(X ≤ x) for a normal X.
func NormalCDF(x, mean, sd float64) float64 { return kernel.NormalBelowOf(x, mean, sd) }
