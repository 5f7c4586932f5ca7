package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func rowKernels() {
	avxKernel("columnOf2", "dst, rows []float64, column int", "dst", func(m *avx) { pickColumn(m, 2) })
	avxKernel("columnOf4", "dst, rows []float64, column int", "dst", func(m *avx) { pickColumn(m, 4) })
	avxKernel("paraboloid", "dst, rows []float64, width int, x, y, scale, peak float64", "dst", paraboloid)
}

// pickColumn needs permutes across two vectors, so AVX2 leaves it to Go.
func pickColumn(m *avx, width int) {
	if !m.wide {
		return
	}
	var picks [8]uint64
	for k := range picks {
		picks[k] = uint64(k * width % 16)
	}
	dst, rows := m.slice("dst"), m.slice("rows")
	index := m.op(VPADDQ, m.scalar("column"), bundle{words(picks[:]...)})
	pick := func(offset int) Op {
		first := m.move(bundle{Mem{Base: rows.base, Disp: offset}})
		return m.fuse(VPERMT2PD, first, index, bundle{Mem{Base: rows.base, Disp: offset + 64}})[0]
	}
	m.repeat(8, func() {
		v := pick(0)
		if width == 4 {
			VSHUFF64X2(Imm(0x44), pick(128), v, v)
		}
		dst.store(bundle{v})
		ADDQ(U32(64*width), rows.base)
	})
}

// paraboloid loads the leading pairs of the even rows into one vector and those of the odd
// rows into another. Unpacking the two gives both columns in order, at any width.
func paraboloid(m *avx) {
	dst, row, stride := m.slice("dst"), m.slice("rows").base, Load(Param("width"), GP64())
	x, y, scale, peak := m.scalar("x"), m.scalar("y"), m.scalar("scale"), m.scalar("peak")
	finish := func(first, second bundle) {
		u := m.op(VMULPD, m.op(VSUBPD, x, first), scale)
		v := m.op(VMULPD, m.op(VSUBPD, y, second), scale)
		dst.store(m.fuse(VFNMADD231PD, m.fuse(VFNMADD213PD, u, u, peak), v, v))
	}
	if m.wide { // rows of four need only two permutes for every four
		other, picks := m.label(), m.move(bundle{words(0, 4, 8, 12, 1, 5, 9, 13)})
		CMPQ(stride, Imm(4))
		JNE(other)
		m.repeat(8, func() {
			var halves [2]Op
			for k := range halves {
				halves[k] = m.fuse(VPERMT2PD, m.move(bundle{Mem{Base: row, Disp: 128 * k}}), picks, bundle{Mem{Base: row, Disp: 128*k + 64}})[0]
			}
			join := func(quarters uint64) bundle {
				return m.each(func(_ int, dst Op) { VSHUFF64X2(Imm(quarters), halves[1], halves[0], dst) })
			}
			finish(join(0x44), join(0xee))
			ADDQ(U32(256), row)
		})
		Label(string(other))
	}
	SHLQ(Imm(3), stride)
	m.repeat(m.lanes(), func() {
		pairs := []reg.VecVirtual{m.vector(), m.vector()}
		for part := range uint64(m.lanes() / 2) {
			for k, from := range []Mem{{Base: row}, {Base: row, Index: stride, Scale: 1}} {
				switch v := pairs[k]; {
				case part == 0:
					VMOVUPD(from, v.AsX())
				case m.wide:
					VINSERTF64X2(Imm(part), from, v, v)
				default:
					VINSERTF128(Imm(part), from, v, v)
				}
			}
			LEAQ(Mem{Base: row, Index: stride, Scale: 2}, row)
		}
		even, odd := bundle{pairs[0]}, bundle{pairs[1]}
		finish(m.op(VUNPCKLPD, even, odd), m.op(VUNPCKHPD, even, odd))
	})
}
