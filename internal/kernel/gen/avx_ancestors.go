package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func ancestorKernels() {
	avxKernel("mark", "slots []int32, q []uint64, position *uint64, shift uint64, first int", "q", mark)
	avxKernel("runningMax", "x []int32", "x", runningMax)
	avxKernel("gather1", "dst, src []uint64, from []int32", "from", func(m *avx) { gather(m, 1) })
	avxKernel("gather4", "dst, src []uint64, from []int32", "from", func(m *avx) { gather(m, 4) })
}

func mark(m *avx) {
	slots, q, home := m.slice("slots"), m.slice("q"), Mem{Base: Load(Param("position"), GP64())}
	shift, parent, position := Load(Param("shift"), GP64()), GP64(), GP64()
	Load(Param("first"), parent)
	MOVQ(home, position)
	m.repeat(8, func() {
		for k := range 8 {
			slot := GP64()
			SHRXQ(shift, position, slot)
			MOVL(parent.As32(), Mem{Base: slots.base, Index: slot, Scale: 4})
			ADDQ(Mem{Base: q.base, Disp: 8 * k}, position)
			INCQ(parent)
		}
		ADDQ(Imm(64), q.base)
	})
	MOVQ(position, home)
}

// runningMax is a Hillis-Steele scan of each vector, with a carry between them.
func runningMax(m *avx) {
	x := m.slice("x")
	here := Mem{Base: x.base, Index: m.i, Scale: 4}
	zero := m.move(m.bits(0))
	carry, lastLane := m.move(zero), m.move(m.bits(15<<32|15))
	m.repeat(2*m.lanes(), func() {
		v := m.move(bundle{here})
		if m.wide {
			for by := uint64(1); by < 16; by *= 2 {
				v = m.op(VPMAXSD, v, m.each(func(_ int, dst Op) { VALIGND(Imm(16-by), zero[0], v[0], dst) }))
			}
		} else {
			for _, bytes := range []uint64{4, 8} {
				v = m.op(VPMAXSD, v, m.each(func(_ int, dst Op) { VPSLLDQ(Imm(bytes), v[0], dst) }))
			}
			ends := m.shift(VPSHUFD, v, 0xff)[0]
			VPERM2I128(Imm(0x08), ends, ends, ends)
			v = m.op(VPMAXSD, v, bundle{ends})
		}
		VMOVUPD(m.op(VPMAXSD, v, carry)[0], here)
		m.fuse(VPMAXSD, carry, carry, m.op(VPERMD, lastLane, v))
	})
}

func gather(m *avx, words int) {
	dst, src, from := m.slice("dst"), m.slice("src"), m.slice("from")
	m.repeat(8, func() {
		for k := range 8 {
			index, to := GP64(), Mem{Base: dst.base, Disp: 8 * words * k}
			MOVL(Mem{Base: from.base, Disp: 4 * k}, index.As32())
			if words == 1 {
				MOVQ(Mem{Base: src.base, Index: index, Scale: 8}, index)
				MOVQ(index, to)
				continue
			}
			row := YMM()
			SHLQ(Imm(5), index)
			VMOVUPD(Mem{Base: src.base, Index: index, Scale: 1}, row)
			VMOVUPD(row, to)
		}
		ADDQ(Imm(32), from.base)
		ADDQ(U32(64*words), dst.base)
	})
}
