package derive

import (
	"cmp"
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
	"github.com/kish-smc/kish/models/lang/internal/syntax"
)

// density is the task of scoring the Target as a draw of the outputs. It passes over
// those that have no node.
//
// By the chain rule that is the sum of each component's density given those computed before
// it, which is known when every component has one draw to itself: it is the draw, or the draw
// shifted and scaled, or exp or wrap of a normal one. A draw that was only added can then be
// read off its component, for later ones to use. Any other would have to be integrated out.
func density(m *ir.Model, drawn ir.Task, allowPoints bool) (t ir.Task, why *syntax.Error) {
	d := &deriver{Graph: m.Graph, owners: map[*ir.Node]int{}, claimed: map[*ir.Node]bool{}, rewritten: map[*ir.Node]*ir.Node{}}
	var components []int
	for k, out := range drawn.State {
		if _, taken := d.owners[out.Node]; !taken {
			d.owners[out.Node] = k
		}
		if out.Node != nil {
			components = append(components, k)
		}
	}
	slices.SortStableFunc(components, func(j, k int) int { return ir.ByOrder(drawn.State[j].Node, drawn.State[k].Node) })
	for _, k := range components {
		out := drawn.State[k]
		d.out, d.isCount, d.sign = out, k < len(m.States) && m.States[k].Discrete, d.Constant(1)
		value := d.given(out.Node)
		if d.owners[out.Node] == k {
			value = d.fromArguments(out.Node)
		}
		term := ir.Term{X: d.target(k), Family: dist.Normal, Args: []*ir.Node{value, d.Constant(0)}, Site: out.Site}
		switch {
		case value == nil:
			term = d.law(out.Node, term.X)
		case allowPoints || m.States[k].Record: // a known value is a point mass
		case out.Keeps(k):
			d.fail(out.Site.Pos, "step never changes %s", out.Site.Name)
		default:
			d.fail(out.Site.Pos, "%s has no noise of its own", out.Site.Name)
		}
		if d.fault != nil {
			return t, d.fault
		}
		if !d.sign.Is(1) {
			term.X = d.Apply(op.Mul, term.X, d.sign)
		}
		t.Terms = append(t.Terms, term)
	}
	return t, nil
}

// FirstDensity is the task of scoring the Target as a first state.
func FirstDensity(m *ir.Model) (ir.Task, *syntax.Error) { return density(m, m.First(), true) }

// StepDensity is the task of scoring the move from the State to the Target.
func StepDensity(m *ir.Model) (ir.Task, *syntax.Error) { return density(m, m.Next(), false) }

type deriver struct {
	*ir.Graph
	fault     *syntax.Error
	out       ir.Output
	isCount   bool             // out is a whole number
	sign      *ir.Node         // out times this has the law, since a lognormal cannot be negative
	owners    map[*ir.Node]int // the first component that a node is the value of
	claimed   map[*ir.Node]bool
	rewritten map[*ir.Node]*ir.Node
}

func (d *deriver) target(k int) *ir.Node {
	return d.Leaf(ir.Target, k, nil)
}

func (d *deriver) fail(pos syntax.Pos, format string, args ...any) {
	d.fault = cmp.Or(d.fault, syntax.Errorf(pos, format, args...))
}

// given returns n in terms of the Target, or nil if it needs a draw that the Target does not show.
func (d *deriver) given(n *ir.Node) *ir.Node {
	if k, ok := d.owners[n]; ok && n.Level == ir.Random {
		return d.target(k)
	}
	if _, ok := d.rewritten[n]; !ok {
		d.rewritten[n] = d.fromArguments(n)
	}
	return d.rewritten[n]
}

func (d *deriver) fromArguments(n *ir.Node) *ir.Node {
	if n.Level < ir.Random {
		return n
	}
	if n.Kind == ir.Apply {
		if args := d.arguments(n); !slices.Contains(args, nil) {
			return d.Apply(n.Func, args...)
		}
	}
	return nil
}

func (d *deriver) arguments(n *ir.Node) []*ir.Node {
	args := make([]*ir.Node, len(n.Args))
	for k, arg := range n.Args {
		args[k] = d.given(arg)
	}
	return args
}

