// Package ir holds a whole model as one graph of values, in which variables are gone,
// constants are folded and equal expressions are one node. Its random variables are the
// draws and the observed terms, each with its distribution, name and place in the text.
// Whatever a filter asks of a model is a [Task], read off that graph or derived from it.
package ir

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A Model is a text that has passed every check. Deriving a task adds to its Graph, so
// only one goroutine may do that at a time.
type Model struct {
	*Graph
	Params             []Param
	States, Observed   []Component
	Shown              int // the States after these are not in any summary
	Inputs, Covariates []string
	Data               []Array
	UsesTime           bool // it reads time or dt
	StepUsesDT         bool

	Start      Output   // how long before the first row Init holds; its Node may be nil
	Init, Step []Output // for each component; Step reads the one before as State nodes
	Terms      []Term   // of a row's log-likelihood
	Reports    []Output // from the State and the parameters alone
}

// An Array is a declaration of data.
type Array struct {
	Name    syntax.Name
	Sizes   []int
	Missing bool // it has neither a default nor given values
}

// A Component is a state component or an observed column.
type Component struct {
	Name                     string
	Angle, Degrees, Discrete bool
	// Record is set for a state that only keeps what a row gave, and so needs no noise.
	Record bool
	// Filled is set for a column that later rows read. It is the state that holds the column's
	// value or, if that is missing, a draw.
	Filled *Node
}

// An Output is a value that a task stores.
type Output struct {
	Node *Node
	Site *Site
}

// Keeps reports whether the output leaves component k as it is.
func (o Output) Keeps(k int) bool { return o.Node.Kind == State && o.Node.Index == k }

// A Term is one summand of a log density: that of X under Family or, if there is none, X itself.
type Term struct {
	X      *Node
	Family *dist.Family
	Args   []*Node
	Site   *Site
}

// A Task is one thing that a filter asks of a model, for a block of particles.
type Task struct {
	State   []Output // what the particles become
	Columns []Output // further values to hand back
	Terms   []Term   // to add up
	Start   Output   // the model's start, where the task depends on it
}

// Roots lists the nodes that the task needs.
func (t Task) Roots() (roots []*Node) {
	for _, out := range slices.Concat(t.State, t.Columns) {
		roots = append(roots, out.Node)
	}
	for _, term := range t.Terms {
		roots = append(append(roots, term.X), term.Args...)
	}
	return roots
}

// First is the task of drawing the state at the first row: Init and, after a Start, one Step.
func (m *Model) First() Task {
	if m.Start.Node == nil {
		return Task{State: m.Init}
	}
	first := m.Rewrite(Task{State: m.Step}, func(n *Node) *Node {
		switch n.Kind {
		case State:
			return m.Init[n.Index].Node
		case Interval:
			return m.Start.Node
		}
		return nil
	})
	for k, out := range m.Step {
		if out.Keeps(k) {
			first.State[k] = m.Init[k]
		}
	}
	first.Start = m.Start
	return first
}

// Next is the task of moving the state to a row.
func (m *Model) Next() Task { return Task{State: m.Step} }

// Likelihood is the task of weighing a row.
func (m *Model) Likelihood() Task { return Task{Terms: m.Terms} }
