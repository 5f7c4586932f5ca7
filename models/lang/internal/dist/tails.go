package dist

import (
	"math"

	"gonum.org/v1/gonum/mathext"

	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/smc/vec"
)

// Tails are what truncation needs of a family, as functions of a value and two arguments. For a
// family that Shifts, the value is standardised and the location and scale are left out.
//
// A position is P(X ≤ x) up to the median, and −P(X > x) beyond it, so both tails keep their digits.
type Tails struct{ Position, Value *op.Func }

// A tailPair gives P(X ≤ x) and P(X > x), for x strictly inside the support.
type tailPair func(x, a, b float64) (below, above float64)

// symmetric takes the mass beyond a distance from 0.
func symmetric(beyond func(z, a float64) float64) tailPair {
	return func(z, a, _ float64) (below, above float64) {
		p := beyond(math.Abs(z), a)
		if z < 0 {
			return p, 1 - p
		}
		return 1 - p, p
	}
}

var normalTails = symmetric(func(z, _ float64) float64 { return math.Erfc(z/math.Sqrt2) / 2 })

func gammaTails(x, shape, rate float64) (below, above float64) {
	return mathext.GammaIncReg(shape, x*rate), mathext.GammaIncRegComp(shape, x*rate)
}

func betaTails(x, a, b float64) (below, above float64) {
	if x >= 1 {
		return 1, 0
	}
	return mathext.RegIncBeta(a, b, x), mathext.RegIncBeta(b, a, 1-x)
}

func poissonTails(k, mean, _ float64) (below, above float64) {
	above, below = gammaTails(mean, k+1, 1)
	return below, above
}

var tailPairs = map[*Family]tailPair{
	gamma: gammaTails, beta: betaTails, poisson: poissonTails,
	studentT:    symmetric(func(z, df float64) float64 { return mathext.RegIncBeta(df/2, 0.5, df/(df+z*z)) / 2 }),
	laplace:     symmetric(func(z, _ float64) float64 { return vec.ExpOf(-z) / 2 }),
	cauchy:      symmetric(func(z, _ float64) float64 { return math.Atan2(1, z) / math.Pi }),
	LogNormal:   func(x, mean, sd float64) (float64, float64) { return normalTails((vec.LogOf(x)-mean)/sd, 0, 0) },
	exponential: func(x, rate, _ float64) (float64, float64) { return -math.Expm1(-rate * x), vec.ExpOf(-rate * x) },
	binomial: func(k, n, p float64) (float64, float64) {
		if k >= n {
			return 1, 0
		}
		return betaTails(1-p, n-k, k+1)
	},
	negBinomial: func(k, mean, size float64) (float64, float64) {
		if size > huge {
			return poissonTails(k, mean, 0)
		}
		return betaTails(size/(size+mean), size, k+1)
	},
}

var tails = func() map[*Family]*Tails {
	all := map[*Family]*Tails{Normal: {op.NormalPosition, op.NormalValue}}
	for f := range tailPairs {
		all[f] = &Tails{&op.Func{Name: "position", Arity: 3, Of: f.position}, &op.Func{Name: "value", Arity: 3, Of: f.valueAt}}
	}
	return all
}()

// Tails returns nil if the family cannot be truncated.
func (f *Family) Tails() *Tails { return tails[f] }

// standard completes the arguments that Tails take.
func (f *Family) standard(a, b float64) Args {
	args := Args{a, b}
	if last := len(f.Params) - 1; f.Shifts {
		args[last-1], args[last] = 0, 1
	}
	return args
}

func (f *Family) position(x, a, b float64) float64 {
	args := f.standard(a, b)
	if f.Discrete {
		x = math.Floor(x)
	}
	switch at, isPoint := f.point(args); {
	case math.IsNaN(x) || f.Bad(args) >= 0:
		return math.NaN()
	case x > huge, isPoint && x >= at:
		return math.Copysign(0, -1)
	case x < -huge, isPoint, !f.Shifts && (x < 0 || x == 0 && !f.Discrete):
		return 0
	}
	below, above := tailPairs[f](x, a, b)
	if below > 0.5 {
		return -above
	}
	return below
}

// valueAt returns the least value whose position is at or after p, which may also be over ½.
func (f *Family) valueAt(p, a, b float64) float64 {
	args := f.standard(a, b)
	if p > 0.5 {
		p = math.Copysign(1-min(p, 1), -1)
	}
	switch at, isPoint := f.point(args); {
	case math.IsNaN(p) || f.Bad(args) >= 0:
		return math.NaN()
	case isPoint:
		return at
	case f.Shifts:
		return math.Copysign(f.quantile(math.Abs(p), args), -p)
	}
	isBefore := func(x float64) bool {
		there := f.position(x, a, b)
		if math.Signbit(there) != math.Signbit(p) {
			return math.Signbit(p)
		}
		return there < p
	}
	low, high := -1.0, 1.0
	for isBefore(high) {
		low, high = high, 2*high
	}
	for {
		middle := max(low+(high-low)/2, 0)
		if f.Discrete {
			middle = math.Floor(middle)
		}
		switch {
		case !(low < middle && middle < high) || high-low < 1e-14*high:
			return high
		case isBefore(middle):
			low = middle
		default:
			high = middle
		}
	}
}
