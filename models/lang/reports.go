package lang

import (
	"sync"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/vm"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/vec"
)

// addReports compiles each when it is first shown, which in a fit is never.
func (c *compiled) addReports() {
	for _, report := range c.checked.Reports {
		shown := smc.Component{Name: report.Site.Name, Derived: true}
		if shown.Angle, shown.Degrees = ir.Circular(report.Node); report.Node.Kind == ir.State {
			state := c.checked.States[report.Node.Index]
			shown.Angle, shown.Degrees = state.Angle, state.Degrees
		}
		c.shown = append(c.shown, shown)
		c.reports = append(c.reports, sync.OnceValue(func() *vm.Program {
			c.deriving.Lock()
			defer c.deriving.Unlock()
			program, _ := vm.Compile(c.checked.Graph, ir.Task{Columns: []ir.Output{report}}, len(c.checked.States)) // Only a loop can fail.
			return program
		}))
	}
}

// Components names the state components, and then the reports, which are Derived.
func (m *Model) Components() []smc.Component { return m.shared.shown }

var reportMemory = sync.Pool{New: func() any { return new([]float64) }}

// Column sets dst to component k of the particles.
func (m *Model) Column(dst, x []float64, k int) {
	const block = 1024
	width, states := m.Width(), m.shared.checked.Shown
	if k < states {
		vec.Column(dst, x, width, k)
		return
	}
	program := m.shared.reports[k-states]()
	memory := reportMemory.Get().(*[]float64)
	defer reportMemory.Put(memory)
	*memory = num.Resize(*memory, program.Memory(min(len(dst), block)))
	for first := 0; first < len(dst); first += block {
		n := min(len(dst)-first, block)
		program.Run(&vm.Env{Params: m.values, Particles: n, State: x[first*width:][:n*width], Out: dst[first:][:n]}, *memory) // Arithmetic cannot fail.
	}
}

// RisesWith returns the state component of which report k is plainly a rising function, or -1.
func (m *Model) RisesWith(k int) int {
	c := m.shared
	if k < c.checked.Shown {
		return -1
	}
	n := c.checked.Reports[k-c.checked.Shown].Node
	for n != nil && n.Kind != ir.State {
		n = m.risingArgument(n)
	}
	if n == nil || n.Index >= c.checked.Shown || c.shown[n.Index].Angle || c.shown[n.Index].Degrees {
		return -1
	}
	return n.Index
}

var invLogit = op.Find(op.Functions, "inv_logit", 1)

// risingArgument returns the one argument that differs between particles, if n rises with it.
func (m *Model) risingArgument(n *ir.Node) *ir.Node {
	switch n.Func {
	case op.Exp, invLogit:
		return n.Args[0]
	case op.Add, op.Sub, op.Mul, op.Div:
		argument, other := n.Args[0], n.Args[1]
		if other.IsVector() && (n.Func == op.Add || n.Func == op.Mul) {
			argument, other = other, argument
		}
		if other.Kind != ir.Constant && other.Kind != ir.Parameter {
			return nil
		} else if n.Func == op.Add || n.Func == op.Sub || m.evaluate(other, 0) > 0 {
			return argument
		}
	}
	return nil
}

// Rise replaces values of the component that [Model.RisesWith] names by those of report k.
func (m *Model) Rise(values []float64, k int) {
	for i, v := range values {
		values[i] = m.evaluate(m.shared.checked.Reports[k-m.shared.checked.Shown].Node, v)
	}
}

func (m *Model) evaluate(n *ir.Node, state float64) float64 {
	switch n.Kind {
	case ir.Constant:
		return n.Value
	case ir.Parameter:
		return m.values[n.Index]
	case ir.State:
		return state
	}
	var args [2]float64
	for k, arg := range n.Args {
		args[k] = m.evaluate(arg, state)
	}
	return n.Func.Of(args[0], args[1], 0)
}
