package main

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/operand"
)

// A translator turns the Go of a formula into a trace, in which every lane takes every branch.
type translator struct {
	*source
	trace
	m     machine
	stop  LabelRef // where a vector goes that Go must do
	stops bool
}

type scope map[string]*value

func (t *translator) call(f *ast.FuncDecl, args []*value) []*value {
	names := scope{}
	for k, p := range parameters(f.Type.Params) {
		names[p.name] = args[k]
	}
	return t.block(f.Body.List, names)
}

// block returns the results, or nil if the statements do not return.
func (t *translator) block(list []ast.Stmt, names scope) []*value {
	for k, statement := range list {
		switch s := statement.(type) {
		case *ast.ReturnStmt:
			return t.list(s.Results, names)
		case *ast.AssignStmt:
			t.assign(s, names)
		case *ast.RangeStmt:
			count := t.info.Types[s.X].Value
			if count == nil || s.Key != nil {
				t.refuse(s)
			}
			for passes, _ := constant.Int64Val(count); passes > 0; passes-- {
				t.block(s.Body.List, names)
			}
		case *ast.IfStmt:
			if results := t.branch(s, list[k+1:], names); results != nil {
				return results
			}
		default:
			t.refuse(s)
		}
	}
	return nil
}

func (t *translator) assign(s *ast.AssignStmt, names scope) {
	values := t.list(s.Rhs, names)
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		values[0] = t.operator(s.Lhs[0], s.Tok-token.ADD_ASSIGN+token.ADD, t.expression(s.Lhs[0], names), values[0])
	}
	for k, name := range s.Lhs {
		names[types.ExprString(name)] = values[k]
	}
}

// branch returns the results of the whole block if the statement's body returns.
func (t *translator) branch(s *ast.IfStmt, rest []ast.Stmt, names scope) []*value {
	if s.Init != nil || s.Else != nil {
		t.refuse(s)
	}
	inner := maps.Clone(names)
	last, returns := s.Body.List[len(s.Body.List)-1].(*ast.ReturnStmt)
	if returns && t.isScalar(last.Results[0]) {
		t.jumpIf(true, t.condition(s.Cond, inner, false), t.stop)
		t.stops = true
		return nil
	}
	var yes, no []*value
	if returns {
		no = t.block(rest, names)
	}
	where := t.condition(s.Cond, inner, false)
	start := len(t.values)
	if yes = t.block(s.Body.List, inner); returns {
		return t.merge(start, where, yes, no, t.m.label())
	}
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool { return names[name] == inner[name] })
	for _, name := range changed {
		yes, no = append(yes, inner[name]), append(no, names[name])
	}
	for k, v := range t.merge(start, where, yes, no, t.m.label()) {
		names[changed[k]] = v
	}
	return nil
}

func (t *translator) isScalar(e ast.Expr) (scalar bool) {
	if call, ok := e.(*ast.CallExpr); ok {
		_, scalar = directive(t.functions[types.ExprString(call.Fun)], "scalar")
	}
	return scalar
}

func (t *translator) condition(e ast.Expr, names scope, negated bool) *value {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return t.condition(e.X, names, !negated)
	case *ast.CallExpr:
		if types.ExprString(e.Fun) == "math.IsNaN" {
			return t.add(func(m machine, a []term) bundle {
				return m.compare(a[0].bundle, token.NEQ, a[0].bundle, negated)
			}, t.expression(e.Args[0], names))
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			p := map[bool]primitive{true: and, false: or}[(e.Op == token.LAND) != negated]
			return t.add(func(m machine, a []term) bundle { return m.join(p, a[0].bundle, a[1].bundle) },
				t.condition(e.X, names, negated), t.condition(e.Y, names, negated))
		}
		if !t.isWord(e.X) {
			return t.add(func(m machine, a []term) bundle { return m.compare(a[0].bundle, e.Op, a[1].bundle, negated) },
				t.expression(e.X, names), t.expression(e.Y, names))
		}
	}
	t.refuse(e)
	return nil
}

func (t *translator) isWord(e ast.Expr) bool { return t.info.TypeOf(e) == types.Typ[types.Uint64] }

func (t *translator) list(all []ast.Expr, names scope) (values []*value) {
	for _, e := range all {
		if call, ok := e.(*ast.CallExpr); ok && t.info.Types[e].Value == nil {
			values = append(values, t.function(call, names)...)
		} else {
			values = append(values, t.expression(e, names))
		}
	}
	return values
}

