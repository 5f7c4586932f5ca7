package main

import (
	. "github.com/mmcloughlin/avo/build"
)

func finiteKernel() {
	kernel("allFinite", "x []float64, zeros *[8]float64", "x", func(m *machine) {
		x, zeros := m.slice("x"), m.accumulator("zeros")
		m.loop(func() {
			v := x.load()
			zeros.take(VORPD, m.op(VSUBPD, v, v))
		})
		save(zeros)
	})
}
