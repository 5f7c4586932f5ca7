package main

import (
	"fmt"
	"go/token"

	. "github.com/mmcloughlin/avo/operand"
)

// These are the forms for two lanes of 64 bits, unless the name says otherwise.
var (
	move, invert, negate = encoding{"mov", 0x4ea01c00}, encoding{"not", 0x6e205800}, encoding{"fneg", 0x6ee0f800}
	fmla, fmls           = encoding{"fmla", 0x4e60cc00}, encoding{"fmls", 0x4ee0cc00}
	equal, notLess, more = encoding{"fcmeq", 0x4e60e400}, encoding{"fcmge", 0x6e60e400}, encoding{"fcmgt", 0x6ee0e400}
	insertIf, selectBits = encoding{"bit", 0x6ea01c00}, encoding{"bsl", 0x6e601c00}
	firsts, seconds      = encoding{"zip1", 0x4ec03800}, encoding{"zip2", 0x4ec07800}
	swapLanes            = encoding{"ext #8", 0x6e004000}

	encodings = map[primitive]encoding{
		add: {"fadd", 0x4e60d400}, subtract: {"fsub", 0x4ee0d400}, multiply: {"fmul", 0x6e60dc00}, divide: {"fdiv", 0x6e60fc00},
		and: {"and", 0x4e201c00}, or: {"orr", 0x4ea01c00}, xor: {"eor", 0x6e201c00},
		addWords: {"add", 0x4ee08400}, subtractWords: {"sub", 0x6ee08400},
		minimum: {"fmin", 0x4ee0f400}, maximum: {"fmax", 0x4e60f400}, root: {"fsqrt", 0x6ee1f800},
		floor: {"frintm", 0x4e619800}, ceil: {"frintp", 0x4ee18800}, trunc: {"frintz", 0x4ee19800}, nearest: {"frintn", 0x4e618800},
	}
)

// each emits an instruction for every position, and returns the fresh destinations.
func (m *neon) each(e encoding, args ...bundle) bundle {
	for j := range args {
		args[j] = m.inRegisters(args[j])
	}
	out := make(bundle, m.vectors)
	for k := range out {
		out[k] = m.vector()
	}
	return m.into(e, out, args...)
}

// into is each for an instruction that also reads its destination.
func (m *neon) into(e encoding, dst bundle, args ...bundle) bundle {
	for j := range args {
		args[j] = m.inRegisters(args[j])
	}
	for k := range dst {
		registers := []Op{dst[k]}
		for _, arg := range args {
			registers = append(registers, arg.at(k))
		}
		m.word(e, registers...)
	}
	return dst
}

func (m *neon) fresh(a bundle) bundle              { return m.each(move, a) }
func (m *neon) assign(to, from bundle)             { m.into(move, to, from) }
func (m *neon) unary(p primitive, a bundle) bundle { return m.each(encodings[p], a) }
func (m *neon) update(p primitive, to, a Op)       { m.word(encodings[p], to, to, a) }
func (m *neon) join(p primitive, a, b mask) mask   { return m.binary(p, a, b) }

func (m *neon) binary(p primitive, a, b bundle) bundle {
	if p != atMost && p != atLeast {
		return m.each(encodings[p], a, b)
	}
	// fmin and fmax differ from these only at a limit of zero or NaN.
	if isLiteral(b[0]) && b[0] != number(0)[0] {
		return m.binary(p-atMost+minimum, a, b)
	}
	return m.into(selectBits, m.compare(a, map[primitive]token.Token{atMost: token.GTR, atLeast: token.LSS}[p], b, false), b, a)
}

func (m *neon) shiftWords(a bundle, by int) bundle {
	if by < 0 {
		return m.each(encoding{fmt.Sprint("ushr #", -by), 0x6f000400 | uint32(128+by)<<16}, a)
	}
	return m.each(encoding{fmt.Sprint("shl #", by), 0x4f405400 | uint32(by)<<16}, a)
}

func (m *neon) multiplyAdd(a, b, c term) bundle {
	sum := c.bundle
	if c.negated {
		sum = m.each(negate, sum)
	} else if !c.spent || len(sum) < m.vectors || isLiteral(sum[0]) {
		sum = m.fresh(sum)
	}
	return m.into(map[bool]encoding{false: fmla, true: fmls}[a.negated != b.negated], sum, a.bundle, b.bundle)
}

func (m *neon) swapped(a bundle, d int) (b bundle) {
	for k := range a {
		b = append(b, a[k^d>>1])
	}
	if d&1 == 1 {
		return m.each(swapLanes, b, b)
	}
	return b
}

func (m *neon) compare(a bundle, relation token.Token, b bundle, negated bool) mask {
	if relation == token.LSS || relation == token.LEQ {
		a, b = b, a
	}
	holds := m.each(map[token.Token]encoding{
		token.EQL: equal, token.NEQ: equal, token.LSS: more, token.GTR: more, token.LEQ: notLess, token.GEQ: notLess,
	}[relation], a, b)
	if negated != (relation == token.NEQ) {
		return m.each(invert, holds)
	}
	return holds
}

