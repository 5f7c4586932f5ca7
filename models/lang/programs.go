package lang

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/derive"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
	"github.com/kish-smc/kish/models/lang/internal/vm"
)

// A task is one thing that a filter asks of a model.
type task uint8

const (
	first task = iota
	next
	likelihood
	simulation
	stepDensity
	firstDensity
	tasks
)

var derivations = [tasks]func(*ir.Model) (ir.Task, *syntax.Error){
	first:      func(m *ir.Model) (ir.Task, *syntax.Error) { return m.First(), nil },
	next:       func(m *ir.Model) (ir.Task, *syntax.Error) { return m.Next(), nil },
	likelihood: func(m *ir.Model) (ir.Task, *syntax.Error) { return m.Likelihood(), nil },
	simulation: derive.Simulation, stepDensity: derive.StepDensity, firstDensity: derive.FirstDensity,
}

// programs has a program or a fault for each task, for one choice of which parameters are columns.
type programs struct {
	isColumn []bool
	byTask   [tasks]*vm.Program
	faults   [tasks]*syntax.Error
}

// newPrograms compiles the tasks before end.
func newPrograms(m *ir.Model, isColumn []bool, end task) *programs {
	p := &programs{isColumn: isColumn}
	for k, derivation := range derivations[:end] {
		var t ir.Task
		if t, p.faults[k] = derivation(m); p.faults[k] != nil {
			continue
		}
		if isColumn != nil {
			t = derive.PerParticle(m, t, isColumn)
		}
		p.byTask[k], p.faults[k] = vm.Compile(m.Graph, t, len(m.States))
	}
	return p
}

// withColumns compiles each choice of columns when it is first needed. A fit needs one or two.
func (c *compiled) withColumns(columns [][]float64) *programs {
	var room [64]bool
	isColumn := room[:0]
	for k := range c.checked.Params {
		isColumn = append(isColumn, k < len(columns) && columns[k] != nil)
	}
	c.deriving.Lock()
	defer c.deriving.Unlock()
	for _, p := range c.columnar {
		if slices.Equal(p.isColumn, isColumn) {
			return p
		}
	}
	c.columnar = append(c.columnar, newPrograms(c.checked, append([]bool{}, isColumn...), simulation))
	return c.columnar[len(c.columnar)-1]
}
