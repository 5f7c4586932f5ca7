package lang

import (
	"cmp"
	"math"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/derive"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
	"github.com/kish-smc/kish/models/lang/internal/vm"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/vec"
)

// partialPrograms are the tasks of derive.Marginal.
type partialPrograms struct {
	width                                                                  int
	first, next, likelihood, absorb, variances, collapse, retrace, density *vm.Program
	outcomes                                                               []*vm.Program // of next
}

func compilePartial(m *ir.Model, system *derive.System) (*partialPrograms, *syntax.Error) {
	t, fault := system.Marginal()
	if fault != nil {
		return nil, fault
	}
	compile := func(task ir.Task) *vm.Program {
		program, why := vm.Compile(m.Graph, task, t.Width)
		fault = cmp.Or(fault, why)
		return program
	}
	p := &partialPrograms{
		width: t.Width, first: compile(t.First), next: compile(t.Next), likelihood: compile(t.Likelihood), absorb: compile(t.Absorb),
		variances: compile(t.Variances), collapse: compile(t.Collapse), retrace: compile(t.Retrace),
	}
	for _, outcome := range derive.Outcomes(m, t.Next) {
		p.outcomes = append(p.outcomes, compile(outcome))
	}
	if t.NoDensity == nil {
		p.density = compile(t.Density)
	}
	if fault != nil {
		return nil, fault
	}
	return p, nil
}

// A partial is a model whose particles each carry a Kalman filter.
type partial struct {
	whole *Model
	*partialPrograms
}

func (m partial) Width() int { return m.width }

func (m partial) run(program *vm.Program, b *smc.Block, y Row, env *vm.Env) {
	if particle, err := m.whole.execute(program, m.width, b, y, env); err != nil {
		b.Fail(particle, err)
	}
}

func (m partial) Init(b *smc.Block, y Row, x []float64) { m.run(m.first, b, y, &vm.Env{State: x}) }
func (m partial) Transition(b *smc.Block, y Row, x []float64) {
	if particle, err := m.whole.execute(m.next, m.width, b, y, &vm.Env{State: x}); err != nil {
		m.whole.blame(next, b, y, particle, x[particle*m.width:], err)
	}
}

func (m partial) LogLikelihood(b *smc.Block, y Row, x, out []float64) {
	if particle, err := m.whole.execute(m.likelihood, m.width, b, y, &vm.Env{State: x, Out: out}); err != nil {
		m.whole.blame(likelihood, b, y, particle, x[particle*m.width:], err)
	}
}

func (m partial) ProposeInit(b *smc.Block, y Row, x, out []float64) {
	m.Init(b, y, x)
	m.LogLikelihood(b, y, x, out)
}

// Propose tries each outcome of the model's switches, and keeps one by how well it suits the row.
// A rare switch then costs no ESS when it happens.
func (m partial) Propose(b *smc.Block, y Row, x, out []float64) {
	if m.outcomes == nil {
		m.Transition(b, y, x)
		m.LogLikelihood(b, y, x, out)
		return
	}
	n := len(out)
	moved, logw, top, spare := b.Scratch(len(x)*len(m.outcomes)), b.Scratch(n*len(m.outcomes)), b.Scratch(n), b.Scratch(n)
	vec.Fill(top, -math.MaxFloat64)
	for k, program := range m.outcomes {
		own, weights := moved[k*len(x):][:len(x)], logw[k*n:][:n]
		copy(own, x)
		m.run(program, b, y, &vm.Env{State: own, Out: weights})
		m.LogLikelihood(b, y, own, spare)
		vec.Add(weights, weights, spare)
		for i, v := range weights {
			top[i] = max(top[i], v)
		}
	}
	clear(out)
	for weights := range slices.Chunk(logw, n) { // each becomes the total so far
		vec.Sub(weights, weights, top)
		vec.Exp(weights, weights)
		vec.Add(out, out, weights)
		copy(weights, out)
	}
	b.Rand().FillUniform(spare)
	for i, u := range spare {
		k := 0
		for k+1 < len(m.outcomes) && logw[k*n+i] <= u*out[i] {
			k++
		}
		copy(x[i*m.width:][:m.width], moved[k*len(x)+i*m.width:])
	}
	vec.Log(out, out)
	vec.Add(out, out, top)
}

func (m partial) Absorb(b *smc.Block, y Row, x []float64) { m.run(m.absorb, b, y, &vm.Env{State: x}) }
func (m partial) Collapse(b *smc.Block, x []float64)      { m.run(m.collapse, b, Row{}, &vm.Env{State: x}) }

func (m partial) Variances(b *smc.Block, x, out []float64) {
	m.run(m.variances, b, Row{}, &vm.Env{State: x, Out: out})
}

func (m partial) Retrace(b *smc.Block, y Row, x, later []float64) {
	m.run(m.retrace, b, y, &vm.Env{State: x, Target: later})
}

// A scoredPartial can also score a move to a collapsed particle, which backward smoothing needs.
type scoredPartial struct{ partial }

func (m scoredPartial) TransitionLogDensity(b *smc.Block, y Row, from, to, out []float64) {
	m.run(m.density, b, y, &vm.Env{State: from, Target: to, Out: out})
}
