package vm

import (
	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/models/lang/internal/ir"
)

// Particles are stored in rows, and programs work on columns. Neighbouring columns move together,
// two or four at a time, which costs little more than moving one.

// A component is one of the state or of the target.
type component struct {
	kind  ir.Kind
	index int
}

// component emits the loading of a column, and of its neighbours if they are wanted too.
func (c *compiler) component(which component) ref {
	if r, ok := c.loaded[which]; ok {
		return r
	}
	for _, size := range []int{4, 2} {
		first, wanted := which.index/size*size, 0
		for k := range size {
			if c.wanted[component{which.kind, first + k}] {
				wanted++
			}
		}
		if first+size > c.width || wanted <= size/2 {
			continue
		}
		in := instruction{code: split, kind: which.kind, index: first}
		for k := range size {
			in.args[k] = c.register(true)
			c.loaded[component{which.kind, first + k}] = in.args[k]
		}
		c.emit(nil, in)
		return c.loaded[which]
	}
	in := instruction{code: load, kind: which.kind, index: which.index, dst: c.register(true)}
	if c.width == 1 && which.kind == ir.State {
		in.code, in.args[0] = move, home
	}
	c.loaded[which] = c.emit(nil, in)
	return c.loaded[which]
}

// joined merges the stores of vectors to neighbouring components.
func joined(stores []instruction) (merged []instruction) {
	for len(stores) > 0 {
		in, size := instruction{code: join, index: stores[0].index}, 0
		for size < min(4, len(stores)) && stores[size].code == storeState && stores[size].index == in.index+size && stores[size].args[0].isVector() {
			size++
		}
		if size &^= 1; size == 0 {
			merged, stores = append(merged, stores[0]), stores[1:]
			continue
		}
		for k := range size {
			in.args[k] = stores[k].args[0]
		}
		merged, stores = append(merged, in), stores[size:]
	}
	return merged
}

func (m *machine) transpose(in *instruction) {
	rows := m.State
	if in.kind == ir.Target {
		rows = m.Target
	}
	rows = rows[in.index:]
	a, b, c, d := m.vector(in.args[0]), m.vector(in.args[1]), m.operand(in.args[2]).Vector, m.operand(in.args[3]).Vector
	switch {
	case in.code == split && c == nil:
		kernel.Split2(a, b, rows, m.width)
	case in.code == split:
		kernel.Split4(a, b, c, d, rows, m.width)
	case c == nil:
		kernel.Join2(rows, a, b, m.width)
	default:
		kernel.Join4(rows, a, b, c, d, m.width)
	}
}
