package derive

import (
	"cmp"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

// An algebra builds arithmetic in which nil is zero, so that sparse matrices cost nothing.
type algebra struct{ *ir.Graph }

func (g algebra) orZero(a *ir.Node) *ir.Node {
	if a == nil {
		return g.Constant(0)
	}
	return a
}

func nonzero(a *ir.Node) *ir.Node {
	if a == nil || a.Is(0) {
		return nil
	}
	return a
}

func (g algebra) add(a, b *ir.Node) *ir.Node {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return nonzero(g.Apply(op.Add, a, b))
}

func (g algebra) sub(a, b *ir.Node) *ir.Node {
	switch {
	case b == nil:
		return a
	case a == nil:
		return g.Apply(op.Negate, b)
	}
	return nonzero(g.Apply(op.Sub, a, b))
}

func (g algebra) mul(a, b *ir.Node) *ir.Node {
	switch {
	case nonzero(a) == nil || nonzero(b) == nil:
		return nil
	case a.Is(1):
		return b
	case b.Is(1):
		return a
	}
	return g.Apply(op.Mul, a, b)
}

func (g algebra) div(a, b *ir.Node) *ir.Node {
	if a == nil {
		return nil
	}
	return g.Apply(op.Div, a, b)
}

func (g algebra) sqrt(a *ir.Node) *ir.Node { return nonzero(g.Apply(op.Sqrt, g.orZero(a))) }

func (g algebra) choose(condition, yes, no *ir.Node) *ir.Node {
	if yes == no {
		return yes
	}
	return g.Apply(op.If, condition, g.orZero(yes), g.orZero(no))
}

// guarded returns a variance that can be divided by. Where it is 0 so is the dividend.
func (g algebra) guarded(variance *ir.Node) *ir.Node { return g.add(variance, g.Constant(1e-200)) }

// A row holds loadings on independent variables. Those past its end are zero.
type row []*ir.Node

func (r row) at(j int) *ir.Node {
	if j >= len(r) {
		return nil
	}
	return r[j]
}

func zip(a, b row, f func(a, b *ir.Node) *ir.Node) row {
	joined := make(row, max(len(a), len(b)))
	for j := range joined {
		joined[j] = f(a.at(j), b.at(j))
	}
	return joined
}

func (g algebra) dot(a, b row) (sum *ir.Node) {
	for j, v := range a {
		sum = g.add(sum, g.mul(v, b.at(j)))
	}
	return sum
}

// addScaled returns a + factor·b.
func (g algebra) addScaled(a row, factor *ir.Node, b row) row {
	return zip(a, b, func(a, b *ir.Node) *ir.Node { return g.add(a, g.mul(factor, b)) })
}
