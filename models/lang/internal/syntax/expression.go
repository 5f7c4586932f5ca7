package syntax

import (
	"math"
	"strconv"
)

// How tightly operators bind, loosest first.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	comparisonLevel
	sumLevel
	productLevel
	signLevel
	powerLevel
)

var levels = map[string]int{
	"or": orLevel, "and": andLevel,
	"<": comparisonLevel, "<=": comparisonLevel, ">": comparisonLevel,
	">=": comparisonLevel, "==": comparisonLevel, "!=": comparisonLevel,
	"+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel, "^": powerLevel,
}

func (p *parser) expr() *Expr { return p.climb(orLevel) }

// climb reads an operand, and all that follows it by operators of at least that level.
func (p *parser) climb(level int) (left *Expr) {
	pos := p.pos()
	p.depth++
	defer func() { p.depth-- }()
	switch {
	case p.depth > MaxNesting*(powerLevel+1): // each bracket may hold one operator of every level; more is a chain like 2^2^2^…
		p.fail(pos, tooDeep, MaxNesting)
		return &Expr{}
	case p.take("+"):
		left = p.climb(signLevel)
	case p.take("-"):
		left = operator(pos, "-", p.climb(signLevel))
	case p.take("not"):
		left = operator(pos, "not", p.climb(max(level, notLevel)))
	default:
		left = p.atom()
	}
	for compared := false; levels[p.token().Value] >= level; {
		name := p.token().Value
		if levels[name] == comparisonLevel && compared {
			p.fail(p.pos(), "comparisons do not chain; write a < b and b < c")
		}
		p.at++
		compared = levels[name] == comparisonLevel
		left = operator(left.Pos, name, left, p.climb(min(levels[name]+1, powerLevel)))
	}
	return left
}

func operator(pos Pos, name string, args ...*Expr) *Expr {
	return &Expr{Pos: pos, Form: Operator, Name: name, Args: args}
}

func (p *parser) atom() *Expr {
	e := &Expr{Pos: p.pos()}
	switch {
	case p.token().Type == numberType:
		// The lexer leaves only overflow to go wrong.
		if e.Value, _ = strconv.ParseFloat(p.token().Value, 64); math.IsInf(e.Value, 0) {
			p.fail(e.Pos, "this number is too large; infinity is written inf")
		}
		p.at++
	case p.take("("):
		e = p.expr()
		p.need(`"," or ")"`, ")")
	case p.take("if"):
		condition, _, yes, _, no := p.expr(), p.need(`"then"`, "then"), p.expr(), p.need(`"else"`, "else"), p.expr()
		e = operator(e.Pos, "if", condition, yes, no)
	case p.version > 1 && p.take("["):
		e.Form, e.Args = List, p.items("]")
	default:
		if e = p.reference("a value"); e.Form == Variable && p.take("(") {
			e.Form, e.Args = Call, p.items(")")
		}
	}
	return e
}

// reference reads a name, and any subscripts.
func (p *parser) reference(what string) *Expr {
	e := &Expr{Pos: p.pos(), Form: Variable, Name: p.name(what).Text}
	if p.version > 1 && p.take("[") {
		if e.Form, e.Args = Element, p.items("]"); e.Args == nil {
			p.fail(e.Pos, "the brackets of %s are empty; the name alone is the whole array", e.Name)
		}
	}
	return e
}

func (p *parser) items(closing string) (list []*Expr) {
	for more := p.token().Value != closing; more; more = p.take(",") {
		list = append(list, p.item())
	}
	p.need(`"," or "`+closing+`"`, closing)
	return list
}

// item reads an expression, a range, or a name that runs over a range.
func (p *parser) item() *Expr {
	if p.version == 1 {
		return p.expr()
	} else if p.token().Type != nameType || p.peek(1).Value != "in" {
		return p.span()
	}
	e := p.binder()
	if p.take(":") {
		e.Args = append(e.Args, p.expr())
	}
	return e
}

func (p *parser) binder() *Expr {
	name := p.name("a name")
	p.need(`"in"`, "in")
	return &Expr{Pos: name.Pos, Form: Binder, Name: name.Text, Args: []*Expr{p.span()}}
}

func (p *parser) span() *Expr {
	e := p.expr()
	if p.take("..") {
		return &Expr{Pos: e.Pos, Form: Range, Args: []*Expr{e, p.expr()}}
	}
	return e
}
