package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func arithmeticKernels() {
	binary("add", VADDPD)
	binary("sub", VSUBPD)
	binary("mul", VMULPD)
	binary("div", VDIVPD)

	kernel("sqrt", "dst, x []float64", "dst", func(m *machine) {
		dst, x := m.slice("dst"), m.slice("x")
		m.loop(func() { dst.store(m.each(func(k int, to Op) { VSQRTPD(x.here()[k], to) })) })
	})
	kernel("fill", "dst []float64, a float64", "dst", func(m *machine) {
		dst, a := m.slice("dst"), m.scalar("a")
		m.loop(func() { dst.store(a) })
	})
	kernel("affine", "dst, x []float64, a, b float64", "dst", func(m *machine) {
		dst, x, a, b := m.slice("dst"), m.slice("x"), m.scalar("a"), m.scalar("b")
		m.loop(func() { dst.store(m.fuse(VFMADD213PD, x.load(), a, b)) })
	})
	kernel("combine", "dst, x, y []float64, a, b, c float64", "dst", func(m *machine) {
		dst, x, y := m.slice("dst"), m.slice("x"), m.slice("y")
		a, b, c := m.scalar("a"), m.scalar("b"), m.scalar("c")
		m.loop(func() { dst.store(m.fuse(VFMADD231PD, m.fuse(VFMADD213PD, y.load(), b, c), a, x.here())) })
	})
	parabola("parabola", false)
	parabola("addParabola", true)
}

func binary(name string, instruction func(...Op)) {
	kernel(name, "dst, x, y []float64", "dst", func(m *machine) {
		dst, x, y := m.slice("dst"), m.slice("x"), m.slice("y")
		m.loop(func() { dst.store(m.op(instruction, x.load(), y.here())) })
	})
}

func parabola(name string, accumulate bool) {
	kernel(name, "dst, x []float64, centre, scale, peak float64", "dst", func(m *machine) {
		dst, x := m.slice("dst"), m.slice("x")
		centre, scale, peak := m.scalar("centre"), m.scalar("scale"), m.scalar("peak")
		m.loop(func() {
			z := m.op(VMULPD, m.op(VSUBPD, centre, x.here()), scale)
			m.fuse(VFNMADD213PD, z, z, peak)
			if accumulate {
				z = m.op(VADDPD, z, dst.here())
			}
			dst.store(z)
		})
	})
}
