package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Pairs of columns move in vectors of four on both instruction sets, and fours of columns
// only with AVX-512.
func transposeKernels() {
	const split, join = "a, b, rows []float64, width int", "rows, a, b []float64, width int"
	neonKernel("split2", split, "a", (*neon).split2)
	neonKernel("join2", join, "a", (*neon).join2)
	avxKernel("split2", split, "a", func(m *avx) {
		m = &avx{i: m.i, n: m.n, vectors: 1}
		a, b := m.slice("a"), m.slice("b")
		m.overRows(func(row []Mem) {
			even, odd := m.halves(row[0], row[2]), m.halves(row[1], row[3])
			a.store(m.op(VUNPCKLPD, even, odd))
			b.store(m.op(VUNPCKHPD, even, odd))
		})
	})
	avxKernel("join2", join, "a", func(m *avx) {
		m = &avx{i: m.i, n: m.n, vectors: 1}
		a, b := m.slice("a"), m.slice("b")
		m.overRows(func(row []Mem) {
			first := a.load()
			m.storeHalves(m.op(VUNPCKLPD, first, b.here()), row[0], row[2])
			m.storeHalves(m.op(VUNPCKHPD, first, b.here()), row[1], row[3])
		})
	})
	avxKernel("split4", "a, b, c, d, rows []float64, width int", "a", split4)
	avxKernel("join4", "rows, a, b, c, d []float64, width int", "a", join4)
}

func split4(m *avx) {
	if !m.wide {
		return
	}
	columns := []slice{m.slice("a"), m.slice("b"), m.slice("c"), m.slice("d")}
	m.overRows(func(row []Mem) {
		v := []bundle{m.halves(row[0], row[2]), m.halves(row[1], row[3]), m.halves(row[4], row[6]), m.halves(row[5], row[7])}
		for k, unpack := range []func(...Op){VUNPCKLPD, VUNPCKHPD} {
			low, high := m.op(unpack, v[0], v[1]), m.op(unpack, v[2], v[3])
			for j, quarters := range []uint64{0x88, 0xdd} {
				columns[k+2*j].store(m.each(func(_ int, dst Op) { VSHUFF64X2(Imm(quarters), high[0], low[0], dst) }))
			}
		}
	})
}

func join4(m *avx) {
	if !m.wide {
		return
	}
	a, b, c, d := m.slice("a"), m.slice("b"), m.slice("c"), m.slice("d")
	early, late := m.move(bundle{words(0, 1, 8, 9, 2, 3, 10, 11)}), m.move(bundle{words(4, 5, 12, 13, 6, 7, 14, 15)})
	m.overRows(func(row []Mem) {
		v := []bundle{a.load(), b.load(), c.load(), d.load()}
		for k, unpack := range []func(...Op){VUNPCKLPD, VUNPCKHPD} {
			left, right := m.op(unpack, v[0], v[1]), m.op(unpack, v[2], v[3])
			m.storeHalves(m.fuse(VPERMT2PD, m.move(left), early, right), row[k], row[k+2])
			m.storeHalves(m.fuse(VPERMT2PD, left, late, right), row[k+4], row[k+6])
		}
	})
}

// overRows emits body in a loop, with the addresses of one row for each lane.
func (m *avx) overRows(body func(row []Mem)) {
	first, stride, triple := m.slice("rows").base, Load(Param("width"), GP64()), GP64()
	SHLQ(Imm(3), stride)
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, triple)
	m.repeat(m.lanes(), func() {
		var rows []Mem
		for base := first; len(rows) < m.lanes(); {
			if len(rows) > 0 {
				base = GP64()
				LEAQ(Mem{Base: first, Index: stride, Scale: 4}, base)
			}
			rows = append(rows, Mem{Base: base}, Mem{Base: base, Index: stride, Scale: 1},
				Mem{Base: base, Index: stride, Scale: 2}, Mem{Base: base, Index: triple, Scale: 1})
		}
		body(rows)
		LEAQ(Mem{Base: first, Index: stride, Scale: uint8(m.lanes())}, first)
	})
}

func (m *avx) halves(low, high Mem) bundle {
	v := m.vector()
	if m.wide {
		VMOVUPD(low, v.AsY())
		VINSERTF64X4(Imm(1), high, v, v)
	} else {
		VMOVUPD(low, v.AsX())
		VINSERTF128(Imm(1), high, v, v)
	}
	return bundle{v}
}

func (m *avx) storeHalves(b bundle, low, high Mem) {
	if v := b[0].(reg.VecVirtual); m.wide {
		VMOVUPD(v.AsY(), low)
		VEXTRACTF64X4(Imm(1), v, high)
	} else {
		VMOVUPD(v.AsX(), low)
		VEXTRACTF128(Imm(1), v, high)
	}
}
