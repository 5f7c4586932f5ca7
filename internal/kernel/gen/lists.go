package main

import (
	"go/token"
	"math"
)

func listKernels() {
	kernel("below", "positions []int, x []float64, limit float64, found *int, lanes *[8]int", "x", func(m *machine) {
		x, limit, stride := m.slice("x"), m.scalar("limit"), m.inRegisters(literal(uint64(m.lanes())))
		position := m.accumulator("lanes").registers[:1]
		pack, finish := m.packer("found", m.slice("positions"))
		m.repeat(m.lanes(), func() {
			pack(m.compare(limit, token.LEQ, x.here(), true), position)
			m.assign(position, m.binary(addWords, position, stride))
		})
		finish()
	})
	kernel("sift", "inside *[8]uint64, x, w []float64, low, high float64, sums *[8]float64", "x", func(m *machine) {
		x, w, low, high := m.slice("x"), m.slice("w"), m.scalar("low"), m.scalar("high")
		sums, zero := m.accumulator("sums"), m.inRegisters(number(0))
		note := m.noter("inside")
		m.vectors = 8 / m.lanes()
		m.repeat(8, func() {
			values, weights := x.load(), w.load()
			reached := m.compare(values, token.LSS, low, true)
			m.assign(sums.registers, m.binary(add, sums.registers, m.choose(reached, zero, weights)))
			note(m.join(and, reached, m.compare(values, token.GTR, high, true)))
		})
		save(sums)
	})
	kernel("walk", "dst, rest, mass, n, p []float64", "dst", walk)
}

const walkLimit = 48 // as in package kernel

// walk takes all lanes through the counts together, and adds up how long each has been done.
func walk(m *machine) {
	dst, n, p := m.slice("dst"), m.slice("n"), m.slice("p")
	rests, masses := m.slice("rest"), m.slice("mass")
	m.vectors = m.lanes() / 2
	m.repeat(m.vectors*m.lanes(), func() {
		rest, mass, odds := rests.load(), masses.load(), dst.load()
		k, done := m.inRegisters(number(0)), m.fresh(number(0))
		top, end := m.label(), m.label()
		single := func(emit func() bundle) bundle {
			defer func(vectors int) { m.vectors = vectors }(m.vectors)
			m.vectors = 1
			return emit()
		}
		m.place(top)
		m.jumpIf(false, m.compare(rest, token.GEQ, number(0), false), end)
		count, weight, passed := k, mass, done
		for range 4 {
			passed = m.binary(addWords, passed, m.shiftWords(rest, -63))
			weight = m.binary(multiply, weight, m.binary(multiply, m.binary(subtract, count, n.here()), odds))
			count = single(func() bundle { return m.binary(add, count, number(1)) })
			rest = m.multiplyAdd(term{bundle: rest, spent: true}, term{bundle: count}, term{bundle: weight, negated: true})
		}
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
