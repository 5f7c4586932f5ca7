package dist

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// Products that feed a sum are wrapped in float64(), so that no processor fuses them.

const (
	logSqrt2Pi = 0.918938533204672741780329736405618
	logPi      = 1.144729885849400174143427351353059
)

var minusInf = math.Inf(-1)

func atLocation(a Args) (float64, bool) { return a[0], a[1] == 0 }

func normalLogDensity(x float64, a Args) float64 {
	z := (x - a[0]) / a[1]
	return float64(-z*z/2) - vec.LogOf(a[1]) - logSqrt2Pi
}

// Normal is normal(mean, sd).
var Normal = &Family{
	Name: "normal", Params: []Param{{"mean", anyNumber}, {"sd", notNegative}}, Shifts: true,
	point:      atLocation,
	draw:       func(r *random.Stream, a Args) float64 { return math.FMA(a[1], r.Normal(), a[0]) },
	logDensity: normalLogDensity,
	quantile:   func(p float64, a Args) float64 { return a[0] + a[1]*mathext.NormalQuantile(p) },
	overBlock:  normalOverBlock,
	drawBlock:  drawNormals,
}

var halfNormal = &Family{
	Name: "halfnormal", Params: []Param{{"scale", notNegative}},
	point: func(a Args) (float64, bool) { return 0, a[0] == 0 },
	draw:  func(r *random.Stream, a Args) float64 { return a[0] * math.Abs(r.Normal()) },
	logDensity: func(x float64, a Args) float64 {
		if x < 0 {
			return minusInf
		}
		return math.Ln2 + normalLogDensity(x, Args{0, a[0]})
	},
	quantile:  func(p float64, a Args) float64 { return a[0] * math.Sqrt2 * math.Erfinv(p) },
	overBlock: halfNormalOverBlock,
	drawBlock: drawHalfNormals,
}

// LogNormal is the exponential of a normal draw.
var LogNormal = &Family{
	Name: "lognormal", Params: []Param{{"log_mean", logarithm}, {"log_sd", notNegative}},
	point: func(a Args) (float64, bool) {
		if a[1] == 0 || a[0] == minusInf {
			return vec.ExpOf(a[0]), true
		}
		return 0, false
	},
	draw: func(r *random.Stream, a Args) float64 { return vec.ExpOf(math.FMA(a[1], r.Normal(), a[0])) },
	logDensity: func(x float64, a Args) float64 {
		if x == 0 && a[0] < -700 { // the draw underflowed
			return 0
		} else if x <= 0 {
			return minusInf
		}
		logx := vec.LogOf(x)
		return normalLogDensity(logx, a) - logx
	},
	quantile:  func(p float64, a Args) float64 { return vec.ExpOf(Normal.quantile(p, a)) },
	overBlock: logNormalOverBlock,
	drawBlock: drawLogNormals,
}

var studentT = &Family{
	Name: "student_t", Params: []Param{{"df", positive}, {"location", anyNumber}, {"scale", notNegative}}, Shifts: true,
	point: func(a Args) (float64, bool) { return a[1], a[2] == 0 },
	draw: func(r *random.Stream, a Args) float64 {
		return math.FMA(a[2], r.Normal()*math.Sqrt(a[0]/2/r.Gamma(a[0]/2)), a[1])
	},
	logDensity: func(x float64, a Args) float64 {
		return kernel.StudentLogDensityOf((x-a[1])/a[2], a[0]) - vec.LogOf(a[2])
	},
	quantile:  func(p float64, a Args) float64 { return distuv.StudentsT{Nu: a[0], Mu: a[1], Sigma: a[2]}.Quantile(p) },
	overBlock: studentOverBlock,
	drawBlock: drawStudents,
}

var laplace = &Family{
	Name: "laplace", Params: []Param{{"location", anyNumber}, {"scale", notNegative}}, Shifts: true,
	point: atLocation,
	draw: func(r *random.Stream, a Args) float64 {
		return math.FMA(a[1], math.Copysign(r.Exponential(), r.Float64()-0.5), a[0])
	},
	logDensity: func(x float64, a Args) float64 { return -math.Abs(x-a[0])/a[1] - vec.LogOf(a[1]) - math.Ln2 },
	quantile:   func(p float64, a Args) float64 { return distuv.Laplace{Mu: a[0], Scale: a[1]}.Quantile(p) },
	overBlock:  laplaceOverBlock,
	drawBlock:  drawLaplaces,
}

