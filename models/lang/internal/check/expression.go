package check

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

func (b *builder) expr(e *syntax.Expr) *ir.Node {
	switch {
	case !b.spend(e.Pos, 1) || e.Form == syntax.Number:
		return b.Constant(e.Value)
	case e.Form == syntax.Variable:
		return b.read(e.Pos, elementOf(e.Name, nil))
	case e.Form == syntax.Element:
		return b.subscripted(e, b.list(e.Args), nil)
	case e.Form == syntax.Call:
		return b.call(e)
	case e.Form == syntax.List:
		b.fail(e.Pos, "expected one value, found a list; a list can be the whole value of an array, or an argument that takes one")
	case e.Form != syntax.Operator:
		b.fail(e.Pos, "expected one value, found a range; to add over it, write: sum(k in 1..n: x[k])")
	case e.Name == "^":
		return b.Apply(op.Pow, b.list(e.Args)...)
	case e.Name == "if":
		condition := b.expr(e.Args[0])
		// The other arm may name an element past the end.
		if yes, known := decided(condition); known && b.file.Version > 1 {
			return b.expr(e.Args[map[bool]int{true: 1, false: 2}[yes]])
		}
		return b.apply(e.Name, condition, b.expr(e.Args[1]), b.expr(e.Args[2]))
	default:
		return b.apply(e.Name, b.list(e.Args)...)
	}
	return b.Constant(0)
}

func (b *builder) list(list []*syntax.Expr) []*ir.Node {
	nodes := make([]*ir.Node, len(list))
	for k, e := range list {
		nodes[k] = b.expr(e)
	}
	return nodes
}

// number evaluates an expression in a declaration, where only constants are in scope.
func (b *builder) number(e *syntax.Expr) float64 { return b.expr(e).Value }

func (b *builder) clock(kind ir.Kind, pos syntax.Pos) *ir.Node {
	return b.Leaf(kind, 0, &ir.Site{Pos: pos})
}

// now returns time or dt as they stand: the substep's, the start's or the row's.
func (b *builder) now(kind ir.Kind, pos syntax.Pos) *ir.Node {
	if kind == ir.Time && b.time != nil {
		return b.time
	} else if kind == ir.Interval && b.dt != nil {
		return b.dt
	}
	return b.clock(kind, pos)
}

// read returns the value of a name or an element.
func (b *builder) read(pos syntax.Pos, e element) *ir.Node {
	name, d, v := e.name, b.declared[e.base], b.variables[e.name]
	if v != nil && b.onlyStates && !v.isState && (b.section != b.file.Init || v.isLocal) {
		v = nil
	}
	switch bound := b.boundTo(name); {
	case bound != nil:
		return bound
	case name == "pi":
		return b.Constant(math.Pi)
	case name == "inf":
		return b.Constant(math.Inf(1))
	case d != nil && d.Word == syntax.Index:
		b.fail(pos, "nothing here runs over the index %s; use it in a subscript on the left, or in sum(…), and size(%[1]s) for its size", e.base)
	case d != nil && d.Word == syntax.Function:
		b.fail(pos, "%s is a function, so it needs its arguments in parentheses", e.base)
	case d != nil && misshapen(e, b.resolve(d).spans) != "":
		b.fail(pos, "%s", misshapen(e, d.spans))
	case b.fault != nil:
	case d != nil:
		return b.readDeclared(pos, d, e)
	case b.limit != "":
		b.fail(pos, "%s, not %s%s", b.limit, name, words.Suggest(name, slices.Concat([]string{"pi", "inf"}, slices.Sorted(maps.Keys(b.declared)))))
	case v != nil:
		v.read = true
		return v.Node
	case name == "t":
		return b.clock(ir.StepNumber, pos)
	case name == "time":
		b.UsesTime = true
		return b.now(ir.Time, pos)
	case name == accuracy && b.file.Position != nil:
		return b.clock(ir.Accuracy, pos)
	case name == "dt":
		return b.interval(pos)
	case len(b.members[e.base]) > 0 && b.variables[name] == nil:
		b.fail(pos, "%s", b.explainElement(pos, e))
	default:
		b.fail(pos, "unknown name %q%s", e.base, b.adviseOnName(e.base))
	}
	return b.Constant(0)
}

// explainElement says why a variable has no such element.
func (b *builder) explainElement(pos syntax.Pos, e element) string {
	return cmp.Or(misshapen(e, b.shape(pos, e.base)), e.name+" has not been set")
}

