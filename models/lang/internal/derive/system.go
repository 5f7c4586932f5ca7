package derive

import (
	"math"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// An Equation gives a value as Offset plus Loadings times the linear components, in order, and
// then times standard normal noises. A nil node is zero, as are the loadings past the end.
type Equation struct {
	Offset   *ir.Node
	Loadings []*ir.Node
}

// A Move is a task of moving the state, with its linear part as equations.
type Move struct {
	Rest      ir.Task // keeps the linear components, and moves the others
	Equations []Equation
	Noises    int
}

// A Measurement is a normal term whose mean is linear. Its one noise is its own.
type Measurement struct {
	Equation
	Datum *ir.Node
	Site  *ir.Site
}

// A System is a model in the form of a Kalman filter, given the components that are not linear.
type System struct {
	*Split
	Size         int // how many components are linear
	First, Next  Move
	Measurements []Measurement
	OtherTerms   []ir.Term
}

// MaxLinear is the most components that are carried as means and covariances.
const MaxLinear = 200

// System returns the equations, or why there are none.
func (s *Split) System() (*System, *syntax.Error) {
	system := &System{Split: s}
	for _, linear := range s.Linear {
		if linear {
			system.Size++
		}
	}
	const maxWork = 4_000_000 // a loading for each Gaussian value and each variable
	noises := len(slices.DeleteFunc(slices.Clone(s.nodes), func(n *ir.Node) bool { return !isDraw(n) }))
	if system.Size > MaxLinear || len(s.gaussian)*(system.Size+noises) > maxWork {
		return nil, syntax.Errorf(syntax.Pos{}, "the linear part is too large: the limit is %d components", MaxLinear)
	}
	system.First, system.Next = system.move(s.first), system.move(s.next)
	l := system.newLinearizer()
	for _, term := range s.m.Terms {
		if term.Family != dist.Normal || !s.gaussian[term.Args[0]] {
			system.OtherTerms = append(system.OtherTerms, term)
			continue
		}
		e := l.equation(term.Args[0])
		e.Loadings = zip(e.Loadings, append(make(row, system.Size), l.checked(term.Args[1])), l.add)
		system.Measurements = append(system.Measurements, Measurement{e, term.X, term.Site})
	}
	if l.tooLarge || system.First.Equations == nil && system.Size > 0 || system.Next.Equations == nil && system.Size > 0 {
		return nil, syntax.Errorf(syntax.Pos{}, "a repeat carries more than %d linear values", maxCarried)
	}
	return system, nil
}

func (s *System) move(t ir.Task) (move Move) {
	l := s.newLinearizer()
	move.Rest.State = slices.Clone(t.State)
	for k, out := range t.State {
		if s.Linear[k] {
			move.Equations = append(move.Equations, l.equation(out.Node))
			move.Rest.State[k].Node = s.m.Leaf(ir.State, k, nil)
		}
	}
	if move.Noises = len(l.loops) - s.Size; l.tooLarge {
		move.Equations = nil
	}
	return move
}

// A linearizer writes Gaussian nodes as equations.
type linearizer struct {
	algebra
	gaussian map[*ir.Node]bool
	known    map[*ir.Node]Equation
	loops    []*ir.Loop // for each variable, the loop in which it is drawn anew, or nil
	tooLarge bool
}

func (s *System) newLinearizer() *linearizer {
	l := &linearizer{algebra: algebra{s.m.Graph}, gaussian: s.gaussian, known: map[*ir.Node]Equation{}}
	for k, linear := range s.Linear {
		if linear {
			l.known[s.m.Leaf(ir.State, k, nil)] = Equation{Loadings: l.variable(nil)}
		}
	}
	return l
}

// variable returns the loadings of a new variable.
func (l *linearizer) variable(loop *ir.Loop) row {
	l.loops = append(l.loops, loop)
	return append(make(row, len(l.loops)-1), l.Constant(1))
}

// checked makes a negative sd NaN, since its square would pass. Validate finds a fixed one.
func (l *linearizer) checked(sd *ir.Node) *ir.Node {
	if sd.Level == ir.Fixed {
		return nonzero(sd)
	}
	return l.choose(l.Apply(op.Find(op.Operators, ">=", 2), sd, l.Constant(0)), sd, l.Constant(math.NaN()))
}

func (l *linearizer) equation(n *ir.Node) Equation {
	if !l.gaussian[n] {
		return Equation{Offset: nonzero(n)}
	}
	e, ok := l.known[n]
	if ok {
		return e
	}
	combine := func(a, b *ir.Node, f func(a, b *ir.Node) *ir.Node) Equation {
		x, y := l.equation(a), l.equation(b)
		return Equation{f(x.Offset, y.Offset), zip(x.Loadings, y.Loadings, f)}
	}
	switch a := n.Args; {
	case n.Kind == ir.Result:
		l.repeat(a[0].Loop)
		e = l.known[l.Result(a[0])]
	case isDraw(n):
		e = l.equation(a[0])
		e.Loadings = l.addScaled(e.Loadings, l.checked(a[1]), l.variable(n.Loop))
	case n.Func == op.Add:
		e = combine(a[0], a[1], l.add)
	case n.Func == op.Sub:
		e = combine(a[0], a[1], l.sub)
	case n.Func == op.Negate:
		e = combine(l.Constant(0), a[0], l.sub)
	case n.Func == op.If:
		e = combine(a[1], a[2], func(yes, no *ir.Node) *ir.Node { return l.choose(a[0], yes, no) })
	case n.Func == op.Div:
		e = combine(a[0], a[0], func(v, _ *ir.Node) *ir.Node { return l.div(v, a[1]) })
	case l.gaussian[a[0]]:
		e = combine(a[0], a[0], func(v, _ *ir.Node) *ir.Node { return l.mul(v, a[1]) })
	default:
		e = combine(a[1], a[1], func(v, _ *ir.Node) *ir.Node { return l.mul(a[0], v) })
	}
	l.known[n] = e
	return e
}
