package lang

import (
	"cmp"
	"math"

	"github.com/kish-smc/kish/internal/gauss"
	"github.com/kish-smc/kish/models/lang/internal/derive"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
	"github.com/kish-smc/kish/models/lang/internal/vm"
	"github.com/kish-smc/kish/smc"
)

// exactPrograms work out the equations of a model that is a Kalman filter.
type exactPrograms struct {
	places              []int // of the linear components
	work                int
	first, next, gauges equations
	columns             []int       // that the gauges measure
	otherTerms          *vm.Program // nil if there are none
}

// equations are a table of numbers, a row for each. Those that depend on the parameters alone
// are worked out once.
type equations struct {
	size           int
	fixed, varying *vm.Program // varying, which may be nil, also moves the other components
	fixedAt        []int
	varyingAt      []int
}

func compileExact(m *ir.Model, s *derive.System) (p *exactPrograms, fault *syntax.Error) {
	compile := func(task ir.Task) *vm.Program {
		program, why := vm.Compile(m.Graph, task, len(m.States))
		fault = cmp.Or(fault, why)
		return program
	}
	tabulate := func(varying ir.Task, list []derive.Equation, noises int) (e equations) {
		var fixed ir.Task
		for _, equation := range list {
			for j, n := range append([]*ir.Node{equation.Offset}, equation.Loadings...) {
				if n != nil && n.Level == ir.Fixed {
					fixed.Columns, e.fixedAt = append(fixed.Columns, ir.Output{Node: n}), append(e.fixedAt, e.size+j)
				} else if n != nil {
					varying.Columns, e.varyingAt = append(varying.Columns, ir.Output{Node: n}), append(e.varyingAt, e.size+j)
				}
			}
			e.size += 1 + s.Size + noises
		}
		moves := false
		for k, out := range varying.State {
			moves = moves || !out.Keeps(k)
		}
		if e.fixed = compile(fixed); moves || len(e.varyingAt) > 0 {
			e.varying = compile(varying)
		}
		return e
	}
	p = &exactPrograms{work: gauss.Work(s.Size, max(s.First.Noises, s.Next.Noises))}
	var gauges []derive.Equation
	for _, measurement := range s.Measurements {
		gauges, p.columns = append(gauges, measurement.Equation), append(p.columns, measurement.Datum.Index)
	}
	for k, linear := range s.Linear {
		if linear {
			p.places = append(p.places, k)
		}
	}
	p.first, p.next = tabulate(s.First.Rest, s.First.Equations, s.First.Noises), tabulate(s.Next.Rest, s.Next.Equations, s.Next.Noises)
	if p.gauges = tabulate(ir.Task{}, gauges, 1); len(s.OtherTerms) > 0 {
		p.otherTerms = compile(ir.Task{Terms: s.OtherTerms})
	}
	if fault != nil {
		return nil, fault
	}
	return p, nil
}

// An exact is a model as a Kalman filter. A particle is the components, and then a gauss.Belief
// of the linear ones that remembers.
type exact struct {
	whole *Model
	*exactPrograms
	tables [likelihood + 1][]float64 // with the fixed numbers in place
}

func (p *exactPrograms) of(t task) *equations {
	return [...]*equations{&p.first, &p.next, &p.gauges}[t]
}

func (p *exactPrograms) at(whole *Model) *exact {
	m := &exact{whole: whole, exactPrograms: p}
	for t := range m.tables {
		e := p.of(task(t))
		memory := make([]float64, e.size+len(e.fixedAt)+e.fixed.Memory(1))
		env := vm.Env{Params: whole.values, Particles: 1, Out: memory[e.size:][:len(e.fixedAt)]}
		e.fixed.Run(&env, memory[e.size+len(e.fixedAt):]) // Arithmetic cannot fail.
		m.tables[t] = memory[:e.size]
		for k, at := range e.fixedAt {
			memory[at] = env.Out[k]
		}
	}
	return m
}

// table returns the equations of a task at the row y, and moves the components without noise.
func (m *exact) table(t task, b *smc.Block, y Row, x []float64) []float64 {
	e := m.of(t)
	if e.varying == nil {
		return m.tables[t]
	}
	table, env := b.Scratch(e.size), vm.Env{State: x[:m.whole.Width()], Out: b.Scratch(len(e.varyingAt))}
	if _, err := m.whole.execute(e.varying, m.whole.Width(), b, y, &env); err != nil {
		b.Fail(0, err)
	}
	copy(table, m.tables[t])
	for k, at := range e.varyingAt {
		table[at] = env.Out[k]
	}
	return table
}

func (m *exact) Width() int { return m.whole.Width() + gauss.Size(len(m.places), true) }

func (m *exact) belief(x []float64) gauss.Belief {
	return gauss.In(x[m.whole.Width():m.Width()], len(m.places))
}

