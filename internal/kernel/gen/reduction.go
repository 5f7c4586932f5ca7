package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// An accumulator is eight running values: element i goes to lane i mod 8 on every path,
// which fixes the order of a sum.
type accumulator struct {
	home      Mem
	registers bundle
}

func (m *machine) accumulator(name string) accumulator {
	a := accumulator{home: Mem{Base: Load(Param(name), GP64())}}
	for k := range 8 / m.lanes() {
		a.registers = append(a.registers, m.move(bundle{a.home.Offset(32 * k)})[0])
	}
	return a
}

func (a accumulator) take(instruction func(...Op), x bundle) {
	for k := range x {
		instruction(a.registers.at(k), x[k], a.registers.at(k))
	}
}

// largest keeps the largest of what values emits in a loop, and of the argument top.
// Comparing the lanes here spares the caller branches that cannot be predicted.
func (m *machine) largest(values func() bundle) {
	home, top := Mem{Base: Load(Param("top"), GP64())}, m.vector()
	VBROADCASTSD(home, top)
	m.loopBy(8, func() {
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

func (a accumulator) takeProducts(x, y bundle) {
	for k := range x {
		VFMADD231PD(y[k], x[k], a.registers.at(k))
	}
}

func save(accumulators ...accumulator) {
	for _, a := range accumulators {
		for k, r := range a.registers {
			VMOVUPD(r, a.home.Offset(32*k))
		}
	}
}

func reductionKernels() {
	kernel("max", "x []float64, top *float64", "x", func(m *machine) { m.largest(m.slice("x").load) })
	kernel("addMax", "x, y []float64, top *float64", "x", func(m *machine) {
		x, y := m.slice("x"), m.slice("y")
		m.largest(func() bundle {
			sum := m.op(VADDPD, x.load(), y.here())
			x.store(sum)
			return sum
		})
	})
	kernel("rebase", "dst, logw []float64, soon, alsoSoon uintptr, top float64, sum, squares *[8]float64", "dst", func(m *machine) {
		dst, logw, top := m.slice("dst"), m.slice("logw"), m.scalar("top")
		soon, alsoSoon := m.address("soon"), m.address("alsoSoon")
		sum, squares := m.accumulator("sum"), m.accumulator("squares")
		weight := m.weight()
		m.loop(func() {
			x := m.op(VSUBPD, logw.load(), top)
			dst.store(x)
			soon.prefetch()
			alsoSoon.prefetch()
			w := weight(x)
			sum.take(VADDPD, w)
			squares.takeProducts(w, w)
		})
		save(sum, squares)
	})
	kernel("weights", "dst, logw, soon []float64", "dst", func(m *machine) {
		dst, logw, soon := m.slice("dst"), m.slice("logw"), m.slice("soon")
		weight := m.weight()
		m.loop(func() {
			soon.prefetch()
			dst.store(weight(logw.here()))
		})
	})
	kernel("sum", "x []float64, sum, bits *[8]float64", "x", func(m *machine) {
		x, sum, bits := m.slice("x"), m.accumulator("sum"), m.accumulator("bits")
		m.loop(func() {
			v := x.load()
			sum.take(VADDPD, v)
			bits.take(VORPD, v)
		})
		save(sum, bits)
	})
	kernel("moments", "x, w []float64, centre float64, first, second *[8]float64", "x", func(m *machine) {
		x, w, centre := m.slice("x"), m.slice("w"), m.scalar("centre")
		first, second := m.accumulator("first"), m.accumulator("second")
		m.loop(func() {
			d := m.op(VSUBPD, x.load(), centre)
			wd := m.op(VMULPD, d, w.here())
			first.take(VADDPD, wd)
			second.takeProducts(wd, d)
		})
		save(first, second)
	})
}
