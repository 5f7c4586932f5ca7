package ir

import (
	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

// A Compound is a distribution that is made of others, such as a mixture. To a derivation it is
// one family with any number of arguments. Only [Graph.Lower] looks inside.
type Compound struct {
	Draw  func(args []*Node, loop *Loop) *Node
	Score func(x *Node, args []*Node) *Node // the log density
}

// Define makes a family stand for a compound.
func (g *Graph) Define(family *dist.Family, c Compound) { g.compounds[family] = c }

// IsCompound reports whether the family has been given to [Graph.Define].
func (g *Graph) IsCompound(family *dist.Family) bool { return g.compounds[family].Draw != nil }

// Expand is like [Graph.Draw], but writes out a compound.
func (g *Graph) Expand(family *dist.Family, args []*Node, loop *Loop, site *Site) *Node {
	if g.IsCompound(family) {
		return g.compounds[family].Draw(args, loop)
	}
	return g.Draw(family, args, loop, site)
}

// Score returns the log density of x, for a [Compound] to use.
func (g *Graph) Score(family *dist.Family, x *Node, args []*Node, site *Site) *Node {
	if g.IsCompound(family) {
		return g.compounds[family].Score(x, args)
	}
	return g.newNode(Node{Kind: Density, Level: PerParticle, Family: family, Args: append([]*Node{x}, args...), Site: site})
}

// Lower returns the task with every compound written out.
func (g *Graph) Lower(t Task) Task {
	if len(g.compounds) == 0 {
		return t
	}
	r := g.newRewriter(func(*Node) *Node { return nil })
	r.draw = g.Expand
	t = r.task(t)
	for k, term := range t.Terms {
		if !g.IsCompound(term.Family) {
			continue
		}
		score := g.Score(term.Family, term.X, term.Args, term.Site)
		if term.X.Kind == Observed {
			score = g.Apply(op.If, g.Apply(op.Present, term.X), score, g.Constant(0))
		}
		t.Terms[k] = Term{X: score, Site: term.Site}
	}
	return t
}
