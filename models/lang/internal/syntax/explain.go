package syntax

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/kish-smc/kish/internal/words"
)

var declarations = []string{"param", "input", "start", "init", "step", "observe"}

// expectations words the start of the EBNF by which participle says what it wanted.
var expectations = []struct{ prefix, words string }{
	{"ExprRule", "a value"},
	{"OperandRule", "a value"},
	{"AtomRule", "a value"},
	{"NameRule", "a name"},
	{"ParamRule", "a name"},
	{"BodyRule", `"{"`},
	{"IntervalRule", "an interval such as (0, inf)"},
	{"<end>", "the end of the line"},
	{`"}"`, "a statement: name = value, name ~ distribution(…) or repeat N { … }"},
	{`("=" |`, `"=" or "~"`},
	{`"="`, `"=" and a default value`},
	{`(")" |`, `")" or "]"`},
	{`")"`, `"," or ")"`},
	{`","`, `","`},
	{`"then"`, `"then"`},
	{`"else"`, `"else"`},
}

// explain rewords the parser's error for someone who has not read the grammar. It leaves
// to leftover a token at which nothing could start.
func (l *tokenList) explain(err error, leftover func(t, after lexer.Token) *Error) *Error {
	var unexpected *participle.UnexpectedTokenError
	if !errors.As(err, &unexpected) {
		return Errorf(Pos{1, 1}, "%v", err)
	}
	at := slices.Index(l.tokens, unexpected.Unexpected)
	token, pos := unexpected.Unexpected, position(unexpected.Unexpected.Pos)
	after := l.tokens[min(at+1, len(l.tokens)-1)]
	_, wanted, _ := strings.Cut(unexpected.Message(), " (expected ")
	for _, e := range expectations {
		if strings.HasPrefix(wanted, e.prefix) && at > 0 {
			return Errorf(pos, "expected %s, found %s%s", e.words, describe(token), hint(l.tokens[at-1], token, after))
		}
	}
	return leftover(token, after)
}

func notExpression(t, _ lexer.Token) *Error {
	return Errorf(position(t.Pos), "expected one expression, found %s", describe(t))
}

func describe(t lexer.Token) string {
	if t.Type == endType || t.EOF() {
		return "the end of the line"
	}
	if len(t.Value) > 40 {
		return fmt.Sprintf("%.40q…", t.Value)
	}
	return fmt.Sprintf("%q", t.Value)
}

// hint guesses the cure from the tokens around the one at fault.
func hint(before, t, after lexer.Token) string {
	isValue := func(t lexer.Token) bool { return t.Type == numberType || t.Type == nameType }
	starts := before.Type == endType || before.Value == "{"
	switch {
	case t.Value == "<" && after.Value == "-":
		return "; assign with ="
	case t.Value == "[":
		return "; there are no arrays, so give each component a name"
	case t.Value == "," && before.Type == numberType && after.Type == numberType:
		return "; write decimals with a point"
	case t.Value == "if" && starts:
		return "; a conditional is a value: x = if c then a else b"
	case t.Value == "=" && isValue(before):
		return "; compare with ==, and put each statement on its own line"
	case t.Value == "in" && before.Value == ")":
		return "; the support comes before the prior"
	case t.Type == endType && levels[before.Value] > 0, starts && levels[t.Value] > 0:
		return "; to go on to another line, put the expression in parentheses"
	case slices.Contains(keywords, t.Value) && (after.Value == "=" || after.Value == "~"):
		return "; that word is reserved, so choose another name"
	case slices.Contains(declarations, before.Value) && t.Value != "=" && t.Type != endType && t.Type != numberType:
		return fmt.Sprintf("; %s belongs outside the braces", before.Value)
	case before.Type == numberType && (t.Type == nameType || t.Value == "("):
		return "; multiply with *"
	}
	return ""
}

// notDeclaration explains a line outside all braces that starts with the wrong word.
func notDeclaration(t, after lexer.Token) *Error {
	advice := words.Suggest(t.Value, declarations)
	if after.Value == "=" || after.Value == "~" {
		advice = "; statements go inside a block, and a parameter is declared as: param name = value"
	} else if t.Value == "version" {
		advice = "; the version comes first, with only comments above it"
	}
	return Errorf(position(t.Pos), "expected param, input, start, init, step or observe, found %s%s", describe(t), advice)
}
