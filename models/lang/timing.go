package lang

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
)

// Timing says what a model asks of the times of its rows.
type Timing struct {
	Stepped bool // it reads times, but its state moves by one step a row however long that is
	Dated   bool // it reads time, and not only dt
	Counts  bool // it observes a total since the row before, so a row cannot be left out
	Driven  bool // it reads its inputs even at a row where nothing is observed
}

// Start returns how long before the first row the model starts, or 0 if that is not a plain number.
func (m *Model) Start() float64 {
	if start := m.shared.checked.Start.Node; start != nil {
		return start.Value
	}
	return 0
}

// Version returns that of the language, as the text states it.
func (m *Model) Version() int { return m.shared.file.Version }

// Timing works that out from the text.
func (m *Model) Timing() (t Timing) {
	checked := m.shared.checked
	reads := func(roots []*ir.Node, kinds ...ir.Kind) bool {
		return slices.ContainsFunc(ir.Reach(roots, ir.Args), func(n *ir.Node) bool { return slices.Contains(kinds, n.Kind) })
	}
	likelihood := checked.Likelihood().Roots()
	t.Dated = reads(slices.Concat(ir.Task{State: checked.Init}.Roots(), checked.Next().Roots(), likelihood), ir.Time)
	step, evolves := moves(checked)
	t.Stepped = checked.UsesTime && !checked.StepUsesDT && evolves
	t.Driven = reads(step, ir.Input)
	for _, term := range checked.Terms {
		t.Driven = t.Driven || term.Family == nil && reads([]*ir.Node{term.X}, ir.Input)
		t.Counts = t.Counts || term.Family != nil && term.Family.Discrete && reads(term.Args, ir.Interval)
	}
	// A counter is observed, grows with dt, and is forgotten by the next step.
	remembered, renewed := map[*ir.Node]bool{}, map[*ir.Node]bool{}
	for _, n := range ir.Reach(step, ir.Args) {
		if n.Kind == ir.State {
			remembered[n], renewed[checked.Step[n.Index].Node] = true, checked.Step[n.Index].Node != n
		}
	}
	ownArgs := func(n *ir.Node) []*ir.Node {
		if renewed[n] {
			return nil
		}
		return n.Args
	}
	for _, n := range ir.Reach(likelihood, ir.Args) {
		if n.Kind != ir.State || remembered[n] || t.Counts || checked.States[n.Index].Record {
			continue
		}
		total := []*ir.Node{checked.Step[n.Index].Node}
		grows := reads(total, ir.Interval) || checked.UsesTime && reads(total, ir.Carried)
		// A function of the new state alone, such as exp(x), is a level.
		isLevel := !slices.ContainsFunc(ir.Reach(total, ownArgs), func(n *ir.Node) bool {
			return n.Kind == ir.Interval || n.Kind == ir.Carried || n.Kind == ir.State && checked.Step[n.Index].Node != n
		})
		t.Counts = t.Counts || grows && !isLevel && reads(total, ir.State, ir.Draw)
	}
	return t
}

// moves returns the new values of the states, but for those that only reports read. It also tells
// whether any of them changes from an old one.
func moves(m *ir.Model) (step []*ir.Node, evolves bool) {
	roots := m.Likelihood().Roots()
	for k, state := range m.States {
		if !state.Record {
			roots = append(roots, m.Step[k].Node)
		}
	}
	live := ir.Reach(roots, func(n *ir.Node) []*ir.Node {
		if n.Kind == ir.State {
			return []*ir.Node{m.Step[n.Index].Node}
		}
		return n.Args
	})
	isState := func(n *ir.Node) bool { return n.Kind == ir.State }
	read := map[int]bool{}
	for _, n := range live {
		if isState(n) {
			read[n.Index] = true
		}
	}
	var changed []*ir.Node
	for k, out := range m.Step {
		if m.States[k].Record && !read[k] {
			continue
		} else if step = append(step, out.Node); !isState(out.Node) || out.Node.Index != k {
			changed = append(changed, out.Node)
		}
	}
	return step, slices.ContainsFunc(ir.Reach(changed, ir.Args), isState)
}
