package dist

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// A blockDraw draws without checking each particle. Each of its arguments is finite and in its range.
// It may give NaN for a point mass or for arguments that are bad together, and those particles are
// then done one by one.
type blockDraw func(r *random.Stream, dst, spare []float64, args Operands)

// DrawBlock sets dst to a draw for each particle.
func (f *Family) DrawBlock(r *random.Stream, dst, spare []float64, args Operands) (bad int) {
	bad = -1
	if f.drawBlock == nil || !f.findsBad && !f.allInRange(spare, args) {
		vec.Fill(dst, math.NaN())
	} else if f.drawBlock(r, dst, spare, args); kernel.AllFinite(dst) {
		return bad
	}
	for i, v := range dst {
		if !math.IsNaN(v) {
			continue
		}
		a := args.At(i)
		if f.Bad(a) < 0 {
			dst[i] = f.Draw(r, a)
		} else if dst[i] = math.NaN(); bad < 0 {
			bad = i
		}
	}
	return bad
}

// allInRange serves the families whose arguments are free of each other.
func (f *Family) allInRange(spare []float64, args Operands) bool {
	for k := range f.Params {
		within, v := &f.Params[k].Range, args[k].Vector
		if v == nil {
			if !num.Finite(args[k].Scalar) || !within.Holds(args[k].Scalar) {
				return false
			}
			continue
		}
		if !kernel.AllFinite(v) || within.High < huge && kernel.Max(v) > within.High {
			return false
		}
		if within.Whole && slices.ContainsFunc(v, func(n float64) bool { return n != math.Floor(n) }) {
			return false
		}
		if within.Low > -huge {
			if vec.Affine(spare, v, -1, 0); -kernel.Max(spare) < within.Low {
				return false
			}
		}
	}
	return true
}

// place scales and shifts standard draws.
func place(dst []float64, location, scale op.Operand) {
	op.Mul.Over(dst, nil, op.Operand{Vector: dst}, scale, op.Operand{})
	op.Add.Over(dst, nil, op.Operand{Vector: dst}, location, op.Operand{})
}

func drawNormals(r *random.Stream, dst, _ []float64, args Operands) {
	switch mean, sd := args[0], args[1]; {
	case sd.Vector != nil:
		r.FillNormal(dst, 0, 1)
		place(dst, mean, sd)
	case mean.Vector != nil:
		copy(dst, mean.Vector)
		r.AddNormal(dst, sd.Scalar)
	default:
		r.FillNormal(dst, mean.Scalar, sd.Scalar)
	}
}

func drawLogNormals(r *random.Stream, dst, spare []float64, args Operands) {
	drawNormals(r, dst, spare, args)
	vec.Exp(dst, dst)
}

func drawWrappedNormals(r *random.Stream, dst, spare []float64, args Operands) {
	drawNormals(r, dst, spare, args)
	kernel.Wrap(dst, dst)
}

func drawHalfNormals(r *random.Stream, dst, spare []float64, args Operands) {
	drawNormals(r, dst, spare, Operands{{}, args[0]})
	kernel.Abs(dst, dst)
}

// A Cauchy draw is the ratio of two normal ones.
func drawCauchys(r *random.Stream, dst, spare []float64, args Operands) {
	for again := true; again; again = !kernel.AllFinite(dst) { // a divisor can be exactly 0
		r.FillNormal(dst, 0, 1)
		r.FillNormal(spare, 0, 1)
		vec.Div(dst, dst, spare)
	}
	place(dst, args[0], args[1])
}

// A Laplace draw is the difference of two exponential ones.
func drawLaplaces(r *random.Stream, dst, spare []float64, args Operands) {
	r.FillUniform(dst)
	r.FillUniform(spare)
	vec.Div(dst, dst, spare)
	vec.Log(dst, dst)
	place(dst, args[0], args[1])
}

func drawExponentials(r *random.Stream, dst, spare []float64, args Operands) {
	r.FillUniform(dst)
	vec.Log(dst, dst)
	vec.Affine(dst, dst, -1, 0)
	vec.Div(dst, dst, args[0].Spread(spare))
}

func drawStudents(r *random.Stream, dst, spare []float64, args Operands) {
	r.FillStudentT(dst, args[0].Spread(spare))
	place(dst, args[1], args[2])
}

func drawUniforms(r *random.Stream, dst, _ []float64, args Operands) {
	r.FillUniform(dst)
	var room [2][op.Piece]float64
	for i := 0; i < len(dst); i += op.Piece {
		kernel.Between(dst[i:min(i+op.Piece, len(dst))], dst[i:], args[0].From(i, &room[0]), args[1].From(i, &room[1]))
	}
}

func drawGammas(r *random.Stream, dst, spare []float64, args Operands) {
	r.FillGamma(dst, args[0].Spread(spare))
	vec.Div(dst, dst, args[1].Spread(spare))
	kernel.Inside(dst, dst, args[0].Spread(spare), math.Inf(1))
}

func drawBetas(r *random.Stream, dst, spare []float64, args Operands) {
	r.FillBeta(dst, args[0].Spread(dst), args[1].Spread(spare))
	for _, shape := range args[:2] {
		kernel.Inside(dst, dst, shape.Spread(spare), belowOne)
	}
}

func drawBernoullis(r *random.Stream, dst, spare []float64, args Operands) {
	r.FillUniform(dst)
	kernel.Bernoulli(dst, dst, args[0].Spread(spare))
}

func drawBinomials(r *random.Stream, dst, spare []float64, args Operands) {
	r.FillBinomial(dst, args[0].Spread(dst), args[1].Spread(spare))
}

func drawPoissons(r *random.Stream, dst, spare []float64, args Operands) {
	r.FillPoisson(dst, args[0].Spread(spare))
}

func drawNegBinomials(r *random.Stream, dst, spare []float64, args Operands) {
	r.FillNegativeBinomial(dst, args[0].Spread(dst), args[1].Spread(spare))
}
