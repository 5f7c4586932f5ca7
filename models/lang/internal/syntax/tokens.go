package syntax

import (
	"slices"
	"strconv"

	"github.com/alecthomas/participle/v2/lexer"
)

var lexicon = lexer.MustSimple([]lexer.SimpleRule{
	{Name: "space", Pattern: `[\t\f\p{Zs}\x{200B}\x{FEFF}]+|#[^\n]*`},
	{Name: "End", Pattern: `[\n;]`},
	{Name: "Dots", Pattern: `\d*\.\.`}, // or 1..6 would be 1. and .6
	{Name: "Number", Pattern: `(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`},
	{Name: "Name", Pattern: `[\pL_][\pL\pM\pN_]*`},
	{Name: "Foreign", Pattern: `\*\*|&&|\|\||//|/\*|\*=|/=`},
	{Name: "Symbol", Pattern: `[-+<>=!]=|[-−+*/^<>=~,:(){}\[\]]`},
	{Name: "Stray", Pattern: `.`},
})

var (
	dotsType    = lexicon.Symbols()["Dots"]
	endType     = lexicon.Symbols()["End"]
	numberType  = lexicon.Symbols()["Number"]
	nameType    = lexicon.Symbols()["Name"]
	symbolType  = lexicon.Symbols()["Symbol"]
	foreignType = lexicon.Symbols()["Foreign"]
	strayType   = lexicon.Symbols()["Stray"]
)

var keywords = []string{"if", "then", "else", "and", "or", "not", "repeat", "in"}

// habits translates what people bring from other languages.
var habits = map[string]string{
	"**": "write a power as a^b",
	"&&": "write and", "&": "write and",
	"||": "write or", "|": "write or",
	"!":  "write not",
	"?":  "write a conditional as: if c then a else b",
	"%":  "write mod(a, b)",
	"//": "a comment starts with #", "/*": "a comment starts with #",
	"*=": "write x = x * …", "/=": "write x = x / …",
	"×": "multiply with *", "·": "multiply with *",
	"–": "subtract with -",
	".": "a name holds only letters, digits and _",
}

func position(p lexer.Position) Pos { return Pos{p.Line, p.Column} }

// A tokenList is the text as the grammar wants it: every statement ends with exactly one
// End, there is none inside parentheses, and brackets match and are not nested too deeply.
// The last keeps the parser's recursion shallow.
type tokenList struct {
	tokens []lexer.Token
	open   []bracket
	depth  int // open brackets, and the conditionals that may still be open
}

type bracket struct {
	lexer.Token
	depth int // outside it
}

func tokenize(text string) ([]lexer.Token, *Error) {
	source, err := lexicon.LexString("", text)
	if err != nil {
		return nil, Errorf(Pos{1, 1}, "%v", err)
	}
	list := &tokenList{}
	for {
		token, err := source.Next()
		if err != nil {
			return nil, Errorf(Pos{1, 1}, "%v", err)
		}
		if fault := list.add(token); fault != nil {
			return nil, fault
		}
		if fault := list.checkVersion(); fault != nil {
			return nil, fault
		}
		if token.EOF() {
			return list.tokens, nil
		}
	}
}

// checkVersion looks at the first two tokens, since the rest of a later version may not even lex.
func (l *tokenList) checkVersion() *Error {
	if len(l.tokens) != 2 || l.tokens[0].Value != "version" {
		return nil
	}
	stated := l.tokens[1]
	switch version, _ := strconv.Atoi(stated.Value); {
	case version < 1:
		return Errorf(position(stated.Pos), "expected the version of the language, as in: version %d", Version)
	case version > Version:
		return Errorf(position(stated.Pos), "this model is in version %d of the language, and this kish reads up to version %d; upgrade kish", version, Version)
	}
	return nil
}

func (l *tokenList) add(t lexer.Token) *Error {
	if t.Value == "−" { // as pasted from a paper
		t.Value = "-"
	}
	if t.Type == nameType && slices.Contains(keywords, t.Value) {
		t.Type = symbolType
	}
	switch {
	case t.Type == dotsType:
		if digits := len(t.Value) - 2; digits > 0 {
			l.tokens = append(l.tokens, lexer.Token{Type: numberType, Value: t.Value[:digits], Pos: t.Pos})
			t.Value, t.Pos.Column = "..", t.Pos.Column+digits
		}
	case t.Type == foreignType || t.Type == strayType:
		if hint, ok := habits[t.Value]; ok {
			return Errorf(position(t.Pos), "unexpected %q; %s", t.Value, hint)
		}
		return Errorf(position(t.Pos), "unexpected character %q", t.Value)
	case t.Type == endType:
		if !l.inParentheses() {
			l.end(t.Pos)
		}
		return nil
	case t.EOF():
		if len(l.open) > 0 {
			return l.unclosed()
		}
		l.end(t.Pos)
	case t.Value == "if":
		l.depth++
	case t.Value == ",":
		l.closeConditionals()
	case t.Value == "(" || t.Value == "[" || t.Value == "{":
		if t.Value == "{" && l.last().Type == endType && len(l.tokens) > 0 { // a brace on its own line
			l.tokens = l.tokens[:len(l.tokens)-1]
		}
		l.open = append(l.open, bracket{t, l.depth})
		l.depth++
	case t.Value == ")" || t.Value == "]" || t.Value == "}":
		return l.close(t)
	}
	if l.depth > MaxNesting {
		return Errorf(position(t.Pos), tooDeep, MaxNesting)
	}
	l.tokens = append(l.tokens, t)
	return nil
}

const tooDeep = "this is nested more than %d deep; give some of its parts names"

func (l *tokenList) close(t lexer.Token) *Error {
	brace := t.Value == "}"
	if brace && l.inParentheses() {
		return l.unclosed()
	}
	if len(l.open) == 0 || !brace && !l.inParentheses() {
		return Errorf(position(t.Pos), "this %q closes nothing", t.Value)
	}
	if brace {
		l.end(t.Pos)
	}
	l.depth = l.open[len(l.open)-1].depth
	l.open = l.open[:len(l.open)-1]
	l.tokens = append(l.tokens, t)
	if brace {
		l.end(t.Pos)
	}
	return nil
}

func (l *tokenList) unclosed() *Error {
	t := l.open[len(l.open)-1]
	return Errorf(position(t.Pos), "this %q is never closed", t.Value)
}

func (l *tokenList) inParentheses() bool {
	return len(l.open) > 0 && l.open[len(l.open)-1].Value != "{"
}

func (l *tokenList) closeConditionals() {
	l.depth = 0
	if len(l.open) > 0 {
		l.depth = l.open[len(l.open)-1].depth + 1
	}
}

func (l *tokenList) last() lexer.Token {
	if len(l.tokens) == 0 {
		return lexer.Token{Type: endType}
	}
	return l.tokens[len(l.tokens)-1]
}

// end closes the statement in progress, if there is one.
func (l *tokenList) end(pos lexer.Position) {
	l.closeConditionals()
	if last := l.last(); last.Type != endType && last.Value != "{" {
		l.tokens = append(l.tokens, lexer.Token{Type: endType, Value: "\n", Pos: pos})
	}
}
