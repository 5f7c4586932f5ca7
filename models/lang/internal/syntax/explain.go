package syntax

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/kish-smc/kish/internal/words"
)

// declarations has the words that may start a line outside the braces, by version.
var declarations = [Version + 1][]string{
	1: {"param", "input", "start", "init", "step", "observe"},
	2: {"param", "input", "covariate", "data", "index", "let", "fn", "report", "position", "start", "init", "step", "observe"},
}

const upgrade = "start the file with: version 2"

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
func (p *parser) hint() string {
	before, t, after := p.peek(-1), p.token(), p.peek(1)
	isValue := func(t lexer.Token) bool { return t.Type == numberType || t.Type == nameType }
	starts := before.Type == endType || before.Value == "{"
	switch {
	case t.Value == "<" && after.Value == "-":
		return "; assign with ="
	case p.version == 1 && t.Value == "[":
		return "; for arrays, " + upgrade
	case p.version == 1 && t.Value != "=" && slices.Contains([]Verb{Local, Push, Counter, Every, For}, Verb(before.Value)):
		return fmt.Sprintf("; for %q, %s", before.Value, upgrade)
	case t.Value == ":":
		return "; a range is written 1..n"
	case t.Value == "then" && p.version > 1:
		return "; as a statement it is: if c { … } else { … }"
	case t.Value == "," && before.Type == numberType && after.Type == numberType:
		return "; write decimals with a point"
	case t.Value == "if" && starts && p.version == 1:
		return "; a conditional is a value: x = if c then a else b; for blocks, " + upgrade
	case t.Value == "=" && isValue(before):
		return "; compare with ==, and put each statement on its own line"
	case t.Value == "in" && before.Value == ")":
		return "; the support comes before the prior"
	case t.Type == endType && levels[before.Value] > 0, starts && levels[t.Value] > 0:
		return "; to go on to another line, put the expression in parentheses"
	case slices.Contains(keywords, t.Value) && (after.Value == "=" || after.Value == "~"):
		return "; that word is reserved, so choose another name"
	case slices.Contains(declarations[p.version], before.Value) && t.Value != "=" && t.Type != endType && t.Type != numberType:
		return fmt.Sprintf("; %s belongs outside the braces", before.Value)
	case before.Type == numberType && (t.Type == nameType || t.Value == "("):
		return "; multiply with *"
	}
	return ""
}

// notDeclaration explains a line outside all braces that starts with the wrong word.
func (p *parser) notDeclaration() string {
	t, after, known := p.token(), p.peek(1), declarations[p.version]
	advice := words.Suggest(t.Value, known)
	if after.Value == "=" || after.Value == "~" {
		advice = "; statements go inside a block, and a parameter is declared as: param name = value"
	} else if t.Value == "version" {
		advice = "; the version comes first, with only comments above it"
	} else if slices.Contains(declarations[Version], t.Value) {
		advice = "; for that, " + upgrade
	}
	return fmt.Sprintf("expected %s or observe, found %s%s", strings.Join(known[:len(known)-1], ", "), describe(t), advice)
}
