package dist

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// WrappedNormal is a normal distribution wound round the circle (−π, π].
var WrappedNormal = &Family{
	Name: "wrapped_normal", Params: []Param{{"mean", anyNumber}, {"sd", notNegative}},
	point:      func(a Args) (float64, bool) { return num.Wrap(a[0]), a[1] == 0 },
	draw:       func(r *random.Stream, a Args) float64 { return num.Wrap(Normal.draw(r, a)) },
	logDensity: wrappedLogDensity,
	quantile:   wrappedQuantile,
	overBlock:  wrappedOverBlock,
	drawBlock:  drawWrappedNormals,
}

// Up to this sd the sum over turns of the circle is short; above it the Fourier series is.
const (
	wideSD = 2
	terms  = 4
)

func wrappedLogDensity(x float64, a Args) float64 {
	r := num.Wrap(x - a[0])
	return normalLogDensity(r, Args{0, a[1]}) + kernel.WrappedExcessOf(r, a[1])
}

func wrappedOverBlock(dst, spare []float64, x op.Operand, args Operands) bool {
	subtract(spare, x, args[0])
	kernel.Wrap(spare, spare)
	sd := args[1]
	kernel.WrappedExcess(dst, spare, sd.Spread(dst))
	if sd.Vector == nil {
		vec.AddNormalLogDensity(dst, spare, 0, sd.Scalar)
		return true
	}
	vec.Div(spare, spare, sd.Vector)
	vec.AddNormalLogDensity(dst, spare, 0, 1)
	addLog(dst, spare, -1, sd)
	return true
}

// wrappedCDF returns the mass between −π and x.
func wrappedCDF(x, mean, sd float64) (p float64) {
	if sd > wideSD {
		for k := 1.0; k <= terms; k++ {
			p += vec.ExpOf(-k*k*sd*sd/2) * (kernel.SineOf(k*(x-mean), 0) + kernel.SineOf(k*(math.Pi+mean), 0)) / (k * math.Pi)
		}
		return p + (x+math.Pi)/(2*math.Pi)
	}
	for k := -terms; k <= terms; k++ {
		turn := float64(2 * math.Pi * float64(k))
		p += op.NormalCDF(x+turn, mean, sd) - op.NormalCDF(turn-math.Pi, mean, sd)
	}
	return p
}

func wrappedQuantile(p float64, a Args) float64 {
	if p == 0 || p == 1 {
		return math.Copysign(math.Pi, p-0.5)
	}
	low, high := -math.Pi, math.Pi
	for range 60 {
		if middle := (low + high) / 2; wrappedCDF(middle, num.Wrap(a[0]), a[1]) < p {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}
