package dist

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// roundedNormal is max(0, round(x)) for a normal x: the reports of He, Ionides and King (2010).
var roundedNormal = &Family{
	Name: "rounded_normal", Params: []Param{{"mean", anyNumber}, {"sd", notNegative}}, Discrete: true,
	point: func(a Args) (float64, bool) { return kernel.NearestCountOf(a[0]), a[1] == 0 },
	draw:  func(r *random.Stream, a Args) float64 { return kernel.NearestCountOf(Normal.draw(r, a)) },
	logDensity: func(k float64, a Args) float64 {
		if k == 0 {
			return kernel.LogNormalCDFOf((0.5 - a[0]) / a[1])
		}
		nearer := -math.Abs(k - a[0]) // The lower tail has the digits.
		upper, lower := kernel.LogNormalCDFOf((nearer+0.5)/a[1]), kernel.LogNormalCDFOf((nearer-0.5)/a[1])
		if !(lower < upper) { // The ends are too close to tell apart, so the density is flat between them.
			return Normal.logDensity(k, a)
		}
		return upper + vec.LogOf(-kernel.Expm1Of(lower-upper))
	},
	overBlock: roundedNormalOverBlock,
	drawBlock: func(r *random.Stream, dst, spare []float64, args Operands) {
		drawNormals(r, dst, spare, args)
		kernel.NearestCount(dst, dst)
	},
}

func roundedNormalOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	sd := args[1]
	logBelow := func(z []float64, shift float64) {
		if vec.Affine(z, dst, -1, shift); sd.Vector == nil {
			vec.Affine(z, z, 1/sd.Scalar, 0)
		} else {
			vec.Div(z, z, sd.Vector)
		}
		kernel.LogNormalCDF(z, z)
	}
	if x.Vector == nil && x.Scalar == 0 {
		args[0].Copy(dst)
		logBelow(dst, 0.5)
		addLog(dst, spare, 0, sd)                             // NaN for a bad sd, and for a point mass
		vec.Combine(dst, dst, args[0].Spread(spare), 1, 0, 0) // and for an infinite mean
		return true
	}
	subtract(dst, x, args[0])
	kernel.Abs(dst, dst)
	logBelow(spare, -0.5)
	logBelow(dst, 0.5)
	vec.Sub(spare, spare, dst)
	kernel.Expm1(spare, spare)
	vec.Affine(spare, spare, -1, 0)
	vec.Log(spare, spare)
	vec.Add(dst, dst, spare)
	for i, k := range x.Vector {
		if k == 0 || !Count.Holds(k) {
			dst[i] = math.NaN()
		}
	}
	return x.Vector != nil || Count.Holds(x.Scalar)
}

// betaBinomial is a binomial whose probability is drawn from beta(alpha, beta).
var betaBinomial = &Family{
	Name: "beta_binomial", Params: []Param{{"trials", Count}, {"alpha", positive}, {"beta", positive}}, Discrete: true,
	point: noneExpected,
	draw: func(r *random.Stream, a Args) float64 {
		return binomial.Draw(r, Args{a[0], beta.Draw(r, Args{a[1], a[2]})})
	},
	logDensity: func(k float64, a Args) float64 { return kernel.BetaBinomialLogMassOf(k, a[0], a[1], a[2]) },
	overBlock:  betaBinomialOverBlock,
	drawBlock: func(r *random.Stream, dst, spare []float64, args Operands) {
		drawBetas(r, spare, dst, Operands{args[1], args[2]})
		r.FillBinomial(dst, args[0].Spread(dst), spare)
	},
}

func betaBinomialOverBlock(dst, _ []float64, x op.Operand, args Operands) bool {
	var room [4][op.Piece]float64
	for i := 0; i < len(dst); i += op.Piece {
		kernel.BetaBinomialLogMass(dst[i:min(i+op.Piece, len(dst))], x.From(i, &room[0]), args[0].From(i, &room[1]), args[1].From(i, &room[2]), args[2].From(i, &room[3]))
	}
	return true
}

// invGamma is scale/x for x from gamma(shape, 1).
var invGamma = &Family{
	Name: "inv_gamma", Params: []Param{{"shape", positive}, {"scale", notNegative}},
	point: func(a Args) (float64, bool) { return 0, a[1] == 0 },
	draw:  func(r *random.Stream, a Args) float64 { return min(a[1]/gamma.Draw(r, Args{a[0], 1}), huge) },
	logDensity: func(x float64, a Args) float64 {
		if x <= 0 {
			return minusInf
		}
		return a[0]*vec.LogOf(a[1]) - op.LogGamma(a[0]) - (a[0]+1)*vec.LogOf(x) - a[1]/x
	},
	quantile:  func(p float64, a Args) float64 { return a[1] / mathext.GammaIncRegCompInv(a[0], p) },
	overBlock: invGammaOverBlock,
	drawBlock: func(r *random.Stream, dst, spare []float64, args Operands) {
		r.FillGamma(dst, args[0].Spread(spare))
		if vec.Div(dst, args[1].Spread(spare), dst); !kernel.AllFinite(dst) {
			for i, x := range dst {
				dst[i] = min(x, huge)
			}
		}
	},
}

func invGammaOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	var room [2][op.Piece]float64
	vec.Fill(dst, 1)
	vec.Div(dst, dst, x.Spread(spare))
	for i := 0; i < len(dst); i += op.Piece {
		kernel.GammaLogDensity(dst[i:min(i+op.Piece, len(dst))], dst[i:], args[0].From(i, &room[0]), args[1].From(i, &room[1]))
	}
	addLog(dst, spare, -2, x)
	return true
}
