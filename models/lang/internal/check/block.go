package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

var ceil = op.Find(op.Functions, "ceil", 1)

func (b *builder) repeat(s syntax.Statement) {
	if b.observing() {
		b.fail(s.Pos, "%s belongs in step or init", s.Verb)
		return
	} else if b.loop.Depth() == ir.MaxRepeatDepth {
		b.fail(s.Pos, "repeats may be nested at most %d deep", ir.MaxRepeatDepth)
		return
	}
	loop := b.NewLoop(b.loop, b.passes(s), &ir.Site{Pos: s.Value.Pos})
	passes := b.Apply(op.Round, loop.Count)
	if loop.Count.Kind == ir.Constant {
		if complaint := ir.CheckRepeats(loop.Count.Value, max(loop.Total.Value, passes.Value)); complaint != "" {
			b.fail(s.Value.Pos, "%s", complaint)
		}
	}
	b.loops = append(b.loops, loop)

	var carried []*variable
	for _, name := range assigned(s.Body) {
		carried = append(carried, b.members[name]...)
	}
	b.spend(s.Pos, len(carried)+len(s.Body))
	for _, v := range carried {
		b.change(v, ir.Output{Node: b.Carry(loop, v.Node), Site: v.Site})
	}

	// The time of a repeat's substep is that of its end, as a step's is. Euler's method reads the start.
	time, dt, older := b.time, b.dt, len(b.created)
	substep, left := b.apply("/", b.now(ir.Interval, s.Pos), passes), loop.Remaining
	if s.Verb == syntax.Every {
		left = b.apply("+", left, b.Constant(1))
	}
	b.loop, b.time, b.dt = loop, b.apply("-", b.now(ir.Time, s.Pos), b.apply("*", left, substep)), substep
	b.statements(s.Body)
	b.loop, b.time, b.dt = loop.Parent, time, dt

	for k, v := range carried {
		loop.Carried[k].DependOn(v.Node)
		v.Node = b.Result(loop.Carried[k])
	}
	b.dropLocals(b.created[older:], s.Verb)
}

// passes forgives rounding: 100*dt is 7.000000000000001 for a dt of 0.07, and the time between
// two dates in years has only ten good digits.
func (b *builder) passes(s syntax.Statement) *ir.Node {
	value := b.expr(s.Value)
	if s.Verb == syntax.Every {
		if value.Kind == ir.Constant && !(value.Value > 0 && value.Value < math.Inf(1)) {
			b.fail(s.Value.Pos, "the length of a substep is %s, but must be positive and finite", ir.Number(value.Value))
		}
		if value.Kind != ir.Constant {
			value = b.unless(b.apply("<=", b.apply("/", b.Constant(1), value), b.Constant(0)), value)
		}
		return b.Apply(ceil, b.apply("*", b.apply("/", b.interval(s.Pos), value), b.Constant(1-1e-6)))
	} else if value.Func == ceil {
		return b.Apply(ceil, b.apply("*", value.Args[0], b.Constant(1-1e-12)))
	}
	return value
}

// dropLocals forgets the names first set inside a block, which may not run at all.
func (b *builder) dropLocals(list []*variable, block syntax.Verb) {
	list = slices.DeleteFunc(slices.Clone(list), func(v *variable) bool { return b.variables[v.name] != v })
	for _, v := range list {
		if b.section == b.file.Init && !v.isLocal {
			b.fail(v.Site.Pos, "what init sets is state, so set %s before the %s too", v.name, block)
		}
	}
	b.drop(list)
}

// A branch is one arm of an if block. Both arms are worked out, and each variable then chooses.
type branch struct {
	condition *ir.Node
	isElse    bool
	changed   []*variable
	before    map[*variable]ir.Output // with no node if the arm made the variable
}

// change sets a variable so that the arm around it can undo that.
func (b *builder) change(v *variable, to ir.Output) {
	if n := len(b.branches); n > 0 {
		arm := b.branches[n-1]
		if _, known := arm.before[v]; !known {
			arm.before[v], arm.changed = v.Output, append(arm.changed, v)
		}
	}
	v.Output = to
}

// guarded returns the value where the statement is reached, and elsewhere the number.
func (b *builder) guarded(value *ir.Node, elsewhere float64) *ir.Node {
	b.spent += len(b.branches)
	for _, arm := range slices.Backward(b.branches) {
		if arm.isElse {
			value = b.apply("if", arm.condition, b.Constant(elsewhere), value)
		} else {
			value = b.apply("if", arm.condition, value, b.Constant(elsewhere))
		}
	}
	return value
}

// arm runs statements, undoes them, and returns copies of the variables as they left them.
func (b *builder) arm(condition *ir.Node, isElse bool, body []syntax.Statement) (after []*variable) {
	arm := &branch{condition: condition, isElse: isElse, before: map[*variable]ir.Output{}}
	b.branches = append(b.branches, arm)
	b.statements(body)
	b.branches = b.branches[:len(b.branches)-1]
	var made []*variable
	for _, v := range arm.changed {
		if b.variables[v.name] != v {
			continue
		}
		if after = append(after, new(*v)); arm.before[v].Node == nil {
			made, v.read = append(made, v), true
		} else {
			v.Output = arm.before[v]
		}
	}
	b.drop(made)
	return after
}

func (b *builder) branch(s syntax.Statement) {
	condition := b.expr(s.Value)
	if yes, known := decided(condition); known && yes {
		b.statements(s.Body)
		return
	} else if known {
		b.statements(s.Else)
		return
	}
	arms := [2][]*variable{b.arm(condition, false, s.Body), b.arm(condition, true, s.Else)}
	values := [2]map[string]*ir.Node{{}, {}}
	for k, arm := range arms {
		for _, v := range arm {
			values[k][v.name] = v.Node
		}
	}
	for k, arm := range arms {
		for _, v := range arm {
			yes, no := values[0][v.name], values[1][v.name]
			if k == 1 && yes != nil || !b.spend(s.Pos, 1) {
				continue
			}
			if old := b.variables[v.name]; old != nil {
				yes, no = cmp.Or(yes, old.Node), cmp.Or(no, old.Node)
			}
			if yes != nil && no != nil {
				merged := b.set(update{v.element, ir.Output{Node: b.apply("if", condition, yes, no), Site: v.Site}})
				merged.isLocal = v.isLocal
			} else if b.section == b.file.Init && !v.isLocal {
				b.fail(v.Site.Pos, "what init sets is state, so set %s before the if too, or in both arms", v.name)
			}
		}
	}
}

// decided tells which arm a condition takes, if that is known before the model runs.
func decided(condition *ir.Node) (yes, known bool) {
	return condition.Value != 0, condition.Kind == ir.Constant && !math.IsNaN(condition.Value)
}