// law returns the term for n having the value x, by carrying the distribution of its one
// hidden draw upwards. x is nil where the Target does not give that value.
func (d *deriver) law(n, x *ir.Node) ir.Term {
	if n.Kind == ir.Result {
		d.fail(n.Args[0].Loop.Site.Pos, "%s depends on draws through substeps", d.out.Site.Name)
		return ir.Term{}
	}
	args := d.arguments(n)
	hidden := slices.Index(args, nil)
	d.rewritten[n] = x
	switch {
	case n.Kind == ir.Draw && hidden < 0 && !d.claimed[n]:
		d.claimed[n] = true
		return ir.Term{X: x, Family: n.Family, Args: args, Site: n.Site}
	case n.Kind == ir.Draw && hidden < 0:
		d.fail(d.out.Site.Pos, "%s shares the draw %s with another component", d.out.Site.Name, n.Site.Name)
	case n.Kind == ir.Draw || slices.Contains(args[hidden+1:], nil):
		d.fail(d.out.Site.Pos, "%s depends on more than one draw, or on one draw twice", d.out.Site.Name)
	case x != nil && d.restsUnlessChosen(n, hidden):
		args[hidden], args[3-hidden] = x, d.Apply(op.Sub, x, args[3-hidden])
		return d.law(n.Args[hidden], d.Apply(op.If, args...))
	default:
		inner := d.undo(n.Func, args, hidden, x)
		term := d.law(n.Args[hidden], inner)
		if d.fault != nil || inner != nil && d.isCount && term.Family.Discrete {
			return term
		}
		if term.X = x; !d.transform(&term, n.Func, args, hidden) {
			d.fail(d.out.Site.Pos, "%s is a function of the draw %s whose density is not known", d.out.Site.Name, term.Site.Name)
		}
		return term
	}
	return ir.Term{}
}

// restsUnlessChosen reports whether n chooses between a known value and a draw that is exactly 0
// when it is not chosen, as those of an if block are. The draw then scores either arm.
func (d *deriver) restsUnlessChosen(n *ir.Node, arm int) bool {
	draw := n.Args[arm]
	if n.Func != op.If || arm == 0 || draw.Kind != ir.Draw || d.IsCompound(draw.Family) {
		return false
	}
	var rest dist.Args
	for k, arg := range draw.Args {
		if arg.Func != op.If || arg.Args[0] != n.Args[0] || arg.Args[3-arm].Kind != ir.Constant {
			return false
		}
		rest[k] = arg.Args[3-arm].Value
	}
	at, isPoint := draw.Family.Point(rest)
	return isPoint && at == 0
}

// undo solves f(args) = x for the hidden argument, if f only adds or subtracts. Undoing a
// product would fail where its factor is 0.
func (d *deriver) undo(f *op.Func, args []*ir.Node, hidden int, x *ir.Node) (solved *ir.Node) {
	switch {
	case x == nil:
		return nil
	case f == op.Negate:
		return d.Apply(f, x)
	case f == op.Add:
		solved = d.Apply(op.Sub, x, args[1-hidden])
	case f == op.Sub && hidden == 0:
		solved = d.Apply(op.Add, x, args[1])
	case f == op.Sub:
		solved = d.Apply(op.Sub, args[0], x)
	default:
		return nil
	}
	if d.isCount {
		return d.Apply(op.Snap, solved)
	}
	return solved
}

// transform changes term to the law of f(args), in which the hidden argument has that law.
func (d *deriver) transform(term *ir.Term, f *op.Func, args []*ir.Node, hidden int) bool {
	scales := f == op.Mul || f == op.Div && hidden == 0
	switch {
	case term.Family == dist.Normal && f == op.Exp:
		term.Family = dist.LogNormal
		return true
	case term.Family == dist.Normal && f == op.Wrap:
		term.Family = dist.WrappedNormal
		return true
	case term.Family == dist.LogNormal && scales:
		d.sign = d.Apply(op.Mul, d.sign, d.Apply(op.Sign, args[1-hidden]))
		term.Args[0] = d.Apply(op.Add, term.Args[0], d.Apply(op.Log, d.Apply(f, d.Constant(1), d.Apply(op.Abs, args[1-hidden]))))
		return true
	case !term.Family.Shifts:
		return false
	}
	location, scale := &term.Args[len(term.Args)-2], &term.Args[len(term.Args)-1]
	switch {
	case f == op.Add || f == op.Sub || f == op.Negate: // these families are symmetric
	case scales:
		*scale = d.Apply(f, *scale, d.Apply(op.Abs, args[1-hidden]))
	default:
		return false
	}
	args[hidden] = *location
	*location = d.Apply(f, args...)
	return true
}
