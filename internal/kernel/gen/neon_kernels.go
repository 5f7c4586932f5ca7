package main

import "fmt"

// These kernels are mostly shuffles and loads, which differ too much between instruction sets to share.

func (m *neon) split2() {
	a, b := m.column("a"), m.column("b")
	m.overRows(func(row func() string) {
		even, odd := m.read(row(), 0, 1), m.read(row(), 0, 1)
		a.store(m.each(firsts, even, odd))
		b.store(m.each(seconds, even, odd))
	})
}

func (m *neon) join2() {
	a, b := m.column("a"), m.column("b")
	m.overRows(func(row func() string) {
		left, right := a.load(), b.load()
		m.write(m.each(firsts, left, right), row(), 0)
		m.write(m.each(seconds, left, right), row(), 0)
	})
}

// overRows emits body in a loop over pairs of rows, with what moves on to the next row.
func (m *neon) overRows(body func(row func() string)) {
	row, width := m.argument("rows"), m.argument("width")
	m.line(fmt.Sprintf("SUB %s<<3, %s", width, row))
	m.repeat(2, func() {
		body(func() string {
			m.line(fmt.Sprintf("ADD %s<<3, %s", width, row))
			return row
		})
	})
}

func (m *neon) rotate(a bundle, by int) bundle {
	return m.into(encoding{fmt.Sprint("sri #", 64-by), 0x6f004400 | uint32(64+by)<<16}, m.shiftWords(a, by), a)
}

// drawInto fills dst with what convert makes of the words of xoshiro256++. There are registers
// for half of the 16 lanes, so it goes over dst twice.
func (m *neon) drawInto(dst column, convert func(words bundle) bundle) {
	state := m.argument("state")
	m.with(4, func() {
		for ; m.phase < 8; m.phase += 4 {
			var s [4]bundle
			for j := range s {
				s[j] = m.read(state, 128*j+16*m.phase, 4)
			}
			m.line("MOVD ZR, " + m.i)
			m.repeat(16, func() {
				dst.store(convert(m.binary(addWords, m.rotate(m.binary(addWords, s[0], s[3]), 23), s[0])))
				shifted, mixed := m.shiftWords(s[1], 17), m.binary(xor, s[3], s[1])
				m.into(encodings[xor], s[2], s[2], s[0])
				m.into(encodings[xor], s[1], s[1], s[2])
				m.into(encodings[xor], s[2], s[2], shifted)
				m.into(encodings[xor], s[0], s[0], mixed)
				m.assign(s[3], m.rotate(mixed, 45))
			})
			for j := range s {
				m.write(s[j], state, 128*j+16*m.phase)
			}
		}
		m.phase = 0
	})
}

func (m *neon) uniforms() {
	m.drawInto(m.column("dst"), func(words bundle) bundle {
		return m.binary(subtract, m.binary(or, m.shiftWords(words, -12), number(1)), number(1-0x1p-53))
	})
}

// zigguratLayers stores the words, and then looks up their edges with scalar loads.
func (m *neon) zigguratLayers() {
	dst := m.column("dst").(neonColumn)
	m.drawInto(dst, func(words bundle) bundle { return words })
	table, misses, pair := m.argument("edges"), m.argument("misses"), [2]string{m.general(), m.general()}
	m.line("MOVD ZR, " + m.i)
	m.with(4, func() {
		m.repeat(8, func() {
			words := dst.load()
			var edges bundle
			for k := range words {
				m.line(fmt.Sprintf("LDP %d(%s), (%s, %s)", 16*k, scratch, pair[0], pair[1]))
				for _, r := range pair {
					m.line(fmt.Sprintf("AND $%d, %s", layers-1, r))
					m.line(fmt.Sprintf("MOVWU (%s)(%s<<2), %[2]s", table, r))
					m.line(fmt.Sprintf("EXTRW $31, %s, %s, %[2]s", r, otherScratch)) // shifts its sign in
				}
				edges = append(edges, m.vector())
				m.line(fmt.Sprintf("ORR %s<<32, %s", pair[1], pair[0]))
				m.line("FMOVD "+pair[0]+", F%d", edges[k])
			}
			m.line(fmt.Sprintf("RBITW %s, %[1]s", otherScratch))
			m.line(fmt.Sprintf("LSRW $24, %s", otherScratch))
			m.line(fmt.Sprintf("MOVB.P %s, 1(%s)", otherScratch, misses))
			dst.store(m.binary(multiply, m.each(encoding{"scvtf", 0x4e61d800}, words), m.each(encoding{"fcvtl", 0x0e617800}, edges)))
		})
	})
}
