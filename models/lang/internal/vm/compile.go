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
	c := newCompiler(g, width)
	for _, n := range ir.Reach(task.Roots(), ir.Args) {
		c.needed[n] = true
		for _, arg := range n.Args {
			c.readers[arg]++
		}
		if n.Kind == ir.State || n.Kind == ir.Target {
			c.wanted[component{n.Kind, n.Index}] = true
		}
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
	c.code = slices.Concat(c.code, c.bodies[nil], joined(stores))
	c.allocate(len(task.State) > 0 && !task.State[0].Keeps(0))
	c.batch()
	c.shortcut = linearGaussian(g, task, width)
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

	readers map[*ir.Node]int
	wanted  map[component]bool
	loaded  map[component]ref
}

func newCompiler(g *ir.Graph, width int) *compiler {
	return &compiler{
		Program: &Program{scalars: []float64{0, 1}, vectors: 1, width: width}, Graph: g,
		needed: map[*ir.Node]bool{}, forms: map[*ir.Node]linear{}, values: map[*ir.Node]ref{},
		bodies: map[*ir.Loop][]instruction{}, finite: map[ref]bool{},
		readers: map[*ir.Node]int{}, wanted: map[component]bool{}, loaded: map[component]ref{},
	}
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
	case ir.State, ir.Target:
		if c.width == 1 && n.Kind == ir.State {
			return home
		}
		return c.component(component{n.Kind, n.Index})
	case ir.Apply:
		if r, ok := c.asSteps(n); ok {
			return r
		}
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
		if c.overwrite(l, c.values[n], next[k], next[k+1:]) {
			continue
		}
		c.emit(l, instruction{code: move, args: [5]ref{next[k]}, dst: c.values[n]})
	}
	body := c.bodies[l]
	c.emit(l.Parent, instruction{code: loopBegin, dst: counter, args: limits, index: len(body) + 1, site: l.Site})
	c.bodies[l.Parent] = append(c.bodies[l.Parent], body...)
	c.emit(l.Parent, instruction{code: loopEnd, dst: counter, index: len(body) + 1})
}

// overwrite has the step that computes a variable's next value write it in place, if nothing
// reads the old value afterwards.
func (c *compiler) overwrite(l *ir.Loop, variable, next ref, later []ref) bool {
	body := c.bodies[l]
	at := slices.IndexFunc(body, func(in instruction) bool { return in.dst == next })
	if at < 0 || body[at].code != step || slices.Contains(later, next) || slices.Contains(later, variable) ||
		slices.ContainsFunc(body[at+1:], func(in instruction) bool { return slices.Contains(in.args[:], variable) }) {
		return false
	}
	for k := range body {
		for _, r := range body[k].refs() {
			if *r == next {
				*r = variable
			}
		}
	}
	return true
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
