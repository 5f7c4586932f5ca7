package vm

import (
	"slices"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/models/lang/internal/dist"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

// linearGaussian returns the shortcut of a task in which each component is a normal draw with a
// shared sd, whose mean is linear in the state and the other draws. That is x = A·x + b + L·z,
// which rows of two or four can do without ever becoming columns. For other tasks it returns nil.
func linearGaussian(g *ir.Graph, task ir.Task, width int) *Program {
	if width != 2 && width != 4 || len(task.State) != width || len(task.Terms)+len(task.Columns) > 0 {
		return nil
	}
	c := newCompiler(g, width)
	var draws []*ir.Node
	for _, out := range task.State {
		n := out.Node
		if n.Family != dist.Normal || n.Args[1].IsVector() || n.Loop != nil || slices.Contains(draws, n) {
			return nil
		}
		draws = append(draws, n)
		c.guards = append(c.guards, instruction{site: out.Site})
	}
	// A row has the factors of the state and of the noise, and then the offset.
	rows := map[*ir.Node][]*ir.Node{}
	for _, n := range slices.SortedFunc(slices.Values(draws), ir.ByOrder) {
		mean, row := c.form(n.Args[0]), slices.Repeat([]*ir.Node{c.Constant(0)}, 2*width+1)
		row[width+slices.Index(draws, n)], row[2*width] = n.Args[1], mean.Offset
		for _, part := range mean.Parts {
			earlier, drawn := rows[part.Vector]
			if part.Vector.Kind == ir.State {
				row[part.Vector.Index] = c.plus(row[part.Vector.Index], part.Factor)
			} else if !drawn {
				return nil
			}
			for k, factor := range earlier {
				if !factor.Is(0) {
					row[k] = c.plus(row[k], c.Apply(op.Mul, part.Factor, factor))
				}
			}
		}
		rows[n] = row
	}
	var a, l, b []*ir.Node
	for _, n := range draws {
		a, l, b = append(a, rows[n][:width]...), append(l, rows[n][width:2*width]...), append(b, rows[n][2*width])
	}
	entries := slices.Concat(a, l, b)
	if slices.ContainsFunc(ir.Reach(entries, ir.Args), func(n *ir.Node) bool { return n.Kind == ir.Result }) {
		return nil
	}
	first := ref(len(c.scalars))
	c.scalars = append(c.scalars, make([]float64, len(entries))...)
	for k, n := range entries {
		if c.scalars[int(first)+k] = n.Value; n.Kind != ir.Constant {
			c.emit(nil, instruction{code: move, args: c.list(n), dst: first + ref(k)})
		}
	}
	c.code = append(append(c.code, c.bodies[nil]...), instruction{code: mix, args: [5]ref{first}})
	return c.Program
}

func (m *machine) mix(entries []float64) {
	size := m.width * m.width
	a, l, b := entries[:size], entries[size:2*size], entries[2*size:][:m.width]
	m.moved = kernel.AllFinite(entries[:2*size+m.width])
	for k := range m.width {
		m.moved = m.moved && l[k*m.width+k] > 0
	}
	if m.moved {
		m.Rand.LinearGaussian(m.State, a, b, l)
	}
}

// checkMoved finds an overflow. A shortcut's guards hold only the sites of the components.
func (m *machine) checkMoved(components []instruction) *Fault {
	if i := firstNotFinite(m.State); i >= 0 && m.Columns == nil {
		return notFinite(components[i%m.width].site, i/m.width, m.State[i])
	}
	return nil
}
