package derive

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// A Marginal holds the tasks of a Rao-Blackwellised filter (Doucet, de Freitas, Murphy and
// Russell 2000), in which each particle carries a Kalman filter for the linear components.
//
// A particle is the model's components, with means for the linear ones; their covariance as
// L·D·Lᵀ, for a unit lower triangle L; and any hidden draws that the last move depended on.
// That form needs no square root, and no variance in it is a difference (Thornton 1976).
type Marginal struct {
	Width                           int
	First, Next, Likelihood, Absorb ir.Task
	// Variances has a column for each component. Collapse draws the linear ones, and leaves them
	// no variance. Retrace does so given the Target, which is the collapsed particle one move on.
	Variances, Collapse, Retrace ir.Task
	// Density scores the move to such a Target, unless NoDensity says why it cannot.
	Density   ir.Task
	NoDensity *syntax.Error
}

// maxMarginal limits the linear components that depend on each other, since a particle's work
// grows as their cube.
const maxMarginal = 24

// A belief is the distribution of the linear components: each is its mean plus its loadings
// times independent variables, which have the variances.
type belief struct {
	means     row
	loadings  []row
	variances row
}

type marginalizer struct {
	algebra
	*System
	places []int // of each linear component in a particle
	groups []int // the same for those that may be correlated
	kept   []ir.Output
	own    belief // as a particle holds it
}

// Marginal returns the tasks, or why there are none.
func (s *System) Marginal() (*Marginal, *syntax.Error) {
	m := &marginalizer{algebra: algebra{s.m.Graph}, System: s}
	if m.findGroups() > maxMarginal {
		return nil, syntax.Errorf(syntax.Pos{}, "more than %d linear components depend on each other, which is too many for each particle to carry", maxMarginal)
	}
	m.layOut()
	hidden, why := m.findHidden()
	if why != nil {
		return nil, why
	}
	t := &Marginal{Width: len(m.kept)}
	t.First = m.store(s.First.Rest, m.triangular(m.moved(s.First)))
	t.Next = m.store(s.Next.Rest, m.triangular(m.moved(s.Next)))
	t.Likelihood.Terms = slices.Clone(s.OtherTerms)
	b := m.own
	for _, measurement := range s.Measurements {
		var term ir.Term
		b, term = m.observe(b, measurement)
		t.Likelihood.Terms = append(t.Likelihood.Terms, term)
	}
	t.Absorb, t.Collapse = m.store(ir.Task{}, b), m.store(ir.Task{}, m.collapsed(m.own))
	for k := range s.Linear {
		variance := m.Constant(0)
		if i := slices.Index(m.places, k); i >= 0 {
			variance = m.dot(m.own.loadings[i], zip(m.own.loadings[i], m.own.variances, m.mul))
		}
		t.Variances.Columns = append(t.Variances.Columns, ir.Output{Node: variance})
	}
	// What is sampled has its own density, and the linear part has one given that.
	sampled := ir.Task{State: make([]ir.Output, t.Width)}
	for k, out := range s.Next.Rest.State {
		if !s.Linear[k] {
			sampled.State[k] = out
		}
	}
	for k, draw := range hidden {
		at := t.Width - len(hidden) + k
		t.Next.State[at] = ir.Output{Node: draw, Site: draw.Site}
		sampled.State[at] = t.Next.State[at]
	}
	targets := map[*ir.Node]*ir.Node{}
	for k, out := range sampled.State {
		if out.Node != nil && out.Node.Level == ir.Random {
			targets[out.Node] = m.Leaf(ir.Target, k, nil)
		}
	}
	given := func(n *ir.Node) *ir.Node { return targets[n] }
	earlier, terms := m.retraced()
	t.Retrace = m.Rewrite(m.store(ir.Task{}, m.collapsed(earlier)), given)
	t.Density, t.NoDensity = density(s.m, sampled, true)
	t.Density.Terms = append(t.Density.Terms, m.Rewrite(ir.Task{Terms: terms}, given).Terms...)
	return t, nil
}

