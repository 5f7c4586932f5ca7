package check

import (
	"slices"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// Limits on a model once it is written out.
const (
	MaxElements   = 10_000  // of one array, of the state, of the parameters and of the columns
	MaxOperations = 500_000 // names, numbers and operators
)

// A builder runs statements symbolically. After a fault, of which it keeps the first, it
// goes on with stand-in values.
type builder struct {
	*ir.Model
	file     *syntax.File
	given    Given
	declared map[string]*declaration
	fault    *syntax.Error
	spent    int

	loops    []*ir.Loop
	inputs   map[*ir.Node]bool
	states   []*variable            // as init left them
	columns  map[string]*ir.Site    // that are observed
	rests    map[*ir.Site][]float64 // of their laws
	isJoint  map[string]bool        // by column
	memories []*memory
	memoryOf map[string]*memory

	scope
	section   *syntax.Section // nil in a declaration
	variables map[string]*variable
	members   map[string][]*variable // by their base
	created   []*variable            // by a statement
	branches  []*branch              // of the if blocks around the statement
	loop      *ir.Loop
	time, dt  *ir.Node // nil for the row's own
}

// A scope is what an expression may read.
type scope struct {
	bound      *binding
	limit      limit
	onlyStates bool // of the variables: it is in a declaration's body
	depth      int  // of such bodies
}

// A binding is a running index, or an argument of a function.
type binding struct {
	name  string
	value *ir.Node
	outer *binding
}

// A limit words what an expression may use, if that is not everything.
type limit string

const (
	inDefault limit = "a default, a support or a prior may use only numbers"
	inSize    limit = "a size or a range may use only numbers and parameters"
	inStart   limit = "start may use only numbers and parameters"
)

// An element is a plain name, or one place in an array.
type element struct {
	name, base string // such as S[3], and S
	at         []int
}

type variable struct {
	element
	ir.Output
	isState, isCounter, isLocal, read bool
}

func byPlace(a, b *variable) int { return slices.Compare(a.at, b.at) }

func newBuilder(file *syntax.File) *builder {
	return &builder{
		Model: &ir.Model{Graph: ir.NewGraph()}, file: file, scope: scope{limit: inDefault},
		declared: map[string]*declaration{}, inputs: map[*ir.Node]bool{}, columns: map[string]*ir.Site{},
		rests: map[*ir.Site][]float64{}, isJoint: map[string]bool{}, memoryOf: map[string]*memory{},
	}
}

func (b *builder) fail(pos syntax.Pos, format string, args ...any) {
	if b.fault == nil {
		b.fault = syntax.Errorf(pos, format, args...)
	}
}

// spend counts work, and reports whether it may go on.
func (b *builder) spend(pos syntax.Pos, operations int) bool {
	if b.spent += operations; b.spent > MaxOperations {
		b.fail(pos, "with its arrays and functions written out, the model has more than %s operations, which is the limit", words.Count(MaxOperations))
	}
	return b.fault == nil
}

func (b *builder) within(s scope, build func()) {
	outer := b.scope
	b.scope = s
	build()
	b.scope = outer
}

// operate returns an operator of the arguments.
func operate(g *ir.Graph, name string, args ...*ir.Node) *ir.Node {
	return g.Apply(op.Find(op.Operators, name, len(args)), args...)
}

func (b *builder) apply(name string, args ...*ir.Node) *ir.Node {
	return operate(b.Graph, name, args...)
}

// run builds a section, if there is one.
func (b *builder) run(section *syntax.Section, time, dt *ir.Node) {
	b.scope, b.section, b.time, b.dt = scope{}, section, time, dt
	b.variables, b.members, b.created = map[string]*variable{}, map[string][]*variable{}, nil
	for k, first := range b.states {
		before := ir.Output{Node: b.Leaf(ir.State, k, nil), Site: &ir.Site{Pos: b.file.Init.Pos, Name: first.name}}
		if first.isCounter && !b.observing() {
			before = first.Output
			before.Node = b.Constant(0)
		}
		b.add(&variable{element: first.element, Output: before, isState: true})
	}
	if section != nil {
		b.statements(section.Body)
	}
}

func (b *builder) add(v *variable) {
	b.variables[v.name], b.members[v.base] = v, append(b.members[v.base], v)
}

// drop forgets variables.
func (b *builder) drop(list []*variable) {
	bases := map[string]bool{}
	for _, v := range list {
		delete(b.variables, v.name)
		bases[v.base] = true
	}
	for base := range bases {
		b.spent += len(b.members[base])
		b.members[base] = slices.DeleteFunc(b.members[base], func(v *variable) bool { return b.variables[v.name] != v })
	}
}

// checkSpelling catches a misspelt state in step, which would quietly become a temporary.
func (b *builder) checkSpelling() {
	const most = 100 // each pair costs an edit distance
	var unchanged []string
	for k, v := range b.states {
		if b.Step[k].Keeps(k) && len(unchanged) < most {
			unchanged = append(unchanged, v.name)
		}
	}
	for _, v := range b.created[:min(len(b.created), 10*most)] {
		if advice := words.Suggest(v.name, unchanged); advice != "" && !v.read && !v.isLocal {
			b.fail(v.Site.Pos, "%s is not in the state, and nothing reads it%s", v.name, advice)
		}
	}
}