var cauchy = &Family{
	Name: "cauchy", Params: []Param{{"location", anyNumber}, {"scale", notNegative}}, Shifts: true,
	point: atLocation,
	draw:  func(r *random.Stream, a Args) float64 { return cauchyQuantile(r.Float64(), a) },
	logDensity: func(x float64, a Args) float64 {
		z := (x - a[0]) / a[1]
		return -kernel.Log1pOf(float64(z*z)) - vec.LogOf(a[1]) - logPi
	},
	quantile:  cauchyQuantile,
	overBlock: cauchyOverBlock,
	drawBlock: drawCauchys,
}

func cauchyQuantile(p float64, a Args) float64 {
	if p == 0 || p == 1 { // the tangent of a rounded π/2 is finite
		return math.Copysign(math.Inf(1), p-0.5)
	}
	return math.FMA(a[1], kernel.TanOf(math.Pi*(p-0.5)), a[0])
}

var uniform = &Family{
	Name: "uniform", Params: []Param{{"lower", anyNumber}, {"upper", anyNumber}},
	joint: func(a Args) string {
		if a[1] < a[0] {
			return fmt.Sprintf("the upper end of uniform is %v, which is below its lower end, %v", a[1], a[0])
		}
		return ""
	},
	point:      func(a Args) (float64, bool) { return a[0], a[0] == a[1] },
	draw:       func(r *random.Stream, a Args) float64 { return uniformQuantile(r.Float64(), a) },
	logDensity: func(x float64, a Args) float64 { return kernel.UniformLogDensityOf(x, a[0], a[1]) },
	quantile:   uniformQuantile,
	overBlock:  byFormula(kernel.UniformLogDensity),
	drawBlock:  drawUniforms,
}

func uniformQuantile(p float64, a Args) float64 { return kernel.BetweenOf(p, a[0], a[1]) }

var exponential = &Family{
	Name: "exponential", Params: []Param{{"rate", toInfinity}},
	point: func(a Args) (float64, bool) { return 0, a[0] > huge },
	draw:  func(r *random.Stream, a Args) float64 { return r.Exponential() / a[0] },
	logDensity: func(x float64, a Args) float64 {
		if x < 0 {
			return minusInf
		}
		return math.FMA(-a[0], x, vec.LogOf(a[0]))
	},
	quantile:  func(p float64, a Args) float64 { return -kernel.Log1pOf(-p) / a[0] },
	overBlock: exponentialOverBlock,
	drawBlock: drawExponentials,
}

// With a small shape, many draws of gamma and beta would round to 0 or 1, where the density is
// infinite. They stop at these neighbours instead.
const (
	aboveZero = 0x1p-1022
	belowOne  = 1 - 0x1p-53
)

var gamma = &Family{
	Name: "gamma", Params: []Param{{"shape", notNegative}, {"rate", toInfinity}}, Unbounded: true,
	point:      func(a Args) (float64, bool) { return 0, a[0] == 0 || a[1] > huge },
	draw:       func(r *random.Stream, a Args) float64 { return max(r.Gamma(a[0])/a[1], aboveZero) },
	logDensity: func(x float64, a Args) float64 { return kernel.GammaLogDensityOf(x, a[0], a[1]) },
	quantile:   func(p float64, a Args) float64 { return distuv.Gamma{Alpha: a[0], Beta: a[1]}.Quantile(p) },
	overBlock:  gammaOverBlock,
	drawBlock:  drawGammas,
}

var beta = &Family{
	Name: "beta", Params: []Param{{"alpha", notNegative}, {"beta", notNegative}}, Unbounded: true,
	joint: func(a Args) string {
		if a[0] == 0 && a[1] == 0 {
			return "the arguments of beta are both 0, but one must be positive"
		}
		return ""
	},
	point:      func(a Args) (float64, bool) { return a[0] / (a[0] + a[1]), a[0] == 0 || a[1] == 0 },
	draw:       func(r *random.Stream, a Args) float64 { return min(max(drawBeta(r, a), aboveZero), belowOne) },
	logDensity: func(x float64, a Args) float64 { return kernel.BetaLogDensityOf(x, a[0], a[1]) },
	quantile:   func(p float64, a Args) float64 { return distuv.Beta{Alpha: a[0], Beta: a[1]}.Quantile(p) },
	overBlock:  byFormula(kernel.BetaLogDensity),
	drawBlock:  drawBetas,
}

func drawBeta(r *random.Stream, a Args) float64 {
	if min(a[0], a[1]) >= 1 {
		x := r.Gamma(a[0])
		return x / (x + r.Gamma(a[1]))
	}
	// Both gamma draws may underflow, so take their ratio in logs.
	logGamma := func(shape float64) float64 { return vec.LogOf(r.Gamma(shape+1)) - r.Exponential()/shape }
	return 1 / (1 + vec.ExpOf(logGamma(a[1])-logGamma(a[0])))
}
