package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"log"
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/operand"
)

const neonPreamble = "//go:build !purego\n\n#include \"textflag.h\"\n"

var (
	neonText strings.Builder
	onNEON   = map[string]bool{}
)

// Some general registers have a fixed use, and a kernel takes the others in order.
const (
	index, total, literalBase = "R19", "R20", "R21" // elements done, elements in all, and the constants
	scratch, otherScratch     = "R16", "R17"
)

// neon is the [machine] for arm64. Go's assembler knows few of its vector instructions, so
// those are written as words.
type neon struct {
	plan
	*listing
	offsets   map[string]int // of the arguments
	isSlice   map[string]bool
	i, n      string
	vectors   int
	phase     int // the first vector of a bundle, among those that one turn of the loop takes
	held      map[Op]Op
	registers *int
	labels    *int
}

// A plan says how freely a kernel may use the 32 vector registers.
type plan struct {
	most  int  // vectors in a bundle
	holds bool // constants stay in registers
}

// neonKernel is [kernel] for arm64 alone. It takes the first plan that the registers suffice for.
func neonKernel(name, params, counted string, body func(m *neon)) {
	for _, p := range []plan{{4, true}, {2, true}, {4, false}, {2, false}, {1, false}} {
		m := &neon{plan: p, listing: &listing{}, i: index, n: total, vectors: 1, held: map[Op]Op{}, registers: new(int), labels: new(int)}
		size := m.layOut(params)
		m.line("MOVD ZR, " + index)
		m.line("MOVBU ·active(SB), " + scratch)
		m.line("CBZ " + scratch + ", done")
		m.line(fmt.Sprintf("MOVD %s_len+%d(FP), %s", counted, m.offsets[counted]+8, total))
		m.line("MOVD $·literals(SB), " + literalBase)
		m.entry = len(m.code)
		body(m)
		m.place("done")
		m.line(fmt.Sprintf("MOVD %s, ret+%d(FP)", index, size))
		m.line("RET")
		if text, ok := m.assemble(); ok {
			fmt.Fprintf(&neonText, "\n// func %sBulk(%s) int\nTEXT ·%[1]sBulk(SB), NOSPLIT, $0-%[3]d\n%s", name, params, size+8, text)
			onNEON[name] = true
			return
		}
	}
	log.Fatalf("%s needs more than 32 registers with NEON", name)
}

// layOut returns the size of the arguments, which are all slices or words.
func (m *neon) layOut(params string) (size int) {
	signature, err := parser.ParseExpr("func(" + params + ")")
	if err != nil {
		log.Fatal(err)
	}
	m.offsets, m.isSlice = map[string]int{}, map[string]bool{}
	for _, field := range signature.(*ast.FuncType).Params.List {
		_, isSlice := field.Type.(*ast.ArrayType)
		for _, name := range field.Names {
			m.offsets[name.Name], m.isSlice[name.Name] = size, isSlice
			if size += 8; isSlice {
				size += 16
			}
		}
	}
	return size
}

func (m *neon) general() string {
	if *m.registers++; *m.registers > 16 {
		log.Fatal("a kernel needs too many general registers with NEON")
	}
	return fmt.Sprint("R", *m.registers-1)
}

// argument loads a word, or the address of a slice.
func (m *neon) argument(name string) string {
	r := m.general()
	m.line(fmt.Sprintf("MOVD %s%s+%d(FP), %s", name, map[bool]string{true: "_base"}[m.isSlice[name]], m.offsets[name], r))
	return r
}

func (m *neon) lanes() int { return 2 }

func (m *neon) with(vectors int, body func()) {
	before := m.vectors
	m.vectors = vectors
	body()
	m.vectors = before
}

func (m *neon) label() LabelRef {
	*m.labels++
	return LabelRef(fmt.Sprint("x", *m.labels))
}

func (m *neon) jump(target LabelRef) { m.branch("B ", target) }

func (m *neon) repeat(step int, body func()) {
	top, end, last := m.label(), m.label(), m.general()
	m.line(fmt.Sprintf("SUB $%d, %s, %s", step, m.n, last))
	m.line("CMP " + last + ", " + m.i)
	m.branch("BGT ", end)
	m.place(top)
	body()
	m.line(fmt.Sprintf("ADD $%d, %s", step, m.i))
	m.line("CMP " + last + ", " + m.i)
	m.branch("BLE ", top)
	m.place(end)
}

// loop goes through its eight elements in as many bundles as the plan needs.
func (m *neon) loop(_ int, body func()) {
	m.repeat(8, func() {
		for ; m.phase < 4; m.phase += m.most {
			m.with(m.most, body)
		}
		m.phase = 0
	})
}

func (m *neon) sweep(body func()) { m.repeat(2*m.most, func() { m.with(m.most, body) }) }

type neonColumn struct {
	m    *neon
	base string
}

func (m *neon) column(name string) column { return neonColumn{m, m.argument(name)} }

// prefetcher leaves that to the processor.
func (m *neon) prefetcher(string) func() { return func() {} }

