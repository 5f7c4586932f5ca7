package lang

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/derive"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
	"github.com/kish-smc/kish/models/lang/internal/vm"
	"github.com/kish-smc/kish/smc"
)

// linear is what has been derived of a model's linear Gaussian part.
type linear struct {
	split   *derive.Split
	refusal *syntax.Error // why the part is not integrated out
	exact   *exactPrograms
	partial *partialPrograms
}

func (c *compiled) deriveLinear() *linear {
	c.deriving.Lock()
	defer c.deriving.Unlock()
	l := &linear{split: derive.Find(c.checked)}
	system, refusal := l.split.System()
	switch {
	case refusal != nil:
		l.refusal = refusal
	case l.split.Exact():
		l.exact, l.refusal = compileExact(c.checked, system)
	case system.Size > 0:
		l.partial, l.refusal = compilePartial(c.checked, system)
	}
	return l
}

// A Treatment says how a filter deals with one component by default.
type Treatment struct {
	Name  string
	Exact bool   // it is carried as a mean and a covariance, or has no noise
	Why   string // it has to be sampled
}

// Treatments lists one for each component of the state, and says how much is sampled in all.
func (m *Model) Treatments() (list []Treatment, _ smc.Inference) {
	l, inference := m.shared.linear(), smc.Sampled
	if l.exact != nil {
		inference = smc.Solved
	} else if l.partial != nil {
		inference = smc.Marginalized
	}
	for k, c := range m.shared.checked.States[:m.shared.checked.Shown] {
		t := Treatment{Name: c.Name}
		switch why := cmp.Or(l.split.Why[k], l.refusal); {
		case why == nil:
			t.Exact = true
		case why.Pos.Line == 0:
			t.Why = why.Message
		default:
			t.Why = fmt.Sprintf("%s, on line %d", why.Message, why.Pos.Line)
		}
		list = append(list, t)
	}
	return list, inference
}

// Marginalize returns the model with its linear Gaussian part integrated out, or nil if it has none.
func (m *Model) Marginalize() smc.Marginal[float64, Row] {
	switch l := m.shared.linear(); {
	case l.exact != nil:
		return l.exact.at(m)
	case l.partial == nil:
		return nil
	case l.partial.density == nil:
		return partial{m, l.partial}
	default:
		return scoredPartial{partial{m, l.partial}}
	}
}

// blame finds why a derived program has failed, by running the task as it was written on the
// particle's means. That names the line and the value.
func (m *Model) blame(task task, b *smc.Block, y Row, particle int, x []float64, otherwise error) {
	own := smc.NewBlock(0)
	own.Reset(b.Step())
	m.run(task, own, y, &vm.Env{State: slices.Clone(x[:m.Width()]), Out: make([]float64, 1)})
	b.Fail(particle, cmp.Or(own.Err(), otherwise))
}

var errOverflow = errors.New("a mean or a variance is not finite; look for a negative sd, a division by 0 or an overflow in the model")
