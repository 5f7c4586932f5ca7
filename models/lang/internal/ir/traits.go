package ir

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

// FindTraits completes the parameters and the components, once the graph is whole.
func (m *Model) FindTraits() {
	first := m.First()
	m.findStateTraits(first, m.Next())
	m.findParamTraits(first, m.Next(), m.Likelihood())
}

// findParamTraits works out what fitting needs to know about the parameters.
func (m *Model) findParamTraits(init, step, likelihood Task) {
	later := slices.Concat(step.Roots(), likelihood.Roots())
	for k := range m.Params {
		m.Params[k].Initial, m.Params[k].Discrete = !m.Params[k].Sizing, m.Params[k].Sizing
	}
	for _, n := range Reach(later, Args) {
		if n.Kind == Parameter {
			m.Params[n.Index].Initial = false
		}
	}
	var counts, trials []*Node
	for _, n := range Reach(slices.Concat(init.Roots(), later), Args) {
		if n.Kind == Result {
			counts = append(counts, n.Args[1])
		} else if n.Kind == Draw && n.Family.Params[0].Range.Whole {
			trials = append(trials, n.Args[0])
		}
	}
	for _, term := range likelihood.Terms {
		if term.Family != nil && term.Family.Params[0].Range.Whole {
			trials = append(trials, term.Args[0])
		}
	}
	intoTrials := Reach(trials, func(n *Node) []*Node {
		if n.Kind == State {
			return []*Node{init.State[n.Index].Node, step.State[n.Index].Node}
		}
		return wholeIf(n)
	})
	for _, n := range slices.Concat(Reach(counts, Args), intoTrials) {
		if n.Kind == Parameter {
			m.Params[n.Index].Discrete = true
		}
	}
}

// findStateTraits takes a component for discrete if step can only change it by whole numbers,
// and for an angle if step wraps it.
func (m *Model) findStateTraits(init, step Task) {
	sources := func(n *Node) []*Node {
		if n.Kind != State {
			return wholeIf(n)
		}
		first, next := init.State[n.Index].Node, step.State[n.Index].Node
		if first.Level == Random && m.Start.Node == nil || next == n {
			return []*Node{first, next}
		}
		return []*Node{next} // a count that starts from a parameter
	}
	users := map[*Node][]*Node{}
	var fractional []*Node
	for _, n := range Reach(step.Roots(), sources) {
		for _, source := range sources(n) {
			users[source] = append(users[source], n)
		}
		if len(sources(n)) == 0 && !isWhole(n) {
			fractional = append(fractional, n)
		}
	}
	continuous := map[*Node]bool{}
	for _, n := range Reach(fractional, func(n *Node) []*Node { return users[n] }) {
		continuous[n] = true
	}
	for k, out := range step.State {
		n := out.Node
		m.States[k].Discrete = !continuous[n]
		if n.Kind == State {
			n = init.State[n.Index].Node
		}
		for n.Kind == Result {
			n = n.Args[0].Args[1]
		}
		m.States[k].Angle, m.States[k].Degrees = Circular(n)
	}
}

// Circular reports whether n is kept in range as an angle, or as a bearing.
func Circular(n *Node) (angle, degrees bool) {
	return math.Abs(turnOf(n)-2*math.Pi) < 0.005, turnOf(n) == 360
}

// turnOf returns the length of the range that n is wrapped into, which may be shifted afterwards, or 0.
func turnOf(n *Node) float64 {
	switch {
	case n.Family == dist.WrappedNormal && n.Kind != Apply:
		return 2 * math.Pi
	case n.Kind != Apply:
	case (n.Func == op.Add || n.Func == op.Sub) && n.Args[1].Kind == Constant:
		return turnOf(n.Args[0])
	case (n.Func == op.Add || n.Func == op.Sub) && n.Args[0].Kind == Constant:
		return turnOf(n.Args[1])
	case n.Func.Name == "mod" && n.Args[1].Kind == Constant:
		return math.Abs(n.Args[1].Value)
	case n.Func == op.Wrap || n.Func.Name == "atan2":
		return 2 * math.Pi
	}
	return 0
}

// wholeIf returns the nodes whose being whole makes n whole, if there are such.
func wholeIf(n *Node) []*Node {
	switch {
	case n.Func == op.If:
		return n.Args[1:]
	case n.Kind == Result:
		return n.Args[:1]
	case n.Kind == Carried, n.Kind == Apply && n.Func.Whole == op.IfArgumentsAre:
		return n.Args
	}
	return nil
}

func isWhole(n *Node) bool {
	return n.Kind == StepNumber || n.Kind == Constant && n.Value == math.Floor(n.Value) ||
		n.Kind == Draw && n.Family.Discrete || n.Kind == Apply && n.Func.Whole == op.Always
}