// each changes the belief of every particle, and then shows its means as the components.
func (m *exact) each(x []float64, change func(i int, x []float64, belief gauss.Belief)) {
	for i, width := 0, m.Width(); len(x) > 0; i, x = i+1, x[width:] {
		belief := m.belief(x)
		change(i, x, belief)
		for j, k := range m.places {
			x[k] = belief.Mean[j]
		}
	}
}

func (m *exact) move(t task, b *smc.Block, y Row, x []float64) {
	work := b.Scratch(m.work)
	m.each(x, func(i int, x []float64, belief gauss.Belief) {
		if belief.Move(m.table(t, b, y, x), work); !belief.IsFinite() {
			m.whole.blame(t, b, y, i, x, errOverflow)
		}
	})
}

func (m *exact) Init(b *smc.Block, y Row, x []float64)       { m.move(first, b, y, x) }
func (m *exact) Transition(b *smc.Block, y Row, x []float64) { m.move(next, b, y, x) }

// observe takes in the normal measurements of a row, and returns their log density.
func (m *exact) observe(b *smc.Block, y Row, x []float64, belief gauss.Belief, work []float64) (sum float64) {
	if err := m.whole.checkRow(y); err != nil {
		b.Fail(0, err)
		return 0
	}
	table, length := m.table(likelihood, b, y, x), belief.N+2
	for j, column := range m.columns {
		if value := m.whole.Measurement(y, column); !math.IsNaN(value) {
			miss, sd := belief.Observe(table[j*length:][:length], value, work)
			if sum += gauss.LogDensity(miss, sd); math.IsNaN(miss + sd) {
				m.whole.blame(likelihood, b, y, 0, x, errOverflow)
			}
		}
	}
	return sum
}

func (m *exact) LogLikelihood(b *smc.Block, y Row, x, out []float64) {
	copied, work, terms := b.Scratch(len(x)), b.Scratch(m.work), b.Scratch(1)
	copy(copied, x)
	m.each(copied, func(i int, x []float64, belief gauss.Belief) {
		if out[i] = m.observe(b, y, x, belief, work); m.otherTerms != nil {
			_, err := m.whole.execute(m.otherTerms, m.whole.Width(), b, y, &vm.Env{State: x[:m.whole.Width()], Out: terms})
			out[i] += terms[0]
			b.Fail(i, err)
		}
	})
}

func (m *exact) SeriesLogLikelihood(b *smc.Block, rows []Row) (sum float64) {
	width, n := m.whole.Width(), len(m.places)
	memory := make([]float64, width+gauss.Size(n, false)+m.work+1)
	x, belief, work := memory[:width], gauss.In(memory[width:][:gauss.Size(n, false)], n), memory[len(memory)-m.work-1:]
	for step, y := range rows {
		b.Reset(step)
		belief.Move(m.table(task(min(step, int(next))), b, y, x), work)
		if sum += m.observe(b, y, x, belief, work); m.otherTerms != nil {
			_, err := m.whole.execute(m.otherTerms, width, b, y, &vm.Env{State: x, Out: work[:1]})
			sum += work[0]
			b.Fail(0, err)
		}
		if b.Err() != nil {
			return math.NaN()
		}
	}
	if !belief.IsFinite() {
		return math.NaN()
	}
	return sum
}

func (m *exact) Absorb(b *smc.Block, y Row, x []float64) {
	work := b.Scratch(m.work)
	m.each(x, func(_ int, x []float64, belief gauss.Belief) { m.observe(b, y, x, belief, work) })
}

func (m *exact) Predict(b *smc.Block, y Row, x, mean, sd []float64) bool {
	table, belief, work := m.table(likelihood, b, y, x), m.belief(x), b.Scratch(m.work)
	for j, column := range m.columns {
		mean[column], sd[column] = belief.Predict(table[j*(belief.N+2):], work)
	}
	return m.otherTerms == nil
}

func (m *exact) Variances(_ *smc.Block, x, out []float64) {
	clear(out)
	for i, n := 0, len(x)/m.Width(); i < n; i++ {
		for j, k := range m.places {
			out[k*n+i] = m.belief(x[i*m.Width():]).Covariance(j, j)
		}
	}
}

func (m *exact) Collapse(b *smc.Block, x []float64) {
	normals := b.Scratch(2 * len(m.places))
	m.each(x, func(_ int, _ []float64, belief gauss.Belief) {
		for j := range normals {
			normals[j] = b.Rand().Normal()
		}
		belief.Collapse(normals)
	})
}

func (m *exact) Retrace(b *smc.Block, _ Row, x, later []float64) {
	work := b.Scratch(m.work)
	m.each(x, func(i int, _ []float64, belief gauss.Belief) { belief.Retrace(m.belief(later[i*m.Width():]), work) })
}
