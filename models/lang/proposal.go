package lang

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
	"github.com/kish-smc/kish/models/lang/internal/vm"
	"github.com/kish-smc/kish/smc"
)

// proposals are the programs of a linear Gaussian model's optimal proposal and exact look-ahead.
type proposals struct{ first, next, ahead *vm.Program }

func (c *compiled) deriveProposals() (p proposals, _ error) {
	const lacks = "no proposal can be derived"
	split := c.linear().split
	if k := slices.IndexFunc(split.Why, func(why *syntax.Error) bool { return why != nil }); k >= 0 {
		return p, c.lacking(lacks+": "+c.checked.States[k].Name+" is not linear and Gaussian", split.Why[k])
	}
	c.deriving.Lock()
	defer c.deriving.Unlock()
	system, why := split.System()
	if why != nil {
		return p, c.lacking(lacks, why)
	} else if system.Size == 0 || !split.Exact() {
		return p, errors.New(lacks + ", since the model is not linear and Gaussian")
	}
	first, next, why := system.Proposals()
	compile := func(task ir.Task) *vm.Program {
		program, fault := vm.Compile(c.checked.Graph, task, len(c.checked.States))
		why = cmp.Or(why, fault)
		return program
	}
	if p = (proposals{compile(first), compile(next), compile(ir.Task{Terms: next.Terms})}); why != nil {
		return proposals{}, c.lacking(lacks, why)
	}
	return p, nil
}

// ProposeInit draws the first state given the row, if the model is linear and Gaussian.
func (m *Model) ProposeInit(b *smc.Block, y Row, x, out []float64) {
	p, err := m.shared.proposals()
	m.propose(p.first, err, b, y, x, out)
}

// Propose moves the state given the row, likewise. That is the optimal proposal.
func (m *Model) Propose(b *smc.Block, y Row, x, out []float64) {
	p, err := m.shared.proposals()
	m.propose(p.next, err, b, y, x, out)
}

// LookAhead gives the exact density of the row one step ahead, likewise.
func (m *Model) LookAhead(b *smc.Block, y Row, x, out []float64) {
	p, err := m.shared.proposals()
	m.propose(p.ahead, err, b, y, x, out)
}

func (m *Model) propose(program *vm.Program, lacking error, b *smc.Block, y Row, x, out []float64) {
	if lacking != nil {
		b.Fail(0, lacking)
	} else {
		b.Fail(m.execute(program, m.Width(), b, y, &vm.Env{State: x, Out: out}))
	}
}
