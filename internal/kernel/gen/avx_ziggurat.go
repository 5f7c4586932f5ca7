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
	if !m.wide {
		layersByLoads(m, dst, misses, soon, alsoSoon)
		return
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

// layersByLoads is for AVX2, whose registers hold half of the 16 lanes. Scalar loads beat the
// gather instruction if the words were stored well before, so a turn draws eight words and
// finishes those of the turn before. The one is mostly shifts and the other loads, and they overlap.
func layersByLoads(m *avx, dst slice, misses reg.Register, soon ...slice) {
	table, empty := Load(Param("edges"), GP64()), m.label()
	TESTQ(m.n, m.n)
	JZ(empty)
	for half := range 2 {
		generators := m.generators(8 * half)
		at := func(k, back int) Mem { return dst.here()[0].(Mem).Offset(32*k + 64*half - 128*back) }
		draw := func() {
			for k, g := range generators {
				words := YMM()
				g.next(words)
				VMOVUPD(words, at(k, 0))
			}
		}
		finish := func() {
			low, high, place := GP32(), GP32(), GP64()
			for k, signs := range []reg.GPVirtual{low, high} {
				edges, widened := loadEdges(table, at(k, 1)), YMM()
				VMOVMSKPS(edges, signs)
				VCVTPS2PD(edges, widened)
				VMULPD(m.toFloat(m.move(bundle{at(k, 1)}))[0], widened, widened)
				VMOVUPD(widened, at(k, 1))
			}
			SHLL(Imm(4), high)
			ORL(high, low)
			MOVQ(m.i, place)
			SHRQ(Imm(3), place)
			MOVB(low.As8(), Mem{Base: misses, Index: place, Scale: 1, Disp: half - 2})
			for _, s := range soon {
				PREFETCHT1(s.here()[0].(Mem).Offset(64*half - 128))
			}
		}
		XORQ(m.i, m.i)
		draw()
		ADDQ(Imm(16), m.i)
		m.repeat(16, func() { draw(); finish() })
		finish()
		saveGenerators(generators)
	}
	m.place(empty)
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

// loadEdges looks up the edges of four stored words.
func loadEdges(table reg.Register, words Mem) reg.VecVirtual {
	edges := XMM()
	for lane := range 4 {
		index := GP64()
		MOVL(words.Offset(8*lane), index.As32())
		ANDL(U32(layers-1), index.As32())
		if edge := (Mem{Base: table, Index: index, Scale: 4}); lane == 0 {
			VMOVSS(edge, edges)
		} else {
			VINSERTPS(Imm(uint64(lane<<4)), edge, edges, edges)
		}
	}
	return edges
}

// toFloat converts signed words with AVX2, rounding once: it sums the two halves, each made
// exact by an exponent of its own. A shuffle takes the high half, as the generator keeps the shifter busy.
func (m *avx) toFloat(x bundle) bundle {
	const down, next = 0x8080808007060504, 0x08080808
	low := m.each(func(k int, dst Op) { VPBLENDD(Imm(0xaa), m.constant(0x1p52)[0], x[k], dst) })
	high := m.op(VXORPD, m.op(VPSHUFB, x, bundle{words(down, down+next, down, down+next)}), m.constant(0x1p84+0x1p63))
	return m.op(VADDPD, m.op(VSUBPD, high, m.constant(0x1p84+0x1p63+0x1p52)), low)
}
