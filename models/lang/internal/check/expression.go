package check

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kish-smc/kish/internal/words"
	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

func (b *builder) expr(e *syntax.Expr) *ir.Node {
	switch {
	case b.fault != nil || e.Form == syntax.Number:
		return b.Constant(e.Value)
	case e.Form == syntax.Variable:
		return b.lookUp(e.Pos, e.Name)
	case e.Form == syntax.Call:
		return b.call(e)
	case e.Name == "^":
		return b.Apply(op.Pow, b.list(e.Args)...)
	}
	return b.Apply(op.Find(op.Operators, e.Name, len(e.Args)), b.list(e.Args)...)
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

func (b *builder) lookUp(pos syntax.Pos, name string) *ir.Node {
	d, declared := b.declared[name]
	v := b.variables[name]
	switch {
	case name == "pi":
		return b.Constant(math.Pi)
	case name == "inf":
		return b.Constant(math.Inf(1))
	case b.inStart && d.kind != ir.Parameter:
		b.fail(pos, "start may use only numbers and parameters, not %s", name)
	case b.section == nil && !b.inStart:
		b.fail(pos, "a default, a support or a prior may use only numbers, not %s%s", name, words.Suggest(name, []string{"pi", "inf"}))
	case v != nil:
		v.read = true
		return v.Node
	case declared && d.kind == ir.Input:
		return b.Leaf(ir.Input, len(b.Observed)+d.index, &ir.Site{Pos: pos, Name: name})
	case declared:
		return b.Leaf(ir.Parameter, d.index, nil)
	case name == "t":
		return b.clock(ir.StepNumber, pos)
	case name == "time":
		b.UsesTime = true
		return b.now(ir.Time, pos)
	case name == "dt":
		b.UsesTime = true
		return b.now(ir.Interval, pos)
	case b.fault == nil:
		b.fail(pos, "unknown name %q%s", name, b.adviseOnName(name))
	}
	return b.Constant(0)
}

func (b *builder) adviseOnName(name string) string {
	file := b.file
	named := func(c ir.Component) bool { return c.Name == name }
	switch {
	case name == "loglik":
		return "; loglik can only be added to"
	case slices.ContainsFunc(b.Observed, named) && !slices.ContainsFunc(b.States, named):
		return "; an observed column cannot be read, only an input can"
	case slices.ContainsFunc(b.created, func(v *variable) bool { return v.Site.Name == name }):
		return "; it is first set inside a repeat, so set it before the repeat too"
	case slices.Contains(assigned(b.section.Body), name):
		return "; it is not set yet, and only what init sets is kept from step to step"
	case file.Step != nil && slices.Contains(assigned(file.Step.Body), name):
		return "; it is a temporary of step, so set it in init to make it part of the state"
	}
	known := slices.Concat(slices.Sorted(maps.Keys(b.variables)), slices.Sorted(maps.Keys(b.declared)), builtIn)
	if advice := words.Suggest(name, known); advice != "" {
		return advice
	}
	return "; declare it with param or input, or set it first"
}

func (b *builder) call(e *syntax.Expr) *ir.Node {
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
	var names, arities []string
	for _, f := range op.Functions {
		if names = append(names, f.Name); f.Name == e.Name {
			arities = append(arities, strconv.Itoa(f.Arity))
		}
	}
	_, declared := b.declared[e.Name]
	switch {
	case arities != nil:
		b.fail(e.Pos, "%s takes %s, not %d", e.Name, arguments(strings.Join(arities, " or ")), len(e.Args))
	case declared || b.variables[e.Name] != nil:
		b.fail(e.Pos, "%s is not a function; multiply with *", e.Name)
	case dist.Find(e.Name) != nil:
		b.fail(e.Pos, "%s is a distribution, so it needs a line of its own: name ~ %s", e.Name, dist.Find(e.Name).Signature())
	case e.Name == "ifelse":
		b.fail(e.Pos, "write a conditional as: if c then a else b")
	default:
		b.fail(e.Pos, "unknown function %q%s", e.Name, suggestOrList(e.Name, slices.Compact(names)))
	}
	return b.Constant(0)
}

func arguments(count string) string {
	if count == "1" {
		return "1 argument"
	}
	return count + " arguments"
}

// family returns the distribution that e calls, or fails.
func (b *builder) family(e *syntax.Expr) *dist.Family {
	f := dist.Find(e.Name)
	switch {
	case e.Form != syntax.Call:
		b.fail(e.Pos, "expected one distribution, such as normal(0, 1), with any arithmetic inside its parentheses")
	case f == nil:
		var names []string
		for _, f := range dist.Families {
			names = append(names, f.Name)
		}
		b.fail(e.Pos, "unknown distribution %q%s", e.Name, suggestOrList(e.Name, names))
	case len(e.Args) != len(f.Params):
		b.fail(e.Pos, "%s takes %s, not %d", f.Signature(), arguments(strconv.Itoa(len(f.Params))), len(e.Args))
	default:
		return f
	}
	return nil
}

func suggestOrList(name string, known []string) string {
	if advice := words.Suggest(name, known); advice != "" {
		return advice
	}
	return "; the choices are " + strings.Join(known, ", ")
}
