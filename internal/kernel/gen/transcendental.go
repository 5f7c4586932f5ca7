package main

import (
	"go/token"
	"math"
)

// These are the constants of exp.go and weight.go, whose tests hold the two sets equal.
const (
	ln2Hi         = 0x1.62e42fee00000p-1
	ln2Lo         = math.Ln2 - ln2Hi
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
	kernel("exp", "dst, x []float64", "dst", func(m machine) {
		dst, x, exp := m.column("dst"), m.column("x"), exponential(m, 1)
		m.loop(4, func() { exp(x, dst.store) })
	})
	kernel("decay", "dst, x []float64, a, b, c float64", "dst", func(m machine) {
		dst, x, exp := m.column("dst"), m.column("x"), exponential(m, -1)
		a, b, c := m.scalar("a"), m.scalar("b"), m.scalar("c")
		m.loop(3, func() {
			exp(x, func(e bundle) {
				dst.store(m.multiplyAdd(kept(b), kept(x.here()), spent(m.multiplyAdd(spent(e), kept(a), kept(c)))))
			})
		})
	})
	kernel("weights", "dst, logw, soon []float64", "dst", func(m machine) {
		dst, logw, prefetch, s := m.column("dst"), m.column("logw"), m.prefetcher("soon"), newSeries(m, 1, "weightTable")
		weight := s.weight()
		m.loop(4, func() {
			prefetch()
			dst.store(weight(logw.here()))
		})
	})
	const rest = "logw []float64, soon, alsoSoon uintptr, top float64, sum, squares *[8]float64"
	kernel("rebase", "dst, "+rest, "dst", func(m machine) { rebase(m, func(bundle) {}) })
	kernel("rebaseAndKeep", "dst, kept, "+rest, "dst", func(m machine) { rebase(m, m.column("kept").store) })
}

func rebase(m machine, keep func(weights bundle)) {
	dst, logw, top := m.column("dst"), m.column("logw"), m.scalar("top")
	prefetch, alsoPrefetch := m.prefetcher("soon"), m.prefetcher("alsoSoon")
	sum, squares := m.accumulator("sum"), m.accumulator("squares")
	weight := newSeries(m, 1, "weightTable").weight()
	m.loop(4, func() {
		x := m.binary(subtract, logw.load(), top)
		dst.store(x)
		prefetch()
		alsoPrefetch()
		w := weight(x)
		keep(w)
		sum.take(add, w)
		squares.takeProducts(w, w)
	})
	sum.save()
	squares.save()
}

// A series has the constants that all forms of e^(sign·x) share.
type series struct {
	machine
	sign           float64
	log2e, shifter bundle
	coefficients   []bundle
	table, park    func(bundle) bundle
}

func newSeries(m machine, sign float64, table string) *series {
	s := &series{machine: m, sign: sign, log2e: m.constant(sign * math.Log2E), shifter: m.constant(weightShifter), table: m.lookup(table), park: m.parker()}
	for _, c := range expSeries {
		s.coefficients = append(s.coefficients, m.constant(c))
	}
	return s
}

// sixteenths rounds the exponent of 2 to k, whose count of sixteenths is in the low bits of shifted.
func (s *series) sixteenths(x bundle) (shifted, k bundle) {
	shifted = s.multiplyAdd(kept(x), kept(s.log2e), kept(s.shifter))
	return s.park(shifted), s.binary(subtract, shifted, s.shifter)
}

// rest returns sign·x − k·(hi + lo), and overwrites x.
func (s *series) rest(x, k, hi, lo bundle) bundle {
	r := s.multiplyAdd(kept(k).minus(), kept(hi), term{bundle: x, spent: true, negated: s.sign < 0})
	return s.multiplyAdd(kept(k).minus(), kept(lo), spent(r))
}

// times returns power(shifted)·eʳ. The table comes last, so that the polynomials have the registers.
func (s *series) times(power func(bundle) bundle, shifted, r bundle) bundle {
	p := s.fresh(s.coefficients[0])
	for _, c := range s.coefficients[1:] {
		p = s.multiplyAdd(spent(p), kept(r), kept(c))
	}
	return s.inTurn(func(part func(bundle) bundle) bundle {
		factor := power(part(shifted))
		return s.multiplyAdd(spent(part(p)), kept(s.binary(multiply, factor, part(r))), spent(factor))
	})
}

// power returns 2ᵏ from weightTable, where that is a normal number.
func (s *series) power(shifted bundle) bundle {
	exponent := s.shiftWords(shifted, 48)
	return s.binary(addWords, s.table(shifted), exponent)
}

// weight returns what emits kernel.Weights.
func (s *series) weight() func(logw bundle) bundle {
	lowest, ln2 := s.constant(weightFloor), s.constant(math.Ln2)
	return func(logw bundle) bundle {
		x := s.binary(atLeast, logw, lowest)
		shifted, k := s.sixteenths(x)
		r := s.multiplyAdd(kept(k).minus(), kept(ln2), spent(x))
		return s.times(s.power, shifted, r)
	}
}

// exponential returns what emits e^(sign·x), and hands it to finish. AVX-512 scales by any power
// of 2 in one instruction. The others need two factors, but only for arguments that are rare.
func exponential(m machine, sign float64) func(x column, finish func(bundle)) {
	wide, _ := m.(*avx)
	table := "weightTable"
	if wide != nil && wide.wide {
		table = "expTable"
	}
	s, hi, lo := newSeries(m, sign, table), m.constant(ln2Hi), m.constant(ln2Lo)
	clamp := func(x, low, high bundle) bundle { return m.binary(atMost, m.binary(atLeast, x, low), high) }
	low, high := min(-746*sign, 710*sign), max(-746*sign, 710*sign)
	if table == "expTable" {
		low, high := m.constant(low), m.constant(high)
		return func(from column, finish func(bundle)) {
			x := clamp(from.here(), low, high)
			shifted, k := s.sixteenths(x)
			r := s.rest(x, k, hi, lo)
			finish(wide.scale(s.times(s.table, shifted, r), k))
		}
	}
	return func(from column, finish func(bundle)) {
		x, rare, done := from.load(), m.label(), m.label()
		m.with(1, func() {
			squares := m.binary(multiply, x[:1], x[:1])
			for k := 1; k < len(x); k++ {
				squares = m.multiplyAdd(kept(x[k:k+1]), kept(x[k:k+1]), spent(squares))
			}
			m.jumpIf(true, m.compare(squares, token.LEQ, number(600*600), true), rare)
		})
		shifted, k := s.sixteenths(x)
		r := s.rest(x, k, hi, lo)
		finish(s.times(s.power, shifted, r))
		m.jump(done)

		m.place(rare)
		all := from.here()
		finish(m.inTurn(func(part func(bundle) bundle) bundle {
			x := clamp(part(all), number(low), number(high))
			shifted, k := s.sixteenths(x)
			r := s.rest(x, k, hi, lo)
			biased := m.binary(addWords, m.shiftWords(shifted, -4), literal(2*1023))
			p := s.times(s.power, s.park(m.binary(and, shifted, literal(15))), r)
			half := m.shiftWords(biased, -1)
			p = m.binary(multiply, p, m.shiftWords(half, 52))
			return m.binary(multiply, p, m.shiftWords(m.binary(subtractWords, biased, half), 52))
		}))
		m.place(done)
	}
}
