package main

import (
	"go/token"
	"math"
)

func listKernels() {
	kernel("below", "positions []int, x []float64, limit float64, found *int, lanes *[8]int", "x", func(m machine) {
		x, limit, stride := m.column("x"), m.scalar("limit"), m.inRegisters(literal(uint64(m.lanes())))
		position := m.accumulator("lanes").at(0)
		pack, finish := m.packer("positions", "found")
		m.repeat(m.lanes(), func() {
			pack(m.compare(limit, token.LEQ, x.here(), true), bundle{position})
			m.update(addWords, position, stride[0])
		})
		finish()
	})
	kernel("sift", "inside *[512]uint16, x, w []float64, low, high float64, found *int, sums *[8]float64", "x", func(m machine) {
		x, w, low, high := m.column("x"), m.column("w"), m.scalar("low"), m.scalar("high")
		sums := m.accumulator("sums")
		note, finish := m.noter("inside", "found")
		m.with(8/m.lanes(), func() {
			m.repeat(8, func() {
				values := x.load()
				under := m.compare(values, token.LSS, low, false)
				sums.take(add, m.only(under, w.here()))
				note(m.join(xor, under, m.compare(values, token.GTR, high, true)))
			})
		})
		sums.save()
		finish()
	})
	kernel("walk", "dst, rest, mass, n, p []float64", "dst", func(m machine) {
		vectors := max(m.lanes()/2, 2)
		m.with(vectors, func() { walk(m, vectors*m.lanes()) })
	})
}

const walkLimit = 48 // as in package kernel

// walk takes all lanes through the counts together, and adds up how long each has been done.
func walk(m machine, step int) {
	dst, n, p := m.column("dst"), m.column("n"), m.column("p")
	rests, masses := m.column("rest"), m.column("mass")
	m.repeat(step, func() {
		rest, mass, odds := rests.load(), masses.load(), dst.load()
		top, end := m.label(), m.label()
		single := func(emit func() bundle) (result bundle) {
			m.with(1, func() { result = emit() })
			return result
		}
		k, done := single(func() bundle { return m.fresh(number(0)) }), m.fresh(number(0))
		m.place(top)
		m.jumpIf(false, m.compare(rest, token.GEQ, number(0), false), end)
		count, weight, passed, left := k, mass, done, rest
		for range 4 {
			passed = m.binary(addWords, passed, m.shiftWords(left, -63))
			weight = m.binary(multiply, weight, m.binary(multiply, m.binary(subtract, count, n.here()), odds))
			count = single(func() bundle { return m.binary(add, count, number(1)) })
			left = m.multiplyAdd(spent(left), kept(count), kept(weight).minus())
		}
		m.assign(rest, left)
		m.assign(k, count)
		m.assign(mass, weight)
		m.assign(done, passed)
		m.jumpIf(true, single(func() bundle { return m.compare(k, token.LSS, number(walkLimit), false) }), top)
		m.place(end)
		whole := number(0x1p52)
		result := m.binary(subtract, k, m.binary(subtract, m.binary(or, done, whole), whole))
		result = m.choose(m.compare(p.load(), token.GTR, number(0.5), false), m.binary(subtract, n.load(), result), result)
		dst.store(m.choose(m.compare(rest, token.GEQ, number(0), false), number(math.NaN()), result))
	})
}
