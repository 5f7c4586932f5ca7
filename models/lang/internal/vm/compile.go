package vm

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// Compile returns the program for a task on particles of that many components.
func Compile(g *ir.Graph, task ir.Task, width int) (*Program, *syntax.Error) {
	task = g.Lower(task)
	c := &compiler{
		Program: &Program{scalars: []float64{0, 1}, vectors: 1, width: width}, Graph: g,
		values: map[*ir.Node]ref{}, forms: map[*ir.Node]linear{}, bodies: map[*ir.Loop][]instruction{}, finite: map[ref]bool{},
	}
	c.needed = map[*ir.Node]bool{}
	for _, n := range ir.Reach(task.Roots(), ir.Args) {
		c.needed[n] = true
	}
	if start := task.Start; start.Node != nil && start.Node.Level == ir.Fixed {
		c.guards = append(c.guards, instruction{code: guardStart, args: c.list(start.Node), site: start.Site})
	}
	for _, term := range task.Terms {
		c.sums = true
		c.term(term)
	}
	var stores []instruction // come last, so that every component is read before any is overwritten
	for k, out := range task.Columns {
		stores = append(stores, instruction{code: storeColumn, args: c.list(out.Node), index: k})
	}
	for k, out := range task.State {
		if out.Keeps(k) {
			continue
		}
		in := instruction{code: storeState, args: c.list(out.Node), index: k}
		if stores = append(stores, in); !c.finite[in.args[0]] {
			c.emit(nil, instruction{code: checkFinite, args: in.args, site: out.Site})
		}
	}
	if c.fault != nil {
		return nil, c.fault
	}
	c.fixed = len(c.code)
	c.code = slices.Concat(c.code, c.bodies[nil], stores)
	c.allocate(len(task.State) > 0 && !task.State[0].Keeps(0))
	return c.Program, nil
}

// A compiler emits a node when it is first needed, into the innermost loop that changes it.
// So unused values cost nothing, and nothing is repeated that could be done before a loop.
// Each vector gets a register of its own, until allocate shares them out.
type compiler struct {
	*Program
	*ir.Graph
	needed map[*ir.Node]bool
	fault  *syntax.Error
	forms  map[*ir.Node]linear
	values map[*ir.Node]ref
	bodies map[*ir.Loop][]instruction
	finite map[ref]bool // already checked
}

func (c *compiler) register(vector bool) ref {
	if vector {
		c.vectors++
		return ^ref(c.vectors - 1)
	}
	c.scalars = append(c.scalars, 0)
	return ref(len(c.scalars) - 1)
}

func (c *compiler) emit(loop *ir.Loop, in instruction) ref {
	c.bodies[loop] = append(c.bodies[loop], in)
	return in.dst
}

func (c *compiler) value(n *ir.Node) ref {
	r, ok := c.values[n]
	if !ok {
		r = c.compute(n)
		c.values[n] = r
	}
	return r
}

func (c *compiler) list(nodes ...*ir.Node) (args [5]ref) {
	for k, n := range nodes {
		args[k] = c.value(n)
	}
	return args
}

func (c *compiler) compute(n *ir.Node) ref {
	in := instruction{code: load, kind: n.Kind, index: n.Index, site: n.Site}
	switch n.Kind {
	case ir.Constant:
		c.scalars = append(c.scalars, n.Value)
		return ref(len(c.scalars) - 1)
	case ir.Draw:
		return c.draw(n)
	case ir.Density:
		return c.density(n)
	case ir.Covariate:
		return c.covariate(n)
	case ir.Result:
		if _, done := c.values[n.Args[0]]; !done {
			c.loop(n.Args[0].Loop)
		}
		return c.values[n.Args[0]]
	case ir.State:
		if c.width == 1 {
			return home
		}
	case ir.Apply:
		in = instruction{code: apply, fn: n.Func, args: c.list(n.Args...)}
	}
	in.dst = c.register(n.IsVector())
	if n.Level == ir.Fixed {
		c.code = append(c.code, in)
		return in.dst
	}
	return c.emit(n.Loop, in)
}

func (c *compiler) loop(l *ir.Loop) {
	if l.Count.IsVector() {
		c.fault = syntax.Errorf(l.Site.Pos, ir.UnevenRepeats)
	}
	carried := slices.DeleteFunc(slices.Clone(l.Carried), func(n *ir.Node) bool { return !c.needed[n] })
	limits := c.list(l.Count, l.Total)
	if l.Total.Level == ir.Fixed {
		c.guards = append(c.guards, instruction{code: guardRepeats, args: limits, site: l.Site})
	}
	for _, n := range carried {
		c.values[n] = c.emit(l.Parent, instruction{code: move, args: c.list(n.Args[0]), dst: c.register(n.IsVector())})
	}
	counter := c.register(false)
	c.values[l.Remaining] = counter

	// The variables take their new values all at once, as in a swap.
	next := make([]ref, len(carried))
	for k, n := range carried {
		next[k] = c.value(n.Args[1])
		if end := n.Args[1]; end.Kind == ir.Carried && end.Loop == l {
			next[k] = c.emit(l, instruction{code: move, args: [5]ref{next[k]}, dst: c.register(end.IsVector())})
		}
	}
	for k, n := range carried {
		c.emit(l, instruction{code: move, args: [5]ref{next[k]}, dst: c.values[n]})
	}
	body := c.bodies[l]
	c.emit(l.Parent, instruction{code: loopBegin, dst: counter, args: limits, index: len(body) + 1, site: l.Site})
	c.bodies[l.Parent] = append(c.bodies[l.Parent], body...)
	c.emit(l.Parent, instruction{code: loopEnd, dst: counter, index: len(body) + 1})
}

// guard has Validate check the arguments that depend on the parameters alone.
func (c *compiler) guard(family *dist.Family, args []*ir.Node, site *ir.Site) {
	in := instruction{code: guardArguments, family: family, site: site}
	if !slices.ContainsFunc(args, func(n *ir.Node) bool { return n.Level != ir.Fixed }) {
		in.args = c.list(args...)
		c.guards = append(c.guards, in)
		return
	}
	for k, arg := range args {
		if arg.Level == ir.Fixed {
			in.code, in.index, in.args[k] = guardArgument, k, c.value(arg)
			c.guards = append(c.guards, in)
		}
	}
}
