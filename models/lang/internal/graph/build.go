package graph

import (
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A Task is one thing that a filter asks of a model.
type Task uint8

// The tasks. The first four are what the text says; the densities are derived.
const (
	Init        Task = iota // outputs the first state
	Step                    // outputs the next state
	Likelihood              // sums the terms of a row
	Simulate                // outputs the observed columns
	StepDensity             // sums the terms of the Target under Step
	InitDensity             // sums the terms of the Target under Init
	Tasks                   // how many there are
)

// Build returns the graph of a task, or why the model cannot do it. Parameter k has a
// value for each particle if columns[k] is set; columns may be nil.
func (m *Model) Build(task Task, columns []bool) (*Graph, *syntax.Error) {
	if task == Simulate && m.NoSimulation != nil {
		return nil, m.NoSimulation
	}
	b := m.build(task, columns)
	if b.fault != nil {
		return nil, b.fault
	}
	return b.Graph, nil
}

// A builder runs statements symbolically. After a fault, of which it keeps the first, it
// goes on with stand-in values.
type builder struct {
	*Graph
	model   *Model
	task    Task
	columns []bool
	fault   *syntax.Error

	section   *syntax.Section // nil in a declaration
	inStart   bool
	variables map[string]*variable
	created   []*variable // by a statement
	loop      *Loop
	time, dt  *Node // nil for the row's own
	readsTime bool
	observed  int
}

type variable struct {
	Output
	isState, read bool
}

func (m *Model) newBuilder(columns []bool) *builder {
	return &builder{Graph: newGraph(), model: m, columns: columns, variables: map[string]*variable{}}
}

func (b *builder) fail(pos syntax.Pos, format string, args ...any) {
	if b.fault == nil {
		b.fault = syntax.Errorf(pos, format, args...)
	}
}

func (m *Model) build(task Task, columns []bool) *builder {
	b := m.newBuilder(columns)
	b.task = task
	switch task {
	case Init, InitDensity:
		b.initialize()
	case Step, StepDensity:
		b.loadState()
		b.move()
	default:
		b.loadState()
		b.observe()
	}
	for _, loop := range b.loops {
		if loop.Count.IsVector() {
			b.fail(loop.Site.Pos, "the number of repeats must be the same for every particle")
		}
	}
	if b.fault == nil && (task == InitDensity || task == StepDensity) {
		b.deriveDensity()
	}
	return b
}

func (b *builder) loadState() {
	for k, c := range b.model.States {
		node := b.intern(Node{Kind: State, Index: k, Level: PerParticle})
		b.variables[c.Name] = &variable{Output: Output{node, &Site{Name: c.Name}}, isState: true}
	}
}

func (b *builder) storeState() {
	b.Outputs = b.Outputs[:0]
	for _, c := range b.model.States {
		if v := b.variables[c.Name]; v != nil {
			b.Outputs = append(b.Outputs, v.Output)
		}
	}
}

func (b *builder) run(section *syntax.Section) {
	if b.section = section; section != nil {
		b.statements(section.Body)
	}
}

func (b *builder) start() *Node {
	b.inStart = true
	defer func() { b.inStart = false }()
	return b.expr(b.model.file.Start)
}

func (b *builder) initialize() {
	file := b.model.file
	if file.Start != nil {
		b.Start = Output{b.start(), &Site{Pos: file.Start.Pos}}
		b.dt = b.Start.Node
		b.time = b.apply(op.Sub, b.clock(Time, file.Start.Pos), b.dt)
	}
	b.run(file.Init)
	b.storeState()
	if file.Start != nil {
		b.time = nil
		b.move()
	}
}

func (b *builder) move() {
	b.run(b.model.file.Step)
	b.storeState()
	if b.task == Step {
		b.checkSpelling()
	}
}

// checkSpelling catches a misspelt state in step, which would quietly become a temporary.
func (b *builder) checkSpelling() {
	const most = 100 // each pair costs an edit distance
	var unchanged []string
	for k, out := range b.Outputs {
		if out.Node.Kind == State && out.Node.Index == k && len(unchanged) < most {
			unchanged = append(unchanged, out.Site.Name)
		}
	}
	for _, v := range b.created[:min(len(b.created), 10*most)] {
		if advice := words.Suggest(v.Site.Name, unchanged); advice != "" && !v.read {
			b.fail(v.Site.Pos, "%s is not in the state, and nothing reads it%s", v.Site.Name, advice)
		}
	}
}

func (b *builder) observe() {
	if start := b.model.file.Start; start != nil {
		first := b.apply(op.Find(op.Operators, "==", 2), b.clock(StepNumber, start.Pos), b.constant(0))
		b.dt = b.apply(op.If, first, b.start(), b.clock(Interval, start.Pos))
	}
	b.run(b.model.file.Observe)
}
