package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type avxOperands struct {
	m                             *avx
	step, stride, memory, scalars reg.Register
}

func (o avxOperands) inner() machine { return o.m }

func (o avxOperands) index(field int) reg.Register {
	index := GP64()
	MOVL(Mem{Base: o.step, Disp: 4 * field}, index.As32())
	return index
}

func (o avxOperands) vector(field int) column {
	at := o.index(field)
	IMULQ(o.stride, at)
	LEAQ(Mem{Base: o.memory, Index: at, Scale: 8}, at)
	return slice{o.m, at}
}

func (o avxOperands) scalar(field int) bundle {
	v := o.m.vector()
	VBROADCASTSD(Mem{Base: o.scalars, Index: o.index(field), Scale: 8}, v)
	return bundle{v}
}

// interpret finds an opcode's code by a tree of comparisons, in which the
// first five, which are the commonest, lie near the root.
func (m *avx) interpret(opcodes int, emit func(opcode int, at operands)) {
	inner := &avx{wide: m.wide, i: GP64(), n: GP64(), vectors: 1}
	Load(Param("length"), inner.n)
	at := avxOperands{
		m: inner, step: m.slice("steps").base,
		stride: Load(Param("stride"), GP64()), memory: m.slice("memory").base, scalars: m.slice("scalars").base,
	}
	m.repeat(1, func() {
		opcode, next := at.index(0), m.label()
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

func (o avxOperands) cover(vectors int, body func()) {
	m, top := o.m, o.m.label()
	m.place(top)
	m.vectors = vectors
	body()
	m.vectors = 1
	ADDQ(Imm(uint64(vectors*m.lanes())), m.i)
	CMPQ(m.i, m.n)
	JL(top)
}
