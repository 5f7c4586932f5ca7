package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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

func (m *avx) parker() func(a bundle) bundle {
	if m.wide {
		return whole
	}
	room := AllocLocal(128)
	return func(a bundle) (parked bundle) {
		for k := range a {
			parked = append(parked, room.Offset(32*k))
			VMOVUPD(a[k], parked[k])
		}
		return parked
	}
}

func (m *avx) inTurn(emit func(part func(bundle) bundle) bundle) (all bundle) {
	if m.wide {
		return emit(whole)
	}
	for k := range m.vectors {
		m.with(1, func() { all = append(all, emit(func(a bundle) bundle { return bundle{a.at(k)} })...) })
	}
	return all
}

// lookup avoids gathers, which are slow on many processors. AVX-512 permutes. AVX2 would need four
// permutes across halves, so it loads each word, beside the arithmetic.
func (m *avx) lookup(name string) func(j bundle) bundle {
	table := global(name)
	if m.wide {
		low, high := m.move(bundle{table}), m.move(bundle{table.Offset(64)})
		return func(j bundle) bundle { return m.fuse(VPERMI2PD, j, low, high) }
	}
	base := GP64()
	LEAQ(table, base)
	return func(j bundle) bundle {
		return m.each(func(k int, dst Op) {
			entry := func(lane int) Mem {
				index := GP64()
				MOVL(j[k].(Mem).Offset(8*lane), index.As32())
				ANDL(Imm(15), index.As32())
				return Mem{Base: base, Index: index, Scale: 8}
			}
			halves := [2]reg.VecVirtual{YMM(), YMM()}
			for h, half := range halves {
				VMOVSD(entry(2*h), half.AsX())
				VMOVHPD(entry(2*h+1), half.AsX(), half.AsX())
			}
			VINSERTF128(Imm(1), halves[1].AsX(), halves[0], dst)
		})
	}
}
