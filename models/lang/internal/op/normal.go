package op

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/smc/vec"
)

// Truncation needs these, which a model cannot call. A position is Φ(z) up to the median, and
// −Φ(−z) beyond it, so that both tails keep their digits.
var (
	NormalPosition = &Func{Name: "position", Arity: 1, Of: func(z, _, _ float64) float64 {
		return math.Copysign(kernel.NormalCDFOf(-math.Abs(z)), -z)
	}, vector: normalPositions}
	// NormalValue inverts it, and also takes a probability over a half.
	NormalValue = &Func{Name: "value", Arity: 1, Of: func(p, _, _ float64) float64 {
		return kernel.NormalQuantileOf(min(math.Abs(p), 1)) * math.Copysign(1, p)
	}, vector: normalValues}
)

func normalPositions(dst, spare []float64, z, _, _ Operand) {
	kernel.Abs(spare, z.Vector)
	vec.Affine(spare, spare, -1, 0)
	kernel.NormalCDF(spare, spare)
	for i, v := range z.Vector {
		dst[i] = math.Copysign(spare[i], -v)
	}
}

func normalValues(dst, spare []float64, p, _, _ Operand) {
	for i, v := range p.Vector {
		spare[i], dst[i] = min(math.Abs(v), 1), math.Copysign(1, v)
	}
	kernel.NormalQuantile(spare, spare)
	vec.Mul(dst, dst, spare)
}
