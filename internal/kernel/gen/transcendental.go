package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// These are the constants of exp.go and weight.go, whose tests hold the two sets equal.
const (
	ln2Hi         = 0x1.62e42fee00000p-1
	ln2Lo         = math.Ln2 - ln2Hi
	expShifter    = 0x1.8p48 + 2046
	expReach      = math.Ln2 / 32
	reach2        = expReach * expReach
	weightFloor   = -350
	weightShifter = 0x1.8p48
)

var expSeries = []float64{
	1.0 / 720, 1.0/120 + reach2*7/4/5040, 1.0 / 24, 1.0/6 - reach2*reach2*7/8/5040, 0.5,
	1 + reach2*reach2*reach2*7/64/5040,
}

func transcendentalKernels() {
	kernel("exp", "dst, x []float64", "dst", func(m *machine) {
		dst, x, exp, clamp := m.slice("dst"), m.slice("x"), m.exp(1), m.clamp(-746, 710)
		m.loop(func() { dst.store(exp(clamp(x.here()))) })
	})
	kernel("decay", "dst, x []float64, a, b, c float64", "dst", func(m *machine) {
		dst, x, exp, clamp := m.slice("dst"), m.slice("x"), m.exp(-1), m.clamp(-710, 746)
		a, b, c := m.scalar("a"), m.scalar("b"), m.scalar("c")
		m.loopBy(3, func() {
			e := m.fuse(VFMADD213PD, exp(clamp(x.here())), a, c)
			dst.store(m.fuse(VFMADD231PD, e, b, x.here()))
		})
	})
}

// clamp keeps NaN, since VMAXPD and VMINPD return their last argument for it.
func (m *machine) clamp(low, high float64) func(bundle) bundle {
	lo, hi := m.constant(low), m.constant(high)
	return func(x bundle) bundle { return m.op(VMINPD, m.held(hi), m.op(VMAXPD, m.held(lo), x)) }
}

// exp loads the constants for e^(sign·x), and returns what emits it. That overwrites x.
func (m *machine) exp(sign float64) func(x bundle) bundle {
	log2e, shifter := m.constant(sign*math.Log2E), m.constant(expShifter)
	hi, lo := m.constant(ln2Hi), m.constant(ln2Lo)
	series, lookup := m.constants(expSeries), m.lookup("expTable")
	reduce := VFNMADD231PD
	if sign < 0 {
		reduce = VFNMSUB231PD
	}
	return func(x bundle) bundle {
		shifted := m.fuse(VFMADD231PD, m.move(shifter), x, log2e)
		k := m.op(VSUBPD, shifted, shifter)
		r := m.fuse(VFNMADD231PD, m.fuse(reduce, x, k, hi), k, lo)
		power := lookup(shifted)
		p := m.fuse(VFMADD213PD, m.horner(r, series), m.op(VMULPD, power, r), power)
		if m.wide {
			return m.op(VSCALEFPD, p, k)
		}
		whole, half := m.shift(VPSRLQ, shifted, 4), m.shift(VPSRLQ, shifted, 5)
		rest := m.op(VPSUBQ, whole, half)
		return m.op(VMULPD, m.op(VMULPD, p, m.shift(VPSLLQ, half, 52)), m.shift(VPSLLQ, rest, 52))
	}
}

// weight loads the constants of kernel.Weights, and returns what emits it.
func (m *machine) weight() func(logw bundle) bundle {
	floor, log2e, shifter, ln2 := m.constant(weightFloor), m.constant(math.Log2E), m.constant(weightShifter), m.constant(math.Ln2)
	series, lookup := m.constants(expSeries), m.lookup("weightTable")
	return func(logw bundle) bundle {
		x := m.op(VMAXPD, m.held(floor), logw)
		shifted := m.fuse(VFMADD231PD, m.move(shifter), x, log2e)
		r := m.fuse(VFNMADD231PD, x, m.op(VSUBPD, shifted, shifter), ln2)
		exponent := m.shift(VPSLLQ, shifted, 48)
		power := m.op(VPADDQ, lookup(shifted), exponent)
		return m.fuse(VFMADD213PD, m.horner(r, series), m.op(VMULPD, power, r), power)
	}
}

// lookup reads a sixteenTable by the low four bits. It uses permutes because gathers are
// slow on many processors. With AVX-512 it overwrites its argument.
func (m *machine) lookup(name string) func(j bundle) bundle {
	table := global(name)
	if m.wide {
		low, high := m.move(bundle{table}), m.move(bundle{table.Offset(64)})
		return func(j bundle) bundle { return m.fuse(VPERMI2PD, j, low, high) }
	}
	return func(j bundle) bundle {
		return m.each(func(k int, dst Op) {
			index, upper := YMM(), YMM()
			VPSHUFD(Imm(0xa0), j[k], index)
			var eight [2]Op
			for h := range eight {
				low, high := YMM(), YMM()
				VPERMD(table.Offset(128+32*h), index, low)
				VPERMD(table.Offset(192+32*h), index, high)
				VPBLENDD(Imm(0xaa), high, low, low)
				eight[h] = low
			}
			VPSLLQ(Imm(60), j[k], upper)
			VBLENDVPD(upper, eight[1], eight[0], dst)
		})
	}
}
