package derive

import (
	"slices"

	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

// value returns an equation's mean, and its loadings on the belief's variables and its own noises.
func (g algebra) value(b belief, e Equation) (mean *ir.Node, loadings row) {
	n := len(b.means)
	loadings = append(make(row, n), e.Loadings[min(n, len(e.Loadings)):]...)
	for i, own := range b.loadings {
		loadings = g.addScaled(loadings, row(e.Loadings).at(i), own)
	}
	return g.add(e.Offset, g.dot(b.means, e.Loadings)), loadings
}

// moved returns the belief after a move, in terms of the variables before it and the noises.
func (m *marginalizer) moved(move Move) belief {
	b := belief{variances: slices.Concat(m.own.variances, slices.Repeat(row{m.Constant(1)}, move.Noises))}
	for _, e := range move.Equations {
		mean, loadings := m.value(m.own, e)
		b.means, b.loadings = append(b.means, mean), append(b.loadings, loadings)
	}
	return b
}

// eliminate is a step of weighted Gram-Schmidt. It returns the variance of row i, and the
// regression on it of each later row, from which it takes what that explains. Any floor is
// added to the variance.
func (g algebra) eliminate(b belief, i int, floor *ir.Node) (variance *ir.Node, slopes row) {
	weighted := zip(b.loadings[i], b.variances, g.mul)
	variance, slopes = g.add(g.dot(weighted, b.loadings[i]), floor), make(row, len(b.loadings))
	for k := i + 1; k < len(b.loadings); k++ {
		slopes[k] = g.div(g.dot(weighted, b.loadings[k]), g.guarded(variance))
		b.loadings[k] = zip(b.loadings[k], b.loadings[i], func(v, along *ir.Node) *ir.Node { return g.sub(v, g.mul(slopes[k], along)) })
	}
	return variance, slopes
}

// triangular returns the same distribution as L·D·Lᵀ.
func (m *marginalizer) triangular(b belief) belief {
	if slices.EqualFunc(b.loadings, m.own.loadings, func(a, b row) bool { return slices.Equal(zip(a, b, first), zip(b, a, first)) }) {
		return belief{b.means, m.own.loadings, m.own.variances} // constants
	}
	result := belief{means: b.means, loadings: make([]row, len(b.means))}
	for i := range b.means {
		variance, slopes := m.eliminate(b, i, nil)
		result.variances = append(result.variances, variance)
		for k := i + 1; k < len(slopes); k++ {
			result.loadings[k] = append(result.loadings[k], slopes[k])
		}
		result.loadings[i] = append(result.loadings[i], m.Constant(1))
	}
	return result
}

func first(a, _ *ir.Node) *ir.Node { return a }

// observe returns a triangular belief given a measurement (Bierman 1977), and that
// measurement's term. A missing one has no loadings, and so changes nothing.
func (g algebra) observe(b belief, e Measurement) (belief, ir.Term) {
	n := len(b.means)
	present := g.Apply(op.Present, e.Datum)
	seen := Equation{g.choose(present, e.Offset, nil), zip(e.Loadings, nil, func(v, _ *ir.Node) *ir.Node { return g.choose(present, v, nil) })}
	mean, loadings := g.value(b, seen)
	after := belief{slices.Clone(b.means), make([]row, n), slices.Clone(b.variances)}
	for i := range n {
		after.loadings[i] = slices.Clone(b.loadings[i])
	}
	variance, covariances := g.guarded(g.mul(loadings[n], loadings[n])), make(row, n)
	for j := n - 1; j >= 0; j-- {
		if loadings[j] == nil {
			continue
		}
		weighted, step := g.mul(loadings[j], b.variances[j]), g.div(loadings[j], variance)
		wider := g.add(variance, g.mul(loadings[j], weighted))
		after.variances[j], variance = g.mul(b.variances[j], g.div(variance, wider)), wider
		for i := j; i < n; i++ {
			after.loadings[i][j] = g.sub(b.loadings[i][j], g.mul(step, covariances[i]))
			covariances[i] = g.add(covariances[i], g.mul(weighted, b.loadings[i][j]))
		}
	}
	after.means = g.addScaled(b.means, g.div(g.sub(g.choose(present, e.Datum, nil), mean), variance), covariances)
	site := &ir.Site{Pos: e.Site.Pos, Name: e.Site.Name}
	return after, ir.Term{X: e.Datum, Family: dist.Normal, Args: []*ir.Node{g.orZero(mean), g.sqrt(variance)}, Site: site}
}

// collapsed draws from a belief, and returns the one that is certain of that draw.
func (m *marginalizer) collapsed(b belief) belief {
	var draws row
	for _, variance := range b.variances {
		normal := m.Draw(dist.Normal, []*ir.Node{m.Constant(0), m.Constant(1)}, nil, m.kept[m.places[0]].Site)
		draws = append(draws, m.mul(m.sqrt(variance), normal))
	}
	certain := belief{loadings: make([]row, m.Size)}
	for i, mean := range b.means {
		certain.means = append(certain.means, m.add(mean, m.dot(b.loadings[i], draws)))
	}
	return certain
}

// retraced returns a particle's belief given that its move led to the Target's linear
// components, and the terms of their density (Fong, Godsill, Doucet and West 2002).
func (m *marginalizer) retraced() (_ belief, terms []ir.Term) {
	joint := m.moved(m.Next)
	joint.means, joint.loadings = append(joint.means, m.own.means...), append(joint.loadings, m.own.loadings...)
	whole := slices.Clone(joint.loadings)
	for i, k := range m.places {
		// What is certain given the rows above is left with rounding error, which must not count.
		target := m.Leaf(ir.Target, k, nil)
		before := m.dot(whole[i], zip(whole[i], joint.variances, m.mul))
		floor := m.add(m.mul(before, m.Constant(1e-24)), m.mul(m.mul(target, target), m.Constant(1e-26)))
		variance, slopes := m.eliminate(joint, i, floor)
		terms = append(terms, ir.Term{X: target, Family: dist.Normal, Args: []*ir.Node{m.orZero(joint.means[i]), m.sqrt(m.guarded(variance))}, Site: m.kept[k].Site})
		joint.means = m.addScaled(joint.means, m.sub(target, joint.means[i]), slopes)
	}
	return belief{joint.means[m.Size:], joint.loadings[m.Size:], joint.variances}, terms
}
