package main

import (
	"fmt"
	"go/token"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

type constructor func(...Op) (*ir.Instruction, error)

func (m *avx) emit(instruction constructor, operands ...Op) {
	in, err := instruction(operands...)
	if err != nil {
		panic(fmt.Sprint(err, operands))
	}
	if m.wide && slices.ContainsFunc(operands, isLiteral) {
		in.Suffixes = append(in.Suffixes, "BCST")
	}
	if in.Opcode == "VBLENDMPD" { // avo takes its mask for one that keeps lanes of the destination
		in.Inputs = operands[:3]
	}
	Instruction(in)
}

// inRegisters loads what is in memory. Only an instruction's last argument may be there.
func (m *avx) inRegisters(a bundle) bundle {
	switch {
	case !IsMem(a[0]):
		return a
	case len(a) > 1:
		return m.fresh(a)
	}
	v := bundle{m.vector()}
	m.assign(v, a)
	return v
}

func (m *avx) fresh(a bundle) bundle {
	copied := m.each(func(int, Op) {})
	m.assign(copied, m.once(a))
	return copied
}

func (m *avx) assign(to, from bundle) {
	for k := range to {
		if to[k] == from.at(k) {
			continue
		} else if m.wide && isLiteral(from.at(k)) {
			VBROADCASTSD(from.at(k), to[k])
		} else {
			VMOVUPD(from.at(k), to[k])
		}
	}
}

func (m *avx) binary(p primitive, a, b bundle) bundle {
	switch a, b = m.once(a), m.once(b); {
	case p == minimum: // the two orders differ for NaN and for zeros, and OR settles both
		return m.binary(or, m.binary(atMost, a, b), m.binary(atMost, b, a))
	case p == maximum:
		sign := literal(1 << 63)
		return m.binary(xor, m.binary(minimum, m.binary(xor, a, sign), m.binary(xor, b, sign)), sign)
	case p == atMost || p == atLeast, p <= addWords && IsMem(a[0]):
		a, b = b, a
	}
	instruction := map[primitive]constructor{
		add: x86.VADDPD, subtract: x86.VSUBPD, multiply: x86.VMULPD, divide: x86.VDIVPD,
		and: x86.VANDPD, or: x86.VORPD, xor: x86.VXORPD, addWords: x86.VPADDQ, subtractWords: x86.VPSUBQ,
		atMost: x86.VMINPD, atLeast: x86.VMAXPD,
	}[p]
	a = m.inRegisters(a)
	return m.each(func(k int, dst Op) { m.emit(instruction, b.at(k), a.at(k), dst) })
}

func (m *avx) update(p primitive, to, a Op) {
	map[primitive]func(...Op){add: VADDPD, or: VORPD, addWords: VPADDQ}[p](to, a, to)
}

// scale returns a·2^⌊k⌋, with AVX-512.
func (m *avx) scale(a, k bundle) bundle { return m.op(VSCALEFPD, a, k) }

func (m *avx) swapped(a bundle, d int) bundle {
	if d == 0 {
		return a
	}
	return m.op(VPERMPD, a, bundle{Imm(uint64(d | (1^d)<<2 | (2^d)<<4 | (3^d)<<6))})
}

func (m *avx) unary(p primitive, a bundle) bundle {
	return m.each(func(k int, dst Op) {
		mode := Imm(8 | map[primitive]uint64{nearest: 0, floor: 1, ceil: 2, trunc: 3}[p])
		switch {
		case p == root:
			m.emit(x86.VSQRTPD, a.at(k), dst)
		case m.wide:
			m.emit(x86.VRNDSCALEPD, mode, a.at(k), dst)
		default:
			VROUNDPD(mode, a.at(k), dst)
		}
	})
}

func (m *avx) shiftWords(a bundle, by int) bundle {
	if by < 0 {
		return m.shift(VPSRLQ, m.inRegisters(a), uint64(-by))
	}
	return m.shift(VPSLLQ, m.inRegisters(a), uint64(by))
}

func (m *avx) multiplyAdd(a, b, c term) bundle {
	forms := map[[2]bool][3]constructor{
		{false, false}: {x86.VFMADD231PD, x86.VFMADD213PD, x86.VFMADD132PD},
		{false, true}:  {x86.VFMSUB231PD, x86.VFMSUB213PD, x86.VFMSUB132PD},
		{true, false}:  {x86.VFNMADD231PD, x86.VFNMADD213PD, x86.VFNMADD132PD},
		{true, true}:   {x86.VFNMSUB231PD, x86.VFNMSUB213PD, x86.VFNMSUB132PD},
	}[[2]bool{a.negated != b.negated, c.negated}]
	a.bundle, b.bundle, c.bundle = m.once(a.bundle), m.once(b.bundle), m.once(c.bundle)
	inMemory := func(t term) bool { return IsMem(t.bundle[0]) }
	free := func(t term) bool { return t.spent && !inMemory(t) && len(t.bundle) == m.vectors }
	if inMemory(a) || free(b) {
		a, b = b, a
	}
	if inMemory(a) {
		a = term{bundle: m.fresh(a.bundle), spent: true}
	}
	if !free(c) && (!free(a) || inMemory(b) && inMemory(c)) {
		c = term{bundle: m.fresh(c.bundle), spent: true}
	}
	form, into, second, last := forms[0], c, a, b
	if !free(c) && inMemory(b) {
		form, into, second, last = forms[2], a, c, b
	} else if !free(c) {
		form, into, second, last = forms[1], a, b, c
	}
	for k, dst := range into.bundle {
		m.emit(form, last.at(k), second.at(k), dst)
	}
	return into.bundle
}

func (m *avx) eachMask(emit func(k int, dst Op)) mask {
	if !m.wide {
		return m.each(emit)
	}
	out := make(mask, m.vectors)
	for k := range out {
		out[k] = K()
		emit(k, out[k])
	}
	return out
}

func (m *avx) compare(a bundle, relation token.Token, b bundle, negated bool) mask {
	predicate := map[token.Token]uint64{token.EQL: 0, token.LSS: 1, token.LEQ: 2, token.NEQ: 4, token.GEQ: 13, token.GTR: 14}[relation]
	if negated {
		predicate ^= 4
	}
	a, b = m.inRegisters(a), m.once(b)
	return m.eachMask(func(k int, dst Op) { m.emit(x86.VCMPPD, Imm(predicate), b.at(k), a.at(k), dst) })
}

func (m *avx) join(p primitive, a, b mask) mask {
	if !m.wide {
		return m.binary(p, a, b)
	}
	instruction := map[primitive]func(a, b, dst Op){and: KANDB, or: KORB, xor: KXORB}[p]
	return m.eachMask(func(k int, dst Op) { instruction(b[k], a[k], dst) })
}

func (m *avx) choose(where mask, yes, no bundle) bundle {
	chosen := m.each(func(int, Op) {})
	m.chooseInto(chosen, where, yes, no)
	return chosen
}

func (m *avx) only(where mask, a bundle) bundle {
	if !m.wide {
		return m.binary(and, where, a)
	}
	return m.each(func(k int, dst Op) { VMOVUPD_Z(a[k], where[k], dst) })
}

func (m *avx) chooseInto(dst bundle, where mask, yes, no bundle) {
	no = m.inRegisters(no)
	for k := range dst {
		if m.wide {
			m.emit(x86.VBLENDMPD, yes.at(k), no.at(k), where[k], dst[k])
		} else {
			VBLENDVPD(where[k], yes.at(k), no.at(k), dst[k])
		}
	}
}

func (m *avx) jumpIf(some bool, where mask, target LabelRef) {
	vectors := m.vectors
	for ; len(where) > 1; where = m.join(or, where[:m.vectors], where[m.vectors:]) {
		m.vectors = len(where) / 2
	}
	if m.vectors = vectors; m.wide {
		KORTESTB(where[0], where[0])
	} else {
		VTESTPD(where[0], where[0])
	}
	if some {
		JNZ(target)
	} else {
		JZ(target)
	}
}

func (m *avx) jump(target LabelRef)  { JMP(target) }
func (m *avx) place(target LabelRef) { Label(string(target)) }

func (m *avx) packer(name, length string) (pack func(where mask, values bundle), finish func()) {
	list := m.slice(name)
	home, count := Mem{Base: Load(Param(length), GP64())}, GP64()
	MOVQ(home, count)
	var orders reg.Register
	if !m.wide {
		orders = GP64()
		LEAQ(global("packOrders"), orders)
	}
	pack = func(where mask, values bundle) {
		for k := range where {
			bits, order := GP64(), m.vector()
			if m.wide {
				KMOVB(where[k], bits.As32())
			} else {
				VMOVMSKPD(where[k], bits.As32())
				VPMOVZXBD(Mem{Base: orders, Index: bits, Scale: 8}, order)
			}
			packed := m.vector()
			if m.wide {
				VCOMPRESSPD_Z(values[k], where[k], packed)
			} else {
				VPERMD(values[k], order, packed)
			}
			VMOVUPD(packed, Mem{Base: list.base, Index: count, Scale: 8})
			POPCNTL(bits.As32(), bits.As32())
			ADDQ(bits, count)
		}
	}
	return pack, func() { MOVQ(count, home) }
}

// noter leaves the work to the integer units, which are idle, four lanes at a time.
func (m *avx) noter(list, length string) (note func(where mask), finish func()) {
	next, home := Load(Param(list), GP64()), Mem{Base: Load(Param(length), GP64())}
	table, count, firsts, stride := GP64(), GP64(), GP64(), GP64()
	LEAQ(global("setLanes"), table)
	XORQ(count, count)
	XORQ(firsts, firsts)
	MOVQ(U64(0x0004000400040004), stride)
	noteFour := func(bits reg.GPVirtual) {
		positions := GP64()
		MOVQ(Mem{Base: table, Index: bits, Scale: 8}, positions)
		ADDQ(firsts, positions)
		MOVQ(positions, Mem{Base: next, Index: count, Scale: 2})
		POPCNTL(bits.As32(), bits.As32())
		ADDQ(bits, count)
		ADDQ(stride, firsts)
	}
	note = func(where mask) {
		low, high := GP64(), GP64()
		if m.wide {
			KMOVB(where[0], high.As32())
			MOVQ(high, low)
			ANDQ(Imm(15), low)
			SHRQ(Imm(4), high)
		} else {
			VMOVMSKPD(where[0], low.As32())
			VMOVMSKPD(where[1], high.As32())
		}
		noteFour(low)
		noteFour(high)
	}
	return note, func() { MOVQ(count, home) }
}
