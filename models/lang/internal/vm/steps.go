package vm

import (
	"math"

	"github.com/kish-smc/kish/internal/kernel"
	"github.com/kish-smc/kish/models/lang/internal/ir"
	"github.com/kish-smc/kish/models/lang/internal/op"
)

// The cheap operations become steps of package kernel, which does a whole run of them in one call.
// Each has the bits of the operators that it stands for.

var unarySteps = map[string]kernel.Opcode{
	"abs": kernel.StepAbs, "sqrt": kernel.StepSqrt, "floor": kernel.StepFloor, "ceil": kernel.StepCeil,
	"round": kernel.StepRound, "sign": kernel.StepSign, "snap": kernel.StepSnap, "present": kernel.StepPresent,
}

// These take a vector or a scalar for each argument.
var eitherSteps = map[string]kernel.Opcode{
	"/": kernel.StepDivide, "if": kernel.StepChoose, "<": kernel.StepLess, "==": kernel.StepEqual,
	"min": kernel.StepMin, "max": kernel.StepMax,
}

// asSteps emits a function of vectors, and reports false if it has a kernel of its own instead.
func (c *compiler) asSteps(n *ir.Node) (ref, bool) {
	if !n.IsVector() {
		return 0, false
	}
	if opcode, ok := unarySteps[n.Func.Name]; ok {
		return c.step(n.Loop, opcode, c.value(n.Args[0])), true
	}
	if n.Func == op.Div && hasExactReciprocal(n.Args[1]) {
		return c.step(n.Loop, kernel.StepScale, c.value(n.Args[0]), c.constant(1/n.Args[1].Value), c.minusZero()), true
	}
	if opcode, ok := eitherSteps[n.Func.Name]; ok {
		args := c.list(n.Args...)
		return c.either(n.Loop, opcode, args[:len(n.Args)]...), true
	}
	switch n.Func {
	case op.Add, op.Sub:
		return c.add(n.Loop, c.product(n.Args[0], n.Loop, false), c.product(n.Args[1], n.Loop, n.Func == op.Sub)), true
	case op.Negate:
		return c.multiply(n.Loop, product{c.value(n.Args[0]), c.constant(-1), false}, c.minusZero()), true
	case op.Mul:
		return c.multiply(n.Loop, c.factors(n, false), c.minusZero()), true
	}
	return c.logic(n)
}

func hasExactReciprocal(n *ir.Node) bool {
	fraction, exponent := math.Frexp(n.Value)
	return n.Kind == ir.Constant && math.Abs(fraction) == 0.5 && exponent > -1000
}

func (c *compiler) logic(n *ir.Node) (ref, bool) {
	arg := func(k int) ref { return c.value(n.Args[k]) }
	choose := func(condition, yes, no ref) ref { return c.either(n.Loop, kernel.StepChoose, condition, yes, no) }
	switch n.Func.Name {
	case ">":
		return c.either(n.Loop, kernel.StepLess, arg(1), arg(0)), true
	case "<=":
		return choose(c.either(n.Loop, kernel.StepLess, arg(1), arg(0)), zero, one), true
	case ">=":
		return choose(c.either(n.Loop, kernel.StepLess, arg(0), arg(1)), zero, one), true
	case "!=":
		return choose(c.either(n.Loop, kernel.StepEqual, arg(0), arg(1)), zero, one), true
	case "not":
		return choose(arg(0), zero, one), true
	case "and":
		return choose(arg(0), choose(arg(1), one, zero), zero), true
	case "or":
		return choose(arg(0), one, choose(arg(1), one, zero)), true
	}
	return 0, false
}

func (c *compiler) constant(v float64) ref { return c.value(c.Constant(v)) }

// Adding minusZero changes no number, not even a zero's sign.
func (c *compiler) minusZero() ref { return c.constant(math.Copysign(0, -1)) }

func (c *compiler) step(loop *ir.Loop, opcode kernel.Opcode, args ...ref) ref {
	in := instruction{code: step, cheap: opcode}
	for k, r := range args {
		if in.args[k] = r; r == home {
			in.args[k] = c.component(component{ir.State, 0})
		}
	}
	in.dst = c.register(true)
	return c.emit(loop, in)
}

