package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func (m *avx) accumulator(name string) accumulator {
	home, registers := Mem{Base: Load(Param(name), GP64())}, bundle{}
	for k := range 8 / m.lanes() {
		registers = append(registers, m.move(bundle{home.Offset(32 * k)})[0])
	}
	return accumulator{m, registers.at, func() {
		for k, r := range registers {
			VMOVUPD(r, home.Offset(32*k))
		}
	}}
}

// largest compares the lanes too, which spares the caller branches that cannot be predicted.
func (m *avx) largest(values func() bundle) {
	home, top := Mem{Base: Load(Param("top"), GP64())}, m.vector()
	VBROADCASTSD(home, top)
	m.loop(8, func() {
		x := values()
		for ; len(x) > 1; x = x[:len(x)/2] {
			for k := range len(x) / 2 {
				VMAXPD(x[k+len(x)/2], x[k], x[k])
			}
		}
		VMAXPD(x[0], top, top)
	})
	other := m.vector()
	if m.wide {
		VSHUFF64X2(Imm(0x4e), top, top, other)
		VMAXPD(other, top, top)
	}
	for _, swap := range []uint64{0x4e, 0xb1} {
		VPERMPD(Imm(swap), top, other)
		VMAXPD(other, top, top)
	}
	VMOVSD(top.AsX(), home)
}

func (m *avx) quad(name string, k int) bundle {
	at := Mem{Base: Load(Param(name), GP64()), Disp: 32 * k}
	if !m.wide {
		return bundle{at}
	}
	return m.each(func(_ int, dst Op) { VBROADCASTF64X4(at, dst) })
}

// lookup uses permutes, because gathers are slow on many processors. AVX2 permutes only eight
// halves of words, so it packs the indices of its two vectors into one, and looks up each half.
func (m *avx) lookup(name string) func(j bundle) bundle {
	table := global(name)
	if m.wide {
		low, high := m.move(bundle{table}), m.move(bundle{table.Offset(64)})
		return func(j bundle) bundle { return m.fuse(VPERMI2PD, j, low, high) }
	}
	return func(j bundle) (words bundle) {
		m.with(1, func() {
			indices := m.each(func(_ int, dst Op) { VSHUFPS(Imm(0b10_00_10_00), j[1], j[0], dst) })
			fromEight := m.shift(VPSLLD, indices, 31-3)
			halves := func(offset int) bundle {
				early, late := m.op(VPERMD, indices, bundle{table.Offset(offset)}), m.op(VPERMD, indices, bundle{table.Offset(offset + 32)})
				return m.each(func(_ int, dst Op) { VBLENDVPS(fromEight[0], late[0], early[0], dst) })
			}
			low, high := halves(128), halves(192)
			words = append(m.op(VPUNPCKLDQ, low, high), m.op(VPUNPCKHDQ, low, high)...)
		})
		return words
	}
}
