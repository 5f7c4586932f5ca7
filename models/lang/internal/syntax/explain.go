package syntax

import (
	"fmt"
	"slices"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/kish-smc/kish/internal/words"
)

var declarations = []string{"param", "input", "start", "init", "step", "observe"}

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
func notDeclaration(t, after lexer.Token) string {
	advice := words.Suggest(t.Value, declarations)
	if after.Value == "=" || after.Value == "~" {
		advice = "; statements go inside a block, and a parameter is declared as: param name = value"
	} else if t.Value == "version" {
		advice = "; the version comes first, with only comments above it"
	}
	return fmt.Sprintf("expected param, input, start, init, step or observe, found %s%s", describe(t), advice)
}
