package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const layers = 4096 // as in package kernel

// zigguratLayers multiplies each random word by the edge of the layer that its low bits
// pick. Bit i of misses is set if draw i met a negative edge.
func zigguratLayers(m *avx) {
	dst, misses := m.slice("dst"), Load(Param("misses"), GP64())
	soon, alsoSoon := m.address("soon"), m.address("alsoSoon")
	for _, name := range []string{"sliver", "nextSliver"} {
		PREFETCHT0(Mem{Base: m.address(name).base})
	}
	finish := func(numbers, edges bundle) {
		soon.prefetch()
		alsoSoon.prefetch()
		ADDQ(Imm(uint64(m.lanes()/4)), misses)
		for k, to := range dst.here() {
			widened := m.vector()
			VCVTPS2PD(edges[k], widened)
			VMULPD(numbers[k], widened, widened)
			VMOVUPD(widened, to)
		}
	}
	if !m.wide {
		// Scalar loads beat the gather instruction, if the words were stored well before.
		m.drawInto(dst, func(words bundle) bundle { return words })
		XORQ(m.i, m.i)
		table := Load(Param("edges"), GP64())
		m.repeat(8, func() {
			edges, upper, mask := loadEdges(table, dst.here()[0].(Mem)), XMM(), GP32()
			VEXTRACTF128(Imm(1), edges, upper)
			VMOVMSKPS(edges, mask)
			MOVB(mask.As8(), Mem{Base: misses})
			finish(m.toFloat(dst.load()), bundle{edges.AsX(), upper})
		})
		return
	}
	m.vectors = 2
	generators, cubics, edges := m.generators(0), m.cubics(), ZMM()
	words, early, late := bundle{ZMM(), ZMM()}, bundle{ZMM(), ZMM()}, bundle{ZMM(), ZMM()}
	m.pipeline(16, func() {
		for k, g := range generators {
			g.next(words[k])
		}
	}, func() {
		cubics.locate(words)
		for k := range words {
			VCVTQQ2PD(words[k], early[k])
		}
	}, func() {
		cubics.evaluate(edges)
		for k := range early {
			VMOVUPD(early[k], late[k])
		}
	}, func() {
		mask, upper := K(), YMM()
		VEXTRACTF32X8(Imm(1), edges, upper)
		VPMOVD2M(edges, mask)
		KMOVW(mask, Mem{Base: misses})
		finish(late, bundle{edges.AsY(), upper})
	})
	saveGenerators(generators)
}

// cubics computes the edges of 16 words, in two stages.
type cubics struct {
	halves                             [8]Op // of the four tables of coefficients
	lowHalves, indexBits, one, sideBit Op
	t, segment                         Op
}

func (m *avx) cubics() *cubics {
	twice := func(v uint64) Op { return m.bits(v<<32 | v)[0] }
	c := &cubics{lowHalves: ZMM(), indexBits: twice(layers - 1), one: twice(1), sideBit: twice(16), t: ZMM(), segment: ZMM()}
	base := Load(Param("cubics"), GP64())
	var evens [8]uint64
	for k := range c.halves {
		c.halves[k], evens[k] = ZMM(), uint64(4*k+2)<<32|uint64(4*k)
		VMOVUPD(Mem{Base: base, Disp: 64 * k}, c.halves[k])
	}
	VMOVUPD(words(evens[:]...), c.lowHalves)
	return c
}

func (c *cubics) locate(words bundle) {
	const andOr, choose = 0xea, 0xd8
	side := ZMM()
	VMOVUPD(c.lowHalves, c.t)
	VPERMI2D(words[1], words[0], c.t)
	VPSLLD(Imm(4), c.t, side)
	VPTERNLOGD(Imm(andOr), c.one, c.indexBits, c.t)
	VCVTDQ2PS(c.t, c.t)
	VPSRLD(Imm(23), c.t, c.segment)
	VPTERNLOGD(Imm(choose), c.sideBit, side, c.segment)
}

func (c *cubics) evaluate(edges Op) {
	for k := range 4 {
		coefficient := edges
		if k > 0 {
			coefficient = ZMM()
		}
		VMOVUPD(c.segment, coefficient)
		if VPERMI2PS(c.halves[2*k+1], c.halves[2*k], coefficient); k > 0 {
			VFMADD213PS(coefficient, c.t, edges)
		}
	}
}

// loadEdges looks up the edges of eight stored words.
func loadEdges(table reg.Register, words Mem) reg.VecVirtual {
	edges := YMM()
	for lane := range 8 {
		index, edge := GP64(), YMM()
		MOVL(words.Offset(8*lane), index.As32())
		ANDL(U32(layers-1), index.As32())
		if lane == 0 {
			edge = edges
		}
		if VBROADCASTSS(Mem{Base: table, Index: index, Scale: 4}, edge); lane > 0 {
			VBLENDPS(Imm(1<<lane), edge, edges, edges)
		}
	}
	return edges
}

// toFloat converts signed words with AVX2, rounding once: it sums the two halves, each made
// exact by an exponent of its own.
func (m *avx) toFloat(x bundle) bundle {
	low := m.each(func(k int, dst Op) { VPBLENDD(Imm(0xaa), m.constant(0x1p52)[0], x[k], dst) })
	high := m.op(VXORPD, m.shift(VPSRLQ, x, 32), m.constant(0x1p84+0x1p63))
	return m.op(VADDPD, m.op(VSUBPD, high, m.constant(0x1p84+0x1p63+0x1p52)), low)
}
