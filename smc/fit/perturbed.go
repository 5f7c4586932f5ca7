package fit

import (
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/vec"
)

// cell is one element of a particle of the perturbed model. A particle's cells hold its
// state, side by side with its parameters' coordinates and then its log-likelihood.
type cell[S any] struct {
	state  S
	number float64
}

// perturbed is the model that IF2 filters: the problem's own, with the parameters added to
// the state as a random walk. A particle carries only those that its series reads.
type perturbed[S, Y any] struct {
	selection // of the series in hand
	whole     selection
	estimated []int // the place of each of its parameters among those of the whole
	width     int
	problem   *typed[S, Y]
	own       owner
	rows      int
	swarm     [][]float64 // where the walks start
	sd        float64     // of a walk over the whole pass

	stateWidth         int
	columnar           Columnar[S, Y] // nil if a model must be built for each particle
	cloner             smc.Cloner[S]  // nil if there is no need
	absorbs, validates bool

	workspaces      sync.Pool
	refused, gotNaN atomic.Bool
}

// workspace holds one block as the problem's model sees it.
type workspace[S any] struct {
	states  []S
	columns [][]float64
}

// farthest bounds a coordinate, so that a value never rounds to the edge of its box.
const farthest = 25

func (p *typed[S, Y]) newPerturbed(s *search) *perturbed[S, Y] {
	o := s.plan.options
	sd := o.Perturbation * vec.ExpOf(vec.LogOf(o.Cooling)*s.age()/50)
	m := &perturbed[S, Y]{whole: s.selection, problem: p, rows: s.plan.rows, swarm: s.Swarm, sd: sd, stateWidth: smc.Width(p.model)}
	shared, _ := slices.BinarySearch(s.free, s.first)
	m.width = max(m.stateWidth, shared+len(s.of)+1)
	m.workspaces.New = func() any { return &workspace[S]{columns: make([][]float64, s.first)} }
	m.cloner, _ = smc.As[smc.Cloner[S]](p.model)
	_, err := smc.As[smc.Absorber[S, Y]](p.model)
	_, lacks := smc.As[smc.Validator](p.model)
	m.absorbs, m.validates = err == nil, lacks == nil
	return m
}

// enter readies the model for a series.
func (m *perturbed[S, Y]) enter(own owner) {
	m.selection, m.estimated = m.whole.narrowed(own.number)
	if m.own = own; !m.absorbs {
		m.columnar = columnarOf(m.problem.Problem, m.selection, own)
	}
}

func (m *perturbed[S, Y]) build(values []float64) (smc.Model[S, Y], error) {
	model, err := m.problem.Build(m.allFor(m.own, values))
	if !m.validates {
		return model, err
	}
	return validated(model, err)
}

// columnarOf returns the model at the start, if its columns are the problem's parameters.
// They are not when Build computes a built-in model's values from others.
func columnarOf[S, Y any](problem Problem[S, Y], s selection, own owner) Columnar[S, Y] {
	nearby := s.start()
	for j, box := range s.space {
		nearby[j] = box.Value(box.Coordinate(nearby[j]) + 0.01*float64(j+1))
	}
	var columnar Columnar[S, Y]
	for _, values := range [][]float64{nearby, s.start()} {
		model, err := problem.Build(s.allFor(own, values))
		if err == nil {
			columnar, err = smc.As[Columnar[S, Y]](model)
		}
		// A wrapper's own methods would be passed over.
		_, direct := model.(Columnar[S, Y])
		if err != nil || !direct || !slices.EqualFunc(columnar.Parameters(), s.allFor(own, values), func(p Parameter, v float64) bool { return p.Value == v }) {
			return nil
		}
	}
	return columnar
}

func (m *perturbed[S, Y]) Width() int { return m.width }

func (m *perturbed[S, Y]) Lacks(ability any) error {
	if _, asked := ability.(*smc.Cloner[cell[S]]); asked && m.cloner == nil {
		return errors.New("the model has no Clone method")
	}
	return nil
}

func (m *perturbed[S, Y]) Clone(c cell[S]) cell[S] {
	return cell[S]{m.cloner.Clone(c.state), c.number}
}

func (m *perturbed[S, Y]) Init(b *smc.Block, y Y, x []cell[S]) {
	for particle := range slices.Chunk(x, m.Width()) {
		z := m.swarm[b.Rand().IntN(len(m.swarm))]
		for j, k := range m.estimated {
			particle[j].number = z[k]
		}
	}
	m.move(b, y, x, true)
}

func (m *perturbed[S, Y]) Transition(b *smc.Block, y Y, x []cell[S]) { m.move(b, y, x, false) }

// LogLikelihood returns what move has worked out, while it had the columns at hand.
func (m *perturbed[S, Y]) LogLikelihood(_ *smc.Block, _ Y, x []cell[S], out []float64) {
	numbers(out, x, m.Width(), len(m.free))
}