func (t *translator) expression(e ast.Expr, names scope) *value {
	if known := t.info.Types[e].Value; known != nil {
		if t.isWord(e) {
			word, _ := constant.Uint64Val(constant.ToInt(known))
			return given(literal(word))
		}
		v, _ := constant.Float64Val(known)
		return given(number(v))
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if v := names[e.Name]; v != nil {
			return v
		}
	case *ast.CallExpr:
		return t.function(e, names)[0]
	case *ast.UnaryExpr:
		if e.Op == token.SUB && !t.isWord(e) {
			return t.binary(xor, t.expression(e.X, names), given(literal(1<<63)))
		}
	case *ast.BinaryExpr:
		if by := t.info.Types[e.Y].Value; by != nil && (e.Op == token.SHL || e.Op == token.SHR) {
			count, _ := constant.Int64Val(by)
			if e.Op == token.SHR {
				count = -count
			}
			return t.add(func(m machine, a []term) bundle { return m.shiftWords(a[0].bundle, int(count)) }, t.expression(e.X, names))
		}
		return t.operator(e.X, e.Op, t.expression(e.X, names), t.expression(e.Y, names))
	}
	t.refuse(e)
	return nil
}

func (t *translator) operator(left ast.Expr, op token.Token, a, b *value) *value {
	known := map[token.Token]primitive{token.ADD: add, token.SUB: subtract, token.MUL: multiply, token.QUO: divide}
	if t.isWord(left) {
		known = map[token.Token]primitive{token.ADD: addWords, token.SUB: subtractWords, token.AND: and, token.OR: or, token.XOR: xor}
	}
	p, ok := known[op]
	if !ok {
		t.refuse(left)
	}
	return t.binary(p, a, b)
}

func (t *translator) binary(p primitive, a, b *value) *value {
	return t.add(func(m machine, args []term) bundle { return m.binary(p, args[0].bundle, args[1].bundle) }, a, b)
}

func (t *translator) multiplyAdd(negated [3]bool, args ...*value) *value {
	return t.add(func(m machine, a []term) bundle {
		for k := range a {
			a[k].negated = negated[k]
		}
		return m.multiplyAdd(a[0], a[1], a[2])
	}, args...)
}

var (
	unaries  = map[string]primitive{"math.Sqrt": root, "math.Floor": floor, "math.Ceil": ceil, "math.Trunc": trunc, "math.RoundToEven": nearest}
	binaries = map[string]primitive{"atMost": atMost, "atLeast": atLeast, "min": minimum, "max": maximum}
)

func (t *translator) function(e *ast.CallExpr, names scope) []*value {
	name := types.ExprString(e.Fun)
	if v := t.intrinsic(name, e.Args, names); v != nil {
		return []*value{v}
	}
	if t.functions[name] == nil || t.isScalar(e) {
		t.refuse(e)
	}
	return t.call(t.functions[name], t.list(e.Args, names))
}

func (t *translator) intrinsic(name string, args []ast.Expr, names scope) *value {
	arg := func(k int) *value { return t.expression(args[k], names) }
	if p, ok := unaries[name]; ok {
		return t.add(func(m machine, a []term) bundle { return m.unary(p, a[0].bundle) }, arg(0))
	} else if p, ok := binaries[name]; ok && len(args) == 2 {
		return t.binary(p, arg(0), arg(1))
	}
	switch name {
	case "float64":
		if !t.isWord(args[0]) {
			return arg(0)
		}
	case "math.Float64bits", "math.Float64frombits":
		return arg(0)
	case "math.Abs":
		return t.binary(and, arg(0), given(literal(1<<63-1)))
	case "math.Copysign":
		return t.binary(or, t.binary(and, arg(0), given(literal(1<<63-1))), t.binary(and, arg(1), given(literal(1<<63))))
	case "math.NaN":
		return given(number(math.NaN()))
	case "math.Inf":
		return given(number(math.Inf(constant.Sign(t.info.Types[args[0]].Value))))
	case "math.FMA":
		var negated [3]bool
		var values []*value
		for k, e := range args {
			if minus, ok := e.(*ast.UnaryExpr); ok && t.info.Types[e].Value == nil {
				e, negated[k] = minus.X, true
			}
			values = append(values, t.expression(e, names))
		}
		return t.multiplyAdd(negated, values...)
	case "polynomial":
		return t.polynomial(arg(0), t.list(t.tables[types.ExprString(args[1])].Elts, nil))
	}
	return nil
}

// polynomial unrolls the function of that name in package kernel.
func (t *translator) polynomial(x *value, c []*value) *value {
	last := len(c) - 1
	if last%2 == 0 {
		return t.multiplyAdd([3]bool{}, t.polynomial(x, c[1:]), x, c[0])
	}
	square, odd, even := t.binary(multiply, x, x), c[last], c[last-1]
	for k := last - 2; k > 0; k -= 2 {
		odd, even = t.multiplyAdd([3]bool{}, odd, square, c[k]), t.multiplyAdd([3]bool{}, even, square, c[k-1])
	}
	return t.multiplyAdd([3]bool{}, odd, x, even)
}
