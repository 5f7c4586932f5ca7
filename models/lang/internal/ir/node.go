package ir

import (
	"math"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A Kind says where a node's value comes from.
type Kind uint8

// The kinds of node.
const (
	Constant   Kind = iota // Value
	Parameter              // number Index
	Column                 // parameter Index, with a value for each particle
	State                  // component Index of the state that the task starts from
	Target                 // component Index of the state whose density is wanted
	Input                  // value Index of the row, which must be there
	Observed               // value Index of the row, NaN if missing
	StepNumber             // t
	Time                   // time
	Interval               // dt
	Accuracy               // of the row's position
	Apply                  // Func of Args
	Draw                   // from Family with Args
	Remaining              // the passes of Loop that will follow this one; Args holds the count
	Carried                // a variable at the top of a pass: Args[0] at first, then Args[1]
	Result                 // the Carried node Args[0] once its loop has ended; Args[1] is the count
	Covariate              // number Index, at the time Args[0]
	Density                // the log density of Args[0] under Family with the other Args; only [Graph.Lower] makes it
)

// A Level says how much a value depends on. Each includes those before it.
type Level uint8

// The levels.
const (
	Fixed       Level = iota // on parameters alone
	PerRow                   // on the row or the substep
	PerParticle              // on the particle
	Random                   // on a draw
)

// A Site is where in the text a value is named, for messages.
type Site struct {
	Pos  syntax.Pos
	Name string
	Args []syntax.Pos
}

// A Node is a value.
type Node struct {
	Kind   Kind
	Level  Level
	Index  int
	Value  float64
	Func   *op.Func
	Family *dist.Family
	Args   []*Node
	Loop   *Loop // the innermost loop whose passes change it, or nil
	Site   *Site

	users []*Node
	order int
}

// ByOrder compares nodes by when the statements computed them.
func ByOrder(a, b *Node) int { return a.order - b.order }

// IsVector reports whether the node has a value for each particle.
func (n *Node) IsVector() bool { return n.Level >= PerParticle }

// Is reports whether the node is the constant v.
func (n *Node) Is(v float64) bool { return n.Kind == Constant && n.Value == v }

// A Loop is a repeat statement.
type Loop struct {
	Parent    *Loop
	Count     *Node
	Total     *Node // Count times the counts of the loops around it
	Remaining *Node
	Carried   []*Node
	Site      *Site
}

// Depth counts the loop and those around it.
func (l *Loop) Depth() (depth int) {
	for ; l != nil; l = l.Parent {
		depth++
	}
	return depth
}

// A Graph makes nodes.
type Graph struct {
	nodes     int
	known     map[identity]*Node
	compounds map[*dist.Family]Compound
}

type identity struct {
	kind  Kind
	index int
	bits  uint64
	fn    *op.Func
	args  [3]*Node
}

// NewGraph returns an empty graph.
func NewGraph() *Graph {
	return &Graph{known: map[identity]*Node{}, compounds: map[*dist.Family]Compound{}}
}

// Len counts the nodes.
func (g *Graph) Len() int { return g.nodes }

// Leaf returns a parameter, a component, a value of the row or a clock.
func (g *Graph) Leaf(kind Kind, index int, site *Site) *Node {
	level := PerRow
	switch kind {
	case Parameter:
		level = Fixed
	case Column, State, Target:
		level = PerParticle
	}
	return g.intern(Node{Kind: kind, Index: index, Level: level, Site: site})
}

// Covariate returns a covariate at a time.
func (g *Graph) Covariate(index int, time *Node, site *Site) *Node {
	return g.intern(Node{Kind: Covariate, Index: index, Level: PerRow, Args: []*Node{time}, Loop: time.Loop, Site: site})
}

// Draw returns a new random variable, which is drawn once in each pass of loop.
func (g *Graph) Draw(family *dist.Family, args []*Node, loop *Loop, site *Site) *Node {
	return g.newNode(Node{Kind: Draw, Level: Random, Family: family, Args: args, Loop: loop, Site: site})
}

// NewLoop returns a loop that carries nothing yet.
func (g *Graph) NewLoop(parent *Loop, count *Node, site *Site) *Loop {
	l := &Loop{Parent: parent, Count: count, Total: g.Apply(op.Round, count), Site: site}
	if parent != nil {
		l.Total = g.Apply(op.Mul, parent.Total, l.Total)
	}
	l.Remaining = g.newNode(Node{Kind: Remaining, Level: PerRow, Args: []*Node{count}, Loop: l})
	return l
}

// Carry adds a variable to a loop. [Node.DependOn] then gives its value at the end of a pass.
func (g *Graph) Carry(l *Loop, first *Node) *Node {
	l.Carried = append(l.Carried, g.newNode(Node{Kind: Carried, Level: PerRow, Args: []*Node{first}, Loop: l}))
	return l.Carried[len(l.Carried)-1]
}

// Result returns a carried variable as it is after its loop.
func (g *Graph) Result(carried *Node) *Node {
	return g.intern(Node{Kind: Result, Args: []*Node{carried, carried.Loop.Count}, Loop: carried.Loop.Parent})
}

func (g *Graph) intern(n Node) *Node {
	id := identity{kind: n.Kind, index: n.Index, bits: math.Float64bits(n.Value), fn: n.Func}
	copy(id.args[:], n.Args)
	if g.known[id] == nil {
		g.known[id] = g.newNode(n)
	}
	return g.known[id]
}

func (g *Graph) newNode(n Node) *Node {
	args := n.Args
	n.Args, n.order = nil, g.nodes
	g.nodes++
	for _, arg := range args {
		n.DependOn(arg)
	}
	return &n
}

// DependOn adds an argument.
func (n *Node) DependOn(arg *Node) {
	n.Args = append(n.Args, arg)
	arg.users = append(arg.users, n)
	n.raise(arg.Level)
}

// raise reaches nodes made earlier when the end of a loop changes what its top depends on.
func (n *Node) raise(level Level) {
	if n.Level < level {
		n.Level = level
		for _, user := range n.users {
			user.raise(level)
		}
	}
}

// Constant returns a number.
func (g *Graph) Constant(v float64) *Node { return g.intern(Node{Kind: Constant, Value: v}) }

// Apply returns a function of the arguments.
func (g *Graph) Apply(f *op.Func, args ...*Node) *Node {
	var values [3]float64
	var loop *Loop
	folds := true
	for k, arg := range args {
		values[k], folds = arg.Value, folds && arg.Kind == Constant
		if arg.Loop.Depth() > loop.Depth() {
			loop = arg.Loop
		}
	}
	switch {
	case f == op.Pow && args[1].Is(2):
		return g.Apply(op.Mul, args[0], args[0])
	case f == op.Pow && args[1].Is(3):
		return g.Apply(op.Mul, args[0], g.Apply(op.Mul, args[0], args[0]))
	case folds:
		return g.Constant(f.Of(values[0], values[1], values[2]))
	}
	return g.intern(Node{Kind: Apply, Func: f, Args: args, Loop: loop})
}