// numbers sets dst to number j of each particle.
func numbers[S any](dst []float64, x []cell[S], width, j int) {
	for i := range dst {
		dst[i] = x[i*width+j].number
	}
}

func (m *perturbed[S, Y]) move(b *smc.Block, y Y, x []cell[S], first bool) {
	width, d := m.Width(), len(m.free)
	n := len(x) / width
	work := m.workspaces.Get().(*workspace[S])
	defer m.workspaces.Put(work)
	clear(work.columns) // Another series may have estimated what this one holds.
	for j, k := range m.free {
		work.columns[k] = m.perturb(b, x, j, first)
	}
	work.states = num.Resize(work.states, n*m.stateWidth)
	states := work.states
	for k := range m.stateWidth {
		for i := range n {
			states[i*m.stateWidth+k] = x[i*width+k].state
		}
	}
	out := b.Scratch(n)
	if m.columnar == nil {
		numbers(out, x, width, d)
		m.moveSingly(b, y, work, first, out)
	} else {
		if first {
			m.columnar.InitColumns(b, y, states, work.columns)
		} else {
			m.columnar.TransitionColumns(b, y, states, work.columns)
		}
		m.columnar.LogLikelihoodColumns(b, y, states, work.columns, out)
	}
	for i, v := range out {
		if !(v < math.Inf(1)) {
			m.gotNaN.Store(true)
			v = math.Inf(-1)
		}
		x[i*width+d].number = v
	}
	filled := m.stateWidth
	if m.cloner != nil { // Clone sees every cell, and may not expect a zero state
		filled = width
	}
	for k := range filled {
		from := min(k, m.stateWidth-1)
		for i := range n {
			x[i*width+k].state = states[i*m.stateWidth+from]
		}
	}
}

// isOwn tells whether estimated parameter j is of the series in hand alone.
func (m *perturbed[S, Y]) isOwn(j int) bool { return m.whole.free[m.estimated[j]] >= m.first }

// ownStep spreads a pass's walk over the rows of the series in hand. A short series takes most of
// it at its first row: steps as large as the noise would stand in for it, and drive a shared scale to 0.
func (m *perturbed[S, Y]) ownStep(first bool) (sd float64) {
	const fewestSteps = 400
	rows := len(m.problem.parts[m.own.number].Data)
	steps, share := max(rows, fewestSteps), 1
	if first {
		share += steps - rows
	}
	return m.sd * math.Sqrt(float64(share)/float64(steps))
}

// perturb takes one step of estimated parameter j's walk, and returns its values.
func (m *perturbed[S, Y]) perturb(b *smc.Block, x []cell[S], j int, first bool) []float64 {
	width := m.Width()
	z := b.Scratch(len(x) / width)
	sd, series := m.sd/math.Sqrt(float64(m.rows)), len(m.problem.parts)
	if m.isOwn(j) {
		sd, series = m.ownStep(first), 1
	}
	if m.parameters[m.free[j]].Initial {
		// Later rows cannot tell such values apart, so later steps would be pure noise.
		if sd = 0; first {
			sd = m.sd / math.Sqrt(float64(series))
		}
	}
	b.Rand().FillNormal(z, 0, sd)
	for i := range z {
		c := &x[i*width+j]
		v := c.number + z[i]
		if v > farthest || v < -farthest {
			v = math.Copysign(farthest, v)
		}
		c.number, z[i] = v, -v
	}
	box, span := m.space[j], b.Scratch(len(z))
	vec.Exp(z, z)
	vec.Affine(z, z, 1, 1)
	vec.Fill(span, box.Upper-box.Lower)
	vec.Div(z, span, z)
	vec.Affine(z, z, 1, box.Lower)
	return z
}

// moveSingly builds each particle its own model. out holds the last row's log-likelihoods.
func (m *perturbed[S, Y]) moveSingly(b *smc.Block, y Y, work *workspace[S], first bool, out []float64) {
	values := make([]float64, len(m.free))
	for i := range out {
		if !first && math.IsInf(out[i], -1) { // its weight is 0 for good, and its state may never have been drawn
			continue
		}
		for j, k := range m.free {
			values[j] = work.columns[k][i]
		}
		model, err := m.build(values)
		if err != nil {
			m.refused.Store(true)
			out[i] = math.Inf(-1)
			continue
		}
		state := work.states[i*m.stateWidth : (i+1)*m.stateWidth]
		if first {
			model.Init(b, y, state)
		} else {
			model.Transition(b, y, state)
		}
		model.LogLikelihood(b, y, state, out[i:i+1])
		if m.absorbs {
			if absorber, err := smc.As[smc.Absorber[S, Y]](model); err == nil {
				absorber.Absorb(b, y, state)
			}
		}
	}
}
