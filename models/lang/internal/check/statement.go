package check

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

func (b *builder) observing() bool { return b.section == b.file.Observe }

func (b *builder) statements(body []syntax.Statement) {
	for _, s := range body {
		if b.fault != nil {
			return
		}
		site := &ir.Site{Pos: s.Pos, Name: s.Target}
		switch {
		case s.Verb == syntax.Repeat:
			b.repeat(s)
		case s.Target == "loglik":
			b.addTerm(s, site)
		case s.Verb == syntax.Draw:
			b.draw(s, site)
		case s.Verb == syntax.Assign:
			b.set(site, b.expr(s.Value))
		case s.Verb == syntax.Increase:
			b.set(site, b.Apply(op.Add, b.lookUp(s.Pos, s.Target), b.expr(s.Value)))
		default:
			b.set(site, b.Apply(op.Sub, b.lookUp(s.Pos, s.Target), b.expr(s.Value)))
		}
	}
}

func (b *builder) set(site *ir.Site, value *ir.Node) {
	b.checkFree(site.Pos, site.Name)
	v := b.variables[site.Name]
	if v == nil {
		v = &variable{}
		b.variables[site.Name], b.created = v, append(b.created, v)
	}
	if v.isState && b.observing() {
		b.fail(site.Pos, "observe cannot change the state %s; choose another name, or weigh a column with ~", site.Name)
	}
	v.Output = ir.Output{Node: value, Site: site}
}

func (b *builder) addTerm(s syntax.Statement, site *ir.Site) {
	if !b.observing() || s.Verb != syntax.Increase && s.Verb != syntax.Decrease {
		b.fail(s.Pos, "loglik can only be added to, and only in observe: loglik += value")
		return
	}
	value := b.expr(s.Value)
	if s.Verb == syntax.Decrease {
		value = b.Apply(op.Negate, value)
	}
	b.Terms = append(b.Terms, ir.Term{X: value, Site: site})
}

func (b *builder) draw(s syntax.Statement, site *ir.Site) {
	family := b.family(s.Value)
	if family == nil {
		return
	}
	args := b.list(s.Value.Args)
	for _, arg := range s.Value.Args {
		site.Args = append(site.Args, arg.Pos)
	}
	if !b.observing() {
		b.set(site, b.Draw(family, args, b.loop, site))
		return
	}
	datum := b.Leaf(ir.Observed, slices.IndexFunc(b.Observed, func(c ir.Component) bool { return c.Name == s.Target }), nil)
	b.Terms = append(b.Terms, ir.Term{X: datum, Family: family, Args: args, Site: site})
}

func (b *builder) repeat(s syntax.Statement) {
	if b.observing() {
		b.fail(s.Pos, "repeat belongs in step or init")
		return
	} else if b.loop.Depth() == ir.MaxRepeatDepth {
		b.fail(s.Pos, "repeats may be nested at most %d deep", ir.MaxRepeatDepth)
		return
	}
	loop := b.NewLoop(b.loop, b.forgiveRounding(b.expr(s.Value)), &ir.Site{Pos: s.Value.Pos})
	passes := b.Apply(op.Round, loop.Count)
	if loop.Count.Kind == ir.Constant {
		if complaint := ir.CheckRepeats(loop.Count.Value, max(loop.Total.Value, passes.Value)); complaint != "" {
			b.fail(s.Value.Pos, "%s", complaint)
		}
	}
	b.loops = append(b.loops, loop)

	var carried []*variable
	var local []string
	for _, name := range assigned(s.Body) {
		if v := b.variables[name]; v != nil {
			v.Node, carried = b.Carry(loop, v.Node), append(carried, v)
		} else {
			local = append(local, name)
		}
	}

	// A substep's time is that of its end, as a step's is.
	time, dt := b.time, b.dt
	substep := b.Apply(op.Div, b.now(ir.Interval, s.Pos), passes)
	b.time, b.dt = b.Apply(op.Sub, b.now(ir.Time, s.Pos), b.Apply(op.Mul, loop.Remaining, substep)), substep
	b.loop = loop
	b.statements(s.Body)
	b.loop, b.time, b.dt = loop.Parent, time, dt

	for k, v := range carried {
		loop.Carried[k].DependOn(v.Node)
		v.Node = b.Result(loop.Carried[k])
	}
	b.dropLocals(local)
}

// forgiveRounding makes a count of ceil(100*dt) 7 for a dt of 0.07, where the product is 7.000000000000001.
func (b *builder) forgiveRounding(count *ir.Node) *ir.Node {
	if count.Func != op.Find(op.Functions, "ceil", 1) {
		return count
	}
	return b.Apply(count.Func, b.Apply(op.Mul, count.Args[0], b.Constant(1-1e-12)))
}

// dropLocals forgets the names first set inside a loop, which may not run at all.
func (b *builder) dropLocals(names []string) {
	for _, name := range names {
		if v := b.variables[name]; v != nil && b.section == b.file.Init {
			b.fail(v.Site.Pos, "what init sets is state, so set %s before the repeat too", name)
		}
		delete(b.variables, name)
	}
}
