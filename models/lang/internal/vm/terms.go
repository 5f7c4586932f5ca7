package vm

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/smc/vec"
)

// weighState checks no particle, since states are finite.
func (m *machine) weighState(in *instruction) *Fault {
	means, sd, y := m.vector(in.args[0]), m.scalars[in.args[1]], m.scalars[in.args[3]]
	switch {
	case m.Columns != nil || !num.Finite(y) || !(sd > 1e-300 && sd < 1e300):
		return m.weigh(in)
	case m.summed:
		vec.AddNormalLogDensity(m.Out, means, y, sd)
	default:
		vec.NormalLogDensity(m.Out, means, y, sd)
	}
	m.summed = true
	return nil
}

func (m *machine) weigh(in *instruction) (fault *Fault) {
	x, args := m.operand(in.args[3]), m.operands(in)
	if x.Vector == nil && math.IsNaN(x.Scalar) {
		return nil
	}
	if x.Vector == nil && in.family.Discrete && !dist.Count.Holds(x.Scalar) {
		fault = faultAt(in.site.Pos, 0, "the column %s holds %v, but %s needs %s", in.site.Name, x.Scalar, in.family.Name, dist.Count.Words)
		fault.Datum = true
		return fault
	}
	term := m.Out
	if m.summed {
		term = m.spare(1)
	}
	if in.code != weighLogVariance {
		if i := in.family.WeighBlock(term, m.spare(0), x, args); i >= 0 {
			fault = m.badArguments(in, i, args.At(i))
		}
	} else if i := in.family.WeighLogVariance(term, m.spare(0), m.spare(2), x, args, m.vector(in.args[4])); i >= 0 {
		bad := args.At(i)
		bad[len(in.family.Params)-1] *= vec.ExpOf(m.vector(in.args[4])[i] / 2)
		fault = m.badArguments(in, i, bad)
	}
	if fault == nil && in.family.Unbounded {
		fault = m.checkBounded(in, x, term)
	}
	if m.summed {
		vec.Add(m.Out, m.Out, term)
	}
	m.summed = true
	return fault
}

func (m *machine) addTerm(in *instruction) *Fault {
	from := m.operand(in.args[0])
	term := from.Spread(m.spare(0))
	if m.summed {
		vec.Add(m.Out, m.Out, term)
	} else {
		copy(m.Out, term)
	}
	m.summed = true
	if m.Columns != nil || kernel.AllFinite(term) {
		return nil
	}
	for i, v := range term {
		if !(v <= math.MaxFloat64) {
			return faultAt(in.site.Pos, i, "this term of loglik is %v%s", v, whereFrom(v))
		}
	}
	return nil
}
