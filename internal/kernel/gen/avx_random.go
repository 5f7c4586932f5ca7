package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// A xoshiro is the four state words of one vector of xoshiro256++ generators.
type xoshiro struct {
	m    *avx
	home Mem
	s    [4]Op
}

// generators loads two vectors of lanes, from the given one on.
func (m *avx) generators(first int) []*xoshiro {
	base := Load(Param("state"), GP64())
	var all []*xoshiro
	for half := range 2 {
		g := &xoshiro{m: m, home: Mem{Base: base, Disp: 8 * (first + half*m.lanes())}}
		for k := range g.s {
			g.s[k] = m.vector()
			VMOVUPD(g.home.Offset(128*k), g.s[k])
		}
		all = append(all, g)
	}
	return all
}

func saveGenerators(all []*xoshiro) {
	for _, g := range all {
		for k, s := range g.s {
			VMOVUPD(s, g.home.Offset(128*k))
		}
	}
}

func (m *avx) rotate(by uint64, from, to Op) {
	if m.wide {
		VPROLQ(Imm(by), from, to)
		return
	}
	wrapped := YMM()
	VPSRLQ(Imm(64-by), from, wrapped)
	VPSLLQ(Imm(by), from, to)
	VPOR(wrapped, to, to)
}

func (g *xoshiro) next(out Op) {
	m, s, t := g.m, g.s, g.m.vector()
	VPADDQ(s[3], s[0], out)
	m.rotate(23, out, out)
	VPADDQ(s[0], out, out)
	VPSLLQ(Imm(17), s[1], t)
	if m.wide {
		const xor3 = 0x96
		VPXORQ(s[1], s[3], s[3])
		VPTERNLOGQ(Imm(xor3), s[0], s[2], s[1])
		VPTERNLOGQ(Imm(xor3), s[0], t, s[2])
		VPXORQ(s[3], s[0], s[0])
	} else {
		VPXOR(s[1], s[3], s[3])
		VPXOR(s[0], s[2], s[2])
		VPXOR(s[2], s[1], s[1])
		VPXOR(t, s[2], s[2])
		VPXOR(s[3], s[0], s[0])
	}
	m.rotate(45, s[3], s[3])
}

// drawInto fills dst with what convert makes of random words. AVX2 has registers for half
// of the 16 lanes, and so goes over dst twice.
func (m *avx) drawInto(dst slice, convert func(words bundle) bundle) {
	m.vectors = 2
	for first := 0; first < 16; first += 2 * m.lanes() {
		generators := m.generators(first)
		XORQ(m.i, m.i)
		m.repeat(16, func() {
			values := convert(m.each(func(k int, to Op) { generators[k].next(to) }))
			for k, to := range dst.here() {
				VMOVUPD(values[k], to.(Mem).Offset(8*first))
			}
		})
		saveGenerators(generators)
	}
}

func randomKernels() {
	avxKernel("seed", "dst []uint64, key uint64", "dst", seed)
	const uniforms = "dst []float64, state *[64]uint64"
	const normals = "dst []float64, soon, alsoSoon uintptr, sliver, nextSliver *float64, state *[64]uint64, cubics *[4][32]float32, edges *[4096]float32, misses *[8]uint64"
	neonKernel("uniforms", uniforms, "dst", (*neon).uniforms)
	neonKernel("layers", normals, "dst", (*neon).zigguratLayers)
	avxKernel("uniforms", uniforms, "dst", func(m *avx) {
		one, almostOne := m.constant(1), m.constant(1-0x1p-53)
		m.drawInto(m.slice("dst"), func(words bundle) bundle {
			return m.op(VSUBPD, m.op(VORPD, m.shift(VPSRLQ, words, 12), one), almostOne)
		})
	})
	avxKernel("layers", normals, "dst", zigguratLayers)
}

// seed is SplitMix64. AVX2 has no 64-bit multiply, and leaves it to Go.
func seed(m *avx) {
	if !m.wide {
		return
	}
	const golden = 0x9e3779b97f4a7c15
	var steps [8]uint64
	for k := range steps {
		steps[k] = uint64(k+1) * golden
	}
	dst, counter := m.slice("dst"), m.op(VPADDQ, m.scalar("key"), bundle{words(steps[:]...)})
	stride, first, second := m.bits(steps[7]), m.bits(0xbf58476d1ce4e5b9), m.bits(0x94d049bb133111eb)
	m.repeat(8, func() {
		v := m.op(VPMULLQ, m.op(VXORPD, counter, m.shift(VPSRLQ, counter, 30)), first)
		v = m.op(VPMULLQ, m.op(VXORPD, v, m.shift(VPSRLQ, v, 27)), second)
		dst.store(m.op(VXORPD, v, m.shift(VPSRLQ, v, 31)))
		m.fuse(VPADDQ, counter, counter, stride)
	})
}