func (m *neon) choose(where mask, yes, no bundle) bundle {
	return m.into(selectBits, m.fresh(where), yes, no)
}

func (m *neon) only(where mask, a bundle) bundle { return m.binary(and, where, a) }

// chooseInto is only ever asked to keep dst where the mask does not hold.
func (m *neon) chooseInto(dst bundle, where mask, yes, _ bundle) { m.into(insertIf, dst, yes, where) }

// fold combines a bundle's vectors into one.
func (m *neon) fold(p primitive, a bundle) bundle {
	for len(a) > 1 {
		m.with(len(a)/2, func() { a = m.binary(p, a[:len(a)/2], a[len(a)/2:]) })
	}
	return a
}

func (m *neon) jumpIf(some bool, where mask, target LabelRef) {
	all, pairs := m.fold(or, where)[0], m.vector()
	m.word(encoding{"umaxp.4s", 0x6ea0a400}, pairs, all, all)
	m.line("FMOVD F%d, "+scratch, pairs)
	m.branch(map[bool]string{true: "CBNZ ", false: "CBZ "}[some]+scratch+", ", target)
}

func (m *neon) largest(values func() bundle) {
	home := m.argument("top")
	m.line("MOVD (" + home + "), " + scratch)
	top := m.broadcast(scratch)
	m.loop(4, func() { m.update(maximum, top[0], m.fold(maximum, values())[0]) })
	m.line("FMOVD F%d, ("+home+")", m.binary(maximum, top, m.swapped(top, 1))[0])
}

func (m *neon) parker() func(a bundle) bundle { return whole }

func (m *neon) inTurn(emit func(part func(bundle) bundle) bundle) bundle { return emit(whole) }

// lookup keeps the table in the last eight registers, and reads it as two of 64 bytes.
func (m *neon) lookup(table string) func(j bundle) bundle {
	m.reserved = 8
	m.line("MOVD $·" + table + "(SB), " + scratch)
	m.line("VLD1.P 64(" + scratch + "), [V24.B16, V25.B16, V26.B16, V27.B16]")
	m.line("VLD1 (" + scratch + "), [V28.B16, V29.B16, V30.B16, V31.B16]")
	read := func(name string, word uint32, dst, at bundle) {
		for k := range dst {
			m.code = append(m.code, statement{registers: []Op{dst[k], at[k]}, text: func(places []uint32) string {
				return fmt.Sprintf("\tWORD $0x%08x // %s, v%d by v%d", word|places[0]|places[1]<<16, name, places[0], places[1])
			}})
		}
	}
	return func(j bundle) (words bundle) {
		j = m.binary(and, j, literal(15))
		bytes := m.each(encoding{"mul.4s", 0x4ea09c00}, m.each(encoding{"trn1.4s", 0x4e802800}, j, j), literal(0x0808080808080808))
		bytes = m.binary(or, bytes, literal(0x0706050403020100))
		for range bytes {
			words = append(words, m.vector())
		}
		read("tbl of v24", 0x4e006000|24<<5, words, bytes)
		read("tbx of v28", 0x4e007000|28<<5, words, m.binary(xor, bytes, literal(0x4040404040404040)))
		return words
	}
}

// eachLane moves the lanes of a bundle to the scratch register in turn.
func (m *neon) eachLane(a bundle, use func(lane int)) {
	for lane := range 2 * len(a) {
		m.line(fmt.Sprintf("VMOV V%%d.D[%d], %s", lane%2, scratch), a[lane/2])
		use(lane)
	}
}

func (m *neon) packer(name, length string) (pack func(where mask, values bundle), finish func()) {
	list, home, count := m.argument(name), m.argument(length), m.general()
	m.line("MOVD (" + home + "), " + count)
	return func(where mask, values bundle) {
		m.eachLane(where, func(lane int) {
			m.line(fmt.Sprintf("VMOV V%%d.D[%d], %s", lane%2, otherScratch), values[lane/2])
			m.line(fmt.Sprintf("MOVD %s, (%s)(%s<<3)", otherScratch, list, count))
			m.line("SUB " + scratch + ", " + count) // a mask is −1
		})
	}, func() { m.line("MOVD " + count + ", (" + home + ")") }
}

func (m *neon) noter(name, length string) (note func(where mask), finish func()) {
	list, home, count := m.argument(name), m.argument(length), m.general()
	m.line("MOVD ZR, " + count)
	return func(where mask) {
		m.eachLane(where, func(lane int) {
			m.line(fmt.Sprintf("ADD $%d, %s, %s", lane, m.i, otherScratch))
			m.line(fmt.Sprintf("MOVH %s, (%s)(%s<<1)", otherScratch, list, count))
			m.line("SUB " + scratch + ", " + count)
		})
	}, func() { m.line("MOVD " + count + ", (" + home + ")") }
}
