package derive

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A Split says which components are linear and Gaussian given the rest: the largest part that
// is moved and observed only linearly, with normal noise, and that the rest never reads.
type Split struct {
	Linear []bool
	// Why holds, for each component that has to be sampled, the reason. One that is neither
	// linear nor sampled has no noise at all.
	Why []*syntax.Error

	m           *ir.Model
	first, next ir.Task // copies, to whose loops a derivation may add
	nodes       []*ir.Node
	users       map[*ir.Node][]*ir.Node
	sites       map[*ir.Node]*ir.Site // of a statement that uses each
	sampled     map[*ir.Node]*syntax.Error
	gaussian    map[*ir.Node]bool
}

// Exact reports whether nothing has to be sampled.
func (s *Split) Exact() bool {
	return !slices.ContainsFunc(s.nodes, func(n *ir.Node) bool { return isDraw(n) && !s.gaussian[n] })
}

// Find splits a model.
func Find(m *ir.Model) *Split {
	keep := func(*ir.Node) *ir.Node { return nil }
	s := &Split{
		m: m, first: m.Rewrite(m.First(), keep), next: m.Rewrite(m.Next(), keep),
		users: map[*ir.Node][]*ir.Node{}, sites: map[*ir.Node]*ir.Site{}, sampled: map[*ir.Node]*syntax.Error{},
	}
	s.survey()
	for round := 0; s.sampleMisused(round); round++ {
	}
	nearest := s.nearestDraws()
	for k := range m.States {
		leaf := m.Leaf(ir.State, k, nil)
		s.Linear, s.Why = append(s.Linear, s.gaussian[leaf]), append(s.Why, nil)
		if draw := nearest[leaf]; draw != nil && !s.gaussian[leaf] {
			if s.Why[k] = cmp.Or(s.sampled[leaf], s.sampled[draw]); draw.Family != dist.Normal {
				array, _, _ := strings.Cut(draw.Site.Name, "[") // The elements then share one reason.
				s.Why[k] = syntax.Errorf(draw.Site.Pos, "%s is drawn from %s", array, draw.Family.Name)
			}
		}
	}
	return s
}

// nearestDraws gives each node that has noise the draw that is fewest sources away.
func (s *Split) nearestDraws() map[*ir.Node]*ir.Node {
	nearest := map[*ir.Node]*ir.Node{}
	layer := slices.DeleteFunc(slices.Clone(s.nodes), func(n *ir.Node) bool { return !isDraw(n) })
	for _, n := range layer {
		nearest[n] = n
	}
	for len(layer) > 0 {
		next := map[*ir.Node]*ir.Node{}
		for _, n := range layer {
			for _, user := range s.users[n] {
				if sources := s.sources(user); nearest[user] == nil && next[user] == nil {
					next[user] = nearest[sources[slices.IndexFunc(sources, func(n *ir.Node) bool { return nearest[n] != nil })]]
				}
			}
		}
		maps.Copy(nearest, next)
		layer = slices.Collect(maps.Keys(next))
	}
	return nearest
}

func isDraw(n *ir.Node) bool { return n.Kind == ir.Draw }

// sources returns what a node's value comes from, in this row or the ones before.
func (s *Split) sources(n *ir.Node) []*ir.Node {
	if n.Kind == ir.State {
		return []*ir.Node{s.next.State[n.Index].Node, s.first.State[n.Index].Node}
	}
	return n.Args
}

func (s *Split) survey() {
	var roots []*ir.Node
	for k := range s.m.States {
		roots = append(roots, s.m.Leaf(ir.State, k, nil))
	}
	s.nodes = ir.Reach(append(roots, s.m.Likelihood().Roots()...), s.sources)
	for _, term := range s.m.Terms {
		for _, n := range append([]*ir.Node{term.X}, term.Args...) {
			s.sites[n] = term.Site
		}
	}
	for _, out := range slices.Concat(s.first.State, s.next.State) {
		s.sites[out.Node] = out.Site
	}
	for _, n := range s.nodes { // a user comes before one of its sources, at least
		if isDraw(n) {
			s.sites[n] = n.Site
		}
		for _, source := range s.sources(n) {
			s.users[source], s.sites[source] = append(s.users[source], n), cmp.Or(s.sites[source], s.sites[n])
		}
	}
}

// sampleMisused finds what is Gaussian as things stand, and gives up on all that is used in a
// way that is not linear. It reports whether there was any.
func (s *Split) sampleMisused(round int) (found bool) {
	s.gaussian = map[*ir.Node]bool{}
	noises := slices.DeleteFunc(slices.Clone(s.nodes), func(n *ir.Node) bool { return n.Family != dist.Normal || s.sampled[n] != nil })
	for _, n := range ir.Reach(noises, func(n *ir.Node) []*ir.Node { return s.users[n] }) {
		s.gaussian[n] = true
	}
	misuse := func(site *ir.Site, n *ir.Node, format string, args ...any) {
		if !s.gaussian[n] {
			return
		}
		why := syntax.Errorf(site.Pos, format, args...)
		ir.Reach([]*ir.Node{n}, func(n *ir.Node) []*ir.Node {
			if s.sampled[n] != nil {
				return nil
			}
			s.sampled[n] = why
			return s.sources(n)
		})
		found = true
	}
	arguments := func(site *ir.Site, family *dist.Family, args []*ir.Node) {
		for k, arg := range args {
			if family != dist.Normal || k > 0 {
				misuse(site, arg, "the %s of %s depends on it", family.Params[k].Name, family.Name)
			}
		}
	}
	for _, term := range s.m.Terms {
		if arguments(term.Site, term.Family, term.Args); term.Family == nil {
			misuse(term.Site, term.X, "a loglik term depends on it")
		}
	}
	var products []*ir.Node
	for _, n := range s.nodes {
		switch f := n.Func; {
		case isDraw(n):
			arguments(n.Site, n.Family, n.Args)
		case f == nil, f == op.Add, f == op.Sub, f == op.Negate:
		case f == op.Mul && n.Args[0] == n.Args[1]:
			misuse(s.sites[n], n.Args[0], "it is squared")
		case f == op.Mul && s.gaussian[n.Args[0]] && s.gaussian[n.Args[1]]:
			products = append(products, n)
		case f == op.Div:
			misuse(s.sites[n], n.Args[1], "it is a divisor")
		case f == op.If:
			misuse(s.sites[n], n.Args[0], "a condition depends on it")
		case f != op.Mul:
			for _, arg := range n.Args {
				misuse(s.sites[n], arg, "it goes through %s", f.Name)
			}
		}
	}
	// Sampling one factor of a product may be enough, and may settle other products too.
	const patience = 50 // rounds
	for _, n := range products {
		if !found || round > patience {
			smaller := slices.MinFunc(n.Args, func(a, b *ir.Node) int { return s.reachCount(a) - s.reachCount(b) })
			misuse(s.sites[n], smaller, "it multiplies another unknown")
		}
	}
	return found
}

// reachCount is roughly how much would be lost by sampling n.
func (s *Split) reachCount(n *ir.Node) int {
	const enough = 1000
	count := 0
	ir.Reach([]*ir.Node{n}, func(n *ir.Node) []*ir.Node {
		if count++; count > enough || !s.gaussian[n] {
			return nil
		}
		return s.sources(n)
	})
	return count
}
