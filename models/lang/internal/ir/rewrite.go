package ir

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
)

// Rewrite copies a task, with what replace returns in the place of each node for which that
// is not nil. The copy has draws and loops of its own, and its nodes keep their order.
func (g *Graph) Rewrite(t Task, replace func(*Node) *Node) Task {
	return g.newRewriter(replace).task(t)
}

// Substitution is [Graph.Rewrite] for one node at a time. What they have in common is copied once.
func (g *Graph) Substitution(replace func(*Node) *Node) func(*Node) *Node {
	return g.newRewriter(replace).node
}

func (g *Graph) newRewriter(replace func(*Node) *Node) *rewriter {
	return &rewriter{Graph: g, replace: replace, draw: g.Draw, copies: map[*Node]*Node{}, loops: map[*Loop]*Loop{}}
}

func (r *rewriter) task(t Task) Task {
	for _, n := range slices.SortedFunc(slices.Values(Reach(t.Roots(), Args)), ByOrder) {
		r.node(n)
	}
	copied := Task{State: r.outputs(t.State), Columns: r.outputs(t.Columns), Start: Output{r.node(t.Start.Node), t.Start.Site}}
	for _, term := range t.Terms {
		copied.Terms = append(copied.Terms, Term{r.node(term.X), term.Family, r.list(term.Args), term.Site})
	}
	return copied
}

type rewriter struct {
	*Graph
	replace func(*Node) *Node
	draw    func(*dist.Family, []*Node, *Loop, *Site) *Node
	copies  map[*Node]*Node
	loops   map[*Loop]*Loop
}

func (r *rewriter) outputs(list []Output) (copied []Output) {
	for _, out := range list {
		copied = append(copied, Output{r.node(out.Node), out.Site})
	}
	return copied
}

func (r *rewriter) list(nodes []*Node) []*Node {
	copied := make([]*Node, len(nodes))
	for k, n := range nodes {
		copied[k] = r.node(n)
	}
	return copied
}

func (r *rewriter) node(n *Node) *Node {
	if n == nil || r.copies[n] != nil {
		return r.copies[n]
	}
	copied := r.replace(n)
	switch {
	case copied != nil:
	case n.Kind == Apply:
		copied = r.Apply(n.Func, r.list(n.Args)...)
	case n.Kind == Draw:
		copied = r.draw(n.Family, r.list(n.Args), r.loop(n.Loop), n.Site)
	case n.Kind == Covariate:
		copied = r.Covariate(n.Index, r.node(n.Args[0]), n.Site)
	case n.Kind == Result:
		r.loop(n.Args[0].Loop)
		copied = r.Result(r.node(n.Args[0]))
	case n.Kind == Carried || n.Kind == Remaining:
		r.loop(n.Loop)
		return r.copies[n]
	default:
		copied = n
	}
	r.copies[n] = copied
	return copied
}

func (r *rewriter) loop(l *Loop) *Loop {
	if l == nil || r.loops[l] != nil {
		return r.loops[l]
	}
	parent, count := r.loop(l.Parent), r.node(l.Count)
	var first []*Node
	for _, n := range l.Carried {
		first = append(first, r.node(n.Args[0]))
	}
	if r.loops[l] != nil { // copying the loop around it has copied this one
		return r.loops[l]
	}
	copied := r.NewLoop(parent, count, l.Site)
	r.loops[l], r.copies[l.Remaining] = copied, copied.Remaining
	for k, n := range l.Carried {
		r.copies[n] = r.Carry(copied, first[k])
	}
	for k, n := range l.Carried {
		copied.Carried[k].DependOn(r.node(n.Args[1]))
	}
	return copied
}

// Reach lists the nodes that can be reached from the roots, each once.
func Reach(roots []*Node, next func(*Node) []*Node) (found []*Node) {
	seen := map[*Node]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !seen[n] {
			seen[n] = true
			found, queue = append(found, n), append(queue, next(n)...)
		}
	}
	return found
}

// Args is the step of [Reach] that finds all that a node depends on.
func Args(n *Node) []*Node { return n.Args }
