package derive

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

// maxCarried limits the linear values in one loop, whose program grows as their cube.
const maxCarried = 24

// repeat finds the equations of a loop's results. In the place of each Gaussian variable the
// loop carries its offset and its loadings on what is outside, and beside those the covariance
// of the noise that the passes have added.
func (l *linearizer) repeat(loop *ir.Loop) {
	carried := slices.DeleteFunc(slices.Clone(loop.Carried), func(n *ir.Node) bool { return !l.gaussian[n] })
	if _, done := l.known[carried[0]]; done {
		return
	}
	n := len(carried)
	first, next := make([]Equation, n), make([]Equation, n)
	for i, c := range carried {
		first[i] = l.equation(c.Args[0])
	}
	top := len(l.loops) // the variables from here stand for the values at the top of a pass
	for _, c := range carried {
		l.known[c] = Equation{Loadings: l.variable(loop)}
	}
	if l.tooLarge = l.tooLarge || n > maxCarried; l.tooLarge {
		return
	}
	for i, c := range carried {
		next[i] = l.equation(c.Args[1])
	}
	transition, noise := make([]row, n), make([]row, n)
	for i, e := range next {
		for j, within := range l.loops {
			if loading := row(e.Loadings).at(j); j >= top && j < top+n {
				transition[i] = append(transition[i], loading)
			} else if within == loop {
				noise[i] = append(noise[i], loading)
			}
		}
	}
	// carry follows one number of every equation through the passes.
	carry := func(of func(Equation) *ir.Node) (results row) {
		if !slices.ContainsFunc(slices.Concat(first, next), func(e Equation) bool { return of(e) != nil }) {
			return make(row, n)
		}
		var values row
		for _, e := range first {
			values = append(values, l.Carry(loop, l.orZero(of(e))))
		}
		for i, v := range values {
			v.DependOn(l.orZero(l.add(of(next[i]), l.dot(transition[i], values))))
			results = append(results, l.Result(v))
		}
		return results
	}
	results := make([]Equation, n)
	for i, offset := range carry(func(e Equation) *ir.Node { return e.Offset }) {
		results[i] = Equation{offset, make(row, len(l.loops))}
	}
	for j, within := range l.loops {
		if within.Depth() < loop.Depth() {
			for i, loading := range carry(func(e Equation) *ir.Node { return row(e.Loadings).at(j) }) {
				results[i].Loadings[j] = loading
			}
		}
	}
	root := l.cholesky(l.carryCovariance(loop, transition, noise))
	for j := range n {
		added := l.variable(loop.Parent)
		for i := range n {
			results[i].Loadings = l.addScaled(results[i].Loadings, root[i].at(j), added)
		}
	}
	for i, c := range carried {
		l.known[l.Result(c)] = results[i]
	}
}

// carryCovariance has a loop compute C ← A·C·Aᵀ + G·Gᵀ from zero, and returns the lower triangle.
func (l *linearizer) carryCovariance(loop *ir.Loop, a, g []row) []row {
	c, results := make([]row, len(a)), make([]row, len(a))
	for i := range c {
		c[i] = make(row, len(a))
		for j := range i + 1 {
			c[i][j] = l.Carry(loop, l.Constant(0))
			c[j][i] = c[i][j]
		}
	}
	for i := range c {
		var ac row
		for _, column := range c {
			ac = append(ac, l.dot(a[i], column))
		}
		for j := range i + 1 {
			c[i][j].DependOn(l.orZero(l.add(l.dot(ac, a[j]), l.dot(g[i], g[j]))))
			results[i] = append(results[i], l.Result(c[i][j]))
		}
	}
	return results
}

// cholesky factors a covariance that may be singular.
func (g algebra) cholesky(c []row) []row {
	root := make([]row, len(c))
	for i := range c {
		for j := range i + 1 {
			rest := g.orZero(g.sub(c[i][j], g.dot(root[i], root[j])))
			if j < i {
				root[i] = append(root[i], g.choose(root[j][j], g.div(rest, root[j][j]), nil))
			} else {
				nothingLeft := g.Apply(op.Find(op.Operators, "<=", 2), rest, g.mul(c[i][i], g.Constant(1e-12)))
				root[i] = append(root[i], g.choose(nothingLeft, nil, g.sqrt(rest)))
			}
		}
	}
	return root
}
