package main

import (
	"fmt"
	"math"
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx is the [machine] for AVX2 and AVX-512. It emits through avo.
type avx struct {
	wide    bool          // AVX-512, or else AVX2
	i, n    reg.GPVirtual // elements done, and elements in all
	vectors int           // how many vectors the loop being emitted takes at a time
}

// avxKernel is [kernel] for x86 alone.
func avxKernel(name, params, counted string, body func(m *avx)) {
	declarations = append(declarations, declaration{name, params})
	// avo cannot see the package's types, and needs only the size of a slice.
	TEXT(name+"Bulk", NOSPLIT, "func("+strings.ReplaceAll(params, "[]Step", "[]byte")+") int")
	labels = 0
	i, n := GP64(), GP64()
	XORQ(i, i)
	Load(Param(counted).Len(), n)
	CMPB(global("active"), Imm(1))
	JB(LabelRef("done"))
	JE(LabelRef("avx2"))
	body(&avx{wide: true, i: i, n: n, vectors: 1})
	JMP(LabelRef("leave"))
	Label("avx2")
	body(&avx{i: i, n: n, vectors: 1})
	Label("leave")
	VZEROUPPER()
	Label("done")
	Store(i, ReturnIndex(0))
	RET()
}

func (m *avx) lanes() int {
	if m.wide {
		return 8
	}
	return 4
}

func (m *avx) vector() reg.VecVirtual {
	if m.wide {
		return ZMM()
	}
	return YMM()
}

var labels int // made for the kernel being emitted

func (m *avx) label() LabelRef {
	labels++
	return LabelRef(fmt.Sprintf("x%d_%d", m.lanes(), labels))
}

func (m *avx) repeat(step int, body func()) {
	top, end, last := m.label(), m.label(), GP64()
	LEAQ(Mem{Base: m.n, Disp: -step}, last)
	CMPQ(m.i, last)
	JG(end)
	Label(string(top))
	body()
	ADDQ(Imm(uint64(step)), m.i)
	CMPQ(m.i, last)
	JLE(top)
	Label(string(end))
}

// pipeline is repeat for a body with a long chain of latencies, cut into stages that hand
// over in registers. A turn runs each stage on a different step's data, so that little waits
// in the processor's scheduler. The index m.i is that of the last stage.
func (m *avx) pipeline(step int, stages ...func()) {
	last, short := len(stages)-1, m.label()
	turn := func(from, to int) {
		for k := to; k >= from; k-- {
			stages[k]()
		}
	}
	CMPQ(m.n, U32(last*step))
	JL(short)
	for k := range last {
		turn(0, k)
	}
	SUBQ(U32(last*step), m.n)
	m.repeat(step, func() { turn(0, last) })
	ADDQ(U32(last*step), m.n)
	for k := range last {
		turn(k+1, last)
		ADDQ(Imm(uint64(step)), m.i)
	}
	Label(string(short))
	m.repeat(step, func() {
		for _, stage := range stages {
			stage()
		}
	})
}

func (m *avx) with(vectors int, body func()) {
	before := m.vectors
	m.vectors = vectors
	body()
	m.vectors = before
}

// sweep takes one vector a turn, and leaves the overlapping of turns to the processor.
func (m *avx) sweep(body func()) { m.repeat(m.lanes(), body) }

func (m *avx) loop(vectors int, body func()) {
	if m.vectors = vectors; !m.wide {
		m.vectors = 4
	}
	m.repeat(m.vectors*m.lanes(), body)
	m.vectors = 8 / m.lanes()
	m.repeat(8, body)
	m.vectors = 1
}

// A slice is the base address of a slice of 8-byte elements.
type slice struct {
	m    *avx
	base reg.Register
}

func (m *avx) slice(name string) slice { return slice{m, Load(Param(name).Base(), GP64())} }

func (m *avx) column(name string) column { return m.slice(name) }

func (m *avx) prefetcher(name string) func() {
	if _, err := Param(name).Base().Resolve(); err == nil {
		return m.slice(name).prefetch
	}
	return m.address(name).prefetch
}

func (m *avx) address(name string) slice { return slice{m, Load(Param(name), GP64())} }

// here is the memory that this turn of the loop works on.
func (s slice) here() bundle {
	b := make(bundle, s.m.vectors)
	for k := range b {
		b[k] = Mem{Base: s.base, Index: s.m.i, Scale: 8, Disp: 8 * k * s.m.lanes()}
	}
	return b
}

func (s slice) load() bundle { return s.m.move(s.here()) }

func (s slice) store(b bundle) {
	b = s.m.inRegisters(b)
	for k, to := range s.here() {
		VMOVUPD(b.at(k), to)
	}
}

// prefetch asks for the cache lines that this turn of the loop would touch.
func (s slice) prefetch() {
	for k := 0; k < s.m.vectors; k += 8 / s.m.lanes() {
		PREFETCHT1(s.here()[k])
	}
}

// scalar broadcasts a float64 argument.
func (m *avx) scalar(name string) bundle {
	b, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	v := m.vector()
	VBROADCASTSD(b.Addr, v)
	return bundle{v}
}

var pool = map[string]Mem{}

// words returns read-only memory that holds the values.
func words(values ...uint64) Mem {
	key := fmt.Sprint(values)
	if _, ok := pool[key]; !ok {
		pool[key] = GLOBL(fmt.Sprintf("k%d", len(pool)), RODATA|NOPTR)
		for k, v := range values {
			DATA(8*k, U64(v))
		}
	}
	return pool[key]
}

// bits is a constant: a register with AVX-512, and memory with AVX2, which has too few
// registers. So a constant can only be an operation's last argument.
func (m *avx) bits(v uint64) bundle {
	if !m.wide {
		return literal(v)
	}
	return m.inRegisters(literal(v))
}

func (m *avx) constant(v float64) bundle { return m.bits(math.Float64bits(v)) }

// once loads a constant for the whole of a long bundle, since AVX2 is short of loads too.
func (m *avx) once(a bundle) bundle {
	if m.wide || m.vectors <= 2 || len(a) > 1 {
		return a
	}
	return m.inRegisters(a)
}

// each emits an instruction for every position, and returns the fresh destinations.
func (m *avx) each(emit func(k int, dst Op)) bundle {
	out := make(bundle, m.vectors)
	for k := range out {
		out[k] = m.vector()
		emit(k, out[k])
	}
	return out
}

func (m *avx) move(a bundle) bundle {
	return m.each(func(k int, dst Op) { VMOVUPD(a.at(k), dst) })
}

// op returns a∘b.
func (m *avx) op(instruction func(...Op), a, b bundle) bundle {
	return m.each(func(k int, dst Op) { instruction(b.at(k), a.at(k), dst) })
}

func (m *avx) shift(instruction func(...Op), a bundle, by uint64) bundle {
	return m.op(instruction, a, bundle{Imm(by)})
}

// fuse emits an instruction that overwrites its first argument: with VFMADD213PD it
// becomes into·a + b, and with VFMADD231PD into + a·b.
func (m *avx) fuse(instruction func(...Op), into, a, b bundle) bundle {
	for k := range into {
		instruction(b.at(k), a.at(k), into[k])
	}
	return into
}
