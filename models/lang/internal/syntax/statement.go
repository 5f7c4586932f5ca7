package syntax

import "slices"

var assigners = []string{"=", "~", "+=", "-="}

func (p *parser) body() (body []Statement) {
	for p.need(`"{"`, "{"); p.fault == nil && !p.take("}"); p.end() {
		body = append(body, p.statement())
	}
	return body
}

// opens passes a word of version 2 that starts a statement. It is not reserved, so it may also be a target.
func (p *parser) opens(verb Verb) bool {
	next := p.peek(1).Value
	return p.version > 1 && !slices.Contains(assigners, next) && next != "[" && next != "," && p.take(string(verb))
}

func (p *parser) statement() Statement {
	s := Statement{Pos: p.pos(), Verb: Verb(p.token().Value)}
	switch {
	case p.take(string(Repeat)), p.opens(Every):
		s.Value, s.Body = p.expr(), p.body()
	case p.opens(For):
		s.Value, s.Body = p.binder(), p.body()
	case p.opens(If):
		s.Value, s.Body, s.Else = p.expr(), p.body(), p.otherwise()
	case p.opens(Counter):
		s.Targets = p.targets("a name")
	case p.opens(Local), p.opens(Push):
		s.Targets = []*Expr{p.reference("a name")}
		p.need(`"="`, "=")
		s.Value = p.expr()
	default:
		s.Targets = p.targets("a statement: name = value, name ~ distribution(…) or repeat N { … }")
		if s.Verb, s.Value = Verb(p.need(`"=" or "~"`, assigners...)), p.expr(); len(s.Targets) > 1 && s.Verb != Draw {
			p.fail(s.Pos, "only a draw sets several names at once; give each a statement")
		}
	}
	return s
}

func (p *parser) targets(what string) (list []*Expr) {
	for more := true; more; more = p.version > 1 && p.take(",") {
		list = append(list, p.reference(what))
	}
	return list
}

// otherwise reads what follows else, if anything does.
func (p *parser) otherwise() []Statement {
	if p.peek(1).Value != "else" {
		return nil
	}
	if p.at += 2; p.token().Value != "if" {
		return p.body()
	}
	p.depth += powerLevel + 1 // as much as a bracket may take
	defer func() { p.depth -= powerLevel + 1 }()
	return []Statement{p.statement()}
}
