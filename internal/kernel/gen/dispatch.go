package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// operands finds those of the step being run. A kernel.Step is six numbers of 32 bits: the
// opcode, the destination and the arguments.
type operands struct {
	inner                         *machine // loops over the lanes
	dst                           slice
	step, stride, memory, scalars reg.Register
}

const stepBytes = 24

func (o operands) index(field int) reg.Register {
	index := GP64()
	MOVL(Mem{Base: o.step, Disp: 4 * field}, index.As32())
	return index
}

func (o operands) find(field int) slice {
	at := o.index(field)
	IMULQ(o.stride, at)
	LEAQ(Mem{Base: o.memory, Index: at, Scale: 8}, at)
	return slice{o.inner, at}
}

func (o operands) vector(arg int) slice {
	return o.find(2 + arg)
}

func (o operands) scalar(arg int) bundle {
	v := o.inner.vector()
	VBROADCASTSD(Mem{Base: o.scalars, Index: o.index(2 + arg), Scale: 8}, v)
	return bundle{v}
}

// interpret runs the steps. It finds an opcode's code by a tree of comparisons, in which the
// first five, which are the commonest, lie near the root.
func (m *machine) interpret(opcodes int, emit func(opcode int, at operands)) {
	inner := &machine{wide: m.wide, i: GP64(), n: GP64(), vectors: 1}
	Load(Param("length"), inner.n)
	at := operands{
		inner: inner, step: m.slice("steps").base,
		stride: Load(Param("stride"), GP64()), memory: m.slice("memory").base, scalars: m.slice("scalars").base,
	}
	m.repeat(1, func() {
		opcode, next := at.index(0), m.label()
		at.dst = at.find(1)
		XORQ(inner.i, inner.i)
		var search func(low, high int)
		search = func(low, high int) {
			if high-low == 1 {
				emit(low, at)
				JMP(next)
				return
			}
			middle, upper := (low+high)/2, m.label()
			if low == 0 {
				middle = min(middle, 5)
			}
			CMPQ(opcode, Imm(uint64(middle)))
			JAE(upper)
			search(low, middle)
			m.place(upper)
			search(middle, high)
		}
		search(0, opcodes)
		m.place(next)
		ADDQ(Imm(stepBytes), at.step)
	})
}

// cover emits body in a loop that runs at least once, and may go past the end.
func (m *machine) cover(vectors int, body func()) {
	top := m.label()
	m.place(top)
	m.vectors = vectors
	body()
	m.vectors = 1
	ADDQ(Imm(uint64(vectors*m.lanes())), m.i)
	CMPQ(m.i, m.n)
	JL(top)
}
