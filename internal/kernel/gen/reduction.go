package main

func reductionKernels() {
	kernel("max", "x []float64, top *float64", "x", func(m machine) { m.largest(m.column("x").load) })
	kernel("addMax", "x, y []float64, top *float64", "x", func(m machine) {
		x, y := m.column("x"), m.column("y")
		m.largest(func() bundle {
			sum := m.binary(add, x.load(), y.here())
			x.store(sum)
			return sum
		})
	})
	kernel("sum", "x []float64, sum, bits *[8]float64", "x", func(m machine) {
		x, sum, bits := m.column("x"), m.accumulator("sum"), m.accumulator("bits")
		m.loop(4, func() {
			v := x.load()
			sum.take(add, v)
			bits.take(or, v)
		})
		sum.save()
		bits.save()
	})
	kernel("moments", "x, w []float64, centre float64, first, second *[8]float64", "x", func(m machine) {
		x, w, centre := m.column("x"), m.column("w"), m.scalar("centre")
		first, second := m.accumulator("first"), m.accumulator("second")
		m.loop(4, func() {
			d := m.binary(subtract, x.load(), centre)
			wd := m.binary(multiply, d, w.here())
			first.take(add, wd)
			second.takeProducts(wd, d)
		})
		first.save()
		second.save()
	})
	kernel("allFinite", "x []float64, zeros *[8]float64", "x", func(m machine) {
		x, zeros, zero := m.column("x"), m.accumulator("zeros"), m.inRegisters(number(0))
		m.loop(4, func() { zeros.take(or, m.binary(multiply, zero, x.here())) })
		zeros.save()
	})
	kernel("quantize", "dst []uint64, w []float64, scale float64, sum *[8]uint64", "dst", func(m machine) {
		dst, w, scale, magic := m.column("dst"), m.column("w"), m.scalar("scale"), m.constant(0x1p52)
		sum := m.accumulator("sum")
		m.loop(4, func() {
			q := m.binary(xor, m.multiplyAdd(spent(w.load()), kept(scale), kept(magic)), magic)
			dst.store(q)
			sum.take(addWords, q)
		})
		sum.save()
	})
}