// findGroups joins the components that share an equation or a noise, and returns the size of
// the largest group.
func (m *marginalizer) findGroups() (largest int) {
	m.groups = make([]int, m.Size)
	for i := range m.groups {
		m.groups[i] = i
	}
	join := func(i, j int) {
		for k, from := 0, m.groups[j]; k < m.Size; k++ {
			if m.groups[k] == from {
				m.groups[k] = m.groups[i]
			}
		}
	}
	for _, move := range []Move{m.First, m.Next} {
		users := map[int]int{}
		for i, e := range move.Equations {
			for j, loading := range e.Loadings {
				if user, shared := users[j]; loading != nil && j < m.Size {
					join(i, j)
				} else if loading != nil && shared {
					join(i, user)
				} else if loading != nil {
					users[j] = i
				}
			}
		}
	}
	for _, e := range m.Measurements {
		for j, loading := range e.Loadings[:m.Size] {
			if loading != nil {
				join(slices.IndexFunc(e.Loadings, func(n *ir.Node) bool { return n != nil }), j)
			}
		}
	}
	sizes := make([]int, m.Size)
	for _, group := range m.groups {
		sizes[group]++
	}
	return slices.Max(sizes)
}

// slot adds a number to the particle.
func (m *marginalizer) slot(site *ir.Site) *ir.Node {
	m.kept = append(m.kept, ir.Output{Node: m.Leaf(ir.State, len(m.kept), nil), Site: site})
	return m.kept[len(m.kept)-1].Node
}

func (m *marginalizer) placeMeans() {
	for k, out := range m.Next.Rest.State {
		if mean := m.slot(out.Site); m.Linear[k] {
			m.places, m.own.means = append(m.places, k), append(m.own.means, mean)
		}
	}
}

func (m *marginalizer) layOut() {
	m.placeMeans()
	for i, k := range m.places {
		loadings := append(make(row, i), m.Constant(1))
		for j := range i {
			if m.groups[j] == m.groups[i] {
				loadings[j] = m.slot(m.kept[k].Site)
			}
		}
		m.own.loadings, m.own.variances = append(m.own.loadings, loadings), append(m.own.variances, m.slot(m.kept[k].Site))
	}
}

// findHidden gives a slot to each draw that the move of the linear part depends on, and that
// no component shows.
func (m *marginalizer) findHidden() (hidden []*ir.Node, why *syntax.Error) {
	var roots []*ir.Node
	for _, e := range m.Next.Equations {
		roots = append(append(roots, e.Offset), e.Loadings...)
	}
	ir.Reach(slices.DeleteFunc(roots, func(n *ir.Node) bool { return n == nil }), func(n *ir.Node) []*ir.Node {
		switch {
		case slices.ContainsFunc(m.Next.Rest.State, func(out ir.Output) bool { return out.Node == n }):
		case !isDraw(n):
			return n.Args
		case n.Loop != nil:
			why = syntax.Errorf(n.Site.Pos, "the linear part depends on %s, which is drawn inside a repeat", n.Site.Name)
		default:
			hidden = append(hidden, n)
			m.slot(n.Site)
		}
		return nil
	})
	return hidden, why
}

// store completes a task that moves the other components, so that it leaves a triangular belief.
func (m *marginalizer) store(rest ir.Task, b belief) ir.Task {
	state := slices.Clone(m.kept)
	copy(state, rest.State)
	set := func(slot, value *ir.Node) {
		if slot != nil && slot.Kind == ir.State {
			state[slot.Index].Node = m.orZero(value)
		}
	}
	for i, mean := range b.means {
		set(m.own.means[i], mean)
		set(m.own.variances[i], b.variances.at(i))
		for j, slot := range m.own.loadings[i] {
			set(slot, b.loadings[i].at(j))
		}
	}
	return ir.Task{State: state}
}
