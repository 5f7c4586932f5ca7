package vm

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A Fault stopped a program.
type Fault struct {
	*syntax.Error
	Particle int
}

func faultAt(pos syntax.Pos, particle int, format string, args ...any) *Fault {
	return &Fault{syntax.Errorf(pos, format, args...), particle}
}

func whereFrom(v float64) string {
	if math.IsNaN(v) {
		return "; look for 0/0, or the log or root of a negative number"
	}
	if math.IsInf(v, 0) {
		return "; look for a division by 0, log(0) or an overflow"
	}
	return ""
}

func firstNotFinite(x []float64) int {
	if kernel.AllFinite(x) {
		return -1
	}
	return slices.IndexFunc(x, func(v float64) bool { return !num.Finite(v) })
}

func (m *machine) badArguments(in *instruction, particle int, args dist.Args) *Fault {
	if m.Columns != nil {
		return nil
	}
	return badArgument(in, particle, in.family.Bad(args), args)
}

func badArgument(in *instruction, particle, k int, args dist.Args) *Fault {
	pos := in.site.Pos
	if k < len(in.site.Args) { // a derived point mass has none
		pos = in.site.Args[k]
	}
	return faultAt(pos, particle, "%s%s", in.family.Complaint(k, args), whereFrom(args[k]))
}

func (m *machine) checkFinite(in *instruction) *Fault {
	from := m.operand(in.args[0])
	x := from.Spread(m.spare(0))
	if i := firstNotFinite(x); i >= 0 && m.Columns == nil {
		return notFinite(in.site, i, x[i])
	}
	return nil
}

func notFinite(site *ir.Site, particle int, v float64) *Fault {
	return faultAt(site.Pos, particle, "the state %s is %v, but must be finite%s", site.Name, v, whereFrom(v))
}

// checkBounded refuses a value of infinite density, such as a dry day under a gamma of shape 0.5.
func (m *machine) checkBounded(in *instruction, x op.Operand, term []float64) *Fault {
	for i, v := range term {
		if !math.IsInf(v, 1) {
			continue
		}
		if term[i] = math.NaN(); m.Columns == nil {
			return faultAt(in.site.Pos, i, "%s is %v, where this %s has an infinite density; move such values just inside its range, or choose another distribution",
				in.site.Name, x.At(i), in.family.Name)
		}
	}
	return nil
}

func (m *machine) checkRepeats(in *instruction) *Fault {
	if complaint := ir.CheckRepeats(m.scalars[in.args[0]], m.scalars[in.args[1]]); complaint != "" {
		return faultAt(in.site.Pos, 0, "%s", complaint)
	}
	return nil
}

func (m *machine) guard(in *instruction) *Fault {
	args := dist.Args{m.scalars[in.args[0]], m.scalars[in.args[1]], m.scalars[in.args[2]]}
	switch {
	case in.code == guardRepeats:
		return m.checkRepeats(in)
	case in.code == guardStart && (args[0] < 0 || !num.Finite(args[0])):
		return faultAt(in.site.Pos, 0, "start is %v, but must be finite and not negative", args[0])
	case in.code == guardArgument && in.family.BadAlone(in.index, args[in.index]):
		return badArgument(in, 0, in.index, args)
	case in.code == guardArguments && in.family.Bad(args) >= 0:
		return m.badArguments(in, 0, args)
	}
	return nil
}