func (c *compiler) either(loop *ir.Loop, opcode kernel.Opcode, args ...ref) ref {
	for k, r := range args {
		if !r.isVector() {
			opcode += 1 << k
		}
	}
	return c.step(loop, opcode, args...)
}

// A product is one side of a sum: the scalar a, the vector a times the scalar b, or two vectors.
// Only the last kind can be negated, since the others take the sign into their scalar.
type product struct {
	a, b    ref
	negated bool
}

// product leaves a multiplication to the sum in loop, unless it would then be done twice.
func (c *compiler) product(n *ir.Node, loop *ir.Loop, negated bool) product {
	_, done := c.values[n]
	switch {
	case !n.IsVector():
		return product{a: c.signed(n, negated)}
	case n.Func == op.Mul && !done && c.readers[n] == 1 && n.Loop == loop:
		return c.factors(n, negated)
	}
	return product{a: c.value(n), b: c.signed(c.Constant(1), negated)}
}

func (c *compiler) factors(n *ir.Node, negated bool) product {
	a, b := n.Args[0], n.Args[1]
	if !a.IsVector() {
		a, b = b, a
	}
	if !b.IsVector() {
		return product{a: c.value(a), b: c.signed(b, negated)}
	}
	return product{c.value(a), c.value(b), negated}
}

func (c *compiler) signed(scalar *ir.Node, negated bool) ref {
	if negated {
		scalar = c.Apply(op.Negate, scalar)
	}
	return c.value(scalar)
}

// multiply emits p + offset.
func (c *compiler) multiply(loop *ir.Loop, p product, offset ref) ref {
	switch {
	case !p.b.isVector():
		return c.step(loop, kernel.StepScale, p.a, p.b, offset)
	case p.negated:
		return c.step(loop, kernel.StepScale, c.step(loop, kernel.StepProduct, p.a, p.b, c.minusZero()), c.constant(-1), offset)
	}
	return c.step(loop, kernel.StepProduct, p.a, p.b, offset)
}

func (c *compiler) add(loop *ir.Loop, p, q product) ref {
	if !q.a.isVector() || p.a.isVector() && p.b.isVector() && !q.b.isVector() {
		p, q = q, p
	}
	switch {
	case !p.a.isVector():
		return c.multiply(loop, q, p.a)
	case !q.b.isVector():
		return c.step(loop, kernel.StepMix, p.a, p.b, q.a, q.b)
	}
	first, opcode := p.a, kernel.StepAddProduct
	if p.b != c.constant(1) {
		first = c.multiply(loop, p, c.minusZero())
	}
	if q.negated {
		opcode = kernel.StepSubtractProduct
	}
	return c.step(loop, opcode, first, q.a, q.b)
}

// batch gathers steps into runs. Scalars never depend on vectors, so those within a run can
// be computed before it.
func (p *Program) batch() {
	var code []instruction
	var run []kernel.Step
	end := func() {
		if run != nil {
			code, run = append(code, instruction{code: steps, run: run}), nil
		}
	}
	var loops []int // where the open ones begin
	for _, in := range p.code {
		if in.code == step {
			s := kernel.Step{Opcode: in.cheap, Dst: int32(^in.dst)}
			for k, r := range in.args[:len(s.Args)] {
				s.Args[k] = int32(max(r, ^r))
			}
			run = append(run, s)
			continue
		}
		if in.dst.isVector() || in.code != apply && in.code != load {
			end()
		}
		switch in.code {
		case loopBegin:
			loops = append(loops, len(code))
		case loopEnd:
			begin := loops[len(loops)-1]
			loops, in.index = loops[:len(loops)-1], len(code)-begin
			code[begin].index = in.index
		}
		code = append(code, in)
	}
	end()
	p.code = code
}

// cached is how many numbers the first-level cache holds, with room to spare.
const cached = 3 << 10

// steps goes in strips if the registers would overflow the cache.
func (m *machine) steps(run []kernel.Step) {
	strip := m.Particles
	if len(run) > m.vectors {
		strip = max(cached/m.vectors&^(kernel.Padding-1), 4*kernel.Padding)
	}
	for i := 0; i < m.Particles; i += strip {
		registers := kernel.Registers{Memory: m.pool[i:], Stride: m.stride, Scalars: m.scalars}
		registers.Run(run, min(strip, m.Particles-i))
	}
}
