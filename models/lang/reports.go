package lang

import (
	"sync"

	"github.com/kish-smc/kish/internal/num"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/vm"
	"github.com/kish-smc/kish/smc"
	"github.com/kish-smc/kish/smc/vec"
)

// addReports compiles each when it is first shown, which in a fit is never.
func (c *compiled) addReports() {
	for _, report := range c.checked.Reports {
		c.shown = append(c.shown, smc.Component{Name: report.Site.Name, Derived: true})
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
	const block = 512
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
