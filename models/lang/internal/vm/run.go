package vm

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/smc/random"
	"github.com/kish-smc/kish/smc/vec"
)

// An Env is all that a program reads and writes.
type Env struct {
	// Caller, if set, is asked at each turn of a loop. Once it is interrupted, loops end.
	Caller interface{ Interrupted() bool }

	Rand   *random.Stream
	Params []float64
	// Columns holds the parameters that were compiled as columns. If it is not nil, a
	// particle with a bad value gets NaN and the others go on.
	Columns [][]float64

	Step     int
	Time, DT float64
	Accuracy float64
	Row      []float64 // the observed values, then the inputs
	Knots    Knots

	Particles     int       // at least 1
	State, Target []float64 // particle after particle
	Out           []float64 // the sum of the terms, or the observed columns one after another
}

// spares is the number of vectors that instructions use for their own working.
const spares = 3

// stride has a cache line to spare, which keeps vectors from competing for the same sets.
func stride(particles int) int { return (particles+kernel.Padding-1)&^(kernel.Padding-1) + 8 }

// Memory returns how many numbers Run needs for a block of that many particles.
func (p *Program) Memory(particles int) int {
	size := (p.vectors+spares-1)*stride(particles) + len(p.scalars)
	if p.shortcut != nil {
		return max(size, p.shortcut.Memory(particles))
	}
	return size
}

// A machine is one run of a program.
type machine struct {
	Env
	width, vectors, stride int
	scalars, pool          []float64
	summed                 bool // Out holds a term
	moved                  bool // by a shortcut
}

// Run runs the program, and allocates nothing unless it fails.
func (p *Program) Run(env *Env, memory []float64) *Fault {
	m := machine{Env: *env, width: p.width, stride: stride(env.Particles), pool: memory}
	if p.shortcut != nil {
		if m.begin(p.shortcut); m.run(p.shortcut.code) == nil && m.moved {
			return m.checkMoved(p.shortcut.guards)
		}
	}
	m.begin(p)
	if fault := m.run(p.code); fault != nil {
		return fault
	}
	if p.sums && !m.summed {
		clear(m.Out)
	}
	return nil
}

func (m *machine) begin(p *Program) {
	m.vectors, m.scalars = p.vectors, m.pool[(p.vectors+spares-1)*m.stride:][:len(p.scalars)]
	copy(m.scalars, p.scalars)
}

// Validate finds the faults that the parameters alone would cause.
func (p *Program) Validate(params []float64) *Fault {
	m := machine{Env: Env{Params: params}, scalars: slices.Clone(p.scalars)}
	if fault := m.run(p.code[:p.fixed]); fault != nil {
		return fault
	}
	return m.run(p.guards)
}

// The first spare has the place of home, and the others follow the registers.
func (m *machine) spare(k int) []float64 {
	if k > 0 {
		k += m.vectors - 1
	}
	return m.pool[k*m.stride:][:m.Particles]
}

func (m *machine) vector(r ref) []float64 {
	if r == home {
		return m.State
	}
	return m.pool[int(^r)*m.stride:][:m.Particles]
}

func (m *machine) operand(r ref) op.Operand {
	if r.isVector() {
		return op.Operand{Vector: m.vector(r)}
	}
	return op.Operand{Scalar: m.scalars[r]}
}

func (m *machine) operands(in *instruction) dist.Operands {
	return dist.Operands{m.operand(in.args[0]), m.operand(in.args[1]), m.operand(in.args[2])}
}

