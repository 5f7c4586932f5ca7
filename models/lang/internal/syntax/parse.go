package syntax

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/alecthomas/participle/v2/lexer"
)

// Parse reads a model, whose lines end with "\n".
func Parse(text string) (*File, *Error) { return parse(text, (*parser).file) }

// ParseExpr reads one expression.
func ParseExpr(text string) (*Expr, *Error) {
	return parse(text, func(p *parser) *Expr {
		e := p.expr()
		if p.end(); !p.token().EOF() {
			p.fail(p.pos(), "expected one expression, found %s", describe(p.token()))
		}
		return e
	})
}

func parse[Tree any](text string, rule func(*parser) *Tree) (*Tree, *Error) {
	if len(text) > MaxBytes {
		return nil, Errorf(Pos{}, "a model may be at most %d KiB long; is this the right file?", MaxBytes>>10)
	}
	tokens, fault := tokenize(text)
	if fault != nil {
		return nil, fault
	}
	p := &parser{tokens: tokens, version: 1}
	if tree := rule(p); p.fault == nil {
		return tree, nil
	}
	return nil, p.fault
}

// A parser descends with one token of look-ahead, so it takes linear time and stops at the
// very token at fault. After a fault it is at the end of the text.
type parser struct {
	tokens  []lexer.Token // the last is EOF
	version int
	at      int
	depth   int
	fault   *Error
}

func (p *parser) peek(ahead int) lexer.Token {
	return p.tokens[min(max(p.at+ahead, 0), len(p.tokens)-1)]
}
func (p *parser) token() lexer.Token { return p.peek(0) }
func (p *parser) pos() Pos           { return position(p.token().Pos) }

func (p *parser) fail(pos Pos, format string, args ...any) {
	p.fault, p.at = cmp.Or(p.fault, Errorf(pos, format, args...)), len(p.tokens)
}

func (p *parser) expected(what string) {
	p.fail(p.pos(), "expected %s, found %s%s", what, describe(p.token()), p.hint())
}

// take passes the next token if it is one of the texts.
func (p *parser) take(texts ...string) bool {
	if !slices.Contains(texts, p.token().Value) {
		return false
	}
	p.at++
	return true
}

// need is take for a token that must be there, and returns it.
func (p *parser) need(what string, texts ...string) string {
	if !p.take(texts...) {
		p.expected(what)
	}
	return p.peek(-1).Value
}

func (p *parser) end() { p.need("the end of the line", "\n") }

func (p *parser) name(what string) Name {
	name := Name{p.pos(), p.token().Value}
	if p.token().Type != nameType {
		p.expected(what)
	}
	p.at++
	return name
}

func (p *parser) file() *File {
	file := &File{}
	if p.take("version") {
		p.version, _ = strconv.Atoi(p.token().Value) // tokenize has checked it
		p.at++
		p.end()
	}
	for file.Version = p.version; !p.token().EOF(); {
		p.declaration(file)
		p.end()
	}
	return file
}

func (p *parser) declaration(file *File) {
	pos, word := p.pos(), p.token().Value
	switch section := map[string]**Section{"init": &file.Init, "step": &file.Step, "observe": &file.Observe}[word]; {
	case !p.take(declarations[p.version]...):
		p.fail(pos, "%s", p.notDeclaration())
	case word == "start" && file.Start != nil:
		p.fail(pos, "the model already has a start, on line %d", file.Start.Pos.Line)
	case word == "start":
		file.Start = p.expr()
	case word == "position" && file.Position != nil:
		p.fail(pos, "the model already has a position, on line %d", file.Position[0].Pos.Line)
	case word == "position":
		east := p.name("the column of metres east")
		p.need(`"," and the column of metres north`, ",")
		file.Position = []Name{east, p.name("the column of metres north")}
	case section == nil:
		for more := true; more; more = (Word(word) == Input || Word(word) == Covariate) && p.take(",") {
			file.Declarations = append(file.Declarations, p.declared(Word(word)))
		}
	case *section != nil:
		p.fail(pos, "the model already has its %s block, on line %d", word, (*section).Pos.Line)
	case word == "step" && p.version > 1 && p.token().Value == string(Every):
		*section = &Section{pos, []Statement{p.statement()}}
	default:
		*section = &Section{pos, p.body()}
	}
}

func (p *parser) declared(word Word) *Declaration {
	name := p.reference("a name")
	d := &Declaration{Word: word, Name: Name{name.Pos, name.Name}, Sizes: name.Args}
	switch {
	case d.Sizes != nil && (word == Index || word == Function):
		p.fail(d.Sizes[0].Pos, "%s takes no subscripts", word)
	case word == Input, word == Covariate, word == Data && p.token().Value != "=":
	case word == Param:
		p.param(d)
	case word == Function:
		p.need(`"(" and the arguments`, "(")
		for more := p.token().Value != ")"; more; more = p.take(",") {
			d.Arguments = append(d.Arguments, p.name("a name"))
		}
		p.need(`"," or ")"`, ")")
		fallthrough
	default:
		p.need(`"=" and a value`, "=")
		d.Value = p.span()
	}
	return d
}

func (p *parser) param(d *Declaration) {
	p.need(`"=" and a default value`, "=")
	if d.Value = p.expr(); p.take("in") {
		s := &Interval{LowClosed: p.need("an interval such as (0, inf)", "(", "[") == "[", Low: p.expr()}
		p.need(`","`, ",")
		s.High, s.HighClosed = p.expr(), p.need(`")" or "]"`, ")", "]") == "]"
		d.Support = s
	}
	if p.take("~") {
		d.Prior = p.expr()
	}
}
