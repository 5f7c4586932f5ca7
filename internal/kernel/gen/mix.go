package main

func mixKernels() {
	mix("mixNeighbours", 0, 1)
	mix("mixPairs", 0, 2)
	mix("mixAll", 0, 1, 2, 3)
}

// mix applies the given diagonals of a Mixer, whose layout is offset, x[0..3], z[0..3].
func mix(name string, diagonals ...int) {
	kernel(name, "x, z []float64, terms *[9][4]float64", "x", func(m machine) {
		x, z, offset, factors := m.column("x"), m.column("z"), m.quad("terms", 0), map[int]bundle{}
		for _, d := range diagonals {
			factors[d], factors[4+d] = m.quad("terms", 1+d), m.quad("terms", 5+d)
		}
		m.loop(4, func() {
			sum := m.fresh(offset)
			for side, source := range []column{x, z} {
				v := source.load()
				for _, d := range diagonals {
					sum = m.multiplyAdd(kept(m.swapped(v, d)), kept(factors[4*side+d]), spent(sum))
				}
			}
			x.store(sum)
		})
	})
}
