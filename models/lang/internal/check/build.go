package check

import (
	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A builder runs statements symbolically. After a fault, of which it keeps the first, it
// goes on with stand-in values.
type builder struct {
	*ir.Model
	file     *syntax.File
	declared map[string]declaration
	fault    *syntax.Error
	loops    []*ir.Loop

	section   *syntax.Section // nil in a declaration
	inStart   bool
	variables map[string]*variable
	created   []*variable // by a statement
	loop      *ir.Loop
	time, dt  *ir.Node // nil for the row's own
}

type variable struct {
	ir.Output
	isState, read bool
}

func newBuilder(file *syntax.File) *builder {
	return &builder{Model: &ir.Model{Graph: ir.NewGraph()}, file: file, declared: map[string]declaration{}}
}

func (b *builder) fail(pos syntax.Pos, format string, args ...any) {
	if b.fault == nil {
		b.fault = syntax.Errorf(pos, format, args...)
	}
}

// sections builds init, step and observe.
func (b *builder) sections() {
	var firstTime, observeDT *ir.Node
	if start := b.file.Start; start != nil {
		b.inStart = true
		b.Start = ir.Output{Node: b.expr(start), Site: &ir.Site{Pos: start.Pos}}
		b.inStart = false
		firstTime = b.Apply(op.Sub, b.clock(ir.Time, start.Pos), b.Start.Node)
		isFirst := b.Apply(op.Find(op.Operators, "==", 2), b.clock(ir.StepNumber, start.Pos), b.Constant(0))
		observeDT = b.Apply(op.If, isFirst, b.Start.Node, b.clock(ir.Interval, start.Pos))
	}
	b.Init = b.run(b.file.Init, firstTime, b.Start.Node)
	b.Step = b.run(b.file.Step, nil, nil)
	b.checkSpelling()
	b.run(b.file.Observe, nil, observeDT)
	for _, loop := range b.loops {
		if loop.Count.IsVector() {
			b.fail(loop.Site.Pos, ir.UnevenRepeats)
		}
	}
}

// run builds a section, if there is one, and returns the state after it.
func (b *builder) run(section *syntax.Section, time, dt *ir.Node) (state []ir.Output) {
	b.section, b.variables, b.created, b.time, b.dt = section, map[string]*variable{}, nil, time, dt
	for k, c := range b.States {
		if section != b.file.Init {
			before := ir.Output{Node: b.Leaf(ir.State, k, nil), Site: &ir.Site{Pos: b.file.Init.Pos, Name: c.Name}}
			b.variables[c.Name] = &variable{Output: before, isState: true}
		}
	}
	if section != nil {
		b.statements(section.Body)
	}
	for _, c := range b.States {
		if v := b.variables[c.Name]; v != nil {
			state = append(state, v.Output)
		}
	}
	return state
}

// checkSpelling catches a misspelt state in step, which would quietly become a temporary.
func (b *builder) checkSpelling() {
	const most = 100 // each pair costs an edit distance
	var unchanged []string
	for k, out := range b.Step {
		if out.Keeps(k) && len(unchanged) < most {
			unchanged = append(unchanged, out.Site.Name)
		}
	}
	for _, v := range b.created[:min(len(b.created), 10*most)] {
		if advice := words.Suggest(v.Site.Name, unchanged); advice != "" && !v.read {
			b.fail(v.Site.Pos, "%s is not in the state, and nothing reads it%s", v.Site.Name, advice)
		}
	}
}