func (c neonColumn) address() string {
	c.m.line(fmt.Sprintf("ADD %s<<3, %s, %s", c.m.i, c.base, scratch))
	return scratch
}

func (c neonColumn) here() bundle { return c.load() }

func (c neonColumn) load() bundle { return c.m.read(c.address(), 16*c.m.phase, c.m.vectors) }

func (c neonColumn) store(b bundle) {
	b, all := c.m.inRegisters(b), make(bundle, c.m.vectors)
	for k := range all {
		all[k] = b.at(k)
	}
	c.m.write(all, c.address(), 16*c.m.phase)
}

func (m *neon) read(base string, offset, vectors int) (b bundle) {
	for range vectors {
		b = append(b, m.vector())
	}
	if vectors == 1 {
		m.line(fmt.Sprintf("FMOVQ %d(%s), F%%d", offset, base), b[0])
	}
	for k := 0; k+1 < vectors; k += 2 {
		m.line(fmt.Sprintf("FLDPQ %d(%s), (F%%d, F%%d)", offset+16*k, base), b[k], b[k+1])
	}
	return b
}

func (m *neon) write(b bundle, base string, offset int) {
	if len(b) == 1 {
		m.line(fmt.Sprintf("FMOVQ F%%d, %d(%s)", offset, base), b[0])
	}
	for k := 0; k+1 < len(b); k += 2 {
		m.line(fmt.Sprintf("FSTPQ (F%%d, F%%d), %d(%s)", offset+16*k, base), b[k], b[k+1])
	}
}

func (m *neon) broadcast(from string) bundle {
	v := m.vector()
	m.line("VDUP "+from+", V%d.D2", v)
	return bundle{v}
}

func (m *neon) scalar(name string) bundle { return m.broadcast(m.argument(name)) }

func (m *neon) constant(v float64) bundle { return literal(math.Float64bits(v)) }

// inRegisters loads a constant: once before all loops if the plan allows, and else here.
func (m *neon) inRegisters(a bundle) bundle {
	at, ok := a[0].(Mem)
	switch {
	case !ok:
		return a
	case !m.holds:
		return m.read(literalBase, at.Disp, 1)
	case m.held[at] == nil:
		m.held[at] = m.read(literalBase, at.Disp, 1)[0]
		m.hoist()
	}
	return bundle{m.held[at]}
}

func (m *neon) accumulator(name string) accumulator {
	home := m.argument(name)
	registers := m.read(home, 0, 4)
	return accumulator{m, func(k int) Op { return registers[m.phase+k] }, func() { m.write(registers, home, 0) }}
}

func (m *neon) quad(name string, k int) bundle {
	return m.read(m.argument(name), 32*k, 2)
}

type neonOperands struct {
	m                             *neon
	step, stride, memory, scalars string
}

func (o neonOperands) inner() machine { return o.m }

func (o neonOperands) vector(field int) column {
	at := o.m.general()
	o.m.line(fmt.Sprintf("MOVWU %d(%s), %s", 4*field, o.step, at))
	o.m.line(fmt.Sprintf("MADD %s, %s, %s, %[3]s", o.stride, o.memory, at))
	return neonColumn{o.m, at}
}

func (o neonOperands) scalar(field int) bundle {
	o.m.line(fmt.Sprintf("MOVWU %d(%s), %s", 4*field, o.step, scratch))
	o.m.line(fmt.Sprintf("MOVD (%s)(%s<<3), %[2]s", o.scalars, scratch))
	return o.m.broadcast(scratch)
}

func (o neonOperands) cover(_ int, body func()) {
	m, top := o.m, o.m.label()
	m.place(top)
	m.with(m.most, body)
	m.line(fmt.Sprintf("ADD $%d, %s", 2*m.most, m.i))
	m.line("CMP " + m.n + ", " + m.i)
	m.branch("BLT ", top)
}

// interpret finds an opcode's code by a tree of comparisons.
func (m *neon) interpret(opcodes int, emit func(opcode int, at operands)) {
	inner := *m
	inner.i, inner.n = m.general(), m.argument("length")
	at := neonOperands{&inner, m.argument("steps"), m.argument("stride"), m.argument("memory"), m.argument("scalars")}
	m.line("LSL $3, " + at.stride)
	m.repeat(1, func() {
		next, taken := m.label(), *m.registers
		m.line("MOVWU (" + at.step + "), " + otherScratch)
		m.line("MOVD ZR, " + inner.i)
		var search func(low, high int)
		search = func(low, high int) {
			if high-low == 1 {
				emit(low, at)
				m.jump(next)
				*m.registers = taken
				return
			}
			middle, upper := (low+high)/2, m.label()
			m.line(fmt.Sprintf("CMP $%d, %s", middle, otherScratch))
			m.branch("BHS ", upper)
			search(low, middle)
			m.place(upper)
			search(middle, high)
		}
		search(0, opcodes)
		m.place(next)
		m.line(fmt.Sprintf("ADD $%d, %s", stepBytes, at.step))
	})
}
