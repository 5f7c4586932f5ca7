package main

import (
	"go/token"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/operand"
)

// A machine emits one kernel's code for one instruction set, so that each kernel is written once
// for all of them. Names are those of the kernel's arguments.
type machine interface {
	lanes() int
	// with emits body on bundles of so many vectors.
	with(vectors int, body func())
	// repeat emits body in a loop that advances by step elements while that many are left.
	repeat(step int, body func())
	// loop emits body over all whole groups of eight elements, on so many vectors at a time with AVX-512.
	loop(vectors int, body func())
	// sweep is loop for a long body, which it emits only once.
	sweep(body func())
	// interpret runs the steps, each of whose opcodes emit gives the code of.
	interpret(opcodes int, emit func(opcode int, at operands))
	label() LabelRef
	place(target LabelRef)
	jump(target LabelRef)
	// jumpIf jumps if the mask holds in some lane or, for some = false, in none.
	jumpIf(some bool, where mask, target LabelRef)

	column(name string) column
	// prefetcher returns what asks for the memory at an address, as far on as the loop is.
	prefetcher(name string) func()
	scalar(name string) bundle
	// constant is for use in a loop that follows. It is in a register if there is one to spare.
	constant(v float64) bundle
	accumulator(name string) accumulator
	// quad repeats element k of an array of [4]float64 along a bundle.
	quad(name string, k int) bundle
	// parker returns what moves a bundle to the stack, if registers are few. Each call uses the same room.
	parker() func(a bundle) bundle
	// inTurn emits code for each vector of a bundle if registers are few, and else for all at once.
	inTurn(emit func(part func(bundle) bundle) bundle) bundle
	// lookup reads a table of 16 words by the low four bits of a parked bundle, which it may overwrite.
	lookup(table string) func(j bundle) bundle

	inRegisters(a bundle) bundle
	// fresh copies a to registers that may be overwritten.
	fresh(a bundle) bundle
	assign(to, from bundle)
	unary(p primitive, a bundle) bundle
	binary(p primitive, a, b bundle) bundle
	// update sets the registers to to∘a, for add, or and addWords.
	update(p primitive, to, a Op)
	// shiftWords shifts to the left, or to the right if by is negative.
	shiftWords(a bundle, by int) bundle
	// multiplyAdd returns a·b + c, rounded once.
	multiplyAdd(a, b, c term) bundle
	// swapped gives lane j the value of lane j xor d, for d < 4.
	swapped(a bundle, d int) bundle
	// compare is Go's comparison or, if negated, its opposite, which holds for NaN.
	compare(a bundle, relation token.Token, b bundle, negated bool) mask
	// join takes the primitive and, or or xor.
	join(p primitive, a, b mask) mask
	choose(where mask, yes, no bundle) bundle
	// only is 0 where the mask does not hold.
	only(where mask, a bundle) bundle
	chooseInto(dst bundle, where mask, yes, no bundle)

	// largest keeps, in the argument top, the largest of it and of what values emits in a loop.
	largest(values func() bundle)
	// packer returns what appends the lanes of a mask to a list, whose length is in the other
	// argument. It may write a whole vector, so the list needs room to spare.
	packer(list, length string) (pack func(where mask, values bundle), finish func())
	// noter is packer for the positions of eight lanes, as 16-bit numbers, in a list that starts empty.
	noter(list, length string) (note func(where mask), finish func())
}

// kernel defines nameBulk, which handles a prefix of the slice called counted and returns
// its length. The portable path gets 0, and Go code always does the rest.
func kernel(name, params, counted string, body func(m machine)) {
	neonKernel(name, params, counted, func(m *neon) { body(m) })
	avxKernel(name, params, counted, func(m *avx) { body(m) })
}

// A bundle is several vectors on which each operation is issued in turn, so that their
// latencies overlap. A bundle of one, such as a constant, serves every position.
type bundle []Op

func (b bundle) at(k int) Op { return b[k%len(b)] }

func whole(b bundle) bundle { return b }

// A mask says of each lane whether a condition holds.
type mask = bundle

// A column is a slice of 8-byte elements, at the place that the loop has reached.
type column interface {
	here() bundle // which may stay in memory until it is used
	load() bundle
	store(b bundle)
}

// operands finds those of the step being run. A kernel.Step is six numbers of 32 bits: the
// opcode, the destination and the arguments.
type operands interface {
	inner() machine // loops over the lanes
	vector(field int) column
	scalar(field int) bundle
	// cover emits body in a loop that runs at least once, and may go past the end.
	cover(vectors int, body func())
}

const stepBytes = 24

// An accumulator is eight running values: element i goes to lane i mod 8 on every path,
// which fixes the order of a sum.
type accumulator struct {
	m    machine
	at   func(k int) Op // the register for vector k of a bundle
	save func()
}

func (a accumulator) take(p primitive, x bundle) {
	for k := range x {
		a.m.update(p, a.at(k), x[k])
	}
}

func (a accumulator) takeProducts(x, y bundle) {
	for k := range x {
		sum := spent(bundle{a.at(k)})
		a.m.with(1, func() { a.m.multiplyAdd(kept(x[k:k+1]), kept(y[k:k+1]), sum) })
	}
}

// A primitive is an operation on each lane.
type primitive uint8

const (
	add primitive = iota
	multiply
	and
	or
	xor
	addWords
	subtract
	divide
	subtractWords
	atMost  // (x, limit); NaN stays NaN
	atLeast // the same
	minimum // as Go's min
	maximum
	root
	floor
	ceil
	trunc
	nearest // halves go to the even number
)

// A term is an argument of multiplyAdd. If it is spent, its registers may be overwritten, and
// those of a spent addend are.
type term struct {
	bundle
	negated, spent bool
}

func kept(b bundle) term  { return term{bundle: b} }
func spent(b bundle) term { return term{bundle: b, spent: true} }

func (t term) minus() term { t.negated = true; return t }

// literals are the constants of all kernels. Each is stored four times, which fills a vector
// of AVX2; AVX-512 broadcasts the first.
var literals []uint64

func global(name string) Mem { return NewDataAddr(Symbol{Name: "·" + name}, 0) }

// literal is a constant in memory.
func literal(bits uint64) bundle {
	if !slices.Contains(literals, bits) {
		literals = append(literals, bits)
	}
	return bundle{global("literals").Offset(32 * slices.Index(literals, bits))}
}

func number(v float64) bundle { return literal(math.Float64bits(v)) }

func isLiteral(o Op) bool {
	at, ok := o.(Mem)
	return ok && at.Symbol == global("literals").Symbol
}
