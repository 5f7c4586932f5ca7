package dist

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/smc/vec"
)

// The methods here and in blockdraw.go work on a block. They return the first particle whose arguments are bad,
// or -1, and give NaN for every such particle. dst and spare have the block's length, and
// share no memory with each other or with an operand.

// A blockDensity is a log density by vector kernels, or false if it has none for these
// operands. It checks no particle: its formula must come out NaN or infinite for bad
// arguments and for point masses, and those particles are then done again one by one.
type blockDensity func(dst, spare []float64, x op.Operand, args Operands) bool

// WeighBlock sets dst to the log density of x for each particle.
func (f *Family) WeighBlock(dst, spare []float64, x op.Operand, args Operands) (bad int) {
	if x.Vector == nil && args[0].Vector == nil && args[1].Vector == nil && args[2].Vector == nil {
		dst[0] = math.NaN()
		bad = f.mend(dst[:1], x, args)
		vec.Fill(dst, dst[0])
		return bad
	}
	if f.overBlock == nil || !f.overBlock(dst, spare, x, args) {
		vec.Fill(dst, math.NaN())
	} else if kernel.AllFinite(dst) {
		return -1
	}
	return f.mend(dst, x, args)
}

// WeighLogVariance is WeighBlock for a family that [Family.Shifts], whose scale is the one in args,
// which all particles share, times exp(logvar/2). It takes no logarithm of that, and no division.
func (f *Family) WeighLogVariance(dst, spare, z []float64, x op.Operand, args Operands, logvar []float64) (bad int) {
	last := len(f.Params) - 1
	location, factor := args[last-1], args[last].Scalar
	if f == Normal && x.Vector == nil && location.Vector == nil {
		z := (x.Scalar - location.Scalar) / factor
		kernel.Decay(dst, logvar, -z*z/2, -0.5, -logSqrt2Pi-vec.LogOf(factor))
	} else {
		vec.Affine(spare, logvar, -0.5, 0)
		vec.Exp(spare, spare)
		subtract(z, x, location)
		vec.Mul(z, z, spare)
		standard := args
		standard[last-1] = op.Operand{}
		if f.overBlock == nil || !f.overBlock(dst, spare, op.Operand{Vector: z}, standard) {
			vec.Fill(dst, math.NaN())
		}
		vec.Combine(dst, dst, logvar, 1, -0.5, 0)
	}
	if kernel.AllFinite(dst) {
		return -1
	}
	for i, v := range logvar {
		z[i] = factor * vec.ExpOf(v/2)
	}
	args[last] = op.Operand{Vector: z}
	return f.mend(dst, x, args)
}

// mend works out the elements of dst that are not finite.
func (f *Family) mend(dst []float64, x op.Operand, args Operands) (bad int) {
	bad = -1
	for i, v := range dst {
		if num.Finite(v) {
			continue
		}
		a := args.At(i)
		switch k := f.Bad(a); {
		case k < 0:
			dst[i] = f.LogDensity(x.At(i), a)
		case math.IsInf(a[k], 0) && f.Params[k].Range.Holds(math.Copysign(huge, a[k])):
			dst[i] = minusInf // one particle's mean or scale overflowed, which only rules it out
		default:
			if dst[i] = math.NaN(); bad < 0 {
				bad = i
			}
		}
	}
	return bad
}

func subtract(dst []float64, a, b op.Operand) {
	if a.Vector == nil && b.Vector == nil {
		vec.Fill(dst, a.Scalar-b.Scalar)
	} else {
		op.Sub.Over(dst, nil, a, b, op.Operand{})
	}
}

// byFormula runs the kernel of a family with two arguments. At most two of the three are scalars.
func byFormula(formula func(dst, x, a, b []float64)) blockDensity {
	return func(dst, spare []float64, x op.Operand, args Operands) bool {
		room := dst
		if x.Vector == nil {
			room = spare
		}
		values, a := x.Spread(dst), args[0].Spread(room)
		if args[0].Vector == nil {
			room = spare
		}
		formula(dst, values, a, args[1].Spread(room))
		return true
	}
}

// standardize sets dst to (x − location)/scale, and returns the log of the scale.
func standardize(dst, spare []float64, x, location, scale op.Operand) (logScale op.Operand) {
	subtract(dst, x, location)
	if scale.Vector == nil {
		vec.Affine(dst, dst, 1/scale.Scalar, 0)
		return op.Operand{Scalar: vec.LogOf(scale.Scalar)}
	}
	vec.Div(dst, dst, scale.Vector)
	vec.Log(spare, scale.Vector)
	return op.Operand{Vector: spare}
}

// finish sets dst = a·dst + c − logScale.
func finish(dst []float64, a, c float64, logScale op.Operand) {
	if logScale.Vector == nil {
		vec.Affine(dst, dst, a, c-logScale.Scalar)
	} else {
		vec.Combine(dst, dst, logScale.Vector, a, -1, c)
	}
}

func normalOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	if x.Vector == nil && args[1].Vector == nil {
		vec.NormalLogDensity(dst, args[0].Vector, x.Scalar, args[1].Scalar)
		return true
	}
	if args[1].Vector == nil {
		subtract(dst, x, args[0])
		vec.NormalLogDensity(dst, dst, 0, args[1].Scalar)
		return true
	}
	logScale := standardize(dst, spare, x, args[0], args[1])
	vec.Mul(dst, dst, dst)
	finish(dst, -0.5, -logSqrt2Pi, logScale)
	return true
}

// Beyond this many degrees of freedom or trials, or this size, ln(1 + small) needs log1p.
const nearLimit = 1e5

func studentOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	df, logScale := args[0].Scalar, standardize(dst, spare, x, args[1], args[2])
	if args[0].Vector != nil {
		kernel.StudentLogDensity(dst, dst, args[0].Vector)
		finish(dst, 1, 0, logScale)
		return true
	}
	if vec.Mul(dst, dst, dst); df < nearLimit {
		vec.Affine(dst, dst, 1/df, 1)
		vec.Log(dst, dst)
	} else {
		vec.Affine(dst, dst, 1/df, 0)
		kernel.Log1p(dst, dst)
	}
	finish(dst, -(df+1)/2, kernel.StudentLogDensityOf(0, df), logScale)
	return true
}

func cauchyOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	return studentOverBlock(dst, spare, x, Operands{{Scalar: 1}, args[0], args[1]})
}

func laplaceOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	logScale := standardize(dst, spare, x, args[0], args[1])
	kernel.Abs(dst, dst)
	finish(dst, -1, -math.Ln2, logScale)
	return true
}

func halfNormalOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	normalOverBlock(dst, spare, x, Operands{{}, args[0]})
	vec.Sqrt(spare, x.Spread(spare)) // NaN outside the support
	vec.Combine(dst, dst, spare, 1, 0, math.Ln2)
	return true
}

// addLog adds k·ln x to dst. Even if k is 0, that is NaN unless x is positive.
func addLog(dst, spare []float64, k float64, x op.Operand) {
	if x.Vector == nil {
		vec.Affine(dst, dst, 1, k*vec.LogOf(x.Scalar))
	} else {
		vec.Log(spare, x.Vector)
		vec.Combine(dst, dst, spare, 1, k, 0)
	}
}

func logNormalOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	vec.Log(dst, x.Spread(dst))
	normalOverBlock(dst, spare, op.Operand{Vector: dst}, args)
	addLog(dst, spare, -1, x)
	return true
}

// These serve where a gamma function cannot be taken out of the loop.
var (
	anyGamma       = byFormula(kernel.GammaLogDensity)
	anyBinomial    = byFormula(kernel.BinomialLogMass)
	anyNegBinomial = byFormula(kernel.NegativeBinomialLogMass)
)

func gammaOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	shape, rate := args[0].Scalar, args[1]
	if args[0].Vector != nil || !(shape > 0) {
		return anyGamma(dst, spare, x, args)
	}
	op.Mul.Over(dst, spare, x, rate, op.Operand{})
	vec.Affine(dst, dst, -1, -op.LogGamma(shape))
	addLog(dst, spare, shape-1, x)
	addLog(dst, spare, shape, rate)
	return true
}

func exponentialOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	return gammaOverBlock(dst, spare, x, Operands{{Scalar: 1}, args[0]})
}

func binomialOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	k, n, p := x.Scalar, args[0].Scalar, args[1]
	if x.Vector != nil || args[0].Vector != nil || !Count.Holds(k) || !Count.Holds(n) || k > n || n > nearLimit {
		return anyBinomial(dst, spare, x, args)
	}
	vec.Affine(dst, p.Vector, -1, 1)
	vec.Log(dst, dst)
	vec.Affine(dst, dst, n-k, kernel.LogChooseOf(n, k))
	addLog(dst, spare, k, p)
	return true
}

func bernoulliOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	return binomialOverBlock(dst, spare, x, Operands{{Scalar: 1}, args[0]})
}

func poissonOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	k, mean := x.Scalar, args[0].Vector
	if x.Vector != nil || !Count.Holds(k) {
		kernel.PoissonLogMass(dst, x.Spread(dst), args[0].Spread(spare))
		return true
	}
	vec.Log(dst, mean)
	vec.Combine(dst, dst, mean, k, -1, -op.LogGamma(k+1))
	return true
}

func negBinomialOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	k, mean, size := x.Scalar, args[0].Vector, args[1].Scalar
	if x.Vector != nil || args[1].Vector != nil || !Count.Holds(k) || !(size > 0 && size < nearLimit) {
		return anyNegBinomial(dst, spare, x, args)
	}
	vec.Log(dst, mean)
	vec.Affine(spare, mean, 1, size)
	vec.Log(spare, spare)
	vec.Combine(dst, dst, spare, k, -(k + size), math.FMA(size, vec.LogOf(size), kernel.LogRisingOf(size, k)-op.LogGamma(k+1)))
	return true
}