func (m *machine) run(code []instruction) (fault *Fault) {
	s := m.scalars
	for at := 0; at < len(code) && fault == nil; at++ {
		in := &code[at]
		switch a := &in.args; in.code {
		case load:
			fault = m.load(in)
		case move:
			if from := m.operand(a[0]); in.dst.isVector() {
				from.Copy(m.vector(in.dst))
			} else {
				s[in.dst] = from.Scalar
			}
		case apply:
			if in.dst.isVector() {
				in.fn.Over(m.vector(in.dst), m.spare(0), m.operand(a[0]), m.operand(a[1]), m.operand(a[2]))
			} else {
				s[in.dst] = in.fn.Of(s[a[0]], s[a[1]], s[a[2]])
			}
		case steps:
			m.steps(in.run)
		case split, join:
			m.transpose(in)
		case mix:
			m.mix(s[a[0]:])
		case affine:
			vec.Affine(m.vector(in.dst), m.vector(a[0]), s[a[1]], s[a[2]])
		case combine:
			vec.Combine(m.vector(in.dst), m.vector(a[0]), m.vector(a[1]), s[a[2]], s[a[3]], s[a[4]])
		case draw:
			args := m.operands(in)
			if i := in.family.DrawBlock(m.Rand, m.vector(in.dst), m.spare(0), args); i >= 0 {
				fault = m.badArguments(in, i, args.At(i))
			}
		case autoregress:
			fault = m.autoregress(in)
		case weigh, weighLogVariance:
			fault = m.weigh(in)
		case weighState:
			fault = m.weighState(in)
		case density:
			fault = m.density(in)
		case interpolate:
			fault = m.interpolate(in)
		case addTerm:
			fault = m.addTerm(in)
		case checkFinite:
			fault = m.checkFinite(in)
		case storeState:
			if from := m.operand(a[0]); m.width == 1 {
				from.Copy(m.State)
			} else {
				vec.SetColumn(m.State, from.Spread(m.spare(0)), m.width, in.index)
			}
		case storeColumn:
			from := m.operand(a[0])
			from.Copy(m.Out[in.index*m.Particles:][:m.Particles])
		case loopBegin:
			fault = m.checkRepeats(in)
			if s[in.dst] = math.Round(s[a[0]]) - 1; s[in.dst] < 0 {
				at += in.index
			}
		case loopEnd:
			if s[in.dst]--; s[in.dst] >= 0 && (m.Caller == nil || !m.Caller.Interrupted()) {
				at -= in.index
			}
		default:
			fault = m.guard(in)
		}
	}
	return fault
}

func (m *machine) load(in *instruction) *Fault {
	var v float64
	switch in.kind {
	case ir.State:
		vec.Column(m.vector(in.dst), m.State, m.width, in.index)
		return nil
	case ir.Target:
		vec.Column(m.vector(in.dst), m.Target, m.width, in.index)
		return nil
	case ir.Column:
		copy(m.vector(in.dst), m.Columns[in.index])
		return nil
	case ir.Parameter:
		v = m.Params[in.index]
	case ir.StepNumber:
		v = float64(m.Step)
	case ir.Accuracy:
		v = m.Accuracy
	case ir.Observed:
		v = m.Row[in.index]
	case ir.Input:
		if v = m.Row[in.index]; math.IsNaN(v) {
			return faultAt(in.site.Pos, 0, "the input %s is missing; every row needs one", in.site.Name)
		}
	case ir.Time:
		if v = m.Time; !num.Finite(v) {
			return faultAt(in.site.Pos, 0, "time is %v, but must be finite", v)
		}
	case ir.Interval:
		if v = m.DT; v < 0 || !num.Finite(v) {
			return faultAt(in.site.Pos, 0, "dt is %v, but must be finite and not negative", v)
		}
	}
	m.scalars[in.dst] = v
	return nil
}

func (m *machine) autoregress(in *instruction) *Fault {
	x, from, sd := m.vector(in.dst), m.operand(in.args[0]), m.scalars[in.args[3]]
	if dist.Normal.BadAlone(1, sd) {
		vec.Fill(x, math.NaN())
		return m.badArguments(in, 0, dist.Args{0, sd})
	}
	from.Copy(x)
	m.Rand.Autoregress(x, m.scalars[in.args[1]], m.scalars[in.args[2]], sd)
	if i := firstNotFinite(x); i >= 0 { // only a bad mean gives a bad draw
		return m.badArguments(in, i, dist.Args{x[i], sd})
	}
	return nil
}