func (b *builder) adviseOnName(name string) string {
	file := b.file
	isObserved := slices.Contains(assigned(file.Observe.Body, syntax.Draw), name) && !slices.Contains(assigned(file.Init.Body), name)
	switch {
	case name == "loglik":
		return "; loglik can only be added to"
	case isObserved && file.Version > 1:
		return "; an observed column cannot be read, but lag(" + name + ") is its value at the row before"
	case isObserved:
		return "; an observed column cannot be read, only an input can"
	case len(b.members[name]) > 0:
		return "; a declaration sees the state but no temporary, so pass it to a function"
	case slices.ContainsFunc(b.created, func(v *variable) bool { return v.base == name }) && file.Version > 1:
		return "; it is first set inside a block, so set it before the block too"
	case slices.ContainsFunc(b.created, func(v *variable) bool { return v.base == name }):
		return "; it is first set inside a repeat, so set it before the repeat too"
	case slices.Contains(assigned(b.section.Body), name):
		return "; it is not set yet, and only what init sets is kept from step to step"
	case file.Step != nil && slices.Contains(assigned(file.Step.Body), name):
		return "; it is a temporary of step, so set it in init to make it part of the state"
	}
	known := slices.Concat(slices.Sorted(maps.Keys(b.members)), slices.Sorted(maps.Keys(b.declared)), builtIn)
	if advice := words.Suggest(name, known); advice != "" {
		return advice
	}
	return "; declare it with param or input, or set it first"
}

// laterFunctions are those that version 2 added.
var laterFunctions = []string{"sum", "size", "lag", op.PeriodicSpline.Name}

func functionNames() (names []string) {
	for _, f := range op.Functions {
		names = append(names, f.Name)
	}
	return append(slices.Compact(names), laterFunctions...)
}

func (b *builder) callLater(e *syntax.Expr) *ir.Node {
	switch {
	case b.file.Version == 1:
		b.fail(e.Pos, "for %s, start the file with: version 2", e.Name)
	case e.Name == "lag":
		return b.lag(e)
	case e.Name == op.PeriodicSpline.Name:
		if b.takes(e, 3) {
			return b.Apply(op.PeriodicSpline, b.list(e.Args)...)
		}
	case !b.takes(e, 1):
	case e.Name == "sum":
		if arg := e.Args[0]; arg.Form != syntax.List && arg.Form != syntax.Binder && b.free(nil, arg) == nil && (arg.Form != syntax.Variable || b.shape(e.Pos, arg.Name) == nil) {
			b.expr(arg) // An unknown name is the better complaint.
			b.fail(arg.Pos, "this is one value, so there is nothing to sum; an index that is already running needs another name, as in: sum(k in age: x[k])")
		}
		return b.sum(b.vector(e.Args[0]))
	default:
		if s, ok := b.index(e.Args[0]); ok {
			return b.Constant(float64(s.len()))
		}
		b.fail(e.Args[0].Pos, "size takes the name of an index")
	}
	return b.Constant(0)
}

func (b *builder) call(e *syntax.Expr) *ir.Node {
	if d := b.declared[e.Name]; d != nil && d.Word == syntax.Function {
		return b.inline(d, e)
	} else if slices.Contains(laterFunctions, e.Name) {
		return b.callLater(e)
	}
	if f := op.Find(op.Functions, e.Name, len(e.Args)); f != nil {
		return b.Apply(f, b.list(e.Args)...)
	}
	if f := op.Find(op.Functions, e.Name, 2); (f == op.Min || f == op.Max) && len(e.Args) > 2 {
		args := b.list(e.Args)
		for _, arg := range args[1:] {
			args[0] = b.Apply(f, args[0], arg)
		}
		return args[0]
	}
	var arities []string
	for _, f := range op.Functions {
		if f.Name == e.Name {
			arities = append(arities, strconv.Itoa(f.Arity))
		}
	}
	_, declared := b.declared[e.Name]
	switch {
	case arities != nil:
		b.fail(e.Pos, "%s takes %s, not %d", e.Name, arguments(strings.Join(arities, " or ")), len(e.Args))
	case b.shape(e.Pos, e.Name) != nil:
		b.fail(e.Pos, "%s is an array, whose subscripts go in square brackets", e.Name)
	case declared || b.variables[e.Name] != nil:
		b.fail(e.Pos, "%s is not a function; multiply with *", e.Name)
	case signature(e.Name) != "":
		b.fail(e.Pos, "%s is a distribution, so it needs a line of its own: name ~ %s", e.Name, signature(e.Name))
	case e.Name == "ifelse":
		b.fail(e.Pos, "write a conditional as: if c then a else b")
	default:
		names := functionNames()
		for _, d := range b.file.Declarations {
			if d.Word == syntax.Function {
				names = append(names, d.Name.Text)
			}
		}
		b.fail(e.Pos, "unknown function %q%s", e.Name, suggestOrList(e.Name, names))
	}
	return b.Constant(0)
}

func arguments(count string) string {
	if count == "1" {
		return "1 argument"
	}
	return count + " arguments"
}

func suggestOrList(name string, known []string) string {
	if advice := words.Suggest(name, known); advice != "" {
		return advice
	}
	return "; the choices are " + strings.Join(known, ", ")
}

// interval reads dt.
func (b *builder) interval(pos syntax.Pos) *ir.Node {
	b.UsesTime, b.StepUsesDT = true, b.StepUsesDT || b.section != nil && b.section == b.file.Step
	return b.now(ir.Interval, pos)
}
