package dist

import (
	"math"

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
	drawBlock:  drawWrappedNormals,
}

// Up to this sd the sum over turns of the circle is short; above it the Fourier series is.
const (
	wideSD = 2
	terms  = 4
)

func wrappedLogDensity(x float64, a Args) float64 {
	r, sd := math.Abs(num.Wrap(x-a[0])), a[1]
	sum := 1.0
	if sd > wideSD {
		for k := 1.0; k <= terms; k++ {
			sum += 2 * vec.ExpOf(-k*k*sd*sd/2) * math.Cos(k*r)
		}
		return vec.LogOf(sum / (2 * math.Pi))
	}
	nearest := normalLogDensity(r, Args{0, sd})
	if 2*math.Pi*(math.Pi-r) > 40*sd*sd { // every other turn is lost in rounding
		return nearest
	}
	for k := 1.0; k <= terms; k++ {
		turn := 2 * math.Pi * k
		sum += vec.ExpOf(-turn*(turn/2-r)/(sd*sd)) + vec.ExpOf(-turn*(turn/2+r)/(sd*sd))
	}
	return nearest + vec.LogOf(sum)
}

// wrappedCDF returns the mass between −π and x.
func wrappedCDF(x, mean, sd float64) (p float64) {
	if sd > wideSD {
		for k := 1.0; k <= terms; k++ {
			p += vec.ExpOf(-k*k*sd*sd/2) * (math.Sin(k*(x-mean)) + math.Sin(k*(math.Pi+mean))) / (k * math.Pi)
		}
		return p + (x+math.Pi)/(2*math.Pi)
	}
	for k := -terms; k <= terms; k++ {
		turn := 2 * math.Pi * float64(k)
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
